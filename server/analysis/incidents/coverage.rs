//! Which tests a command runs.

use crate::facts::{CallFacts, File, Purpose};

/// The options with which runners pick tests by name.
const FILTERS: &[&str] =
    &["-run", "-k", "-t", "-g", "--grep", "--filter", "--only", "--testNamePattern", "--name", "-Dtest", "--tests"];

/// Whether the call runs all tests in `file`, as far as its command line shows.
pub(super) fn runs_tests_in(call: &CallFacts, file: &File) -> bool {
    let command = call.command.as_ref().map(|command| command.head(2048)).unwrap_or_default();
    if command.split([' ', '=']).any(|word| FILTERS.contains(&word)) {
        return false;
    }
    call.executions().filter(|execution| execution.purpose == Purpose::Test).any(|execution| {
        let Some(inside) = file.path.strip_prefix(&*execution.folder) else { return false };
        let operands = execution.key.split(' ').skip(1).filter(|word| !matches!(*word, "test" | "run"));
        let mut paths = operands.map(|path| path.trim_start_matches("./").trim_end_matches(['.', '/'])).peekable();
        paths.peek().is_none() || paths.any(|path| inside.trim_start_matches('/').starts_with(path))
    })
}

/// Whether the call runs only the tests under some paths, and none of `places` lies there.
pub(super) fn leaves_out(call: &CallFacts, places: &[String]) -> bool {
    let mut runs = call.executions().filter(|execution| execution.purpose == Purpose::Test).peekable();
    if runs.peek().is_none() || !places.iter().any(|place| place.contains('/')) {
        return false;
    }
    runs.all(|execution| {
        let paths: Vec<_> = execution.key.split(' ').skip(1).filter(|word| word.contains('/')).collect();
        let is_elsewhere = |path: &&str| {
            let path = path.split("::").next().unwrap_or(path).trim_end_matches(['.', '/', '*']);
            let name = path.rsplit('/').next().unwrap_or(path);
            !name.is_empty() && places.iter().all(|place| !place.contains(name))
        };
        !paths.is_empty() && paths.iter().all(is_elsewhere)
    })
}
