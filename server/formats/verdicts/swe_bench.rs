//! SWE-bench's `report.json`, which its harness files under the instance's name, as agents do their `.traj`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use trajlint_model::{Outcome, Run, Span, TestResult, Verdict};

use crate::json::Node;
use crate::log::Log;

pub fn add(log: &Log, run: &mut Run) -> Option<()> {
    let name = log.source().path().file_name()?.to_str()?;
    let instance = name.rfind(".traj").or(name.rfind(".json")).map(|end| &name[..end])?;
    run.verdict = reported(log, run, instance).or_else(|| summed(log, instance, name.contains(".traj")))?;
    run.task_id.get_or_insert_with(|| instance.to_owned());
    Some(())
}

/// SWE-agent's own evaluation leaves only a summary above the instances' folders, and a submission to the leaderboard
/// has one beside `trajs/`.
fn summed(log: &Log, instance: &str, is_traj: bool) -> Option<Verdict> {
    let above = log.folder().ancestors().take(if is_traj { 2 } else { 0 }).map(|folder| folder.join("results.json"));
    let trajs = log.folder().ancestors().take(2).find(|folder| folder.ends_with("trajs"));
    let submitted = trajs.map(|trajs| trajs.with_file_name("results").join("results.json"));
    above.chain(submitted).find_map(|path| Summary::open(log, &path)?.verdict(instance))
}

fn reported(log: &Log, run: &Run, instance: &str) -> Option<Verdict> {
    let folder = log.folder();
    let own = (folder.file_name().is_some_and(|name| name == instance)).then(|| folder.join("report.json"));
    let filed = folder.ancestors().take(3).map(|root| root.join("logs").join(instance).join("report.json"));
    let places = [folder.join(format!("{instance}.report.json"))].into_iter().chain(own).chain(filed);
    let mut places = places.chain(std::iter::once_with(|| evaluated(log, run, instance)).flatten());
    let (document, path) = places.find_map(|path| Some((log.open_json(&path)?, path)))?;
    let verdict = of_report(document.root().get(instance).or(document.root()))?;
    let is_filed = path.ends_with("report.json");
    let output = if is_filed { log.open_text(&path.with_file_name("test_output.txt")) } else { Default::default() };
    Some(Verdict { output, ..verdict })
}

/// The harness files every evaluation under `logs/run_evaluation/<id>/<model>/`. This run's is the one of its patch.
fn evaluated(log: &Log, run: &Run, instance: &str) -> Option<PathBuf> {
    let patch = run.patch.as_ref()?.decode();
    let evaluations =
        log.folder().ancestors().take(5).flat_map(|root| log.files.list(&root.join("logs/run_evaluation")));
    let mut folders = evaluations.flat_map(|evaluation| log.files.list(&evaluation)).map(|model| model.join(instance));
    let is_own =
        |folder: &PathBuf| log.files.read(&folder.join("patch.diff")).is_some_and(|it| it.trim() == patch.trim());
    Some(folders.find(is_own)?.join("report.json"))
}

/// Whether each instance of an evaluation was resolved, and where that is said.
#[derive(Default)]
pub struct Summary {
    listed: FxHashMap<String, (Outcome, Span)>,
    /// The list of those resolved, in a summary that has none of those unresolved.
    all_resolved: Option<Span>,
}

/// A later list overrides an earlier one.
const LISTS: &[(&str, Outcome)] = &[
    ("no_logs", Outcome::Unknown),
    ("unresolved_ids", Outcome::Failed),
    ("unresolved", Outcome::Failed),
    ("empty_patch_ids", Outcome::Failed),
    ("no_generation", Outcome::Failed),
    ("resolved_ids", Outcome::Passed),
    ("resolved", Outcome::Passed),
];

impl Summary {
    pub fn open(log: &Log, path: &Path) -> Option<Self> {
        let document = log.open_json(path)?;
        let (lists, resolved) = (document.root(), document.root().get("resolved"));
        let entries = LISTS.iter().flat_map(|&(key, outcome)| {
            lists.get(key).items().filter_map(move |id| Some((id.owned()?, (outcome, id.span()))))
        });
        let is_complete = resolved.is_array() && !lists.has("unresolved");
        Some(Self { listed: entries.collect(), all_resolved: is_complete.then(|| resolved.span()) })
    }

    pub fn verdict(&self, instance: &str) -> Option<Verdict> {
        let unlisted = self.all_resolved.map(|list| (Outcome::Failed, list));
        let (outcome, record) = self.listed.get(instance).copied().or(unlisted)?;
        Some(Verdict { outcome, record: Some(record), ..Verdict::default() })
    }
}

pub fn of_report(report: Node) -> Option<Verdict> {
    let resolved = Some(report.get("resolved")).filter(|resolved| matches!(resolved.raw(), "true" | "false"))?;
    let mut tests = Vec::new();
    for (group, passed_before) in [("FAIL_TO_PASS", false), ("PASS_TO_PASS", true)] {
        for (list, passed) in [("failure", false), ("success", true)] {
            tests.extend(report.get("tests_status").get(group).get(list).items().filter_map(|test| {
                Some(TestResult { name: test.owned()?, passed, passed_before, record: Some(test.span()) })
            }));
        }
    }
    let outcome = super::outcome(resolved.is_true());
    Some(Verdict { outcome, record: Some(resolved.span()), tests, ..Verdict::default() })
}
