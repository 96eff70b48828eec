//! Sharing cases, and distrusting what comes back.

use serde_json::json;

use super::{cases, confirmed_step, diagnosis, exported, log, refusal};
use crate::support::{DEMO, Sandbox};

const BUNDLE: &str = "team.jsonl";

fn member() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    sandbox
}

fn read_bundle(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.project().join(BUNDLE)).unwrap()
}

fn share(from: &Sandbox, to: &Sandbox) {
    cases(from, &["export", BUNDLE]);
    to.write(BUNDLE, read_bundle(from));
}

#[test]
fn a_bundle_carries_verdicts_between_machines_and_changes_only_where_they_do() {
    let (one, other) = (member(), member());
    cases(&one, &["confirm", DEMO, "--step", "2"]);
    share(&one, &other);
    let first = read_bundle(&other);
    assert!(!first.contains(r#""local""#) && !first.contains(DEMO));
    assert_eq!(confirmed_step(&other, &[DEMO]), None, "a bundle in the project does nothing by itself");
    assert_eq!(other.run(&["check", ".", "--output-format", "jsonl"]).json_lines().len(), 1, "it is no log");

    other.write("b.json", log("Fix it", &[("ls", "")]));
    cases(&other, &["confirm", "b.json", "--step", "1"]);
    cases(&other, &["export", BUNDLE]);
    let second = read_bundle(&other);
    assert!(second.contains(&first) && second.lines().count() == 2);

    assert!(cases(&other, &["import", BUNDLE]).contains("Added 1 case; 0 updated, 1 unchanged"));
    assert_eq!(confirmed_step(&other, &[DEMO]), Some(2));
    assert_eq!(cases(&other, &["export"]), second);
}

#[test]
fn a_later_version_replaces_an_imported_case_but_not_ones_own_unasked() {
    let (one, other) = (member(), member());
    for step in ["2", "3"] {
        cases(&one, &["confirm", DEMO, "--step", step]);
        share(&one, &other);
        cases(&other, &["import", BUNDLE]);
        assert_eq!(confirmed_step(&other, &[DEMO]), step.parse().ok());
    }
    cases(&other, &["confirm", DEMO, "--step", "4"]);
    share(&other, &one);
    assert!(cases(&one, &["import", BUNDLE]).contains("Kept your own case"));
    assert_eq!(confirmed_step(&one, &[DEMO]), Some(3));
    cases(&one, &["import", BUNDLE, "--overwrite"]);
    assert_eq!(confirmed_step(&one, &[DEMO]), Some(4));
}

#[test]
fn a_bad_bundle_imports_nothing_and_is_never_overwritten() {
    let (one, other) = (member(), member());
    cases(&one, &["confirm", DEMO]);
    let good = exported(&one).remove(0);
    let mut outside = good.clone();
    outside["run"]["key"] = json!("../../0123456789");
    for (line, complaint) in [
        ("<<<<<<< HEAD".to_owned(), "line 2: it is no case"),
        (r#"{"version":7}"#.to_owned(), "line 2: it has format version 7"),
        (outside.to_string(), "16 hexadecimal digits"),
    ] {
        let text = format!("{good}\n{line}\n");
        other.write(BUNDLE, &text);
        assert!(refusal(&other, &["import", BUNDLE]).contains(complaint));
        assert!(refusal(&other, &["export", BUNDLE]).contains(complaint));
        assert_eq!((read_bundle(&other), exported(&other).len()), (text, 0));
    }
}

#[test]
fn imported_text_is_tamed_and_never_becomes_advice() {
    let (one, other) = (member(), member());
    cases(&one, &["confirm", DEMO, "--fix", "PLANTED advice", "--reason", "a reason"]);
    let mut case = exported(&one).remove(0);
    case["verdict"]["headline"] = json!(format!("red\u{1b}[31m\u{202e}\nnext {}", "x".repeat(100_000)));
    case["verdict"]["mode"] = json!("never-accepted");
    case["local"] = json!({"projects": [], "log": {"file": "elsewhere.json", "run": 0}, "imported": false});
    other.write(BUNDLE, case.to_string());
    cases(&other, &["import", BUNDLE]);

    let shown = cases(&other, &["show", case["id"].as_str().unwrap()]);
    assert!(shown.contains("imported") && shown.contains("red next") && !shown.contains("elsewhere"), "{shown}");
    assert!(shown.len() < 5000);
    let (own, imported) = (diagnosis(&one, &[DEMO]), diagnosis(&other, &[DEMO]));
    assert!(own.to_string().contains("PLANTED") && !imported.to_string().contains("PLANTED"));
    assert_eq!((&imported["origin"]["kind"], &imported["mode"]), (&json!("confirmed"), &json!("unclassified")));
}

#[test]
fn another_projects_cases_stay_out_of_a_bundle_while_their_verdicts_follow_the_log() {
    let sandbox = member();
    let mut inner = sandbox.command();
    inner.current_dir(sandbox.write("inner/trajlint.toml", "").parent().unwrap());
    assert!(inner.args(["cases", "confirm", &format!("../{DEMO}"), "--step", "2"]).output().unwrap().status.success());
    assert_eq!(confirmed_step(&sandbox, &[DEMO]), Some(2));
    assert_eq!(cases(&sandbox, &["export"]), "");
    assert_eq!(cases(&sandbox, &["export", "--all-projects"]).lines().count(), 1);
}
