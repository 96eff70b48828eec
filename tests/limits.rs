//! Past a stated limit, a file is refused at once. The caps on memory and processor time are the shell's.
#![cfg(unix)]

use std::process::Command;

use crate::support::{Output, Sandbox};

fn check_capped(sandbox: &Sandbox, name: &str) -> Output {
    let mut command = Command::new("sh");
    let script = r#"ulimit -d 500000 && ulimit -t 20 && exec "$0" check "$1""#;
    command.args(["-c", script, env!("CARGO_BIN_EXE_trajlint"), name]).current_dir(sandbox.project());
    command.env("TRAJLINT_HOME", sandbox.home()).output().unwrap().into()
}

#[test]
fn a_file_over_the_size_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("huge.jsonl", r#"{"role": "user", "content": "hi"}"#);
    std::fs::File::options().write(true).open(path).unwrap().set_len(5 << 30).unwrap();
    let output = check_capped(&sandbox, "huge.jsonl");
    assert_eq!((output.status, output.stderr.contains("more than 4 GiB")), (2, true), "{}", output.stderr);
}

#[test]
fn nesting_over_the_limit_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("deep.json", r#"{"messages":["#.repeat(500_000));
    let output = check_capped(&sandbox, "deep.json");
    assert_eq!((output.status, output.stderr.contains("deeper than the limit of 256")), (2, true), "{}", output.stderr);
}
