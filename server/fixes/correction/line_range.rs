//! An edit by line numbers that earlier edits had moved.

use trajlint_analysis::facts::EditKind;

use super::{Attempt, Correction};

pub fn correct(attempt: Attempt) -> Option<Correction> {
    let edit = attempt.facts.edits().next()?;
    let (first, last) = match &edit.kind {
        EditKind::Lines(lines) => (*lines.start(), *lines.end()),
        _ => return None,
    };
    let history = attempt.analysis.history(edit.file);
    let (seen, new_first) = history.renumbered(attempt.id, first)?;
    let (also_seen, new_last) = history.renumbered(attempt.id, last)?;
    let (seen, also_seen) = (seen.step, also_seen.step);
    if seen != also_seen || (new_first, new_last) == (first, last) {
        return None;
    }
    let text = match attempt.facts.command {
        Some(_) if first == last => {
            ["d", "c"].iter().find_map(|verb| attempt.with(&format!("{first}{verb}"), &format!("{new_first}{verb}")))?
        }
        Some(_) => attempt.with(&format!("{first},{last}"), &format!("{new_first},{new_last}"))?,
        None => {
            let mut arguments = attempt.arguments();
            for (name, value) in arguments.iter_mut().filter(|(_, value)| value.is_number()) {
                *value = if name.starts_with("end") { new_last } else { new_first }.into();
            }
            attempt.with_arguments(arguments)
        }
    };
    let file = attempt.name_of(edit.file);
    let lines = |first, last| if first == last { format!("line {first}") } else { format!("lines {first}-{last}") };
    let (then, now) = (lines(first, last), lines(new_first, new_last));
    let reason = format!("what step {seen} showed as {then} of {file} has moved to {now}; the renumbered call");
    Some(Correction { reason, text })
}
