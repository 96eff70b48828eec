//! Files that version 1 of the format wrote. They are never regenerated: every later trajlint must open them.

use super::{cases, confirmed_step, diagnosis};
use crate::support::Sandbox;

const LOG: &str = include_str!("v1/run.json");
const STORED: &str = include_str!("v1/stored-case.json");
const BUNDLE: &str = include_str!("v1/bundle.jsonl");

#[test]
fn a_stored_case_still_finds_its_run() {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", LOG);
    sandbox.write(sandbox.home().join("trajlint/cases/3c1a1bca2bb5d28d/e3cd3840e3a6b13d.json"), STORED);
    assert_eq!(confirmed_step(&sandbox, &["run.json"]), Some(2));
    assert!(cases(&sandbox, &["show", "e3cd3840e3a6b13d"]).contains("from step 2: passed"));
}

#[test]
fn a_bundle_is_still_read_and_written_back_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", LOG);
    sandbox.write("bundle.jsonl", BUNDLE);
    cases(&sandbox, &["import", "bundle.jsonl"]);
    cases(&sandbox, &["accept", "stale-data"]);
    assert_eq!(diagnosis(&sandbox, &["run.json"])["mode"], "stale-data");
    assert!(cases(&sandbox, &["export"]).lines().eq(BUNDLE.lines()));
}
