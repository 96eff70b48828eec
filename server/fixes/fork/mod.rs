//! A new log beside the original: the history before a step, then a directive.

mod atif;
mod claude_code;
mod codex;
mod message_list;

use std::path::{Path, PathBuf};

use trajlint_formats::NoFiles;
use trajlint_model::{FileId, Run, Source, Step, StepId, Trace};

use crate::{Change, Error, Fix, Fixer, Kind, Plan, directive, json};

/// The member by which a fork names the log beside it that it was made from.
const ORIGIN: &str = "trajlint_fork_of";

pub struct ForkedLog {
    pub format: &'static str,
    pub id: String,
    /// The first step that it leaves out.
    pub step: StepId,
    pub path: PathBuf,
    pub text: String,
    /// The logs of subagents and the long outputs that it refers to, by their paths from its folder.
    pub companions: Vec<(PathBuf, String)>,
    /// How to go on with it.
    pub note: String,
    /// The program and the arguments that go on with it in a terminal. Empty if there are none.
    pub resume: Vec<String>,
    original: PathBuf,
}

impl ForkedLog {
    /// Creates it beside its original.
    pub fn into_plan(self) -> Plan {
        let companions =
            self.companions.into_iter().map(|(path, text)| (self.path.with_file_name("").join(path), text));
        let files = [(self.path.clone(), self.text)].into_iter().chain(companions);
        let create = |(path, text)| Change::Create { path, text, original: Some(self.original.clone()) };
        Plan { changes: files.map(create).collect(), note: self.note }
    }
}

/// What each format makes its fork from.
struct Cut<'a> {
    trace: &'a Trace,
    run: &'a Run,
    step: StepId,
    /// Marked.
    directive: &'a str,
    id: String,
}

impl Fixer<'_> {
    /// The offer to fork before any step.
    pub fn fork_offer(&self, step: StepId) -> Fix {
        Fix { kind: Kind::Fork, title: format!("Fork before step {step} with a correction"), step: Some(step) }
    }

    /// Forks before `step`, with the user's own directive or else [`Self::directive`].
    pub fn fork(&self, step: StepId, directive: Option<&str>) -> Result<Plan, Error> {
        let mut fork = self.fork_saying(step, directive)?;
        if matches!(fork.format, "claude-code" | "codex") {
            fork.note += FILES_STAY;
        }
        Ok(fork.into_plan())
    }

    /// As [`Self::fork`], but not yet a plan.
    pub fn fork_saying(&self, step: StepId, directive: Option<&str>) -> Result<ForkedLog, Error> {
        let step = self.existing(step)?;
        self.forked_log(step, &directive.map_or_else(|| self.directive(step), str::to_owned))
    }

    /// A subagent cannot be resumed alone, so a fork before its `step` goes back to the step that started it.
    pub fn fork_point(&self, step: StepId) -> Result<StepId, Error> {
        let caller = |&step: &StepId| Some(self.run().step(step).parent?.step);
        Ok(std::iter::successors(Some(self.existing(step)?), caller).last().unwrap_or(step))
    }

    pub fn forked_log(&self, step: StepId, directive: &str) -> Result<ForkedLog, Error> {
        let (run, step) = (self.run(), self.fork_point(step)?);
        // Codex sorts its sessions by their ids.
        let id = if self.trace.format == "codex" { uuid::Uuid::now_v7() } else { uuid::Uuid::new_v4() }.to_string();
        let cut = Cut { trace: self.trace, run, step, directive: &directive::marked(directive), id };
        let in_own_format = match self.trace.format.as_str() {
            "claude-code" => claude_code::from_session(&cut),
            "claude-code-stream" => Some(claude_code::from_stream(&cut)),
            "codex" => codex::fork(&cut),
            _ => message_list::fork(&cut).filter(|fork| reads_back(fork, &cut)),
        };
        Ok(in_own_format.unwrap_or_else(|| atif::fork(&cut)))
    }

    /// For a fork, the log that it was made from.
    pub fn original(&self) -> Option<PathBuf> {
        let source = self.trace.source(FileId::MAIN);
        let (_, rest) = source.text().rsplit_once(&format!("\"{ORIGIN}\":"))?;
        let name: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
        Some(source.path().with_file_name(Path::new(&name).file_name()?))
    }
}

/// In a chat that acts in text, a directive can be taken for a result, or a short history for mere talk.
fn reads_back(fork: &ForkedLog, cut: &Cut) -> bool {
    let calls = |steps: &[Step]| -> Vec<_> {
        steps.iter().filter(|step| step.parent.is_none()).map(|step| step.calls.len()).collect()
    };
    trajlint_formats::read(Source::new(FileId::MAIN, "", fork.text.clone()), &NoFiles).is_ok_and(|trace| {
        matches!(&trace.runs[..], [run] if run.fork.is_some_and(|it| !it.has_run(run))
            && calls(&run.steps) == calls(&cut.run.steps[..cut.step.0]))
    })
}

impl Cut<'_> {
    fn dropped(&self) -> &Step {
        self.run.step(self.step)
    }

    fn original(&self) -> &Path {
        self.trace.source(FileId::MAIN).path()
    }

    /// The value of the member [`ORIGIN`].
    fn origin(&self) -> String {
        json::string(&self.original().file_name().unwrap_or_default().to_string_lossy())
    }

    /// `run.fork-14-1a2b3c4d.traj.json` for `run.traj.json`.
    fn path_beside(&self, extension: &str) -> PathBuf {
        let name = self.original().file_name().unwrap_or_default().to_string_lossy();
        let endings = [".gz", ".zst", ".jsonl", ".json", ".txt", ".traj", ".eval"];
        let stem = endings.iter().fold(&*name, |name, ending| name.strip_suffix(ending).unwrap_or(name));
        self.original().with_file_name(format!("{stem}.fork-{}-{}.{extension}", self.step, &self.id[..8]))
    }

    fn log(&self, format: &'static str, path: PathBuf, text: String, note: String) -> ForkedLog {
        let (id, original) = (self.id.clone(), self.original().to_owned());
        ForkedLog {
            format,
            id,
            step: self.step,
            path,
            text,
            companions: Vec::new(),
            note,
            resume: Vec::new(),
            original,
        }
    }
}

/// Absolute, since the interactive Claude Code takes a relative path for words to search its sessions by.
fn absolute(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

fn quoted(path: &Path) -> String {
    let path = absolute(path);
    shlex::try_quote(&path).map_or_else(|_| path.clone(), String::from)
}

const FILES_STAY: &str = "\nA fork does not take back changes to files; `trajlint rewind` does.";
