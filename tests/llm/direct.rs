//! The one request: what it holds, a question about a step, and the change that an answer proposes.

use serde_json::{Value, json};
use trajlint_llm::{MOST_TOKENS, tokens};

use super::mock::*;

pub fn reply() -> Value {
    json!({"answer": "It wrote `6` for `600`.", "quotes": [{"step": 2, "quote": MISTAKE}]})
}

pub fn edit(path: &str) -> Value {
    json!({"edits": [{"path": path, "old": "TIMEOUT = 6", "new": "TIMEOUT = 600"}]})
}

fn request(bench: &Bench, flags: &[&str]) -> String {
    let output = bench.investigate(&[&["--dry-run"], flags].concat());
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.json_lines()[0]["prompts"][0]["text"].as_str().unwrap().to_owned()
}

fn within<'a>(request: &'a str, tag: &str) -> &'a str {
    let (_, rest) = request.split_once(&format!("<{tag}>\n")).unwrap_or_else(|| panic!("no <{tag}> in {request}"));
    rest.split_once(&format!("</{tag}>")).unwrap().0
}

fn say(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

#[test]
fn one_request_holds_the_failing_test_the_diff_and_unproven_leads() {
    let bench = Bench::agreeable();
    let log = "=== FAILURES ===\n___ test_limit ___\n\n    def test_limit():\n        minutes = 10\n\
        >       assert TIMEOUT == minutes * 60\nE       assert 6 == 600\n\ntest_hidden.py:4: AssertionError\n\
        === 1 failed in 0.1s ===\n";
    bench.sandbox.write("tests.log", format!("{}{log}", "Installing a package\n".repeat(2000)));
    let flags = ["--test-output", "tests.log"];
    let previewed = request(&bench, &flags);
    assert!(within(&previewed, "verifier").contains("minutes = 10"), "{previewed}");
    assert!(within(&previewed, "diff").contains("-TIMEOUT = 60\n+TIMEOUT = 6\n"), "{previewed}");
    assert!(previewed.contains("Unproven leads") && within(&previewed, "notes").contains("At step 3"));

    assert_eq!(diagnosis(&bench.investigate(&flags))["confidence"], 0.69);
    assert!(bench.investigate(&flags).stderr.contains("reused 1 stored answer"));
    let [asked] = &bench.asked()[..] else { panic!("not one request") };
    assert!(previewed.contains(&asked.prompt));
}

#[test]
fn a_service_agents_policy_is_sent_and_a_coding_agents_system_prompt_is_not() {
    let (bench, rules) = (Bench::agreeable(), say("system", "Refund nothing after 30 days."));
    let mut coding: Value = serde_json::from_str(&run_with(&[])).unwrap();
    coding["messages"].as_array_mut().unwrap().insert(0, rules.clone());
    bench.sandbox.write("run.json", coding.to_string());
    assert!(!request(&bench, &[]).contains("30 days"));

    bench.sandbox.write("run.json", json!([rules, say("user", "Refund May."), say("assistant", "Done.")]).to_string());
    assert!(within(&request(&bench, &[]), "policy").contains("30 days"));
}

#[test]
fn a_step_comes_with_the_request_that_it_served_and_what_that_agreed_to() {
    let bench = Bench::agreeable();
    let talk = [
        ("Review the parser. Do not commit anything.", "I suggest splitting the lexer."),
        ("yeah, do it all", "The lexer is split."),
        ("No, that is wrong: you lost the comments.", "They are back."),
        ("Now the changelog.", "Written."),
    ];
    let messages = talk.map(|(user, agent)| [say("user", user), say("assistant", agent)]).concat();
    bench.sandbox.write("run.json", json!(messages).to_string());
    let request = request(&bench, &["--step", "2", "--question", "Was that all of it?"]);
    assert_eq!(within(&request, "task").trim(), "yeah, do it all");
    assert!(["Review the parser", "splitting the lexer"].iter().all(|it| within(&request, "earlier").contains(it)));
    assert!(within(&request, "user").contains("Do not commit") && request.contains("you lost the comments"));
    assert!(request.contains("step 2, and asks: Was that all of it?") && !request.contains("changelog"));
}

#[test]
fn the_model_may_ask_for_more_once_and_no_request_passes_the_limit() {
    let look = json!({"look": [{"tool": "unfold", "argument": "100"}]});
    // Each of these characters is a token of its own.
    for run in [long_run(400), long_run(400).replace("holds some words", "有一些词有一些词")] {
        let look = look.clone();
        let bench = Bench::new(move |_| says(answer_with(look.clone())));
        bench.sandbox.write("run.json", run);
        assert!(is_the_models(&bench.investigate(&[])));
        let [first, second] = &bench.asked()[..] else { panic!("not two requests") };
        assert!(!first.prompt.contains("line 50 of module 97 ") && second.prompt.contains("line 50 of module 97 "));
        for asked in [first, second] {
            let messages = asked.body["messages"].as_array().unwrap().iter();
            let size: usize = messages.map(|message| tokens::estimate(message["content"].as_str().unwrap())).sum();
            assert!((MOST_TOKENS / 2..=MOST_TOKENS).contains(&size) && asked.prompt.contains(MISTAKE), "{size}");
        }
    }
}

#[test]
fn a_question_is_answered_once_and_leaves_the_diagnosis_alone() {
    let bench = Bench::new(|_| says(reply()));
    let before = bench.run(&["check", "run.json"]).stdout;
    let ask = |flags: &[&str]| bench.investigate(&[&["--step", "3"], flags].concat());
    for _ in 0..2 {
        let reply = &ask(&[]).json_lines()[0]["reply"];
        assert_eq!((&reply["step"], &reply["quotes"]), (&json!(3), &json!([{"step": 2, "quote": MISTAKE}])));
    }
    assert_eq!((bench.requests().len(), bench.run(&["check", "run.json"]).stdout), (1, before));
    ask(&["--question", "Why six?", "--outcome", "passed"]);
    ask(&["--forget"]);
    ask(&[]);
    assert_eq!(bench.requests().len(), 3);
}

#[test]
fn a_reply_with_a_false_quote_is_dropped_and_a_wrong_step_is_not_asked_about() {
    let bench = Bench::new(|_| says(json!({"answer": "It did.", "quotes": [{"step": 1, "quote": "rm -rf"}]})));
    let output = bench.investigate(&["--step", "9"]);
    assert!(output.stderr.contains("there is no step 9") && bench.requests().is_empty(), "{}", output.stderr);
    let output = bench.investigate(&["--question", "Did it delete anything?"]);
    assert!(output.status == 2 && output.stdout.is_empty() && output.stderr.contains("step 1 does not hold"));
}

#[test]
fn a_proposed_change_applies_exactly_once_and_corrects_a_fork() {
    let bench = Bench::new(|_| says(answer_with(edit("limits.py"))));
    let limits = bench.sandbox.write("limits.py", "RETRIES = 3\nTIMEOUT = 6\n");
    assert!(bench.investigate(&[]).stderr.contains("--step 2 --apply proposal"));
    assert!(bench.run(&["fix", "run.json", "--apply", "fork", "--diff"]).stdout.contains("+TIMEOUT = 600"));

    let apply = ["fix", "run.json", "--apply", "proposal", "--yes"];
    assert_eq!(bench.run(&apply[..4]).status, 2, "nobody agreed");
    assert_eq!(bench.run(&apply).status, 0);
    assert!(bench.run(&apply).stderr.contains("has the change already"));
    assert_eq!(std::fs::read_to_string(limits).unwrap(), "RETRIES = 3\nTIMEOUT = 600\n");
}

#[test]
fn a_proposed_change_stays_in_the_files_of_the_run_and_the_project() {
    for path in ["other.py", "../limits.py"] {
        let bench = Bench::new(move |_| says(answer_with(edit(path))));
        let file = bench.sandbox.write(path, "TIMEOUT = 6\n");
        bench.investigate(&[]);
        assert!(bench.run(&["fix", "run.json", "--apply", "proposal", "--yes"]).stderr.contains("is no file of both"));
        assert_eq!(std::fs::read_to_string(file).unwrap(), "TIMEOUT = 6\n");
    }
}

#[test]
fn what_a_model_made_of_a_reference_reaches_no_fork() {
    let mut both = answer_with(edit("limits.py"));
    both.as_object_mut().unwrap().extend(reply().as_object().unwrap().clone());
    let bench = Bench::new(move |_| says(both.clone()));
    let patch = "--- a/limits.py\n+++ b/limits.py\n@@ -1 +1 @@\n-TIMEOUT = 60\n+TIMEOUT = 10 * 60\n";
    let row = json!({"instance_id": "a", "problem_statement": "Raise the timeout to ten minutes.", "patch": patch, "test_patch": ""});
    bench.sandbox.write("rows.jsonl", row.to_string());
    let flags = ["--outcome", "failed", "--reference", "rows.jsonl"];
    bench.investigate(&flags);
    bench.investigate(&[&flags[..], &["--step", "2"]].concat());
    assert!(bench.asked().iter().all(|asked| asked.prompt.contains("10 * 60")) && bench.asked().len() == 2);
    for flags in [&flags[..], &flags[..2]] {
        let fork = bench.run(&[&["fix", "run.json", "--step", "2", "--apply", "fork", "--diff"], flags].concat());
        assert!(fork.stdout.contains("[trajlint fork]") && !fork.stdout.contains("TIMEOUT = 600"), "{}", fork.stderr);
    }
}
