//! The pass over a run that gives its facts.

use trajlint_model::{Call, CallId, Run, Step, StepId, Text};

use super::bookmark::{Bookmark, settled_steps};
use super::outcome::{self, Guards};
use super::reader::Reader;
use super::{Action, CallFacts, Demands, Facts, Files, Status, StepFacts, Task, chat, episodes, garble, output, tools};
use crate::parallel;

impl Facts {
    pub fn new(run: &Run) -> Self {
        Self::read_from(Bookmark::at_start(run), Vec::new(), run)
    }

    /// Whether `run` is `own`, whose facts these are, with changes only at its end.
    pub(crate) fn can_continue(&self, own: &Run, run: &Run) -> bool {
        self.bookmark.holds(own, run)
    }

    /// What [`Self::new`] would give, for a run that these can continue with.
    pub(crate) fn continued(&self, run: &Run) -> Self {
        Self::read_from(self.bookmark.clone(), self.steps[..self.settled_steps()].to_vec(), run)
    }

    /// Of so many steps, the facts are handed on to a continuation.
    pub(crate) fn settled_steps(&self) -> usize {
        self.bookmark.steps
    }

    /// `steps` has the facts of those before `pass`.
    fn read_from(mut pass: Bookmark, mut steps: Vec<StepFacts>, run: &Run) -> Self {
        read_steps(run, settled_steps(run), &mut pass, &mut steps);
        let bookmark = pass.clone();
        read_steps(run, run.steps.len(), &mut pass, &mut steps);
        let task = Task::new(run);
        let mut calls = steps.iter().flat_map(|step| step.calls.iter());
        let uses_workspace =
            calls.any(|call| call.command.is_some() || call.actions.iter().any(|it| it.file().is_some()));
        let mut facts = Self {
            patch: run.patch.clone().or_else(|| printed_patch(run, &steps)),
            files: pass.reader.files.settle(&steps, &task),
            steps,
            episodes: episodes::split(run),
            demands: Demands::new(run),
            uses_workspace,
            task,
            has_workspace: false,
            chat: None,
            bookmark,
        };
        facts.has_workspace = facts.uses_workspace(0..run.steps.len());
        facts.chat = chat::Chat::read(run, &facts);
        facts
    }
}

fn printed_patch(run: &Run, steps: &[StepFacts]) -> Option<Text> {
    let (call, facts) = (run.steps.last()?.calls.last()?, steps.last()?.calls.last()?);
    let submits = facts.actions.iter().any(|action| matches!(action, Action::Submit));
    if !submits || facts.status != Status::Ok || !facts.command.as_ref()?.stored().contains("git diff") {
        return None;
    }
    // The word that ends the run may be printed before the diff.
    let output = &call.result.as_ref()?.output;
    let opening = output.head(200);
    let signal = opening.split_inclusive('\n').next().filter(|line| line.contains("SUBMIT"));
    Some(output.strip(signal.map_or(0, str::len), ""))
}

/// Moves `pass` on to the step `end`. Each call is understood by those before it, but its command line can be parsed
/// without them.
fn read_steps(run: &Run, end: usize, pass: &mut Bookmark, steps: &mut Vec<StepFacts>) {
    /// So many steps are parsed at a time, which bounds the memory that their trees take.
    const BATCH: usize = 1024;
    let is_on_windows = Files::new(run.cwd.as_deref()).is_on_windows();
    for batch in run.steps[pass.steps.min(end)..end].chunks(BATCH) {
        let parse = |step: &Step| step.calls.iter().map(|call| tools::parse(call, is_on_windows)).collect::<Vec<_>>();
        let parsed = parallel::map(batch.len(), batch, parse);
        let read: Vec<_> = batch.iter().zip(parsed).map(|(step, parsed)| read_calls(pass, step, parsed)).collect();
        steps.extend(parallel::map(batch.len(), batch.iter().zip(read), |(step, calls)| {
            let calls = step.calls.iter().zip(calls).map(|(call, (facts, guards))| read_result(call, facts, &guards));
            StepFacts { calls: calls.collect() }
        }));
    }
}

fn read_calls(pass: &mut Bookmark, step: &Step, parsed: Vec<tools::Parsed>) -> Vec<(CallFacts, Guards)> {
    pass.reader.begin_step(step);
    let mut calls = Vec::with_capacity(step.calls.len());
    for (index, (call, parsed)) in step.calls.iter().zip(parsed).enumerate() {
        let (mut facts, guards) = read_call(&mut pass.reader, step, call, parsed);
        pass.logs.link(CallId { step: StepId(pass.steps), index }, call, &mut facts);
        calls.push((facts, guards));
    }
    pass.steps += 1;
    calls
}

fn read_call(reader: &mut Reader, step: &Step, call: &Call, parsed: tools::Parsed) -> (CallFacts, Guards) {
    let (mut facts, mut guards) = reader.read(step, call, parsed);
    facts.garbled = garble::find(call, &facts, &reader.files);
    if facts.garbled.is_some() && facts.command.is_some() {
        // What a corrupted command seems to write is an accident of its punctuation.
        facts.actions.retain(|action| !matches!(action, Action::Edit(_)));
        facts.operations.clear();
        guards = Guards::default();
    }
    match &call.result {
        Some(result) if result.denied => facts.status = Status::Rejected,
        Some(_) => {}
        None if step.reply.is_some() => facts.status = Status::Rejected,
        None => facts.status = Status::Pending,
    }
    reader.remember(&facts);
    (facts, guards)
}

/// Unlike a call, a result is understood without those before it.
fn read_result(call: &Call, mut facts: CallFacts, guards: &Guards) -> CallFacts {
    let result = call.result.as_ref().filter(|result| !result.denied);
    if let Some(result) = result {
        output::read(result, &mut facts);
    }
    outcome::settle(&mut facts, guards, result.is_some_and(outcome::is_flagged));
    facts
}
