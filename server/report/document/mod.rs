//! A report as content with no markup. [`crate::pages`] builds it, and it is written as HTML or as Markdown.
//!
//! Every string is plain text that may come from a trace, with code between backticks.

mod build;
mod html;
mod markdown;

use crate::flow::Flow;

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
    /// The page of each run that a [`Citation`] can name, in order of number.
    pub(crate) runs: Vec<Document>,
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
    Transcript(Vec<Turn>),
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
}

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Readers can search it, and filter it by these columns.
    pub filters: Vec<usize>,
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
    pub run: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Bar {
    pub label: String,
    pub count: usize,
    pub tone: Tone,
}

/// A step or a request, in full.
#[derive(Clone, Default)]
pub(crate) struct Turn {
    pub step: Option<usize>,
    pub title: String,
    /// Its part in the failure. Such a turn is shown open.
    pub role: String,
    pub tone: Tone,
    /// From [`crate::transcript`], so already inert. Its first paragraph names the turn.
    pub markdown: String,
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
