//! What each back end is sent.

use serde_json::json;

use super::mock::*;

#[test]
fn chat_completions() {
    let bench = Bench::agreeable();
    let output = bench.investigate(&["--provider", "openai"]);
    assert!(is_the_models(&output));
    assert!(output.stderr.contains("1 request, 100 tokens in, 10 out"), "{}", output.stderr);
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
    assert!(output.stderr.contains("321 tokens in, 4 out"), "{}", output.stderr);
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

#[test]
fn an_answer_in_parts_is_read_without_its_thinking() {
    let bench = Bench::new(|_| {
        let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "{\"step\": 1}"}]});
        let mut body = completion(answer());
        body["choices"][0]["message"]["content"] = json!([thinking, {"type": "text", "text": answer().to_string()}]);
        ok(body)
    });
    assert!(is_the_models(&bench.investigate(&[])));
    assert_eq!(bench.requests().len(), 1);
}

#[test]
fn no_request_asks_for_the_models_reasoning() {
    for flags in [&[][..], &["--single-prompt"]] {
        let bench = Bench::agreeable();
        assert!(is_the_models(&bench.investigate(flags)));
        for body in bench.asked().iter().map(|asked| asked.body.to_string()) {
            assert!(body.contains("`evidence`") && !body.contains("reasoning"), "{body}");
        }
    }
}

#[test]
fn a_key_goes_to_another_address_only_if_it_is_named() {
    // The environment points the providers' own keys at `own`.
    let (own, other) = (Bench::agreeable(), Bench::new(|_| wiremock::ResponseTemplate::new(401)));
    let headers_sent = |flags: &str| {
        let mut command = own.command();
        command.envs([("ANTHROPIC_AUTH_TOKEN", KEY), ("OPENAI_ORG_ID", KEY), ("OTHER_KEY", "key-for-the-other")]);
        command.args(["investigate", "run.json", "--model", "mock", "--base-url", &other.url()]);
        let output = command.args(flags.split_whitespace()).output().unwrap();
        (format!("{:?}", other.requests().pop().unwrap().headers), String::from_utf8(output.stderr).unwrap())
    };
    for flags in ["", "--provider anthropic"] {
        let (headers, complaint) = headers_sent(flags);
        assert!(!headers.contains(KEY) && complaint.contains("--api-key-env"), "{headers}{complaint}");
    }
    let (headers, _) = headers_sent("--api-key-env OTHER_KEY");
    assert!(headers.contains("Bearer key-for-the-other") && !headers.contains(KEY), "{headers}");

    own.set_user_settings("[model]\nprovider = 'openai'\napi-key-env = 'OTHER_KEY'");
    assert!(!headers_sent("").0.contains("key-for"), "that key was named for the provider's own address");
}

#[test]
#[cfg(unix)]
fn a_command_that_overflows_gets_a_smaller_prompt() {
    let bench = Bench::agreeable();
    bench.sandbox.write("run.json", long_run(10));
    bench.sandbox.write("answer.txt", answer().to_string());
    let script = r#"cat > prompt.txt; test "$(wc -c < prompt.txt)" -lt 12000 && exec cat answer.txt
        cat prompt.txt >&2; printf 'ERROR: the input exceeds the context window\ntokens used\n0\n' >&2; exit 1"#;
    bench.sandbox.write("model.sh", script);
    let output = bench.run(&["investigate", "run.json", "--command", "sh model.sh", "--model", "mock"]);
    assert!(output.stderr.contains("folding it further") && output.stdout.contains("says mock"), "{}", output.stderr);
}

#[test]
#[cfg(unix)]
fn a_batch_stops_at_a_command_that_is_logged_out_but_not_at_the_words_in_a_trace() {
    for (complaint, starts) in [("Not logged in", 1), ("", 2)] {
        let bench = Bench::agreeable();
        for name in ["run.json", "other.json"] {
            bench.sandbox.write(name, run_with(&[(format!("cat {name}"), "Error: not logged in".to_owned())]));
        }
        bench.sandbox.write("model.sh", format!("echo >> starts.txt; cat >&2; echo {complaint}; exit 1"));
        let output = bench.run(&["investigate", "run.json", "other.json", "--jobs", "1", "--command", "sh model.sh"]);
        let started = std::fs::read(bench.sandbox.project().join("starts.txt")).unwrap().len();
        assert_eq!((output.status, started), (2, starts), "{}", output.stderr);
    }
}

#[test]
#[cfg(unix)]
fn a_command_that_times_out_is_killed_with_its_children() {
    let bench = Bench::agreeable();
    bench.set_user_settings("[model]\ntimeout-seconds = 2");
    bench.sandbox.write("model.sh", "sh -c 'sleep 300 & echo $! > pid; wait' & wait");
    assert_eq!(bench.run(&["investigate", "run.json", "--command", "sh model.sh"]).status, 2);
    crate::support::assert_ends(&std::fs::read_to_string(bench.sandbox.project().join("pid")).unwrap());
}
