//! A chat between agents, in which orders, code, results and claims are all just messages.

mod attempts;
mod figures;
mod sources;
mod statements;
mod turn;
mod vocabulary;

pub use figures::figures;
use rustc_hash::FxHashMap;
pub use sources::{Source, Sources, Unsourced, is_calculation};
pub use statements::{Known, Statement, outside_code};
use trajlint_model::{Run, Step};
use turn::LONGEST_MESSAGE;
pub use turn::{Attempt, Chat, Turn, TurnKind, Yield, said};
pub use vocabulary::Vocabulary;

use super::{Action, Facts};
use crate::phrases::Phrases;
use crate::speech::{Act, Speech};

const LONGEST_REMARK: usize = 40;

impl Chat {
    /// `None` unless several agents talk and none has a workspace.
    pub(super) fn read(run: &Run, facts: &Facts) -> Option<Self> {
        if facts.has_workspace || !is_team(&run.steps) {
            return None;
        }
        let (runners, coordinator) = (runners(run), coordinator(run));
        let task = run.task().map(|task| task.text.head(LONGEST_MESSAGE)).unwrap_or_default();
        let mut known = Known::default();
        known.learn(&run.system_prompt.head(LONGEST_MESSAGE));
        for step in &run.steps {
            known.learn(step.agent_name());
        }
        let mut prompts = run.prompts.iter().peekable();
        let turns = run.numbered_steps().map(|(id, step)| {
            while let Some(prompt) = prompts.next_if(|prompt| prompt.steps_before <= id.0) {
                known.learn(&prompt.text.head(LONGEST_MESSAGE));
            }
            let text = said(step);
            let kind = match step.agent_name() {
                name if runners.contains(&name) && attempts::exit_code(&text).is_some() => TurnKind::Output,
                name if runners.contains(&name) => TurnKind::Remark,
                name if Some(name) == coordinator && step.addressee.is_some() => TurnKind::Order,
                name if Some(name) == coordinator => TurnKind::Deliberation,
                _ if id.0 == 0 && is_brief(&text, &task) => TurnKind::Brief,
                _ if coordinator.is_some() || is_pasted_page(&text) => TurnKind::Report,
                _ if text.len() <= LONGEST_REMARK && step.calls.is_empty() => TurnKind::Remark,
                _ => TurnKind::Contribution,
            };
            let statement = (kind == TurnKind::Contribution).then(|| known.news_in(&text)).flatten();
            let sentences = if kind == TurnKind::Output { Vec::new() } else { acts_in(&text) };
            known.learn(&text);
            for result in step.calls.iter().filter_map(|call| call.result.as_ref()) {
                known.learn(&result.output.head(LONGEST_MESSAGE));
            }
            Turn { kind, words: Vocabulary::of(&text), attempt: None, statement, sentences }
        });
        let mut turns: Vec<_> = turns.collect();
        attempts::attach(run, facts, &mut turns);
        Some(Self { turns })
    }
}

fn acts_in(text: &str) -> Vec<(Act, String)> {
    let speech = Speech::read(text);
    Act::ALL.into_iter().flat_map(|act| speech.that(act).map(move |sentence| (act, sentence.to_owned()))).collect()
}

/// Whether several agents speak, subagents aside.
pub fn is_team(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.parent.is_none() && step.agent.is_some() && step.agent != steps[0].agent)
}

impl Facts {
    /// Whether any of `steps` runs a command or touches a file.
    pub fn uses_workspace(&self, steps: std::ops::Range<usize>) -> bool {
        self.calls_in(steps).any(|(_, call)| {
            call.command.is_some()
                || call.actions.iter().any(|action| action.file().is_some() || matches!(action, Action::Explore))
        })
    }
}

/// The participants that answer posted code by saying how it ran.
fn runners(run: &Run) -> Vec<&str> {
    let mut balance = FxHashMap::<&str, isize>::default();
    let mut follows_code = false;
    for step in &run.steps {
        let is_output = attempts::exit_code(&step.message.head(80)).is_some();
        // A runner also speaks when there is nothing to run, so only its answers to code count.
        if follows_code {
            *balance.entry(step.agent_name()).or_default() += if is_output { 1 } else { -1 };
        }
        follows_code = attempts::posts_code(&said(step)) || (follows_code && !is_output);
    }
    balance.into_iter().filter(|(_, balance)| *balance >= 0).map(|(name, _)| name).collect()
}

/// The only agent that says whom its messages are for.
fn coordinator(run: &Run) -> Option<&str> {
    let mut senders = run.steps.iter().filter(|step| step.addressee.is_some()).map(Step::agent_name);
    senders.next().filter(|first| senders.all(|sender| sender == *first))
}

fn is_brief(text: &str, task: &str) -> bool {
    static ADDRESSES: Phrases = Phrases::new(&["you are", "your task"]);
    let task = task[..task.floor_char_boundary(200)].trim();
    ADDRESSES.find(text).is_some_and(|found| found.start == 0) || !task.is_empty() && text.contains(task)
}

fn is_pasted_page(text: &str) -> bool {
    text[..text.floor_char_boundary(24)].contains("://")
}
