//! Running the binary in a folder of its own.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// The failed run that the README shows.
pub const DEMO: &str = "stale-edit.jsonl";

/// A session of four requests. A test fails before any edit, at step 1; step 4 breaks a test, at step 6; steps 10 and
/// 11 break the build, at step 12; the user corrects step 14; and step 20 breaks a test for good, at step 22.
pub const SESSION: &str = "session.jsonl";

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// The path in an environment variable; says that the test is skipped when there is none.
pub fn required(variable: &str) -> Option<PathBuf> {
    let path = std::env::var_os(variable).map(PathBuf::from);
    if path.is_none() {
        // Written past the test harness's capture, which would hide it for a passing test.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped {test}: {variable} is not set\n").as_bytes(),
        );
    }
    path
}

pub fn corpus() -> Option<PathBuf> {
    required("TRAJLINT_CORPUS")
}

/// An empty project and an empty home, so that the user's own settings and logs play no part.
pub struct Sandbox(tempfile::TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir_all(sandbox.project().join(".git")).unwrap();
        std::fs::create_dir(sandbox.home()).unwrap();
        sandbox
    }

    pub fn project(&self) -> PathBuf {
        self.0.path().join("project")
    }

    pub fn home(&self) -> PathBuf {
        self.0.path().join("home")
    }

    /// Writes a file, relative to the project.
    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn copy_fixture(&self, name: &str) -> PathBuf {
        self.write(name, std::fs::read(fixture(name)).unwrap())
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trajlint"));
        command.current_dir(self.project()).env("HOME", self.home()).env("USERPROFILE", self.home());
        command.env("TRAJLINT_HOME", self.home().join("trajlint")).env("NO_COLOR", "1");
        command
    }

    /// A shell script in which `$0` is the binary.
    pub fn shell(&self, script: &str) -> Command {
        let (trajlint, mut shell) = (self.command(), Command::new("sh"));
        shell.current_dir(self.project()).envs(trajlint.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.args(["-c", script]).arg(trajlint.get_program());
        shell
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap().into()
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Output {
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let mut tries = (0..1200).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(50)));
    assert!(tries.any(|_| condition()), "it never happened");
}

/// Waits for the end of the process with this id.
#[track_caller]
pub fn assert_ends(id: &str) {
    wait_until(|| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
        state.is_empty() || state.contains(&b'Z')
    });
}
