//! What a Python or JavaScript program does to files, as far as its text shows.

mod paths;
mod replacements;

pub(super) use replacements::Replacement;
use rustc_hash::FxHashMap;

use crate::code::Language;

pub(super) struct Written {
    pub path: String,
    /// Empty unless these are all that the program does to the file.
    pub replacements: Vec<Replacement>,
}

pub(super) fn writes(program: &str, interpreter: &str) -> Vec<Written> {
    /// A script for one edit is far shorter.
    const LONGEST_PARSED: usize = 64 * 1024;
    let paths = paths::written_paths(program);
    let may_replace = !paths.is_empty() && program.len() < LONGEST_PARSED && program.contains(".replace");
    let language = if matches!(interpreter, "node" | "tsx" | "ts-node") { Language::Script } else { Language::Python };
    let mut replaced = if may_replace { replacements::by_path(program, language) } else { FxHashMap::default() };
    let written = |path: &str| Written { path: path.into(), replacements: replaced.remove(path).unwrap_or_default() };
    paths.into_iter().map(written).collect()
}
