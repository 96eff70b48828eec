//! The stages of `--deep`, the checks on answers, and the stored result.

use serde_json::json;
use wiremock::ResponseTemplate;

use super::mock::*;

const CHECK: [&str; 4] = ["check", "run.json", "--output-format", "jsonl"];

fn is_probe(asked: &Asked) -> bool {
    asked.prompt.contains("Bisect them")
}

#[test]
fn an_answer_is_kept_by_content_until_it_is_forgotten() {
    let bench = Bench::agreeable();
    let first = diagnosis(&bench.investigate(&["--deep"]));
    assert_eq!((&first["candidates"][0]["step"], &first["category"]), (&json!(2), &json!("code-generation")));
    assert_eq!(first["confidence"], 0.9, "even two readings that agree are not that sure");
    assert_eq!(diagnosis(&bench.run(&CHECK)), first);
    assert!(is_the_models(&bench.investigate(&["--deep"])));
    bench.sandbox.write("copy.json", format!("\n{}", run_with(&[])));
    assert!(bench.run(&["check", "copy.json"]).stdout.contains("says mock"));
    assert_eq!(bench.requests().len(), 3);

    bench.sandbox.write("other.json", run_with(&[]).replace("6 == 600", "6 == 601"));
    assert!(!bench.run(&["check", "other.json"]).stdout.contains("says mock"));
    bench.run(&["investigate", "run.json", "--forget"]);
    assert!(!is_the_models(&bench.run(&CHECK)));
}

#[test]
fn an_answer_outlasts_the_growth_of_its_log() {
    let bench = Bench::agreeable();
    bench.investigate(&["--deep"]);
    let more = r#",{"role":"user","content":"Now say hello."},{"role":"assistant","content":"Hello."}]}"#;
    bench.sandbox.write("run.json", run_with(&[]).strip_suffix("]}").unwrap().to_owned() + more);
    assert!(is_the_models(&bench.run(&CHECK)));
}

#[test]
fn the_prior_sees_the_tests_but_not_the_trace() {
    let bench = Bench::agreeable();
    bench.sandbox.write("tests.log", "FAILED test_hidden.py::test_ten_minutes");
    bench.investigate(&["--deep", "--test-output", "tests.log"]);
    let asked = bench.asked();
    assert!(asked[0].prompt.contains("test_ten_minutes") && !asked[0].prompt.contains(MISTAKE));
    assert!(asked[1].prompt.contains("a wrong constant") && asked[1].prompt.contains(MISTAKE));
    assert!(is_probe(&asked[2]) && !asked[2].prompt.contains("ten minutes is 600"));
}

#[test]
fn readings_that_differ_are_cross_examined() {
    let script = |asked: Asked| match is_probe(&asked) {
        true => says(answer_with(json!({"step": 3, "quote": "pytest", "evidence": "it ran too late"}))),
        false => says(answer()),
    };
    let bench = Bench::new(script);
    let diagnosis = diagnosis(&bench.investigate(&["--deep"]));
    let last = bench.asked().pop().unwrap().prompt;
    assert!(
        last.contains("different steps") && last.contains("it ran too late") && last.contains("ten minutes is 600")
    );
    assert_eq!((&diagnosis["candidates"][1]["step"], &diagnosis["confidence"]), (&json!(3), &json!(0.69)));

    bench.investigate(&["--skip", "cross-examination"]);
    assert!(!bench.asked().pop().unwrap().prompt.contains("it ran too late"));
}

#[test]
fn a_team_is_probed_along_its_hand_offs() {
    let bench = Bench::agreeable();
    let say = |name, content| json!({"role": "assistant", "name": name, "content": content});
    let history = [say("Planner", "TIMEOUT = 60 must grow."), say("Coder", MISTAKE), say("Checker", "Looks right.")];
    bench.sandbox.write("run.json", json!({"question": "Raise the timeout.", "history": history}).to_string());
    assert!(is_the_models(&bench.investigate(&["--deep", "--outcome", "failed"])));
    assert!(bench.asked()[1].prompt.contains("hand-offs") && bench.asked()[1].prompt.contains("<step 2 by=\"Coder\">"));
}

#[test]
fn stages_can_be_switched_off() {
    for (flags, requests) in [(&["--skip", "probe,leads"][..], 2), (&["--single-prompt"], 1)] {
        let bench = Bench::agreeable();
        assert!(is_the_models(&bench.investigate(flags)));
        assert_eq!(bench.requests().len(), requests);
        assert!(!bench.asked()[0].prompt.contains("Suspect step"));
    }
}

