//! Reading logs of every kind, and `show`, `convert` and `format`.

mod convert;
mod corpus;
mod finding;
mod growing;
mod learn;
mod retold;
mod sessions;
mod show;
mod trials;

use std::path::Path;

use trajlint_model::Trace;
use trajlint_project::Project;

use crate::support::{Sandbox, fixture};

/// A project with default settings, whatever the machine's user has set.
fn project() -> Project {
    Project::with_defaults(&fixture("formats"))
}

fn load(path: &Path) -> Trace {
    project().load(path).unwrap_or_else(|error| panic!("{path:?}: {error}"))
}

fn copy_tree(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_tree(&from, &to) } else { _ = std::fs::copy(from, to).unwrap() }
    }
}

/// The format and the number of steps of each run that `check` finds.
fn checked(sandbox: &Sandbox, arguments: &[&str]) -> Vec<(String, u64)> {
    let output = sandbox.run(&[&["check", "--output-format", "jsonl"], arguments].concat());
    assert_ne!(output.status, 2, "{}", output.stderr);
    output
        .json_lines()
        .iter()
        .map(|run| (run["format"].as_str().unwrap().to_owned(), run["steps"].as_u64().unwrap()))
        .collect()
}
