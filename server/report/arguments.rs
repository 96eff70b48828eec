//! How a printed command names a run, so that it can be pasted into a shell.

use std::borrow::Cow;

use crate::record::STDIN_NAME;

/// `run` is its index in a file of several, and `flags` are those that gave it its verdict.
pub fn arguments(file: &str, run: Option<usize>, flags: &[String]) -> String {
    let file = match file {
        STDIN_NAME => "FILE".to_owned(),
        _ if file.starts_with('-') => format!("./{file}"),
        _ => file.to_owned(),
    };
    let run = run.into_iter().flat_map(|index| ["--run".to_owned(), index.to_string()]);
    let words = std::iter::once(file).chain(run).chain(flags.iter().cloned());
    words.map(|word| shlex::try_quote(&word).map_or("FILE".to_owned(), Cow::into_owned)).collect::<Vec<_>>().join(" ")
}
