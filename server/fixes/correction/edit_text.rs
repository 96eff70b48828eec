//! An edit whose old text is not in the file, where the run shows the lines that it meant.

use trajlint_analysis::facts::{Edit, EditKind, Status};
use trajlint_analysis::workspace::Snapshot;

use super::{Attempt, Correction, likeness};

/// How alike the lines must be, on average, to be the ones that were meant.
const MEANT: f32 = 0.75;
/// The likeliest places, by equal lines and words, that are compared character by character.
const PLACES_COMPARED: usize = 8;

pub fn correct(attempt: Attempt) -> Option<Correction> {
    let refused = |edit: &&Edit| {
        !edit.applied && matches!(edit.kind, EditKind::Replace { .. }) && !edit.old.decode().trim().is_empty()
    };
    let mut edits = attempt.facts.edits().filter(refused).filter(|_| attempt.facts.status == Status::Failed).take(16);
    edits.find_map(|edit| {
        let snapshot = attempt.analysis.history(edit.file).after_with_hindsight(attempt.id);
        let old = edit.old.decode();
        if snapshot.is_stale() || snapshot.text_with_gaps().contains(&*old) {
            return None;
        }
        let (first, lines) = closest(&snapshot, &old)?;
        let lines = if old.ends_with('\n') { &lines } else { lines.trim_end_matches('\n') };
        let place =
            format!("the text to replace is not in {}; it differs from line {}", attempt.name_of(edit.file), first + 1);
        Some(match attempt.with(&old, lines).filter(|_| attempt.facts.command.is_none()) {
            Some(text) => Correction { reason: format!("{place} on; the call with the text that is there"), text },
            None => Correction { reason: format!("{place} on, which reads"), text: lines.to_owned() },
        })
    })
}

/// The index and the text of the lines that are most like `old`.
fn closest(snapshot: &Snapshot, old: &str) -> Option<(usize, String)> {
    let wanted: Vec<_> = old.lines().map(str::trim).collect();
    let line = |index: usize| snapshot.line(index + 1).map(|line| &*line.text);
    let pairs =
        |first: usize| wanted.iter().zip(first..).map(|(wanted, at)| (*wanted, line(at).unwrap_or_default().trim()));
    let shared_words = |(wanted, line): (&str, &str)| {
        wanted.split(' ').take(12).filter(|word| line.contains(word)).map(str::len).sum::<usize>()
    };
    let mut places: Vec<_> = (0..(snapshot.last_number() + 1).checked_sub(wanted.len())?).collect();
    places.sort_by_cached_key(|&first| std::cmp::Reverse(pairs(first).take(12).map(shared_words).sum::<usize>()));
    let score = |first| pairs(first).map(|(a, b)| likeness(a, b)).sum::<f32>() / wanted.len() as f32;
    let scored = places.into_iter().take(PLACES_COMPARED).map(|first| (score(first), first));
    let (_, first) = scored.filter(|(score, _)| *score >= MEANT).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let lines = (first..first + wanted.len()).map(|index| Some(format!("{}\n", line(index)?)));
    Some((first, lines.collect::<Option<_>>()?))
}
