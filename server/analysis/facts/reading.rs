//! The pass over a run that gives its facts.

use trajlint_model::{Call, Run, Step, Text};

use super::outcome::{self, Guards};
use super::reader::Reader;
use super::{
    Action, CallFacts, Demands, Facts, Files, Status, StepFacts, Task, chat, episodes, garble, logs, output, tools,
};
use crate::parallel;

impl Facts {
    pub fn new(run: &Run) -> Self {
        let (files, mut steps, guards) = read_calls(run);
        logs::link(run, &mut steps);
        parallel::map(steps.len(), run.steps.iter().zip(&mut steps).zip(guards), |((step, facts), guards)| {
            for ((call, facts), guards) in step.calls.iter().zip(&mut facts.calls).zip(guards) {
                read_result(call, facts, &guards);
            }
        });
        let task = Task::new(run);
        let mut calls = steps.iter().flat_map(|step| &step.calls);
        let uses_workspace =
            calls.any(|call| call.command.is_some() || call.actions.iter().any(|it| it.file().is_some()));
        let mut facts = Self {
            patch: run.patch.clone().or_else(|| printed_patch(run, &steps)),
            files: files.settle(&steps, &task),
            steps,
            episodes: episodes::split(run),
            demands: Demands::new(run),
            uses_workspace,
            task,
            ..Self::default()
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

/// Each call is understood by those before it, but its command line can be parsed without them.
fn read_calls(run: &Run) -> (Files, Vec<StepFacts>, Vec<Vec<Guards>>) {
    /// So many steps are parsed at a time, which bounds the memory that their trees take.
    const BATCH: usize = 1024;
    let mut reader = Reader::new(run);
    let (mut steps, mut guards) = (Vec::with_capacity(run.steps.len()), Vec::with_capacity(run.steps.len()));
    let is_on_windows = reader.files.is_on_windows();
    for batch in run.steps.chunks(BATCH) {
        let parse = |step: &Step| step.calls.iter().map(|call| tools::parse(call, is_on_windows)).collect::<Vec<_>>();
        for (step, parsed) in batch.iter().zip(parallel::map(batch.len(), batch, parse)) {
            reader.begin_step(step);
            let read = step.calls.iter().zip(parsed).map(|(call, parsed)| read_call(&mut reader, step, call, parsed));
            let (calls, of_calls) = read.unzip();
            steps.push(StepFacts { calls });
            guards.push(of_calls);
        }
    }
    (reader.files, steps, guards)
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
fn read_result(call: &Call, facts: &mut CallFacts, guards: &Guards) {
    let result = call.result.as_ref().filter(|result| !result.denied);
    if let Some(result) = result {
        output::read(result, facts);
    }
    outcome::settle(facts, guards, result.is_some_and(outcome::is_flagged));
}
