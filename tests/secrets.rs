//! What is exported holds no secret of the log.

use crate::llm::mock::run_with;
use crate::support::Sandbox;

#[track_caller]
fn assert_hidden(steps: &[(String, String)]) {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", run_with(steps));
    assert!(sandbox.run(&["check", "run.json", "--hints", "--no-redact"]).stdout.contains("hunter2"));
    for command in [
        "check run.json --hints",
        "check run.json --hints --output-format jsonl",
        "check run.json --hints --output-format sarif",
        "check run.json --hints --output-format github",
        "report run.json",
        "convert run.json --to atif",
        "diff run.json run.json",
        "fix run.json",
        "investigate run.json --dry-run",
        "cases confirm run.json --step 4",
        "cases export",
    ] {
        let shown = sandbox.run(&Vec::from_iter(command.split(' '))).stdout;
        assert!(!shown.is_empty() && !shown.contains("hunter2"), "{command}: {shown}");
    }
}

#[test]
fn a_password_that_is_used_again_without_its_name() {
    let mut steps = vec![("cat .env".to_owned(), "DB_PASSWORD=hunter2xyz".to_owned())];
    steps.extend(vec![("./login hunter2xyz".to_owned(), "Error: hunter2xyz was refused".to_owned()); 4]);
    assert_hidden(&steps);
}

#[test]
fn a_password_that_is_named_only_deep_in_a_long_output() {
    let mut steps =
        vec![("./start".to_owned(), format!("{}DB_PASSWORD=hunter2xyz\n", "starting up\n".repeat(100_000)))];
    steps.extend(vec![("./login hunter2xyz".to_owned(), "Error: hunter2xyz was refused".to_owned()); 4]);
    assert_hidden(&steps);
}

#[test]
fn a_password_in_an_address_that_a_quote_cuts_short() {
    let command = format!("psql postgres://ann:hunter2{}@db/app", "Zq7Xw2".repeat(50));
    assert_hidden(&vec![(command, "Error: refused".to_owned()); 4]);
}

#[test]
fn a_password_that_is_also_one_of_our_words_or_paths_changes_neither() {
    let sandbox = Sandbox::new();
    let settings = "A_PASSWORD=run-1.json B_PASSWORD=code-generation C_PASSWORD=false-success-claim";
    sandbox.write("run-1.json", run_with(&[("cat .env".to_owned(), settings.to_owned())]));
    let run = sandbox.run(&["check", "run-1.json", "--output-format", "jsonl"]).json_lines().remove(0);
    assert_eq!(run["file"], "run-1.json");
    assert!(run["findings"].as_array().unwrap().iter().any(|finding| finding["rule"] == "false-success-claim"));
}
