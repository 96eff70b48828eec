//! Lines that a run wrote to another file, and that someone has moved since, alone or with the whole file.

use rustc_hash::FxHashSet;
use trajlint_model::CallId;

use super::matching::{has_substance, key};
use super::{LONG_LINE, MOVED_LINES, SourceFile, claims};
use crate::facts::{Facts, FileKey};
use crate::workspace::History;

/// The project's files of the same type to which the run wrote several of the lines.
pub fn origins(file: &SourceFile, facts: &Facts) -> Vec<FileKey> {
    let extension = |name: &str| std::path::Path::new(name).extension().map(ToOwned::to_owned);
    let keys: FxHashSet<_> = file.keys.iter().filter(|key| has_substance(key)).collect();
    let mut origins = Vec::new();
    for (_, edit) in facts.edits_in(0..facts.steps.len()) {
        let other = &facts.files[edit.file];
        if other.is_outside() || extension(&other.name) != extension(&file.name) || origins.contains(&edit.file) {
            continue;
        }
        if edit.new.decode().lines().filter(|line| keys.contains(&key(line))).nth(1).is_some() {
            origins.push(edit.file);
        }
    }
    origins
}

/// The authors by the history of that other file, which now holds `still_there`. `own` are the run's histories of
/// `file` itself.
pub fn authors(file: &SourceFile, history: &History, still_there: &str, own: &[&History]) -> Vec<Option<CallId>> {
    // What is in both files is a copy or a common idiom, and what the run found here it did not write.
    let found_here = own.iter().flat_map(|history| history.all_lines()).filter(|line| line.author.is_none());
    let unmoved: FxHashSet<_> = still_there.lines().chain(found_here.map(|line| &*line.text)).map(key).collect();
    let is_moved = |&index: &usize| has_substance(file.lines[index]) && !unmoved.contains(&file.keys[index]);

    let mut authors = claims::authors(file, history);
    let moved = (0..authors.len()).filter(|&index| authors[index].is_some()).filter(is_moved).count();
    if moved > 1 && 2 * moved >= file.lines.iter().filter(|line| has_substance(line)).count() {
        return authors;
    }
    let mut start = 0;
    for block in authors.split_mut(Option::is_none) {
        let indices = start..start + block.len();
        start = indices.end + 1;
        if indices.filter(is_moved).filter(|&index| file.lines[index].trim().len() >= LONG_LINE).count() < MOVED_LINES {
            block.fill(None);
        }
    }
    authors
}
