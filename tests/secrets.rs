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
    let settings = "A_PASSWORD=run-1.json B_PASSWORD=code-generation C_PASSWORD=false-success-claim D_PASSWORD=unknown E_PASSWORD=warning";
    sandbox.write("run-1.json", run_with(&[("cat .env".to_owned(), settings.to_owned())]));
    let run = sandbox.run(&["check", "run-1.json", "--output-format", "jsonl"]).json_lines().remove(0);
    assert_eq!(run["file"], "run-1.json");
    assert!(run["findings"].as_array().unwrap().iter().any(|finding| finding["rule"] == "false-success-claim"));
}

#[test]
fn a_password_in_any_form_is_hidden_where_it_is_used_again() {
    for (command, output) in [
        ("cat .env", "PASSWORD_ADMIN=hunter2xyz"),
        ("printenv DB_PASSWORD", "hunter2xyz\n"),
        ("grep -n -A1 PASSWORD pod.yaml", "8:- name: DB_PASSWORD\n9-  value: hunter2xyz"),
        ("cat app.yaml", "password: |\n  hunter2xyz\n"),
        ("cat db.go", "open(\"ann:hunter2xyz@tcp(db:3306)/app\")"),
        ("cat db.rs", "const PASSWORD: &str = \"hunter2xyz\";"),
        ("cat access.log", "GET /?next=login%3Fpassword%3Dhunter2xyz%26user%3Dann"),
        ("jq -C . db.json", "{\u{1b}[34m\"password\"\u{1b}[0m: \u{1b}[32m\"hunter2xyz\"\u{1b}[0m}"),
    ] {
        let mut steps = vec![(command.to_owned(), output.to_owned())];
        steps.extend(vec![("./login hunter2xyz".to_owned(), "Error: hunter2xyz was refused".to_owned()); 4]);
        assert_hidden(&steps);
    }
}

#[test]
fn code_about_passwords_is_exported_whole() {
    let sandbox = Sandbox::new();
    let code = "password: Option<String>,\ntoken = tokenizer2.next_token\n";
    let steps = [("cat a.rs", code), ("grep -c 'Option<String>' tokenizer2.next_token", "1")];
    sandbox.write("run.json", run_with(&steps.map(|(command, output)| (command.to_owned(), output.to_owned()))));
    let converted = sandbox.run(&["convert", "run.json", "--to", "atif"]).stdout;
    assert!(converted.contains("Option<String>") && !converted.contains("redacted"), "{converted}");
}

#[test]
fn a_report_that_keeps_its_secrets_goes_to_no_model() {
    let bench = crate::llm::mock::Bench::agreeable();
    let url = bench.url();
    let output =
        bench.run(&["report", "run.json", "--no-redact", "--narrative", "--base-url", &url, "--model", "mock"]);
    assert_eq!((output.status, bench.requests().len()), (2, 0));
}

/// These 175 runs read and write megabytes of Python, with Django's own code for passwords among it.
#[test]
fn real_code_is_left_alone() {
    let Some(corpus) = crate::support::corpus() else { return };
    let runs = corpus.join("runs/swe-verified");
    let converted = Sandbox::new().run(&["convert", runs.to_str().unwrap(), "--to", "messages"]).stdout;
    assert!(converted.len() > 5_000_000);
    // Nearly all are the passwords and keys of tests.
    assert!(converted.matches("[redacted ").count() < 200);
}
