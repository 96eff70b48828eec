//! One version of a log with all that is known of it. Immutable, so requests read it while the next is being made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lsp_types::Url;
use trajlint_analysis::Analysis;
use trajlint_model::{FileId, Outcome, Run, Trace};
use trajlint_project::Project;
use trajlint_report::transcript::{self, Expanded, Transcript};

use crate::options::Options;
use crate::positions::Positions;
use crate::uri;

pub struct Snapshot {
    pub path: PathBuf,
    /// The editor's number for this version; `None` if the text came from the disk.
    pub version: Option<i32>,
    pub project: Project,
    pub trace: Trace,
    /// Parallel to the trace's runs.
    pub analyses: Vec<Analysis>,
    /// Several runs with no tool, team or verdict among them are data for training rather than an agent's log.
    pub is_plain_chat: bool,
    /// The runs whose outcome is the user's word.
    pub told: BTreeSet<usize>,
    pub tabs: Tabs,
    options: Arc<Options>,
    positions: Vec<OnceLock<Positions>>,
    transcripts: Vec<OnceLock<(Transcript, Positions)>>,
}

/// How the reader has each open transcript, by run.
pub type Tabs = BTreeMap<usize, Tab>;

#[derive(Clone, Default)]
pub struct Tab {
    /// As in its URI, which must stay the same when a growing session gets another title.
    pub title: Option<String>,
    pub expanded: Expanded,
}

/// An open file's text.
#[derive(Clone)]
pub struct Buffer {
    pub text: Positions,
    pub version: i32,
}

impl Snapshot {
    pub fn new(
        path: &Path,
        buffer: Option<Buffer>,
        project: Project,
        trace: Trace,
        analyses: Vec<Analysis>,
        options: Arc<Options>,
    ) -> Self {
        let mut positions: Vec<_> = trace.sources.iter().map(|_| OnceLock::new()).collect();
        let version = buffer.map(|buffer| {
            positions[FileId::MAIN.0 as usize] = buffer.text.into();
            buffer.version
        });
        let transcripts = analyses.iter().map(|_| OnceLock::new()).collect();
        let is_plain_chat = trace.runs.len() > 1 && trace.runs.iter().all(|run| is_plain_chat(run));
        Self {
            path: path.to_owned(),
            version,
            project,
            trace,
            analyses,
            is_plain_chat,
            told: BTreeSet::new(),
            tabs: Tabs::new(),
            options,
            positions,
            transcripts,
        }
    }

    pub fn positions(&self, file: FileId) -> &Positions {
        self.positions[file.0 as usize]
            .get_or_init(|| Positions::of_file(self.trace.source(file).text(), self.options.encoding))
    }

    pub fn transcript(&self, run: usize) -> &(Transcript, Positions) {
        self.transcripts[run].get_or_init(|| {
            let expanded = self.tabs.get(&run).map(|tab| tab.expanded.clone()).unwrap_or_default();
            let output_lines = self.options.plugin.settings.output_lines;
            let transcript = Transcript::new(&self.analyses[run], &self.name(run), output_lines, expanded);
            let positions = Positions::new(&transcript.text, self.options.encoding);
            (transcript, positions)
        })
    }

    pub fn transcript_uri(&self, run: usize) -> Url {
        let title = self.tabs.get(&run).and_then(|tab| tab.title.clone());
        let title = title.unwrap_or_else(|| uri::title(&self.title(run), self.options.title_space()));
        uri::of_transcript(&self.path, run, &title).expect("logs have absolute paths")
    }

    /// What tells a run apart from others.
    pub fn title(&self, run: usize) -> String {
        let title = transcript::title(self.analyses[run].run());
        if title.is_empty() { trajlint_model::one_line(&self.name(run), 80) } else { title }
    }

    /// Which file a run is in.
    pub fn name(&self, run: usize) -> String {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        match self.analyses.len() {
            1 => file.into_owned(),
            runs => format!("{file}, run {} of {runs}", run + 1),
        }
    }
}

fn is_plain_chat(run: &Run) -> bool {
    run.verdict.outcome == Outcome::Unknown
        && run.steps.iter().all(|step| step.calls.is_empty() && step.agent.is_none())
}
