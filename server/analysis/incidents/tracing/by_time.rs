//! Nothing points at one line, but only so much has changed since the check last passed.

use super::{Symptom, Tracer};
use crate::facts::{FailureKind, FileKey, Role};
use crate::incidents::suspects::{Suspect, SuspectKind};
use crate::incidents::{Cause, Why};

impl Tracer<'_> {
    /// The latest change to the file that the failure names.
    pub(super) fn by_file(&self, symptom: &Symptom, file: FileKey) -> Option<Cause> {
        let edits = self.suspects.latest_first(symptom.recent.clone()).filter(|edit| edit.file == Some(file));
        let (edit, others) = latest_and_other_steps(edits)?;
        Some(Cause::new(edit.call, edit.file, Why::ChangedFile { others }, ""))
    }

    /// Code that no edit touched stopped compiling when a dependency changed.
    pub(super) fn by_dependencies(&self, symptom: &Symptom) -> Option<Cause> {
        if !matches!(symptom.failure.kind, FailureKind::Undefined | FailureKind::Type) {
            return None;
        }
        let change =
            self.suspects.latest_first(symptom.recent.clone()).find(|it| it.kind == SuspectKind::Dependencies)?;
        Some(Cause::new(change.call, None, Why::ChangedDependencies, ""))
    }

    /// The latest change since the check passed, preferring one near the failure. Where it never passed, only a change
    /// to the file that a failing test is named after counts.
    pub(super) fn by_time(&self, symptom: &Symptom) -> Option<Cause> {
        let changes =
            self.suspects.latest_first(symptom.recent.clone()).filter(|change| self.can_cause(change, symptom));
        let named = symptom.failure.positions.iter().map(|position| position.path.as_str());
        let test = symptom.failure.test.as_deref().and_then(|test| test.split_once("::")).map(|(path, _)| path);
        let subjects: Vec<_> = named.chain(test).map(subject_of).collect();
        let changes: Vec<_> = changes.map(|change| (self.nearness(change, symptom, &subjects), change)).collect();
        let nearest = changes.iter().map(|(nearness, _)| *nearness).max()?;
        let nearest_changes = changes.into_iter().filter(|(nearness, _)| *nearness == nearest);
        let (change, others) = latest_and_other_steps(nearest_changes.map(|(_, change)| change))?;
        let why = match symptom.passed {
            Some(passed) => Why::ChangedSincePass { passed: passed.step, others: self.other_changes(symptom, change) },
            None if nearest == Nearness::Namesake => Why::ChangedFile { others },
            None => return None,
        };
        Some(Cause::new(change.call, change.file, why, ""))
    }

    /// How many other steps changed anything but prose since the pass, whether or not they are suspected.
    fn other_changes(&self, symptom: &Symptom, change: &Suspect) -> usize {
        let counts = |other: &&Suspect| {
            let is_work = other.changes_files() && self.role_of(other) != Some(Role::Prose);
            other.call.step != change.call.step && (is_work || self.can_cause(other, symptom))
        };
        let others = self.suspects.latest_first(symptom.recent.clone()).filter(counts);
        latest_and_other_steps(others).map_or(0, |(_, rest)| rest + 1)
    }

    /// The last change is a subagent's, of which the log shows nothing that could tie it to the failure or clear it.
    pub(super) fn by_delegation(&self, symptom: &Symptom) -> Option<Cause> {
        let last = self.suspects.latest_first(symptom.recent.clone()).find(|change| change.changes_files())?;
        let place = symptom.failure.positions.first().and_then(|position| position.path.rsplit(['/', '\\']).next());
        // A compiler or a linter names a file, and the subagent would have had to do with it.
        let is_related =
            symptom.failure.test.is_some() || place.is_some_and(|name| last.added().any(|it| it.contains(name)));
        (last.kind == SuspectKind::Delegation && is_related).then(|| Cause::new(last.call, None, Why::Delegated, ""))
    }

    /// `subjects` are those of the files that the failure names.
    fn nearness(&self, change: &Suspect, symptom: &Symptom, subjects: &[String]) -> Nearness {
        let Some(file) = change.file else { return Nearness::Elsewhere };
        let path = &self.facts.files[file].path;
        if subjects.contains(change.subject.get_or_init(|| subject_of(path))) {
            return Nearness::Namesake;
        }
        if symptom.sites.iter().any(|site| folder_of(&self.facts.files[site.file].path) == folder_of(path)) {
            return Nearness::SameFolder;
        }
        Nearness::Elsewhere
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Elsewhere,
    SameFolder,
    /// A file that the failure names, or the one that such a file tests.
    Namesake,
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `cart` for `lib/cart.ex`, `test/cart_test.exs`, `cart.spec.ts` and `CartTests.cs`.
fn subject_of(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).split('.').next().unwrap_or_default().to_lowercase();
    let name = name.trim_start_matches("test_");
    let stem = ["tests", "test", "spec"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    stem.trim_end_matches(['_', '-']).to_owned()
}

/// The first of `changes`, which come latest first, and how many other steps are among them.
fn latest_and_other_steps<'s, 'a>(
    mut changes: impl Iterator<Item = &'s Suspect<'a>>,
) -> Option<(&'s Suspect<'a>, usize)> {
    let latest = changes.next()?;
    let mut steps: Vec<_> = changes.map(|change| change.call.step).filter(|&step| step != latest.call.step).collect();
    steps.dedup();
    Some((latest, steps.len()))
}
