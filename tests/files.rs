//! Who may read what is written, and what is never written over.

use std::fs::{Permissions, read_to_string, set_permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::llm::mock::{Bench, run_with};
use crate::support::{DEMO, Output, Sandbox};

fn mode(path: impl AsRef<Path>) -> u32 {
    path.as_ref().metadata().unwrap().permissions().mode() & 0o777
}

#[track_caller]
fn run_under(umask: &str, sandbox: &Sandbox, arguments: &str) -> String {
    let output = Output::from(sandbox.shell(&format!("umask {umask}; \"$0\" {arguments}")).output().unwrap());
    assert_eq!(output.status, 0, "{arguments}: {}", output.stderr);
    output.stdout
}

fn sandbox() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    let log = sandbox.copy_fixture(DEMO);
    (sandbox, log)
}

#[test]
fn files_for_sharing_follow_the_umask_unless_they_keep_secrets() {
    for (umask, shared) in [("022", 0o644), ("027", 0o640)] {
        let (sandbox, _) = sandbox();
        sandbox.write("chat.json", run_with(&[]));
        for (arguments, file, expected) in [
            ("report stale-edit.jsonl -o a.html", "a.html", shared),
            ("report stale-edit.jsonl -o b.html --no-redact", "b.html", 0o600),
            ("convert stale-edit.jsonl --to atif -o a.json", "a.json", shared),
            ("convert stale-edit.jsonl --to atif -o b.json --keep-secrets", "b.json", 0o600),
            ("fix stale-edit.jsonl --apply lesson --yes", "CLAUDE.md", shared),
            ("cases export team.jsonl", "team.jsonl", shared),
            ("format learn chat.json", ".trajlint/formats/chat.toml", shared),
        ] {
            run_under(umask, &sandbox, arguments);
            assert_eq!(mode(sandbox.project().join(file)), expected, "{arguments}");
        }
    }
}

#[test]
fn a_fork_and_a_backup_are_no_more_readable_than_the_log() {
    for (original, copy) in [(0o600, 0o600), (0o640, 0o640), (0o644, 0o644), (0o666, 0o644)] {
        let (sandbox, log) = sandbox();
        std::fs::write(&log, format!("stray text\n{}", read_to_string(&log).unwrap())).unwrap();
        set_permissions(&log, Permissions::from_mode(original)).unwrap();
        let said = run_under("022", &sandbox, "fix stale-edit.jsonl --apply fork");
        let fork = sandbox.project().join(said.lines().next().unwrap().strip_prefix("Created ").unwrap());
        run_under("022", &sandbox, "fix stale-edit.jsonl --apply repair");
        assert_eq!([mode(fork), mode(log.with_added_extension("bak")), mode(log)], [copy, copy, original]);
    }
}

#[test]
fn the_stores_are_private() {
    let bench = Bench::agreeable();
    run_under("000", &bench.sandbox, "cases confirm run.json");
    bench.investigate(&[]);
    for store in ["answers", "cases"].map(|name| bench.sandbox.home().join("trajlint").join(name)) {
        assert_eq!(mode(&store), 0o700);
        let mut kept = store.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with("lock"));
        assert_eq!(mode(kept.next().unwrap()) & 0o077, 0);
    }
}

#[test]
fn an_empty_home_variable_does_not_make_the_project_the_users_folder() {
    let (sandbox, _) = sandbox();
    let mut command = sandbox.command();
    command.env("TRAJLINT_HOME", "").env_remove("XDG_CONFIG_HOME").args(["cases", "confirm", DEMO]).output().unwrap();
    assert!(sandbox.home().join(".config/trajlint/cases").is_dir() && !sandbox.project().join("cases").exists());
}

#[test]
fn no_input_pipe_or_link_is_written_over() {
    let (sandbox, log) = sandbox();
    let (project, text) = (sandbox.project(), read_to_string(log).unwrap());
    sandbox.write("log.md", &text);
    assert!(sandbox.run(&["report", "log.md", "-o", "./log.md", "--force"]).stderr.contains("its own input"));
    assert_eq!(read_to_string(project.join("log.md")).unwrap(), text);

    symlink("nowhere", project.join("link.md")).unwrap();
    assert!(Command::new("mkfifo").arg(project.join("pipe.md")).status().unwrap().success());
    for name in ["link.md", "pipe.md"] {
        for command in [&["report", DEMO, "-o", name][..], &["cases", "export", name]] {
            assert!(sandbox.run(command).stderr.contains("neither a file nor a link to one"), "{command:?}");
        }
    }

    sandbox.write("chat.json", run_with(&[]));
    symlink(sandbox.home(), project.join(".trajlint")).unwrap();
    assert!(sandbox.run(&["format", "learn", "chat.json"]).stderr.contains("is a link"));
}

