//! Lines that a run wrote to another file, and that someone has moved since, alone or with the whole file.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;
use trajlint_model::CallId;

use super::matching::{has_substance, key};
use super::{Claim, LONG_LINE, MOVED_LINES, SourceFile, claims};
use crate::facts::{Facts, FileKey};
use crate::workspace::History;

/// The project's files of the same type to which the run wrote enough of the lines that have no claim yet.
pub fn origins(file: &SourceFile, facts: &Facts, claims: &[Option<Claim>]) -> Vec<FileKey> {
    let extension = |name| Path::new(name).extension();
    let open = file.keys.iter().zip(claims).filter(|(key, claim)| claim.is_none() && has_substance(key));
    let open: FxHashSet<_> = open.map(|(key, _)| key).collect();
    // For each file, how many of those lines it got, and how many of them are long.
    let mut counts = BTreeMap::<FileKey, (usize, usize)>::new();
    for (_, edit) in facts.edits_in(0..facts.steps.len()) {
        let other = &facts.files[edit.file];
        if other.is_outside() || extension(&other.name) != extension(&file.name) {
            continue;
        }
        let (all, long) = counts.entry(edit.file).or_default();
        let text = edit.new.decode();
        for line in text.lines().filter(|line| open.contains(&key(line))).collect::<FxHashSet<_>>() {
            *all += 1;
            *long += usize::from(line.trim().len() >= LONG_LINE);
        }
    }
    counts.retain(|_, (all, long)| *long >= MOVED_LINES || 2 * *all >= open.len().max(1));
    counts.into_keys().collect()
}

/// The authors by the history of that other file, which now holds `still_there`. `own` are the run's histories of
/// `file` itself.
pub fn authors(file: &SourceFile, history: &History, still_there: &str, own: &[&History]) -> Vec<Option<CallId>> {
    let mut authors = claims::authors(file, history);
    if authors.iter().all(Option::is_none) {
        return authors;
    }
    // What is in both files is a copy or a common idiom, and what the run found here it did not write.
    let found_here = own.iter().flat_map(|history| history.all_lines()).filter(|line| line.author.is_none());
    let unmoved: FxHashSet<_> = still_there.lines().chain(found_here.map(|line| &*line.text)).map(key).collect();
    let is_moved = |&index: &usize| has_substance(file.lines[index]) && !unmoved.contains(&file.keys[index]);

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
