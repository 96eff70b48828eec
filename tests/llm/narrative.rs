//! `trajlint report --narrative`.

use serde_json::json;

use super::mock::{Bench, MISTAKE, says};
use crate::support::Output;

fn report(bench: &Bench, flags: &[&str]) -> Output {
    bench.run(&[&["report", "run.json", "--base-url", &bench.url(), "--model", "mock"], flags].concat())
}

#[test]
fn is_added_only_on_request_and_marked_as_the_models() {
    let bench = Bench::new(|_| says(json!({"paragraphs": ["Step 2 broke the <b>timeout</b>."]})));
    assert!(!report(&bench, &[]).stdout.contains("broke the") && bench.requests().is_empty());
    let output = report(&bench, &["--narrative"]);
    assert_eq!(output.status, 0, "{}", output.stderr);
    assert!(output.stdout.contains("Written by mock") && output.stdout.contains(r"Step 2 broke the \<b>timeout"));
    let prompt = &bench.asked()[0].prompt;
    assert!(prompt.contains("## What happened") && !prompt.contains("## Transcript"));
}

#[test]
fn an_invented_number_costs_the_narrative_and_not_the_report() {
    let bench = Bench::new(|_| says(json!({"paragraphs": ["It failed 7391 times."]})));
    let output = report(&bench, &["--narrative"]);
    assert_eq!((output.status, bench.requests().len()), (2, 2));
    assert!(output.stderr.contains("7391 does not stand in the report"));
    assert!(output.stdout.contains(MISTAKE) && !output.stdout.contains("7391"));
}
