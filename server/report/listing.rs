//! A run for reading in a terminal: each step's thought, action and observation, or the trace tree.

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::Status;
use trajlint_analysis::{Node, NodeKind};
use trajlint_model::{CallId, EventKind, Prompt, PromptKind, StepId, Text, one_line};

use crate::cost::Spending;
use crate::output::inert;
use crate::words::counted;

/// In a whole run, each text is cut to this many lines of this many characters.
const MOST_LINES: usize = 8;
const MOST_CHARACTERS: usize = 200;

/// The whole run, with long texts shortened unless `is_full`.
pub fn run(analysis: &Analysis, is_full: bool) -> String {
    let (run, mut listing) = (analysis.run(), Listing { analysis, is_full, text: heading(analysis) });
    let (mut prompts, mut events) = (run.prompts.iter().peekable(), run.events.iter().peekable());
    for index in 0..=run.steps.len() {
        while let Some(event) = events.next_if(|event| event.steps_before <= index) {
            let label = match event.kind {
                EventKind::Compaction => "compaction",
                EventKind::ApiError => "API error",
                EventKind::Rewind => "rewind",
            };
            listing.text += &format!("\n{label}\n");
            listing.cell("", &event.text);
        }
        while let Some(prompt) = prompts.next_if(|prompt| prompt.steps_before <= index) {
            listing.prompt(prompt);
        }
        if index < run.steps.len() {
            listing.text += "\n";
            listing.step(StepId(index));
        }
    }
    listing.text
}

/// One step, in full.
pub fn step(analysis: &Analysis, id: StepId) -> String {
    let mut listing = Listing { analysis, is_full: true, text: String::new() };
    listing.step(id);
    listing.text
}

pub fn tree(analysis: &Analysis) -> String {
    let mut text = heading(analysis);
    for episode in analysis.tree() {
        text += "\n";
        branch(analysis, &episode, ["", ""], &mut text);
    }
    text
}

/// `margins` stand before the node's own line and before its children's.
fn branch(analysis: &Analysis, node: &Node, margins: [&str; 2], text: &mut String) {
    let label = inert(&node.label);
    *text += &match node.kind {
        NodeKind::Episode(index) => format!("request {}: {label}{}\n", index + 1, spent(analysis, node.steps.clone())),
        NodeKind::Step(id) => format!("{}{label}{}\n", margins[0], mark(analysis, id)),
        _ => format!("{}{label}\n", margins[0]),
    };
    for (index, child) in node.children.iter().enumerate() {
        let lines = if index + 1 == node.children.len() { ["└─ ", "   "] } else { ["├─ ", "│  "] };
        let [own, below] = lines.map(|line| format!("{}{line}", margins[1]));
        branch(analysis, child, [&own, &below], text);
    }
}

fn heading(analysis: &Analysis) -> String {
    let run = analysis.run();
    let names = [&run.producer, &run.model].into_iter().flatten().map(|name| one_line(name, 60));
    let counts = [
        counted(run.steps.len(), "step"),
        counted(run.tool_calls(), "tool call"),
        format!("outcome {}", run.verdict.outcome.name()),
    ];
    let verdicts = analysis.diagnoses().iter().map(|diagnosis| diagnosis.title(run.steps.len()));
    std::iter::once(names.chain(counts).collect::<Vec<_>>().join(", "))
        .chain(Spending::of_run(run).label())
        .chain(verdicts)
        .map(|line| inert(&line) + "\n")
        .collect()
}

fn spent(analysis: &Analysis, steps: std::ops::Range<usize>) -> String {
    Spending::of(analysis.run(), steps).label().map(|label| format!(" · {label}")).unwrap_or_default()
}

fn mark(analysis: &Analysis, id: StepId) -> String {
    let diagnosis = analysis.diagnoses().iter().find(|diagnosis| diagnosis.decisive() == Some(id));
    diagnosis.map(|diagnosis| format!("  <- {}", diagnosis.label())).unwrap_or_default()
}