#[test]
fn a_long_run_is_folded_and_opened_on_demand() {
    let look = json!([{"tool": "unfold", "argument": "100"}, {"tool": "search", "argument": "LINE 57 of module 90"},
        {"tool": "provenance", "argument": "2"}]);
    let bench =
        Bench::new(move |asked| says(if asked.index == 0 { answer_with(json!({"look": look})) } else { answer() }));
    let run = long_run(100);
    bench.sandbox.write("run.json", &run);
    assert!(is_the_models(&bench.investigate(&["--deep"])));
    let asked = bench.asked();
    let wanted = ["line 20 of module 97 ", "line 57 of module 90", "Steps that edit limits.py: 2"];
    assert!(
        wanted.iter().all(|text| !asked[0].prompt.contains(text) && asked[1].prompt.contains(text)),
        "{}",
        asked[1].prompt
    );
    assert!(asked.iter().map(|asked| asked.prompt.len()).sum::<usize>() < run.len() / 2);
}

#[test]
fn a_run_larger_than_the_window_fits_it() {
    let bench = Bench::agreeable();
    bench.sandbox.write("run.json", long_run(400));
    assert!(is_the_models(&bench.investigate(&["--deep", "--context-tokens", "4096"])));
    assert!(bench.asked()[0].prompt.contains(MISTAKE) && bench.asked()[0].prompt.contains("hidden)"));
    assert!(bench.asked().iter().all(|asked| asked.body["messages"].to_string().len() < 3072 * 4 + 1000));
}

#[test]
fn a_wrong_answer_is_asked_for_again_and_then_dropped() {
    for (wrong, complaint) in [
        (json!({"step": 99}), "there is no step 99"),
        (json!({"step": 0}), "there is no step 0"),
        (json!({"quote": "rm -rf everything"}), "does not hold"),
        (json!({"quote": "cat limits.py"}), "step 2 does not hold"),
        (json!({"quote": "…"}), "too short"),
        (json!({"chain": [{"step": 1, "quote": "TIMEOUT = 61", "what": "read"}]}), "step 1 does not hold"),
        (json!({"unuseful": [7]}), "there is no step 7"),
        (json!({"mode": "bad-luck"}), "not one of the modes"),
        (json!({"step": null}), "name the step"),
        (json!({"step": "two"}), "does not fit the schema"),
    ] {
        let bench = Bench::new(move |_| says(answer_with(wrong.clone())));
        let output = bench.investigate(&["--single-prompt"]);
        assert!(output.stderr.contains(complaint) && bench.asked()[1].prompt.contains(complaint), "{}", output.stderr);
        assert_eq!((output.status, bench.requests().len()), (1, 2));
        assert_eq!(output.stdout, bench.run(&CHECK).stdout);
        assert!(!is_the_models(&output));
    }
}

#[test]
fn a_second_try_counts_and_a_loose_quote_is_located() {
    let bench = Bench::new(|asked| match asked.index {
        0 => says(json!("I think it was step 2.")),
        _ => says(answer_with(json!({"quote": "`sed  -i s/60/6/ ... its.py`"}))),
    });
    let output = bench.investigate(&["--deep"]);
    assert!(is_the_models(&output) && output.stdout.contains("\"sed -i s/60/6/\""), "{}", output.stdout);
}

#[test]
fn a_batch_skips_sound_runs_stops_at_a_lasting_fault_and_resumes() {
    let bench = Bench::new(|asked| if asked.index == 3 { ResponseTemplate::new(401) } else { says(answer()) });
    for name in ["a", "b", "c"] {
        bench.sandbox.write(format!("runs/{name}.json"), run_with(&[(format!("ls {name}"), String::new())]));
    }
    bench.sandbox.write("runs/0.json", r#"[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]"#);
    let batch = ["investigate", "runs", "--deep", "--provider", "openai", "--model", "mock", "--jobs", "1"];
    assert_eq!((bench.run(&batch).status, bench.requests().len()), (2, 4));
    let resumed = bench.run(&batch);
    assert_eq!((resumed.status, bench.requests().len()), (1, 4 + 6));
    assert_eq!(resumed.stdout.matches("says mock").count(), 3);
}
