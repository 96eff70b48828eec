//! A run's own words as HTML: its requests, steps and failed tests. Reports and editors' panels share it.
//!
//! Nothing is cut: what is long is folded. Trace text is escaped by the templates, [`listing`] or [`prose`], and
//! reaches the page in no other way.

mod call;
mod changes;
mod listing;
mod marks;
mod prose;
mod request;
mod step;
mod task;
mod todos;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use trajlint_analysis::Analysis;
use trajlint_model::{CallId, PromptKind, Run, StepId};

use crate::interludes::{self, Interlude};
use crate::record::{Incident, Record};
use crate::transcript;
use marks::Mark;

/// Subagents deeper than this stand beside their parent.
const DEEPEST_NESTING: usize = 8;

/// Markup in which all trace text is escaped.
type Html = askama::filters::Safe<String>;

fn html(markup: impl ToString) -> Html {
    askama::filters::Safe(markup.to_string())
}

pub struct Reading {
    /// Of the redacted copy of the run, if secrets are to be hidden.
    analysis: Analysis,
    marks: HashMap<StepId, Vec<Mark>>,
    /// What the analysis quotes of the steps that caused something.
    quotes: BTreeMap<StepId, Vec<String>>,
    /// By how many steps came before each.
    incidents: BTreeMap<usize, Vec<Incident>>,
    /// The steps of the diagnoses' chains.
    chain: BTreeSet<StepId>,
    /// The steps that stand inside each call; under `None`, those of the main agent.
    nested: HashMap<Option<CallId>, Vec<StepId>>,
    requests: OnceLock<request::Requests>,
}

impl Reading {
    /// `record` is of `analysis`, and `shown` gives the text.
    pub fn new(record: &Record, analysis: &Analysis, shown: Analysis) -> Self {
        let times = analysis.incidents().into_iter().map(|incident| incident.steps_before());
        let linked =
            record.diagnoses.iter().flat_map(|it| it.chain.iter().map(|link| link.step).chain([it.decisive()]));
        Self {
            marks: marks::of(record),
            quotes: marks::quotes(record, &shown),
            incidents: crate::survey::gathered(times.zip(record.incidents.iter().cloned())),
            chain: linked.flatten().collect(),
            nested: nested(shown.run()),
            requests: OnceLock::new(),
            analysis: shown,
        }
    }

    /// Everything, in order of time.
    pub fn whole(&self) -> String {
        let run = self.analysis.run();
        let mut interludes = interludes::of(run).into_iter().peekable();
        let mut page = self.system_prompt();
        let steps = self.nested.get(&None).into_iter().flatten();
        for step in steps.map(Some).chain([None]) {
            let is_due = |steps_before: usize| step.is_none_or(|step| steps_before <= step.0);
            while let Some(interlude) = interludes.next_if(|it| is_due(it.steps_before())) {
                page += &match interlude {
                    Interlude::Event(event) => request::event(event),
                    Interlude::Prompt(index, prompt) => {
                        self.requests().cards.get(&index).cloned().unwrap_or_else(|| self.aside(prompt))
                    }
                };
            }
            if let Some(&step) = step {
                page += &self.step(step, true);
            }
        }
        page + &self.ending()
    }

    /// The list of a session's requests.
    pub fn contents(&self) -> &str {
        &self.requests().contents
    }

    pub fn has_several_requests(&self) -> bool {
        self.analysis.run().prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request).count() > 1
    }

    /// Only the steps from the cause to the symptom.
    pub fn excerpt(&self) -> String {
        self.chain.iter().map(|&step| self.step(step, false)).collect()
    }

    pub fn has_excerpt(&self) -> bool {
        !self.chain.is_empty()
    }

    /// The prompts and steps, with long output shortened.
    pub fn markdown(&self) -> Vec<String> {
        let (run, mut writer) = (self.analysis.run(), transcript::Turns::new(&self.analysis));
        let prompts = run.prompts.iter().filter(|prompt| prompt.kind != PromptKind::Context);
        let mut turns: Vec<_> = prompts.map(|prompt| (prompt.steps_before, writer.prompt(prompt))).collect();
        turns.extend(run.numbered_steps().map(|(id, _)| (id.0, writer.step(id))));
        turns.sort_by_key(|(place, _)| *place);
        turns.into_iter().map(|(_, turn)| turn).collect()
    }
}

fn nested(run: &Run) -> HashMap<Option<CallId>, Vec<StepId>> {
    let mut nested = HashMap::<_, Vec<_>>::new();
    let mut places: Vec<(Option<CallId>, usize)> = Vec::with_capacity(run.steps.len());
    for (id, step) in run.numbered_steps() {
        let parent = step.parent.filter(|call| call.step < id && call.index < run.step(call.step).calls.len());
        let place = match parent.map(|call| places[call.step.0]) {
            None => (None, 0),
            Some(above @ (_, DEEPEST_NESTING)) => above,
            Some((_, depth)) => (parent, depth + 1),
        };
        nested.entry(place.0).or_default().push(id);
        places.push(place);
    }
    nested
}