struct Listing<'a> {
    analysis: &'a Analysis,
    is_full: bool,
    text: String,
}

impl Listing<'_> {
    fn prompt(&mut self, prompt: &Prompt) {
        let label = match prompt.kind {
            PromptKind::Context if !self.is_full => return,
            PromptKind::Context => "context",
            PromptKind::Guard => "guard",
            PromptKind::Request | PromptKind::Interruption => "user",
        };
        self.text += "\n";
        self.cell(label, &prompt.text);
        if prompt.kind == PromptKind::Guard {
            self.cell("afterwards", &crate::guard::aftermath(self.analysis, prompt).as_str().into());
        }
    }

    fn step(&mut self, id: StepId) {
        let step = self.analysis.run().step(id);
        let agent = step.agent.as_deref().map(|agent| format!(", {}", inert(&one_line(agent, 60))));
        let parent = step.parent.map(|call| format!(", under step {}", call.step));
        self.text += &format!(
            "step {id}{}{}{}{}\n",
            agent.unwrap_or_default(),
            parent.unwrap_or_default(),
            spent(self.analysis, id.0..id.0 + 1),
            mark(self.analysis, id)
        );
        self.cell("thought", &step.thought);
        self.cell("says", &step.message);
        (0..step.calls.len()).for_each(|index| self.call(CallId { step: id, index }));
        step.reply.iter().for_each(|reply| self.cell("harness", &reply.text));
    }

    fn call(&mut self, id: CallId) {
        let (call, facts) = (self.analysis.run().call(id), self.analysis.facts().call(id));
        let arguments = call.args.iter().map(|arg| format!("{}: {}", arg.name, arg.value.decode()).as_str().into());
        let input = match &facts.command {
            Some(command) => command.clone(),
            None if call.args.is_empty() => call.input.clone(),
            None => Text::lines(arguments),
        };
        self.cell("action", &Text::lines([call.tool.as_str().into(), input]));
        let Some(result) = &call.result else { return self.cell("observation", &"(none recorded)".into()) };
        let state = match (facts.status, result.exit_code) {
            (Status::Rejected, _) => "(refused)".to_owned(),
            (_, Some(code)) if code != 0 => format!("(exit code {code})"),
            (Status::Failed, _) => "(failed)".to_owned(),
            _ if result.output.is_empty() => "(no output)".to_owned(),
            _ => String::new(),
        };
        // The error may stand among the lines that are folded away.
        let is_folded = || !self.is_full && result.output.decode().lines().count() > MOST_LINES;
        let error = facts.failure().filter(|_| is_folded()).map(|it| one_line(&it.message, MOST_CHARACTERS));
        let state = format!("{state} {}", error.unwrap_or_default());
        self.cell("observation", &Text::lines([state.trim().into(), result.output.clone()]));
    }

    /// Every line is indented, so that no trace text can pass for a heading.
    fn cell(&mut self, label: &str, text: &Text) {
        let text = text.decode();
        let text = trajlint_model::without_escapes(&text);
        let mut lines: Vec<_> =
            text.trim_matches(['\r', '\n']).lines().flat_map(|line| line.trim_end().rsplit('\r').next()).collect();
        let note = format!("[… {} more lines]", lines.len().saturating_sub(MOST_LINES));
        if !self.is_full && lines.len() > MOST_LINES + 1 {
            lines.splice(MOST_LINES / 2..lines.len() - MOST_LINES / 2, [&*note]);
        }
        for (label, line) in std::iter::once(label).chain(std::iter::repeat("")).zip(lines) {
            let cut = line.char_indices().nth(MOST_CHARACTERS).filter(|_| !self.is_full);
            let line = cut.map_or_else(|| line.to_owned(), |(end, _)| format!("{}…", &line[..end]));
            self.text += format!("  {label:<12} {}", inert(&line.replace('\t', "    "))).trim_end();
            self.text += "\n";
        }
    }
}
