//! The steps that produced the files which the task names.

use rustc_hash::FxHashMap;

use super::{Cues, Work};
use crate::facts::{Action, EditKind, paths_in};

pub fn gather(work: &Work, cues: &mut Cues) {
    let (context, facts) = (work.problem.context, work.problem.context.facts);
    let named: Vec<_> = work.edits.iter().filter(|(_, edit)| facts.task.names(&facts.files[edit.file].path)).collect();
    let mut versions = FxHashMap::default();
    for (call, edit) in &named {
        let count = versions.entry(edit.file).or_insert(0);
        *count += 1;
        if *count == 1 && !work.mends {
            cues.add(
                call.step,
                "first-version",
                0.5,
                work.edit_story(*call, edit, |file| {
                    format!("the agent wrote the first version of {file}, which the task asks for")
                }),
            );
        }
    }
    if work.mends {
        return;
    }
    cues.mark(named.first().map(|(call, _)| call.step), "first-of-all", 0.5);
    if let Some((call, edit)) = named.iter().rfind(|(_, edit)| edit.applied) {
        cues.add(
            call.step,
            "last-version",
            0.3,
            work.edit_story(*call, edit, |file| format!("the agent wrote the version of {file} that was judged")),
        );
    }

    let code =
        || work.edits.iter().filter(|(_, edit)| edit.kind == EditKind::Write && facts.files[edit.file].is_code());
    cues.mark(code().next().map(|(call, _)| call.step), "first-program", 0.5);
    if let Some((call, edit)) = code().max_by_key(|(_, edit)| edit.new.size()) {
        cues.add(
            call.step,
            "largest-program",
            0.3,
            work.edit_story(*call, edit, |file| format!("the agent wrote {file}, the main program of its solution")),
        );
    }
    // A long command is a program too.
    let mut has_built = false;
    for (id, _) in facts
        .calls_in(work.problem.steps.clone())
        .filter(|(_, call)| !matches!(call.actions[..], [Action::Plan | Action::Delegate]))
    {
        // The arguments' own size, since the JSON around them is laid out differently from log to log.
        let call = context.run.call(id);
        let size =
            if call.args.is_empty() { call.input.size() } else { call.args.iter().map(|arg| arg.value.size()).sum() };
        cues.measure(id.step, "size", 0.4, (size as f32 / 200.0).ln_1p() / 3.0);
        cues.mark((size > 600 && !std::mem::replace(&mut has_built, true)).then_some(id.step), "first-large-call", 0.2);
    }

    // A command or a script can produce a deliverable in ways that the facts do not follow.
    let names_one = |text: &str| paths_in(text).any(|path| facts.task.names(path));
    let producer = facts.calls_in(work.problem.steps.clone()).find(|(id, call)| {
        let acts =
            call.actions.iter().any(|action| matches!(action, Action::Run(_) | Action::Edit(_) | Action::Change));
        acts && context.run.call(*id).args.iter().any(|arg| names_one(&arg.value.head(16 * 1024)))
    });
    cues.mark(producer.map(|(id, _)| id.step), "first-to-act-on-one", 0.3);
}
