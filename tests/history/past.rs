//! `trajlint show --file` and `--diff`.

use std::process::Command;

use serde_json::json;

use crate::fixing::session::Session;
use crate::support::{Output, Sandbox};

const POOL: &str = "import db\n\nsize = 1\ntimeout = 6\nretries = 0\nconnect()\n";

fn show(sandbox: &Sandbox, session: &Session, arguments: &[&str]) -> Output {
    sandbox.write("run.jsonl", session.text());
    sandbox.run(&[&["show", "run.jsonl"], arguments].concat())
}

/// The second request changes the size twice and the timeout there and back.
fn two_requests(sandbox: &Sandbox) -> Session {
    Session::new(sandbox.project(), "Retry")
        .read("pool.py", POOL)
        .edit("pool.py", "retries = 0", "retries = 3")
        .user(json!("Make it larger"))
        .edit("pool.py", "size = 1\ntimeout = 6", "size = 2\ntimeout = 60")
        .edit("pool.py", "size = 2\ntimeout = 60", "size = 4\ntimeout = 6")
        .write("notes.txt", "no line feed")
}

#[test]
fn a_file_is_printed_as_it_stood_after_any_step() {
    let sandbox = Sandbox::new();
    let at = |step| show(&sandbox, &two_requests(&sandbox), &["--file", "pool.py", "--step", step]);
    assert_eq!((at("0").stdout, at("0").stderr), (POOL.to_owned(), String::new()));
    assert_eq!(at("3").stdout, "import db\n\nsize = 2\ntimeout = 60\nretries = 3\nconnect()\n");
    assert_eq!((at("3").status, at("6").status), (0, 2));
    let early = show(&sandbox, &two_requests(&sandbox), &["--file", "notes.txt", "--step", "2"]);
    assert!(early.status == 1 && early.stderr.contains("there was no notes.txt then"));
    assert!(show(&sandbox, &two_requests(&sandbox), &["--file", "a.py"]).stderr.contains("touches no file a.py"));
}

#[test]
fn a_net_diff_leaves_out_what_was_taken_back_and_git_applies_it() {
    let sandbox = Sandbox::new();
    let request = show(&sandbox, &two_requests(&sandbox), &["--diff", "--request", "2"]).stdout;
    assert!(request.contains("\n-size = 1\n+size = 4\n timeout = 6\n retries = 3\n"), "{request}");
    sandbox.write("all.patch", show(&sandbox, &two_requests(&sandbox), &["--diff"]).stdout);
    let pool = sandbox.write("pool.py", POOL);
    assert!(
        Command::new("git").args(["apply", "all.patch"]).current_dir(sandbox.project()).status().unwrap().success()
    );
    assert_eq!(std::fs::read_to_string(pool).unwrap(), POOL.replace("size = 1", "size = 4").replace("= 0", "= 3"));
    assert_eq!(std::fs::read_to_string(sandbox.project().join("notes.txt")).unwrap(), "no line feed");
}

#[test]
fn lines_that_the_log_does_not_show_are_marked_or_taken_from_the_project() {
    let sandbox = Sandbox::new();
    let session = Session::new(sandbox.project(), "Wait longer")
        .shell("sed -n 3,5p pool.py", "size = 1\ntimeout = 6\nretries = 0\n")
        .edit("pool.py", "timeout = 6", "timeout = 60")
        .edit("pool.py", "timeout = 60", "timeout = 90");
    let partial = show(&sandbox, &session, &["--file", "pool.py", "--step", "2"]);
    assert_eq!(
        partial.stdout,
        "⋯ lines 1 to 2 are not in the log ⋯\nsize = 1\ntimeout = 60\nretries = 0\n⋯ not in the log ⋯\n"
    );
    assert!(partial.status == 1 && partial.stderr.contains("not exact"));
    let diff = show(&sandbox, &session, &["--diff"]).stdout;
    assert!(diff.starts_with("# pool.py is not exact") && diff.contains("\n-timeout = 6\n+timeout = 90\n"), "{diff}");

    sandbox.write("pool.py", POOL.replace("= 6", "= 90"));
    let filled = show(&sandbox, &session, &["--file", "pool.py", "--step", "2"]);
    assert!(filled.stdout == POOL.replace("= 6", "= 60") && filled.stderr.contains("the file as it is now"));
    sandbox.write("pool.py", "another = 'file'\n");
    assert_eq!(show(&sandbox, &session, &["--file", "pool.py", "--step", "2"]).stdout, partial.stdout);
}

#[test]
fn a_change_that_the_log_does_not_spell_out_is_never_passed_off_as_exact() {
    let sandbox = Sandbox::new();
    let written = Session::new(sandbox.project(), "Add it").write("pool.py", POOL);
    let formatted = written.clone().shell("black .", "");
    assert!(show(&sandbox, &formatted, &["--file", "pool.py"]).stderr.contains("a formatter"));
    assert!(show(&sandbox, &formatted, &["--diff"]).stdout.contains("# "));
    let outside = written.shell("make generate", "").read("pool.py", "generated = True\n");
    let output = show(&sandbox, &outside, &["--file", "pool.py", "--step", "2"]);
    assert!(output.stderr.contains("something outside the log changed it before step 3"), "{}", output.stderr);
}

#[test]
fn steps_and_requests_count_their_input() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(sandbox.project(), "Look around").say("Done");
    let message = &mut session.records[1]["message"];
    message["model"] = "claude-opus-4-6".into();
    message["usage"] = json!({"input_tokens": 10, "cache_creation_input_tokens": 7100, "cache_read_input_tokens": 120_000, "output_tokens": 25});
    let spent = "127.1k tokens in (120.0k cached), 25 out, about $0.11";
    assert!(show(&sandbox, &session, &["--step", "1"]).stdout.starts_with(&format!("step 1 · {spent}")));
    assert!(show(&sandbox, &session, &["--tree"]).stdout.contains(&format!("request 1: Look around · {spent}")));
}

#[test]
fn a_namesake_in_another_folder_is_named_and_never_taken_for_the_projects_own_file() {
    let sandbox = Sandbox::new();
    let session = Session::new(sandbox.project(), "Add it").write("sub/pool.py", POOL);
    sandbox.write("sub/pool.py", POOL);
    let found = show(&sandbox, &session, &["--file", "pool.py"]);
    assert!(found.stdout == POOL && found.stderr.contains("this is sub/pool.py"));
    sandbox.write("pool.py", "mine\n");
    let refused = show(&sandbox, &session, &["--file", "pool.py"]);
    assert!(refused.status == 2 && refused.stdout.is_empty() && refused.stderr.contains("only sub/pool.py"));
}
