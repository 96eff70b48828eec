//! A path that does not exist, where the run shows one like it that does.

use std::collections::BTreeSet;

use trajlint_analysis::facts::{Action, FailureKind, Status, paths_in};

use super::{Attempt, Correction, code, likeness};

const LISTING_WINDOW: usize = 64 * 1024;
/// How alike two file names must be for one to be a slip for the other.
const SLIP: f32 = 0.85;

pub fn correct(attempt: Attempt) -> Option<Correction> {
    let failure = attempt.facts.failure().filter(|failure| failure.kind == FailureKind::MissingFile)?;
    let facts = attempt.analysis.facts();
    let named: Vec<_> = attempt
        .facts
        .actions
        .iter()
        .filter(|it| !matches!(it, Action::Delete { .. }))
        .filter_map(Action::file)
        .collect();
    let blamed = named.iter().find(|&&file| failure.line.contains(facts.files[file].base_name()));
    let &missing = blamed.or(named.first().filter(|_| attempt.facts.command.is_none()))?;
    let name = facts.files[missing].base_name();
    let input = attempt.facts.command.as_ref().unwrap_or(&attempt.call.input).decode();
    let written = paths_in(&input).find(|path| base_name(path) == name).unwrap_or(&facts.files[missing].path);

    // What looks like a path may be only the end of a word, as in `$(npm root)/a.js`.
    input
        .split(|c: char| c.is_whitespace() || "\"'=;".contains(c))
        .find(|word| *word == written || attempt.facts.command.is_none())?;

    let mut existing = BTreeSet::new();
    for (id, call) in facts.calls().filter(|(_, call)| call.status == Status::Ok) {
        let used = call.actions.iter().filter_map(Action::file).map(|file| &facts.files[file]);
        existing.extend(
            used.filter(|file| file.created.is_none_or(|step| step < attempt.id.step)).map(|it| it.path.clone()),
        );
        if let ([Action::Explore, ..], Some(result)) = (&call.actions[..], &attempt.analysis.run().call(id).result) {
            // A bare name in a listing does not say which folder it is in, and one without an extension may be a folder.
            let listing = result.output.head(LISTING_WINDOW);
            let listed = paths_in(&listing).filter(|path| path.contains('/') && base_name(path).contains('.'));
            existing.extend(
                listed.map(|path| facts.files.find(path).map_or(path, |file| &facts.files[file].path).to_owned()),
            );
        }
    }
    existing.remove(&facts.files[missing].path);
    // Names that differ in a number are other versions, not slips.
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let is_near =
        |path: &&String| base_name(path).len().abs_diff(name.len()) < 3 && digits(base_name(path)) == digits(name);
    let scored = existing.iter().filter(is_near).map(|path| (likeness(base_name(path), name), path));
    let scored =
        scored.filter(|(score, _)| *score >= SLIP).map(|(score, path)| ((score, likeness(path, written)), path));
    let (_, right) = scored.max_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
    let in_shell = attempt.facts.command.is_some();
    Some(Correction {
        reason: format!("{} does not exist, but {} does; the call with that path", code(written), code(right)),
        text: attempt.with(written, &if in_shell { shlex::try_quote(right).ok()? } else { right.into() })?,
    })
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
