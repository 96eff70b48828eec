//! `trajlint search` and `trajlint runs`.

use serde_json::json;

use super::blame::two_sessions;
use super::save;
use crate::fixing::session::Session;
use crate::support::{Sandbox, fixture};

/// Each hit as `title:step:kind`, sorted.
fn search(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let output = sandbox.run(&[&["search", "--output-format", "jsonl"], arguments].concat());
    assert_eq!(output.status, 0, "{}", output.stderr);
    let describe = |hit: &serde_json::Value| {
        format!("{:.3}:{}:{}", hit["title"].as_str().unwrap(), hit["step"], hit["in"].as_str().unwrap())
    };
    let mut hits: Vec<_> = output.json_lines().iter().map(describe).collect();
    hits.sort();
    hits
}

#[test]
fn words_a_file_an_error_and_a_date_are_found_in_the_projects_logs() {
    let sandbox = Sandbox::new();
    two_sessions(&sandbox);
    save(&sandbox, "tests.jsonl", &Session::new(sandbox.project(), "Run the tests").failing_tests());
    let all = ["Add:1:call", "Use:1:message", "Use:2:output", "Use:3:call", "Use:null:prompt"];
    assert_eq!(search(&sandbox, &["PRICE"]), all);
    assert_eq!(search(&sandbox, &["price", "--until", "2026-03-02T23:00Z"]), all[..1]);
    assert_eq!(search(&sandbox, &["price", "--in", "prompts"]), all[4..]);
    assert_eq!(search(&sandbox, &["--file", "cart.py"]), ["Add:1:call", "Use:2:call", "Use:3:call"]);
    assert_eq!(search(&sandbox, &["--errors"]), ["Run:1:error"]);
    assert_eq!(sandbox.run(&["search", "price", "--since", "lately"]).status, 2);
    let limited = sandbox.run(&["search", "price", "--limit", "1"]);
    assert!(limited.stderr.contains("raise --limit") && limited.stdout.matches(".jsonl").count() == 1);
}

#[test]
fn text_that_json_escapes_is_found_and_the_logs_own_keys_are_not() {
    let sandbox = Sandbox::new();
    let text = Session::new("/shop", "Look around").shell("ls", "C:\\tmp <Größe> \u{1b}[2J said 'no'").text();
    let log = sandbox.write("run.jsonl", text.replace('<', "\\u003c").replace('ö', "\\u00f6"));
    for words in ["c:\\tmp", "<GRÖßE>", "ö", "\"said 'no'\""] {
        assert_eq!(search(&sandbox, &[words, "run.jsonl"]), ["Loo:1:output"], "{words}");
    }
    assert_eq!(search(&sandbox, &["parentUuid", "run.jsonl"]), [""; 0]);
    let hit = &sandbox.run(&["search", "said", "run.jsonl", "--output-format", "jsonl"]).json_lines()[0];
    assert!(
        std::fs::read_to_string(log).unwrap()[hit["location"]["offset"].as_u64().unwrap() as usize..]
            .starts_with("said")
    );
    assert!(!sandbox.run(&["search", "said", "run.jsonl"]).stdout.contains('\u{1b}'));
}

#[test]
fn other_projects_are_searched_only_on_request() {
    let sandbox = Sandbox::new();
    let session = Session::new("/elsewhere", "Fix the tide table").say("Done");
    sandbox.write(sandbox.home().join(".claude/projects/-elsewhere/s.jsonl"), session.text());
    assert_eq!(search(&sandbox, &["tide"]), [""; 0]);
    assert_eq!(search(&sandbox, &["tide", "--all-projects"]), ["Fix:null:prompt"]);
}

/// The sieve passes a log over on its raw bytes, so it must know of every file that a reader draws on.
#[test]
fn every_call_of_every_sample_is_found() {
    let sandbox = Sandbox::new();
    let project = trajlint_project::Project::with_defaults(&sandbox.project());
    for log in trajlint_project::discover::traces(&fixture("formats")) {
        let Ok(trace) = project.load(&log) else { continue };
        let run = &trace.runs[0];
        for (id, step) in run.numbered_steps().skip(run.inherited_steps) {
            let texts = step.calls.iter().flat_map(|call| &call.args).map(|arg| arg.value.decode());
            for line in
                texts.filter_map(|text| Some(text.lines().next()?.replace('"', " "))).filter(|it| !it.trim().is_empty())
            {
                let query = trajlint_project::sessions::Filters { text: line, ..Default::default() }.query().unwrap();
                let sessions = trajlint_project::sessions::Sessions::at(&project, std::slice::from_ref(&log));
                let mut hits = sessions.search(&query).flat_map(|found| found.unwrap().hits);
                assert!(hits.any(|(_, hit)| hit.step == Some(id)), "{}: {:?}", log.display(), query.words);
            }
        }
    }
}

#[test]
fn every_run_is_listed_with_its_title_branch_and_incidents() {
    let sandbox = Sandbox::new();
    for number in 0..30 {
        save(
            &sandbox,
            &format!("{number}.jsonl"),
            &Session::new(sandbox.project(), "Warmup").user(json!(format!("Task {number}"))).say("Done"),
        );
    }
    let mut named = Session::new(sandbox.project(), "Run it").user(json!("[trajlint fork] Again")).failing_tests();
    named.records.iter_mut().for_each(|record| record["gitBranch"] = "rounding".into());
    named.records.push(json!({"type": "ai-title", "aiTitle": "Round the totals"}));
    save(&sandbox, "named.jsonl", &named);
    let runs = sandbox.run(&["runs", "--output-format", "jsonl"]).json_lines();
    assert_eq!(runs.iter().filter(|run| run["title"].as_str().unwrap().starts_with("Task ")).count(), 30);
    let text = sandbox.run(&["runs"]).stdout;
    assert!(
        text.contains("Round the totals\n  202") && text.contains(", rounding, fork, 1 step, 1 incident\n"),
        "{text}"
    );
}
