//! A run as plain text with styles, and a map between it and the raw log; and parts of it as Markdown, for hover.
//!
//! In Markdown, trace text appears only inside code blocks and code spans, or escaped, so it never becomes a link, an
//! image or HTML. In the plain text it is indented, so it never passes for a heading of ours.

mod call;
mod comments;
mod excerpt;
mod incidents;
mod map;
mod markdown;
mod phrases;
mod prose;
mod steps;
mod tables;
mod verdict;
mod writer;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

pub use incidents::{mark, place};
pub use map::{Map, Section, Subject};
pub use markdown::sentence;
use trajlint_analysis::heading::Heading;
use trajlint_analysis::{Analysis, Part};
use trajlint_model::{FileId, Prompt, Run, StepId, Text};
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
    /// In order and apart, each within one line.
    pub styles: Vec<(Range<usize>, Style)>,
    /// The lines that stand for text which is left out, in order.
    pub gaps: Vec<(Range<usize>, BlockId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Heading,
    Step,
    Caption,
    Thought,
    Command,
    Added,
    Removed,
    Failure,
    Remark,
    Strong,
    Emphasis,
    Code,
    Gap,
}

/// Names a block of trace text, and still does when the log has grown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId {
    /// Where its record starts.
    record: Option<(FileId, usize)>,
    /// Among that record's blocks.
    index: usize,
}

/// The blocks that the reader has asked to see whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expanded {
    pub all: bool,
    pub blocks: HashSet<BlockId>,
}

impl Transcript {
    /// `name` says which file the run is in.
    pub fn new(analysis: &Analysis, name: &str, output_lines: usize, expanded: Expanded) -> Self {
        let mut writer = Writer::new(analysis, Medium::Document, output_lines);
        writer.expanded = expanded;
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

/// What tells the run apart. A request that is joined into one line is no Markdown any more, so its marks go by word.
pub fn title(run: &Run) -> String {
    let title = Heading::of(run).title;
    let words = title.split(' ').filter(|word| !word.bytes().all(|byte| byte == b'#'));
    let words = words.map(|word| word.trim_start_matches("**").trim_end_matches("**"));
    words.collect::<Vec<_>>().join(" ")
}

/// The run's verdict in one line of plain text.
pub fn verdict_line(analysis: &Analysis) -> String {
    verdict::line(analysis)
}

/// Harnesses record a turn without words as blanks, or as this placeholder.
fn is_blank(text: &Text) -> bool {
    const LONGEST: usize = 200;
    text.size() <= LONGEST && matches!(text.decode().trim(), "" | "(no content)")
}

fn hover(analysis: &Analysis, write: impl FnOnce(&mut Writer)) -> String {
    let mut writer = Writer::new(analysis, Medium::Hover, HOVER_LINES);
    write(&mut writer);
    writer.finish().text
}
