//! The body of a transcript: prompts, events and steps in order of time.

use trajlint_analysis::Part;
use trajlint_model::{CallId, Event, EventKind, Prompt, PromptKind, Severity, StepId};

use super::map::Subject;
use super::writer::{Medium, Writer};
use super::{Style, is_blank};
use crate::cost::Spending;
use crate::interludes::{self, Interlude};

const HEADING_WIDTH: usize = 72;
/// For what the harness puts in, which is long and seldom matters.
const CONTEXT_LINES: usize = 6;

impl Writer<'_> {
    pub fn steps(&mut self) {
        let run = self.analysis.run();
        let mut interludes = interludes::of(run).into_iter().peekable();
        // An episode of one stage needs no caption.
        let episodes = self.analysis.tree().into_iter().filter(|episode| episode.children.len() > 1);
        let mut stages = episodes.flat_map(|episode| episode.children).peekable();
        let mut depths = Vec::with_capacity(run.steps.len());
        for index in 0..=run.steps.len() {
            let is_due = |steps_before: usize| steps_before <= index || index == run.steps.len();
            while let Some(interlude) = interludes.next_if(|it| is_due(it.steps_before())) {
                match interlude {
                    Interlude::Event(event) => self.event(event),
                    Interlude::Prompt(at, prompt) => {
                        if prompt.kind == PromptKind::Request {
                            self.out.requests.insert(at, self.out.text.len());
                        }
                        self.prompt(prompt);
                    }
                }
            }
            if let Some(stage) = stages.next_if(|stage| stage.steps.start == index) {
                self.section(Subject::Other, None);
                self.out.stages.insert(index, self.out.text.len());
                self.caption(&format!("── {} ──", stage.label), Style::Caption);
                self.space();
            }
            if let Some(step) = run.steps.get(index) {
                let depth = step.parent.and_then(|call| depths.get(call.step.0)).map_or(0, |above| above + 1);
                depths.push(depth);
                let start = self.out.text.len();
                self.step(StepId(index), depth);
                self.out.steps.push(start..self.out.text.len() - "\n\n".len());
            }
        }
    }

    pub fn prompt(&mut self, prompt: &Prompt) {
        self.section(Subject::Other, Some(prompt.record));
        let mut limit = self.message_lines();
        match prompt.kind {
            PromptKind::Request => self.heading("User"),
            PromptKind::Interruption => self.heading("User interrupts"),
            PromptKind::Context if self.medium == Medium::Hover => self.caption("The harness adds", Style::Caption),
            PromptKind::Context => {
                let caption;
                // A note with a summary starts and ends with tags and ids, which say less.
                (caption, limit) = match interludes::own_summary(&prompt.text.decode()) {
                    Some(summary) => (format!("The harness adds: {summary}"), 0),
                    None => ("The harness adds".to_owned(), CONTEXT_LINES),
                };
                self.caption(&caption, Style::Caption);
            }
            PromptKind::Guard => self.heading("trajlint's guard sends the agent back"),
        }
        self.prose(&prompt.text, None, limit);
        if prompt.kind == PromptKind::Guard {
            self.note("Afterwards:", &crate::guard::aftermath(self.analysis, prompt));
        }
    }

    pub fn spending(&mut self, spending: Spending) {
        if let Some(label) = spending.label() {
            self.caption(&label, Style::Caption);
        }
    }

    fn event(&mut self, event: &Event) {
        self.section(Subject::Other, Some(event.record));
        let caption = match event.kind {
            EventKind::Compaction => "The history is replaced by a summary",
            EventKind::ApiError => "The model's API fails",
            EventKind::Rewind => "The user goes back to an earlier point",
        };
        self.caption(caption, Style::Caption);
        self.prose(&event.text, None, CONTEXT_LINES);
    }

    /// `depth` counts the agents above a subagent.
    pub fn step(&mut self, id: StepId, depth: usize) {
        let step = self.analysis.run().step(id);
        self.step = Some(id);
        self.section(Subject::Step(id, Part::Turn), Some(step.span()));
        let mut heading = format!("{}Step {id}", "↳ ".repeat(depth.min(8)));
        if let Some(agent) = &step.agent {
            heading += &format!(" · {}", self.name(agent, HEADING_WIDTH));
        }
        if let Some(addressee) = &step.addressee {
            heading += &format!(" to {}", self.name(addressee, HEADING_WIDTH));
        }
        if !step.calls.is_empty() {
            heading += &format!(" · {}", self.name(&self.analysis.summary(id).label(HEADING_WIDTH), HEADING_WIDTH));
        }
        self.title(&heading, Style::Step);
        if self.medium == Medium::Document {
            self.remarks(id);
        }
        if !is_blank(&step.thought) {
            self.caption("Thinks", Style::Caption);
            self.prose(&step.thought, Some(Style::Thought), self.agent_lines());
        }
        if !is_blank(&step.message) {
            if !is_blank(&step.thought) {
                self.caption("Says", Style::Caption);
            }
            self.prose(&step.message, None, self.message_lines());
        }
        for index in 0..step.calls.len() {
            self.call(CallId { step: id, index });
        }
        if let Some(reply) = &step.reply {
            self.section(Subject::Step(id, Part::Reply), Some(reply.record));
            self.caption("The harness answers", Style::Caption);
            self.listing("text", &reply.text, self.output_lines);
        }
        self.space();
        self.step = None;
    }

    /// What was found at a step, so that it shows to a reader who only scrolls.
    fn remarks(&mut self, id: StepId) {
        let analysis = self.analysis;
        for diagnosis in analysis.diagnoses().iter().filter(|diagnosis| diagnosis.decisive() == Some(id)) {
            self.remark(&diagnosis.title(analysis.run().steps.len()), "");
        }
        self.models_account(id);
        self.comments(id);
        for finding in self.findings_at(Some(id)).iter().filter(|finding| finding.severity > Severity::Hint) {
            self.remark(&format!("{}:", finding.rule.id), &finding.message());
        }
    }
}