#[test]
fn a_bundle_keeps_its_link_its_mode_and_its_line_ends() {
    let (sandbox, _) = sandbox();
    sandbox.run(&["cases", "confirm", DEMO]);
    let text = sandbox.run(&["cases", "export"]).stdout.replace('\n', "\r\n");
    let (bundle, link) = (sandbox.write("team.jsonl", &text), sandbox.project().join("link.jsonl"));
    set_permissions(&bundle, Permissions::from_mode(0o660)).unwrap();
    symlink(&bundle, &link).unwrap();
    assert_eq!(sandbox.run(&["cases", "export", "link.jsonl"]).status, 0);
    assert_eq!((link.is_symlink(), mode(&bundle), read_to_string(&bundle).unwrap()), (true, 0o660, text));
}

#[test]
fn a_verdict_file_may_link_into_the_logs_own_store_but_not_elsewhere() {
    let sandbox = Sandbox::new();
    let report = r#"{"resolved": false}"#;
    sandbox.write("runs/keep", "");
    let [log, verdict] = ["runs/a.json", "runs/a.report.json"].map(|path| sandbox.project().join(path));
    symlink(sandbox.write("store/1/log", run_with(&[])), log).unwrap();
    symlink(sandbox.write("store/2/report", report), &verdict).unwrap();
    assert_eq!(sandbox.run(&["check", "runs/a.json", "--output-format", "jsonl"]).json_lines()[0]["outcome"], "failed");

    std::fs::remove_file(&verdict).unwrap();
    symlink(sandbox.write("private.json", report), &verdict).unwrap();
    let output = sandbox.run(&["check", "runs/a.json"]);
    assert!(
        output.status == 2 && output.stderr.contains("a.report.json is a link that leads out"),
        "{}",
        output.stderr
    );
}

#[test]
fn a_read_only_file_is_refused_and_nothing_is_left_beside_it() {
    let (sandbox, log) = sandbox();
    std::fs::write(&log, format!("stray text\n{}", read_to_string(&log).unwrap())).unwrap();
    run_under("022", &sandbox, "report stale-edit.jsonl -o a.md");
    sandbox.write("CLAUDE.md", "# Notes\n");
    sandbox.write("team.jsonl", "");
    for (file, arguments) in [
        (DEMO, "fix stale-edit.jsonl --apply repair"),
        ("CLAUDE.md", "fix stale-edit.jsonl --apply lesson --yes"),
        ("a.md", "report stale-edit.jsonl -o a.md --no-redact"),
        ("team.jsonl", "cases export team.jsonl"),
    ] {
        let path = sandbox.project().join(file);
        set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
        let state = || (read_to_string(&path).unwrap(), sandbox.project().read_dir().unwrap().count());
        let before = state();
        let output = sandbox.run(&Vec::from_iter(arguments.split(' ')));
        assert!(output.status == 2 && output.stderr.contains("it is read-only"), "{arguments}: {}", output.stderr);
        assert_eq!(state(), before);
    }
}

#[test]
fn a_report_with_its_secrets_is_private_over_an_earlier_one_too() {
    let (sandbox, _) = sandbox();
    run_under("022", &sandbox, "report stale-edit.jsonl -o a.html");
    run_under("022", &sandbox, "report stale-edit.jsonl -o a.html --no-redact");
    assert_eq!(mode(sandbox.project().join("a.html")), 0o600);
}

#[test]
fn a_linked_folder_brings_no_outside_text_into_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("job/trial/agent/trajectory.json", run_with(&[]));
    sandbox.write("private/reward.txt", "0");
    sandbox.write("private/test-stdout.txt", "FAILED dear diary");
    symlink("../../private", sandbox.project().join("job/trial/verifier")).unwrap();
    for command in ["report", "check", "show"] {
        let output = sandbox.run(&[command, "job/trial/agent/trajectory.json"]);
        assert!(output.status == 2 && output.stderr.contains("verifier is a link that leads out"), "{}", output.stderr);
        assert!(!output.stdout.contains("diary"));
    }

    // A link to the whole trial moves the log with its verdict.
    std::fs::remove_file(sandbox.project().join("job/trial/verifier")).unwrap();
    sandbox.write("job/trial/verifier/reward.txt", "0");
    symlink("job/trial", sandbox.project().join("latest")).unwrap();
    let output = sandbox.run(&["check", "latest/agent/trajectory.json", "--output-format", "jsonl"]);
    assert_eq!(output.json_lines()[0]["outcome"], "failed");
}

#[test]
fn a_private_file_that_is_linked_as_settings_is_not_quoted() {
    for link in ["trajlint.toml", ".trajlint/formats/a.toml"] {
        let sandbox = Sandbox::new();
        sandbox.write(".trajlint/formats/keep", "");
        sandbox.copy_fixture("layouts/events.jsonl");
        symlink(sandbox.write("../diary.txt", "dear diary"), sandbox.project().join(link)).unwrap();
        let output = sandbox.run(&["check", "layouts/events.jsonl"]);
        assert!(output.stderr.contains("is a link") && !output.stderr.contains("dear"), "{}", output.stderr);
    }
}
