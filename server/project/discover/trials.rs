//! Trials that have a verdict but gave no run. Left out, they would raise the pass rate of the worst setup most.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::{Run, Trace};

use crate::load::Disk;
use crate::{LoadError, Project};

/// Who ran a trial: the model and the agent's program.
type Maker = (Option<String>, Option<String>);

/// A log that gave a run.
pub struct ReadLog {
    path: PathBuf,
    task: Option<String>,
    maker: Maker,
}

impl ReadLog {
    pub fn new(path: &Path, run: &Run) -> Self {
        Self { path: path.to_owned(), task: run.task_id.clone(), maker: (run.model.clone(), run.producer.clone()) }
    }
}

pub struct LostLog {
    /// Where the log is, or should be.
    pub path: PathBuf,
    /// Those of the nearest logs that were read.
    neighbours: Vec<Maker>,
}

/// What the logs under one folder gave.
#[derive(Default)]
struct Folder<'a> {
    first: Option<&'a ReadLog>,
    instances: FxHashSet<&'a str>,
    makers: BTreeSet<&'a Maker>,
}

/// `found` are the files that a walk found, sorted. Whether each result is a trial, only [`Project::load_lost`] tells.
pub fn lost_logs(found: &[PathBuf], read: &[ReadLog]) -> Vec<LostLog> {
    let mut folders = FxHashMap::<&Path, Folder>::default();
    for log in read {
        for folder in log.path.ancestors() {
            let folder = folders.entry(folder).or_default();
            folder.first = folder.first.into_iter().chain([log]).min_by_key(|log| &log.path);
            folder.instances.extend(log.task.as_deref().into_iter().chain(instance_of(&log.path)));
            folder.makers.insert(&log.maker);
        }
    }
    let lost = found.iter().filter_map(|file| match file.file_name()?.to_str()? {
        "result.json" => of_trial(file.parent()?, &["agent"], found, &folders),
        "results.json" => of_trial(file.parent()?, &["agent-logs", "sessions"], found, &folders),
        name if name.ends_with("report.json") => of_report(file, &folders),
        name if name.contains(".traj") && !folders.contains_key(&**file) => Some(file.clone()),
        _ => None,
    });
    let with_neighbours = |path: PathBuf| {
        let nearest = path.ancestors().find_map(|folder| folders.get(folder));
        LostLog { neighbours: nearest.iter().flat_map(|it| &it.makers).map(|&maker| maker.clone()).collect(), path }
    };
    BTreeSet::from_iter(lost).into_iter().map(with_neighbours).collect()
}

/// Harbor and Terminal-Bench give each trial a folder, with its logs under one of `names`.
fn of_trial(trial: &Path, names: &[&str], found: &[PathBuf], folders: &FxHashMap<&Path, Folder>) -> Option<PathBuf> {
    if folders.contains_key(trial) {
        return None;
    }
    let first_in = |logs: PathBuf| found.get(found.partition_point(|it| *it < logs)).filter(|it| it.starts_with(&logs));
    let unread = names.iter().find_map(|name| first_in(trial.join(name)));
    Some(unread.cloned().unwrap_or_else(|| trial.join(names[0]).join("trajectory.json")))
}

/// SWE-bench files a report under its instance. The log would lie where the others do, under that name.
fn of_report(report: &Path, folders: &FxHashMap<&Path, Folder>) -> Option<PathBuf> {
    let (name, parent) = (report.file_name()?.to_str()?, report.parent()?);
    let (instance, root) = match name.strip_suffix(".report.json") {
        Some(instance) => (instance, parent),
        None => (parent.file_name()?.to_str()?, parent.parent()?),
    };
    let root = if root.ends_with("logs") && !folders.contains_key(root) { root.parent()? } else { root };
    let folder = folders.get(root).filter(|folder| !folder.instances.contains(instance))?;
    let example = &folder.first?.path;
    Some(root.join(example.strip_prefix(root).ok()?.to_str()?.replace(instance_of(example)?, instance)))
}

fn instance_of(log: &Path) -> Option<&str> {
    let name = log.file_name()?.to_str()?;
    name.rfind(".traj").or(name.rfind(".json")).filter(|&end| end > 0).map(|end| &name[..end])
}

impl Project {
    /// A run with no steps and the trial's verdict. `None` if there is no trial there.
    pub fn load_lost(&self, lost: &LostLog) -> Option<Result<Trace, LoadError>> {
        let problem = match lost.path.metadata() {
            Err(_) => "is missing",
            Ok(file) if file.len() == 0 => "is empty",
            Ok(_) => "holds no step that can be read",
        };
        let disk = Disk::new(&self.root, &lost.path);
        let mut trace = trajlint_formats::read_lost(&lost.path, problem, &disk)?;
        let run = std::sync::Arc::make_mut(trace.runs.first_mut()?);
        // A harness names a model with its provider, and a log without.
        let is_like = |(model, _): &&Maker| match (&run.model, model) {
            (Some(stated), Some(model)) => stated == model || stated.ends_with(&format!("/{model}")),
            (stated, _) => stated.is_none(),
        };
        let alike: Vec<_> = lost.neighbours.iter().filter(is_like).collect();
        let models: BTreeSet<_> = alike.iter().filter_map(|maker| maker.0.as_ref()).collect();
        let producers: BTreeSet<_> = alike.iter().filter_map(|maker| maker.1.as_ref()).collect();
        let only =
            |names: BTreeSet<&String>| if names.len() == 1 { names.first().map(|&name| name.clone()) } else { None };
        (run.model, run.producer) = (only(models).or(run.model.take()), only(producers));
        Some(disk.admit(Ok(trace)))
    }
}
