//! Each way in which a server is known to fail.

use std::time::Duration;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::mock::*;

fn error(status: u16, error: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"error": error}))
}

fn busy(status: u16) -> ResponseTemplate {
    error(status, json!({"message": "busy"}))
}

#[track_caller]
fn gives_up(response: ResponseTemplate, provider: &str, requests: usize, complaint: &str) {
    let bench = Bench::new(move |_| response.clone());
    let output = bench.investigate(&["--provider", provider]);
    assert!(output.stderr.contains(complaint) && !output.stderr.contains(KEY), "{}", output.stderr);
    assert_eq!((output.status, bench.requests().len()), (2, requests), "{}", output.stderr);
    assert!(!is_the_models(&output), "the offline verdict is still shown");
}

#[test]
fn passing_faults_are_retried() {
    let at_once = [408, 409, 429, 500, 529].map(|status| busy(status).insert_header("retry-after", "0.01"));
    for response in at_once.into_iter().chain([
        busy(503),
        // Waiting as long as `retry-after` says would be out of the question.
        busy(429).insert_header("retry-after-ms", "5").insert_header("retry-after", "999"),
        busy(429).insert_header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"),
        busy(400).insert_header("x-should-retry", "true"),
        error(200, json!({"code": 502, "message": "the provider is down"})),
    ]) {
        let bench = Bench::new(move |asked| if asked.index == 0 { response.clone() } else { says(answer()) });
        assert!(is_the_models(&bench.investigate(&[])));
        assert_eq!(bench.requests().len(), 2);
    }
}

#[test]
fn retries_end() {
    gives_up(busy(500).insert_header("retry-after", "0"), "openai", 3, "answered 500: busy");
    gives_up(busy(500).insert_header("x-should-retry", "false"), "openai", 1, "busy");
    gives_up(busy(429).insert_header("retry-after", "121"), "openai", 1, "busy");
    gives_up(error(429, json!({"message": "busy", "details": [{}, {"retryDelay": "121s"}]})), "openai", 1, "busy");
    gives_up(busy(429).insert_header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), "openai", 1, "busy");
}

#[test]
fn lasting_faults_are_not_retried() {
    gives_up(error(429, json!({"code": "insufficient_quota", "message": "pay up"})), "openai", 1, "pay up");
    let spend_cap = json!({"message": "capped", "details": {"error_code": "enforced_spend_limit_reached"}});
    gives_up(error(429, spend_cap), "anthropic", 1, "capped");
    gives_up(error(402, json!({"message": "no credit"})), "openai", 1, "no credit");
    gives_up(error(401, json!({"message": format!("{KEY} is wrong")})), "openai", 1, "is wrong");
    gives_up(error(200, json!({"code": 403, "message": "flagged"})), "openai", 1, "403: flagged");
    gives_up(
        ResponseTemplate::new(400).set_body_json(json!([{"error": {"message": "wrapped"}}])),
        "openai",
        1,
        "400: wrapped",
    );
    gives_up(ResponseTemplate::new(200).set_body_string("<html>Log in</html>"), "openai", 1, "not a model's reply");
    gives_up(ResponseTemplate::new(307).insert_header("location", "/elsewhere"), "anthropic", 1, "307");
}

#[test]
fn the_stop_reason_counts_even_when_the_answer_parses() {
    for (reason, complaint) in
        [("length", "cut off"), ("content_filter", "refused"), ("content_filter: RECITATION", "refused")]
    {
        let mut body = completion(answer());
        body["choices"][0]["finish_reason"] = reason.into();
        gives_up(ok(body), "openai", 1, complaint);
    }
    for (reason, complaint) in
        [("max_tokens", "cut off"), ("refusal", "refused"), ("schema_enforcement_failed", "refused")]
    {
        let body = json!({"content": [{"type": "text", "text": answer().to_string()}], "stop_reason": reason});
        gives_up(ok(body), "anthropic", 1, complaint);
    }
}

#[test]
fn a_field_that_is_turned_down_is_changed_once() {
    for field in ["max_tokens", "response_format"] {
        let bench = Bench::new(move |asked| match asked.body.get(field) {
            Some(_) => error(400, json!({"message": format!("Unsupported parameter: '{field}'")})),
            None => says(answer()),
        });
        assert!(is_the_models(&bench.investigate(&[])));
        assert_eq!(bench.requests().len(), 2);
        assert_eq!(bench.asked()[1].body.get("max_completion_tokens").is_some(), field == "max_tokens");
    }
    gives_up(error(400, json!({"message": "max_tokens is wrong"})), "openai", 2, "max_tokens is wrong");
}

#[test]
fn an_output_limit_that_is_too_high_is_lowered() {
    for complaint in [
        "max_tokens: N > 4096, which is the maximum allowed number of output tokens",
        "max_tokens=N cannot be greater than max_model_len=8192",
        "This model's maximum context length is 8192 tokens. However, you requested N output tokens",
    ] {
        let bench = Bench::new(move |asked| match asked.body["max_tokens"].as_u64().unwrap() {
            ..=4096 => says(answer()),
            limit => error(400, json!({"message": complaint.replace('N', &limit.to_string())})),
        });
        assert!(is_the_models(&bench.investigate(&["--deep"])), "{complaint}");
        let limits: Vec<_> = bench.asked().iter().map(|asked| asked.body["max_tokens"].clone()).collect();
        assert_eq!(limits, [16000, 8000, 4000, 4000, 4000]);
    }
}

