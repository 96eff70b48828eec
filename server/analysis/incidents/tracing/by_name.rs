//! The error names something whose definition, last use or file an edit changed, often far from where it shows.

use super::{Symptom, Tracer, mentions};
use crate::code::defined_on;
use crate::facts::FailureKind;
use crate::incidents::suspects::{Suspect, SuspectKind, term};
use crate::incidents::{Cause, Why};

const MOST_NAMES: usize = 4;
/// For each name, this many of the latest changes that mention it are looked at.
const MOST_MENTIONS: usize = 48;
/// How far above a changed line the definition that holds it is looked for.
const DEFINITION_REACH: usize = 30;

impl Tracer<'_> {
    pub(super) fn by_name(&self, symptom: &Symptom) -> Option<Cause> {
        let mut names = symptom.failure.names.iter().take(MOST_NAMES).map(|name| last_part(name));
        // Where something is undefined or unused, any other name only says where it was looked for.
        if matches!(symptom.failure.kind, FailureKind::Undefined | FailureKind::Unused) {
            return self.change_to(names.next()?, symptom);
        }
        names.filter_map(|name| self.change_to(name, symptom)).rev().max_by_key(|cause| cause.call)
    }

    /// The latest change to `name` that can explain the failure.
    fn change_to(&self, name: &str, symptom: &Symptom) -> Option<Cause> {
        let holders = self.suspects.holding(term(name), &symptom.earlier).iter().rev().take(MOST_MENTIONS);
        let edits = holders
            .map(|&index| self.suspects.get(index as usize))
            .filter(|it| it.file.is_some() && self.can_cause(it, symptom));
        let mut mention = None;
        for edit in edits {
            if let Some(cause) = definition_changed(edit, name, symptom) {
                return Some(cause);
            }
            mention = mention.or_else(|| mention_removed(edit, name, symptom));
        }
        mention.or_else(|| self.bulk_edit_of(name, symptom))
    }

    fn bulk_edit_of(&self, name: &str, symptom: &Symptom) -> Option<Cause> {
        let mut recent =
            self.suspects.latest_first(symptom.recent.clone()).filter(|it| it.kind == SuspectKind::BulkEdit);
        recent.find_map(|edit| {
            let script = edit.added().find(|line| line.contains(name) && name.len() > 3)?;
            let why = Why::SharesWords { words: vec![name.to_owned()], removed: false };
            Some(Cause::new(edit.call, None, why, script))
        })
    }

    /// An edit inside a named definition: a parameter on a line of its own, a field, an interface's method.
    pub(super) fn by_enclosing_definition(&self, symptom: &Symptom) -> Option<Cause> {
        const MOST_EDITS: usize = 24;
        let names: Vec<_> = symptom.failure.names.iter().take(MOST_NAMES).map(|name| last_part(name)).collect();
        if names.is_empty() || symptom.failure.kind != FailureKind::Type {
            return None;
        }
        self.suspects.latest_first(symptom.recent.clone()).take(MOST_EDITS).find_map(|edit| {
            let history = self.history(edit.file?);
            let snapshot = history.after(edit.call);
            history.changes_by(edit.call).iter().take(MOST_EDITS).find_map(|change| {
                let line = *change.added.first()?;
                let (number, text) = (snapshot.number_of(line)?, &history.line(line).text);
                let above = (number.saturating_sub(DEFINITION_REACH)..number).rev().map_while(|at| snapshot.line(at));
                let mut outer =
                    above.filter(|it| !it.text.trim().is_empty() && indentation(&it.text) < indentation(text));
                let name = defined_on(&outer.next()?.text).filter(|name| names.contains(name))?;
                Some(Cause::new(edit.call, edit.file, Why::ChangedDefinition { name: name.to_owned() }, text))
            })
        })
    }

    /// The error names a file or a folder that a step deleted or moved.
    pub(super) fn by_removed_file(&self, symptom: &Symptom) -> Option<Cause> {
        let failure = symptom.failure;
        let mut removals =
            self.suspects.latest_first(symptom.recent.clone()).filter(|it| it.kind == SuspectKind::Removal);
        removals.find_map(|removal| {
            let file = &self.facts.files[removal.file?];
            let stem = file.base_name().split('.').next().unwrap_or_default();
            let is_imported = file.is_code() && failure.names.first().is_some_and(|name| mentions(name, stem));
            let is_named = file.name.len() > 3 && mentions(&failure.message.replace('\\', "/"), &file.name);
            (is_imported || is_named).then(|| Cause::new(removal.call, removal.file, Why::RemovedFile, ""))
        })
    }
}

fn definition_changed(edit: &Suspect, name: &str, symptom: &Symptom) -> Option<Cause> {
    let kind = symptom.failure.kind;
    let defines = |line: &&str| line.contains(name) && defined_on(line) == Some(name);
    // A field or a member of an enum opens its line, in more forms than can be known as definitions.
    let opens = |line: &&str| {
        kind == FailureKind::Undefined && crate::phrases::words(line).next() == Some(name) && !line.contains('(')
    };
    let is_mentioned = edit.added().any(|line| mentions(line, name));
    let is_elsewhere = symptom.sites.first().is_none_or(|site| Some(site.file) != edit.file);
    let member = || edit.removed.iter().copied().find(opens).filter(|_| !is_mentioned && is_elsewhere);
    let (old, new) = (edit.removed.iter().copied().find(defines).or_else(member), edit.added().find(defines));
    let name = name.to_owned();
    let (why, quote) = match (old, new) {
        _ if kind == FailureKind::Unused => return None,
        (Some(old), None) if kind != FailureKind::Duplicate => (Why::RemovedDefinition { name }, old),
        (Some(old), Some(new)) if old.trim() != new.trim() && kind != FailureKind::Undefined => {
            (Why::ChangedDefinition { name }, new)
        }
        (None, Some(new)) if kind != FailureKind::Undefined => (Why::AddedDefinition { name }, new),
        _ => return None,
    };
    Some(Cause::new(edit.call, edit.file, why, quote))
}

/// An import, a parameter or the last use is gone from the file of the error.
fn mention_removed(edit: &Suspect, name: &str, symptom: &Symptom) -> Option<Cause> {
    let is_about_presence = matches!(symptom.failure.kind, FailureKind::Undefined | FailureKind::Unused);
    if !is_about_presence || edit.file != Some(symptom.sites.first()?.file) {
        return None;
    }
    let has_it = |line: &&str| mentions(line, name);
    let removed: Vec<_> = edit.removed.iter().copied().filter(has_it).collect();
    if removed.len() <= edit.added().filter(has_it).count() {
        return None;
    }
    Some(Cause::new(edit.call, edit.file, Why::RemovedMention { name: name.to_owned() }, removed[0]))
}

/// `Render` for `template.Render`, and `require` for `github.com/a/require`.
fn last_part(name: &str) -> &str {
    crate::phrases::words(name).filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit())).last().unwrap_or(name)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
