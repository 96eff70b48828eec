//! All that was read from one log: its runs, the files behind them, and its damage.

use std::sync::Arc;

use crate::{FileId, Location, Run, Source, Span};

#[derive(Clone, Debug)]
pub struct Trace {
    /// The format's id, such as `claude-code`.
    pub format: String,
    /// Indexed by [`FileId`].
    pub sources: Vec<Arc<Source>>,
    pub runs: Vec<Arc<Run>>,
    /// In file order.
    pub damage: Vec<Damage>,
}

impl Trace {
    pub fn source(&self, file: FileId) -> &Arc<Source> {
        &self.sources[file.0 as usize]
    }

    /// The index in its file of the run at `index`. They differ when a huge file is read in parts.
    pub fn run_number(&self, index: usize) -> usize {
        self.source(FileId::MAIN).runs_before() + index
    }

    pub fn location(&self, span: Span) -> Location {
        self.source(span.file).location(span.start)
    }
}

/// A fault of the file, as opposed to one of the agent.
#[derive(Clone, Debug)]
pub struct Damage {
    pub kind: DamageKind,
    /// Exactly the offending bytes.
    pub span: Span,
    /// The index of the run that it belongs to.
    pub run: usize,
    /// What is wrong and what was lost, as a sentence without a full stop.
    pub message: String,
    /// No step is lost by it, and the agent resumes the log all the same.
    pub is_harmless: bool,
    /// The run ended because the model's API refused this.
    pub was_refused: bool,
}

impl Damage {
    pub fn new(kind: DamageKind, span: Span, message: impl Into<String>) -> Self {
        let is_harmless = matches!(kind, DamageKind::StrayText | DamageKind::CutEnd);
        Self { kind, span, run: 0, message: message.into(), is_harmless, was_refused: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DamageKind {
    /// Text between records that is no JSON: a banner, a warning, NUL bytes.
    StrayText,
    /// A record that breaks off or is malformed, with others after it.
    BrokenRecord,
    /// A whole record that starts on the same line as another.
    JoinedRecords,
    /// The file stops inside a record.
    CutEnd,
    LoneSurrogate,
    /// A call with no result. This, a result with no call and an empty text block count only once the API refuses them.
    UnansweredCall,
    OrphanResult,
    /// A record names a parent that is not in the file.
    DanglingParent,
    EmptyTextBlock,
    OversizedImage,
    /// The run goes on in, or takes its history from, a file that is not there.
    MissingFile,
    /// A trial has a verdict, but its log is missing or holds no run. What the agent did is unknown.
    LostLog,
}
