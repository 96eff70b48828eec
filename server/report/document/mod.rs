//! A report as content with no markup. [`crate::pages`] builds it, and it is written as HTML or as Markdown.
//!
//! Every string is plain text that may come from a trace, with code between backticks.

mod build;
mod html;
mod markdown;

use std::sync::Arc;

use trajlint_model::StepId;

use crate::flow::Flow;
use crate::reading::Reading;
pub use html::Packed;
pub(crate) use html::linked;

/// Opens the footer.
pub(crate) const SIGNATURE: &str = "Made by trajlint";

#[derive(Clone, Default)]
pub struct Document {
    /// Stands small above the title.
    pub(crate) kicker: String,
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) tone: Tone,
    pub(crate) stats: Vec<Figure>,
    /// The parts of a whole, drawn as one bar.
    pub(crate) split: Vec<Bar>,
    pub(crate) sections: Vec<Section>,
    /// The page of each run that a [`Citation`] can name, with its address.
    pub(crate) runs: Vec<(String, Packed)>,
    /// It is on one run, so "step 7" in a sentence can lead to that step.
    pub(crate) has_steps: bool,
    /// Where the whole run is, if this shows only a part: a URL relative to the report.
    pub(crate) whole_run: Option<String>,
    pub(crate) footer: String,
}

impl Document {
    /// Whether `text` is a report that was written earlier, so that a new one may take its place.
    pub fn is_report(text: &str) -> bool {
        let is_markdown = text.lines().next_back().is_some_and(|footer| footer.starts_with(SIGNATURE));
        is_markdown || text.contains(&format!("<footer>{SIGNATURE}"))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Figure {
    pub value: String,
    pub label: String,
}

#[derive(Clone, Default)]
pub(crate) struct Section {
    pub id: &'static str,
    pub title: String,
    /// Its name in the page's menu; empty to leave it out.
    pub menu: &'static str,
    /// How to read it.
    pub note: String,
    pub blocks: Vec<Block>,
    /// It may stand beside the next one.
    pub is_half: bool,
    /// It stands under the one before, in the same column.
    pub is_under: bool,
    /// It stays closed until the reader asks for it.
    pub is_folded: bool,
}

#[derive(Clone)]
pub(crate) enum Block {
    Text(String),
    Lines(Vec<Line>),
    /// Side by side, each with a large figure.
    Highlights(Vec<Card>),
    Cards(Vec<Card>),
    Table(Table),
    Histogram(Vec<Bar>),
    Flow(Flow),
    Run(Arc<Reading>, Passage),
}

/// A part of a run's own words. Markdown has only the transcript.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passage {
    /// The request of this episode, or else the first.
    Task(Option<usize>),
    FailedTests,
    /// The list of them.
    Requests,
    /// The steps from the cause to the symptom.
    Chain,
    Transcript,
}

#[derive(Clone, Default)]
pub(crate) struct Card {
    pub figure: Figure,
    pub tone: Tone,
    pub title: String,
    pub text: String,
    pub lines: Vec<Line>,
    /// Set where the card is the appendix's entry for this run.
    pub case: Option<Citation>,
}

#[derive(Clone, Default)]
pub(crate) struct Line {
    pub label: String,
    pub tone: Tone,
    pub text: String,
    /// Shown as it is, on a line of its own: words of the trace, or a command.
    pub verbatim: String,
    pub citations: Vec<Citation>,
}

#[derive(Clone)]
pub(crate) struct Citation {
    pub run: usize,
    pub name: String,
    pub address: String,
    pub step: Option<StepId>,
}

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Readers can search a table that has these: one for each row.
    pub keys: Vec<RowKeys>,
}

/// What a row is found by.
#[derive(Clone, Default)]
pub(crate) struct RowKeys {
    /// Each filter's name and the row's value, which may be empty.
    pub filters: Vec<(&'static str, String)>,
    /// Searched besides its cells.
    pub words: String,
}

#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub text: String,
    /// Stands small after the text.
    pub aside: String,
    /// What it sorts by, if it is a number.
    pub number: Option<f64>,
    /// The length of a bar beside it, from 0 to 1.
    pub bar: Option<f64>,
    pub tone: Tone,
    pub run: Option<Citation>,
}

#[derive(Clone)]
pub(crate) struct Bar {
    pub label: String,
    pub count: usize,
    pub tone: Tone,
}

/// A colour, by what it means.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
    Warning,
    Muted,
    Faint,
    Serving,
    Environment,
    Verifier,
    Task,
}
