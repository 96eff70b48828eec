//! What the binary says of itself: `--help` and `--verbose`.

use crate::support::{DEMO, Sandbox};

#[test]
fn help_leads_with_the_first_steps_and_lists_each_command_once() {
    let help = Sandbox::new().run(&["--help"]).stdout;
    let at = |text: &str| help.find(text).unwrap_or_else(|| panic!("no {text} in {help}"));
    assert!(at("trajlint check --last") < at("Find what went wrong:") && at("  check ") < at("More:"));
    assert!(help.contains("  report       Write a report"), "{help}");
    for command in ["check", "blame", "rewind", "report", "server", "schema"] {
        assert_eq!(help.matches(&format!("\n  {command} ")).count(), 1, "{command} in {help}");
    }
}

#[test]
fn verbose_says_why_a_file_or_a_verdict_was_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    sandbox.write("notes.md", "# Notes");
    sandbox.write("settings.json", r#"{"theme": "dark"}"#);
    sandbox.write("stale-edit.report.json", "not JSON");
    let (quiet, verbose) = (sandbox.run(&["check", "."]), sandbox.run(&["check", ".", "--verbose"]));
    assert_eq!((quiet.stderr.as_str(), &quiet.stdout), ("", &verbose.stdout));
    for said in [
        "notes.md\" is passed over: in a folder, only files that end in",
        "settings.json\" is passed over: \"not an agent trace",
        "stale-edit.report.json\" is passed over: it holds no JSON",
        "says whether the run passed",
    ] {
        assert!(verbose.stderr.contains(said), "no {said} in {}", verbose.stderr);
    }
}
