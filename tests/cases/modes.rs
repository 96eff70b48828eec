//! Taxonomy induction.

use super::{cases, diagnosis, log, refusal};
use crate::support::Sandbox;

fn throttled(sandbox: &Sandbox, name: &str) -> String {
    let step = (&*format!("lookup {name}"), "quota window exhausted; answering from stale snapshot");
    sandbox.write(format!("{name}.json"), log(&format!("Find the price of {name}"), &[step]));
    format!("{name}.json")
}

fn confirm_unclassified(sandbox: &Sandbox, file: &str) {
    cases(sandbox, &["confirm", file, "--step", "1", "--mode", "unclassified"]);
}

fn propose(sandbox: &Sandbox) -> String {
    for name in ["tea", "rice", "salt"] {
        confirm_unclassified(sandbox, &throttled(sandbox, name));
    }
    sandbox.write("odd.json", log("Paint it", &[("paint", "no brush")]));
    confirm_unclassified(sandbox, "odd.json");
    let proposals = cases(sandbox, &["propose"]);
    assert!(proposals.contains("4 of 4 failures") && proposals.contains("3 failures in 3 tasks"), "{proposals}");
    assert!(proposals.contains("example  quota window exhausted"), "{proposals}");
    proposals.lines().nth(2).unwrap().split(' ').next().unwrap().to_owned()
}

#[test]
fn a_proposed_mode_is_used_only_once_it_is_accepted() {
    let sandbox = Sandbox::new();
    let id = propose(&sandbox);
    let fresh = throttled(&sandbox, "oil");
    let mode_of = |file| diagnosis(&sandbox, &[file, "--outcome", "failed"])["mode"].as_str().unwrap().to_owned();
    let guess = mode_of(&fresh);
    assert!(guess != id && mode_of("tea.json") == "unclassified");
    assert!(refusal(&sandbox, &["confirm", &fresh, "--step", "1", "--mode", &id]).contains("is in use"));
    assert!(refusal(&sandbox, &["accept", &id, "--name", "loop"]).contains("built-in"));
    assert!(refusal(&sandbox, &["accept", &id, "--name", "../up"]).contains("lower-case letters"));

    assert!(cases(&sandbox, &["accept", &id, "--name", "stale-data"]).contains("accepted, with 3 cases"));
    assert_eq!([&fresh, "tea.json", "odd.json"].map(mode_of), ["stale-data", "stale-data", "unclassified"]);
    sandbox.run(&["report", ".", "-o", "report.md"]);
    assert!(std::fs::read_to_string(sandbox.project().join("report.md")).unwrap().contains("stale-data"));
    assert!(cases(&sandbox, &["propose"]).contains("No three"));
    assert!(cases(&sandbox, &["confirm", &fresh, "--step", "1"]).contains("(stale-data)"));

    cases(&sandbox, &["forget", "stale-data"]);
    assert_eq!(mode_of("tea.json"), "unclassified");
}

#[test]
fn a_mode_from_a_bundle_waits_to_be_accepted_again() {
    let (one, other) = (Sandbox::new(), Sandbox::new());
    let id = propose(&one);
    assert!(!cases(&one, &["export"]).contains(&id));
    cases(&one, &["accept", &id]);
    other.write("team.jsonl", cases(&one, &["export"]).replace(r#""imported""#, r#""accepted""#));
    assert!(cases(&other, &["import", "team.jsonl"]).contains("1 mode to accept"));

    let file = throttled(&other, "tea");
    assert_eq!(diagnosis(&other, &[&file])["mode"], "unclassified");
    cases(&other, &["accept", &id]);
    assert_eq!(diagnosis(&other, &[&file])["mode"], id);
}
