//! Shorthand for making the parts of a document.

use super::{Block, Cell, Figure, Line, Section, Table, Tone};
use crate::flow::Flow;

impl Figure {
    pub fn new(value: impl ToString, label: impl Into<String>) -> Self {
        Self { value: value.to_string(), label: label.into() }
    }
}

impl Section {
    /// `None` if the blocks hold nothing.
    pub fn new(
        id: &'static str,
        title: &str,
        note: impl Into<String>,
        blocks: impl IntoIterator<Item = Block>,
    ) -> Option<Self> {
        let blocks: Vec<_> = blocks.into_iter().filter(|block| !block.is_empty()).collect();
        (!blocks.is_empty()).then(|| Self { id, title: title.to_owned(), note: note.into(), blocks, ..Self::default() })
    }

    pub fn half(self) -> Self {
        Self { is_half: true, ..self }
    }

    pub fn under(self) -> Self {
        Self { is_under: true, ..self }
    }

    pub fn folded(self) -> Self {
        Self { is_folded: true, ..self }
    }

    pub fn in_menu(self, menu: &'static str) -> Self {
        Self { menu, ..self }
    }
}

impl Block {
    pub fn table(columns: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self::Table(Table::new(columns, rows))
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Lines(lines) => lines.is_empty(),
            Self::Highlights(cards) | Self::Cards(cards) => cards.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Histogram(bars) => bars.iter().all(|bar| bar.count == 0),
            Self::Flow(flow) => *flow == Flow::default(),
            Self::Run(..) => false,
        }
    }
}

impl Table {
    /// Leaves out the columns that no row fills.
    pub fn new(columns: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let filled: Vec<_> = (0..columns.len())
            .filter(|&at| rows.iter().any(|row| !row[at].text.is_empty() || !row[at].aside.is_empty()))
            .collect();
        Self {
            columns: filled.iter().map(|&at| columns[at].to_owned()).collect(),
            rows: rows.iter().map(|row| filled.iter().map(|&at| row[at].clone()).collect()).collect(),
            keys: Vec::new(),
        }
    }

    /// Whether the column's cells line up on the right.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].number.is_some() && row[column].bar.is_none())
    }
}

impl Line {
    pub fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into(), ..Self::default() }
    }
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Empty for `None`.
    pub fn number(number: impl Into<Option<f64>>, words: impl Fn(f64) -> String) -> Self {
        let number = number.into();
        Self { number, ..Self::text(number.map(words).unwrap_or_default()) }
    }

    pub fn bar(text: String, length: f64, tone: Tone) -> Self {
        Self { number: Some(length), bar: Some(length), tone, ..Self::text(text) }
    }

    pub fn with_aside(self, aside: impl Into<String>) -> Self {
        Self { aside: aside.into(), ..self }
    }
}