#[test]
fn a_complaint_that_a_router_passes_on_is_read() {
    let passed_on = |message: &str| {
        let raw = json!({"error": {"message": message}}).to_string();
        error(400, json!({"message": "Provider returned error", "metadata": {"raw": raw}}))
    };
    gives_up(passed_on("no such region"), "openai", 1, "Provider returned error: no such region");
    gives_up(passed_on("response_format is not supported"), "openai", 2, "not supported");
}

#[test]
fn a_batch_stops_at_a_wrong_key_or_an_empty_account_but_not_at_one_flagged_run() {
    let flagged = json!({"message": "flagged", "metadata": {"reasons": ["violence"], "flagged_input": "kill"}});
    for (response, requests) in [
        (error(400, json!({"message": "Please pass a valid API key"})), 1),
        (error(400, json!({"message": "Your credit balance is too low to access the Anthropic API."})), 1),
        (error(403, flagged), 2),
    ] {
        let bench = Bench::new(move |_| response.clone());
        bench.sandbox.write("other.json", long_run(1));
        let output = bench.investigate(&["other.json", "--jobs", "1"]);
        assert_eq!((output.status, bench.requests().len()), (2, requests), "{}", output.stderr);
    }
}

#[test]
fn many_long_runs_at_once_are_all_investigated() {
    let bench = Bench::agreeable();
    for index in 0..40 {
        bench.sandbox.write(format!("many/{index}.json"), long_run(40 + index));
    }
    let output = bench.investigate(&["many", "--jobs", "16"]);
    assert!(output.status < 2 && bench.requests().len() > 40, "{}", output.stderr);
}

#[test]
fn an_overflow_or_a_silent_cut_shrinks_the_prompt() {
    const WINDOW_BYTES: usize = 12_000;
    let mut cut_short = completion(answer_with(json!({"step": 1, "quote": "cat limits.py"})));
    cut_short["usage"]["prompt_tokens"] = 1400.into();
    for response in [
        error(400, json!({"code": "context_length_exceeded", "message": "no"})),
        error(400, json!({"message": "Your input exceeds the context window of this model"})),
        error(400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"})),
        error(413, json!({"type": "request_too_large"})),
        error(400, json!({"message": "This model's maximum context length is 4096 tokens"})),
        error(400, json!({"message": "The input token count (9) exceeds the maximum number of tokens allowed (8)"})),
        error(400, json!({"type": "exceed_context_size_error", "n_prompt_tokens": 9, "n_ctx": 8})),
        error(500, json!({"message": "Context size has been exceeded."})),
        error(400, json!("prompt too long; exceeded max context length by 9 tokens")),
        error(400, json!({"message": "The decoder prompt (length 9) is longer than the maximum model length of 8"})),
        error(
            429,
            json!({"message": "Request too large for m on tokens per min (TPM): Limit 30000, Requested 45000."}),
        ),
        ok(cut_short),
    ] {
        let bench =
            Bench::new(move |asked| if asked.prompt.len() > WINDOW_BYTES { response.clone() } else { says(answer()) });
        bench.sandbox.write("run.json", long_run(10));
        let output = bench.investigate(&[]);
        assert!(is_the_models(&output) && output.stderr.contains("folding it further"), "{}", output.stderr);
        let sizes: Vec<_> = bench.asked().iter().map(|asked| asked.prompt.len()).collect();
        assert!(sizes[0] > WINDOW_BYTES && sizes[1] < sizes[0], "{sizes:?}");
    }
}

#[test]
fn shrinking_ends_when_nothing_fits() {
    let bench = Bench::new(|_| ok(json!({"content": [], "stop_reason": "model_context_window_exceeded"})));
    bench.sandbox.write("run.json", long_run(10));
    let output = bench.investigate(&["--provider", "anthropic"]);
    assert!(output.status == 2 && output.stderr.contains("too long"), "{}", output.stderr);
    assert!((2..12).contains(&bench.requests().len()));
}

#[test]
fn a_slow_server_times_out() {
    let bench = Bench::new(|_| says(answer()).set_delay(Duration::from_secs(30)));
    bench.set_user_settings("[model]\ntimeout-seconds = 1");
    let output = bench.investigate(&[]);
    assert!(output.status == 2 && output.stderr.contains("did not answer within 1 s"), "{}", output.stderr);
}

#[test]
fn a_server_that_hangs_up_is_named() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let output = Bench::agreeable().run(&["investigate", "run.json", "--base-url", &url, "--model", "mock"]);
    assert!(output.stderr.contains(&format!("cannot reach the model: {url}")), "{}", output.stderr);
}

#[test]
fn the_token_cap_stops_a_request_before_it_is_sent() {
    let bench = Bench::agreeable();
    assert!(bench.investigate(&["--token-cap", "100"]).stderr.contains("`token-cap` of 100"));
    assert_eq!(bench.requests().len(), 0);
}

#[test]
fn a_refusal_says_why() {
    let details = json!({"type": "refusal", "category": "cyber", "explanation": "It reads as an exploit."});
    let body = json!({"content": [], "stop_reason": "refusal", "stop_details": details});
    gives_up(ok(body), "anthropic", 1, "refusal: cyber: It reads as an exploit.");
}
