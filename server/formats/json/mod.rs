//! JSON with byte spans, read in one pass that decodes nothing.
//!
//! serde_json cannot serve here: logs hold `NaN`, lone surrogates and documents that break off, and every value must
//! know where it stands.

mod ahead;
mod node;
mod records;
mod scan;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use ahead::scan_ahead;
pub use node::Node;
pub use records::Records;
pub use scan::DEPTH_LIMIT;
use scan::Token;
pub(crate) use scan::is_escaped;
use trajlint_model::{FileId, Source, Span, Text};

/// One JSON value and the text that it stands in.
#[derive(Clone, Debug)]
pub struct Document {
    source: Arc<Source>,
    tokens: Vec<Token>,
    place: Place,
    is_cut: bool,
    list: usize,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    File,
    /// Decoded from a string, which stands here.
    Embedded(Option<Span>),
}

impl Document {
    /// The value that fills `range`, white space aside.
    pub fn parse(source: &Arc<Source>, range: Range<usize>) -> Option<Self> {
        let text = source.text().get(..range.end).filter(|text| text.len() <= crate::SIZE_LIMIT)?;
        let mut tokens = Vec::new();
        let end = scan::value(text.as_bytes(), range.start, &mut tokens).ok()?;
        text[end..].trim_ascii().is_empty().then(|| Self::new(source, tokens))
    }

    /// The object or array that `text` holds, such as a call's arguments.
    pub fn embedded(text: &Text) -> Option<Self> {
        if !text.head(64).trim_start().starts_with(['{', '[']) {
            return None;
        }
        let source = Source::new(FileId::MAIN, "", text.decode().into_owned());
        let document = Self::parse(&source, 0..source.text().len())?;
        Some(Self { place: Place::Embedded(text.span()), ..document })
    }

    fn new(source: &Arc<Source>, tokens: Vec<Token>) -> Self {
        Self { source: source.clone(), tokens, place: Place::File, is_cut: false, list: 0 }
    }

    pub fn root(&self) -> Node<'_> {
        Node::root(self)
    }

    /// The text broke off, and this is the part before the break.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Which of the file's top-level arrays holds this record, counting from 1; 0 before the first.
    pub fn list(&self) -> usize {
        self.list
    }
}
