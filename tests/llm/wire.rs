//! What each back end is sent.

use serde_json::json;

use super::mock::*;

#[test]
fn chat_completions() {
    let bench = Bench::agreeable();
    let output = bench.investigate(&["--provider", "openai"]);
    assert!(is_the_models(&output));
    assert!(output.stderr.contains("3 requests, 300 tokens in, 30 out"), "{}", output.stderr);
    let (request, body) = (&bench.requests()[0], &bench.asked()[0].body);
    assert_eq!(request.url.path(), "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(
        Vec::from_iter(body.as_object().unwrap().keys()),
        ["model", "messages", "max_tokens", "response_format"]
    );
    assert_eq!(body["response_format"]["json_schema"]["strict"], true);
    assert!(bench.asked()[0].prompt.ends_with(&body["response_format"]["json_schema"]["schema"].to_string()));
}

#[test]
fn anthropic_messages() {
    let bench = Bench::new(|_| {
        let content = json!([{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": answer().to_string()}]);
        let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300, "output_tokens": 4});
        ok(json!({"content": content, "stop_reason": "end_turn", "usage": usage}))
    });
    let output = bench.investigate(&["--provider", "anthropic"]);
    assert!(is_the_models(&output));
    assert!(output.stderr.contains("963 tokens in, 12 out"), "{}", output.stderr);
    let (request, body) = (&bench.requests()[0], &bench.asked()[0].body);
    assert_eq!(request.url.path(), "/v1/messages");
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    let fields = ["model", "max_tokens", "system", "messages", "output_config"];
    assert_eq!(Vec::from_iter(body.as_object().unwrap().keys()), fields);
    assert_eq!(body["output_config"]["format"]["type"], "json_schema");
}

#[test]
fn a_lone_surrogate_is_replaced() {
    let bench = Bench::agreeable();
    bench.sandbox.write("run.json", run_with(&[]).replace("ten minutes", r"ten \ud83d minutes"));
    assert!(is_the_models(&bench.investigate(&[])));
    assert!(bench.asked()[0].prompt.contains("ten \u{fffd} minutes"));
}

#[test]
#[cfg(unix)]
fn a_command_gets_what_the_dry_run_shows() {
    let bench = Bench::agreeable();
    bench.sandbox.write("answer.txt", format!("Here it is:\n```json\n{}\n```", answer()));
    let flags = ["investigate", "run.json", "--output-format", "jsonl", "--model", "mock", "--command"];
    let flags = [&flags[..], &["sh -c 'cat >> prompts.txt; cat answer.txt'"]].concat();
    let preview = bench.run(&[&flags[..], &["--dry-run"]].concat()).json_lines().remove(0);
    assert!(!bench.sandbox.project().join("prompts.txt").exists());

    assert!(is_the_models(&bench.run(&flags)));
    let shown: String =
        preview["prompts"].as_array().unwrap().iter().map(|prompt| prompt["text"].as_str().unwrap()).collect();
    assert!(shown.contains(MISTAKE));
    assert!(std::fs::read_to_string(bench.sandbox.project().join("prompts.txt")).unwrap().starts_with(&shown));
}

#[test]
#[cfg(unix)]
fn a_command_that_fails_hangs_or_is_missing() {
    let bench = Bench::agreeable();
    bench.set_user_settings("[model]\ntimeout-seconds = 1");
    for (command, complaint) in [
        ("sh -c 'echo please log in >&2; exit 3'", "please log in"),
        ("sleep 30", "did not answer within 1 s"),
        ("./no-such-program", "cannot run"),
    ] {
        let output = bench.run(&["investigate", "run.json", "--command", command]);
        assert!(output.status == 2 && output.stderr.contains(complaint), "{}", output.stderr);
    }
}

#[test]
fn a_stored_answer_is_not_taken_for_that_of_a_namesake() {
    let bench = Bench::agreeable();
    let is_reused = |path: &str, window: &str| {
        let url = bench.url() + path;
        let flags = ["investigate", "run.json", "--base-url", &url, "--model", "mock", "--context-tokens", window];
        bench.run(&flags).stderr.contains("reused 1")
    };
    let asked = [("/a", "9000"), ("/a", "9000"), ("/b", "9000"), ("/b", "90000")];
    assert_eq!(asked.map(|(path, window)| is_reused(path, window)), [false, true, false, false]);
}
