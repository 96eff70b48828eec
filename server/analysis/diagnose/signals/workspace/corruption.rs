//! Of many corrupted calls, the one that the run did not recover from.

use rustc_hash::FxHashMap;
use trajlint_model::CallId;

use super::{Cues, Reason, Work};
use crate::facts::{Action, EditKind};
use crate::phrases::{code, counted};
use crate::rules::CORRUPTION_ADVICE;
use crate::taxonomy;

pub fn gather(work: &Work, cues: &mut Cues) {
    let context = work.problem.context;
    let calls = || context.facts.calls_in(work.problem.steps.clone());
    let reason = |id: CallId, consequence: String| {
        let text = context.facts.call(id).garbled.as_deref().unwrap_or_default();
        let headline = format!("a call arrived corrupted, as {}, and {consequence}", code(text));
        Reason::new(&taxonomy::CORRUPTED_OUTPUT, headline, CORRUPTION_ADVICE.to_owned(), context.did(id, text))
    };
    for (id, _) in calls().filter(|(_, call)| call.garbled.is_some()) {
        cues.mark(id.step, "garbled", 0.5);
    }

    // The commands from some point on that are nearly all corrupted.
    let (mut balance, mut best, mut garbled, mut onset) = (0, 0, 0, None);
    for (id, call) in calls().rev().filter(|(_, call)| call.command.is_some()) {
        let does_something = call.actions.iter().any(|action| !matches!(action, Action::Explore | Action::Read { .. }));
        garbled += usize::from(call.garbled.is_some());
        balance += if call.garbled.is_some() {
            1
        } else if does_something {
            -3
        } else {
            -1
        };
        if balance > best {
            (best, onset) = (balance, Some((id, garbled)));
        }
    }
    if let Some((id, count)) = onset {
        let consequence = if count == 1 {
            "no later command made up for it".to_owned()
        } else {
            format!("so did {}", counted(count - 1, "later command"))
        };
        cues.add(id.step, "commands-never-recover", 1.5, Reason { is_shown: count > 1, ..reason(id, consequence) });
    }

    let mut spoiled = FxHashMap::default();
    for (id, edit) in work.edits.iter().filter(|(_, edit)| edit.kind == EditKind::Write) {
        if context.facts.call(*id).garbled.is_some() {
            spoiled.entry(context.facts.files[edit.file].base_name()).or_insert((*id, edit.file));
        } else if edit.applied {
            spoiled.remove(context.facts.files[edit.file].base_name());
        }
    }
    if let Some((id, file)) = spoiled.into_values().min() {
        let is_named_already = context
            .facts
            .call(id)
            .garbled
            .as_deref()
            .is_some_and(|text| text.contains(context.facts.files[file].base_name()));
        let name = if is_named_already { "that file".to_owned() } else { context.file_name(file) };
        cues.add(id.step, "file-never-recovers", 1.5, reason(id, format!("{name} was never written whole")).shown());
    }
}
