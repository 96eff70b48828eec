//! The references that the user names, and which run each is for.

mod rows;
mod task_folder;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use trajlint_analysis::Analysis;
use trajlint_model::{FileId, Outcome, Reference, ReferenceKind, Run, Source, Span, Trace};

use crate::{Project, load, read_file};

/// So much of a task's text tells it from any other.
const TELLING_LENGTH: usize = 400;
/// A shorter text could be part of another task's.
const SHORTEST_TASK: usize = 20;

#[derive(Debug, Default)]
pub struct References(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    /// The harness's name for the task.
    id: Option<String>,
    /// The start of the task's text, without white space.
    task: String,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Row(rows::Row),
    Folder(PathBuf),
    Run { path: PathBuf, fix: String },
}

impl References {
    pub fn open(project: &Project, paths: &[PathBuf]) -> Result<Self> {
        let mut entries = Vec::new();
        for path in paths {
            entries
                .extend(read(project, path).with_context(|| format!("cannot use {} as a reference", path.display()))?);
        }
        Ok(Self(entries))
    }

    /// Gives each failed run the reference for its task, if there is one.
    pub fn attach(&self, trace: &mut Trace) {
        for run in trace.runs.iter_mut().filter(|run| run.verdict.outcome == Outcome::Failed) {
            let Some(entry) = self.entry_for(run) else {
                let (name, count) = (&run.task_id, self.0.len());
                tracing::debug!("of {count} references, no single one has the name {name:?} or the run's task");
                continue;
            };
            let reference = match &entry.content {
                Content::Row(row) => rows::reference(row, &mut trace.sources),
                Content::Folder(folder) => task_folder::reference(folder, &mut trace.sources),
                Content::Run { path, fix } => {
                    let origin = Span::new(add_source(&mut trace.sources, path, String::new()).id(), 0..0);
                    let fix = trajlint_model::Text::derived(fix.clone(), Some(origin));
                    Reference { kind: ReferenceKind::PassingRun, fix, ..Reference::default() }
                }
            };
            Arc::make_mut(run).verdict.reference = Some(Arc::new(reference));
        }
    }

    fn entry_for(&self, run: &Run) -> Option<&Entry> {
        if self.0.is_empty() {
            return None;
        }
        if let Some(entry) = self.0.iter().find(|entry| entry.id.is_some() && entry.id == run.task_id) {
            return Some(entry);
        }
        let prompt: String = run.task()?.text.head(64 * 1024).split_whitespace().collect();
        let mut fitting =
            self.0.iter().filter(|entry| entry.task.len() >= SHORTEST_TASK && prompt.contains(&entry.task));
        // Tasks that open alike cannot be told apart.
        let first = fitting.next()?;
        fitting.all(|other| other.id == first.id).then_some(first)
    }
}

fn read(project: &Project, path: &Path) -> Result<Vec<Entry>> {
    if path.is_dir() {
        let folders = if task_folder::is_one(path) { vec![path.to_owned()] } else { load::list(path) };
        let entries: Vec<_> =
            folders.iter().filter(|it| task_folder::is_one(it)).map(|it| task_folder::entry(it)).collect();
        ensure!(!entries.is_empty(), "it is no task folder, with an instruction.md or a task.yaml, and holds none");
        return Ok(entries);
    }
    // A stranger's settings could name a pipe or a device.
    ensure!(path.is_file(), "there is no such file");
    let source = Source::new(FileId::MAIN, path, read_file(path)?);
    let rows = rows::entries(&source);
    if !rows.is_empty() {
        return Ok(rows);
    }
    let trace = match project.read(source) {
        Err(error) if error.is_no_trace() => {
            bail!("it has no SWE-bench row, with an instance_id and a patch, and is no agent's log")
        }
        trace => trace?,
    };
    let passing = (0..trace.runs.len()).filter(|&index| trace.runs[index].verdict.outcome != Outcome::Failed);
    let entries: Vec<_> = passing.map(|index| of_run(path, &project.analyse_offline(&trace, index))).collect();
    ensure!(!entries.is_empty(), "that run failed");
    Ok(entries)
}

fn of_run(path: &Path, analysis: &Analysis) -> Entry {
    let run = analysis.run();
    let fix = analysis.as_reference(ReferenceKind::PassingRun, None).fix.decode().into_owned();
    // A harness puts the same words before every task, so all of the prompt must be the same.
    let task = run.task().map(|task| task.text.head(32 * 1024).split_whitespace().collect()).unwrap_or_default();
    Entry { id: run.task_id.clone(), task, content: Content::Run { path: path.to_owned(), fix } }
}

fn opening(task: &str) -> String {
    task.chars().filter(|c| !c.is_whitespace()).take(TELLING_LENGTH).collect()
}

fn add_source(sources: &mut Vec<Arc<Source>>, path: &Path, text: String) -> Arc<Source> {
    let source = Source::new(FileId(sources.len() as u32), path, text);
    sources.push(source.clone());
    source
}
