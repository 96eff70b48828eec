//! A run as read-only Markdown, with a map between it and the raw log; and parts of it, for hover.
//!
//! Trace text appears only inside code blocks and code spans, or escaped, so it never becomes a link, an image or HTML.

mod call;
mod excerpt;
mod incidents;
mod map;
mod markdown;
mod steps;
mod verdict;
mod writer;

use std::collections::HashMap;
use std::ops::Range;

pub use incidents::{mark, place};
pub use map::{Map, Section, Subject};
pub use markdown::sentence;
use trajlint_analysis::{Analysis, Part};
use trajlint_model::{Prompt, StepId};
use writer::{Medium, Writer};

use crate::cost::Spending;

/// How many lines of one output a transcript shows, unless the user says otherwise.
pub const OUTPUT_LINES: usize = 40;
const HOVER_LINES: usize = 12;

#[derive(Debug, Default)]
pub struct Transcript {
    /// Lines end in `\n` alone, and there are no other control characters but tabs.
    pub text: String,
    pub map: Map,
    /// Each step's part of the text, from its heading on. Parallel to the run's steps.
    pub steps: Vec<Range<usize>>,
    /// Where each stage's caption starts, by the index of its first step.
    pub stages: HashMap<usize, usize>,
    /// Where each of the user's requests starts, by its index among the prompts.
    pub requests: HashMap<usize, usize>,
    /// The blocks of trace text.
    pub blocks: Vec<Range<usize>>,
}

impl Transcript {
    /// `name` is what to call the run.
    pub fn new(analysis: &Analysis, name: &str, output_lines: usize) -> Self {
        let mut writer = Writer::new(analysis, Medium::Document, output_lines);
        writer.index_incidents();
        writer.opening(name);
        writer.steps();
        writer.closing();
        writer.finish()
    }
}

/// The incidents that show at that part of a step, the step as thought, action and result, then why it matters.
pub fn step(analysis: &Analysis, id: StepId, part: Part) -> String {
    hover(analysis, |writer| {
        writer.incidents_at(id, part);
        writer.step(id, 0);
        writer.significance(id);
        writer.spending(Spending::of(analysis.run(), id.0..id.0 + 1));
    })
}

/// Writes a run's turns one by one, with no remarks. Making a writer for each would gather all evidence each time.
pub(crate) struct Turns<'a>(Writer<'a>);

impl<'a> Turns<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Self(Writer::new(analysis, Medium::Hover, OUTPUT_LINES))
    }

    pub fn step(&mut self, id: StepId) -> String {
        self.0.step(id, 0);
        self.0.take().text
    }

    pub fn prompt(&mut self, prompt: &Prompt) -> String {
        self.0.prompt(prompt);
        self.0.take().text
    }
}

/// Why a step matters; empty if it does not.
pub fn significance(analysis: &Analysis, id: StepId, part: Part) -> String {
    hover(analysis, |writer| {
        writer.incidents_at(id, part);
        writer.significance(id);
    })
}

pub fn prompt(analysis: &Analysis, prompt: &Prompt) -> String {
    hover(analysis, |writer| {
        writer.correction(prompt);
        writer.prompt(prompt);
        if let Some(spending) = Spending::of_request(analysis, prompt) {
            writer.spending(spending);
        }
    })
}

/// What a prompt corrects; empty if nothing.
pub fn correction(analysis: &Analysis, prompt: &Prompt) -> String {
    hover(analysis, |writer| writer.correction(prompt))
}

/// The run's diagnoses, or why it has none.
pub fn verdict(analysis: &Analysis) -> String {
    hover(analysis, |writer| writer.diagnoses())
}

/// The run's verdict in one line of plain text.
pub fn verdict_line(analysis: &Analysis) -> String {
    verdict::line(analysis)
}

fn hover(analysis: &Analysis, write: impl FnOnce(&mut Writer)) -> String {
    let mut writer = Writer::new(analysis, Medium::Hover, HOVER_LINES);
    write(&mut writer);
    writer.finish().text
}
