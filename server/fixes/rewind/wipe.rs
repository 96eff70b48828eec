//! Going back across a call that threw a file's text away. The text then has to come from the log or from Git.

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, EditKind, Status};
use trajlint_analysis::workspace::{Change, ChangeKind, Extent, Snapshot};
use trajlint_model::{CallId, StepId};

use super::{Obstacle, Rewind, lacks_returns, replay, starts_afresh};
use crate::Content;

/// Git is asked about each, so only this many are looked at for one file.
const MOST_WIPES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wipe {
    pub call: CallId,
    pub kind: WipeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WipeKind {
    Overwrite,
    Deletion,
    /// Its folder was deleted or renamed.
    FolderRemoval,
    /// Git threw its uncommitted changes away.
    Discard,
}

/// The actions that delete, rename or discard, from some step on. They can hit files that they do not name.
pub struct Removals<'a>(pub Vec<(CallId, &'a Action)>);

/// A file in the last commit before a wipe.
pub struct Committed {
    pub text: Content,
    /// The first step after the file was committed so, if that was after the run began.
    pub since: Option<StepId>,
}

/// What the text that a wipe threw away is taken from, where that may not be its very bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// The agent's last look at it, which shows no line ends.
    Look,
    Commit,
}

pub struct Restored {
    pub content: Result<Content, Obstacle>,
    pub stand_in: Option<StandIn>,
}

impl<'a> Removals<'a> {
    pub fn since(analysis: &'a Analysis, step: StepId) -> Self {
        let mut removals = Vec::new();
        for (id, call) in analysis.facts().calls().filter(|(id, _)| id.step >= step) {
            // Of a line that failed, the earlier commands have run.
            let has_run = call.status == Status::Ok || (call.status == Status::Failed && call.actions.len() > 1);
            let removes = |action: &&Action| {
                matches!(
                    action,
                    Action::Delete { .. } | Action::Move { .. } | Action::Revert { can_be_undone: false, .. }
                )
            };
            if has_run {
                removals.extend(call.actions.iter().filter(removes).map(|action| (id, action)));
            }
        }
        Self(removals)
    }
}

impl Rewind<'_> {
    /// Those of `step` and later, in order. `removals` are from that step on.
    pub fn wipes(&self, step: StepId, removals: &Removals) -> Vec<Wipe> {
        let files = &self.analysis.facts().files;
        let is_in = |folder| {
            let folder: &str = &files[folder].path;
            files[self.file].path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
        };
        let mut wipes = Vec::new();
        for change in self.split_at(step).1 {
            let is_generated = change.edit.as_ref().is_some_and(|edit| edit.kind == EditKind::Generated);
            if change.kind == ChangeKind::Delete {
                wipes.push(Wipe { call: change.call, kind: WipeKind::Deletion });
            } else if starts_afresh(change) || is_generated {
                wipes.push(Wipe { call: change.call, kind: WipeKind::Overwrite });
            }
        }
        for &(call, action) in &removals.0 {
            match action {
                Action::Delete { file } | Action::Move { from: file, .. } if is_in(*file) => {
                    wipes.push(Wipe { call, kind: WipeKind::FolderRemoval });
                }
                Action::Revert { files, .. }
                    if files.is_empty() || files.iter().any(|&it| it == self.file || is_in(it)) =>
                {
                    wipes.push(Wipe { call, kind: WipeKind::Discard });
                }
                _ => {}
            }
        }
        wipes.sort_by_key(|wipe| wipe.call);
        wipes.truncate(MOST_WIPES);
        wipes
    }

    /// The file just before `step`, with what the first of `wipes` that cost anything threw away. Only what the run wrote
    /// may go.
    pub fn restored(
        &self,
        step: StepId,
        current: &Content,
        committed: &Content,
        wipes: &[Wipe],
        committed_before: impl Fn(Wipe) -> Committed,
    ) -> Restored {
        let spared = self.sparing(step, current, committed);
        if self.moved_in.is_some_and(|moved| moved >= step) {
            return Restored { content: spared, stand_in: None };
        }
        for &wipe in wipes {
            let latest = committed_before(wipe);
            let is_made_later = self.is_new && self.first > wipe.call.step && latest.text.is_none();
            if is_made_later && wipe.kind == WipeKind::FolderRemoval {
                continue;
            }
            let lost = self.just_before(wipe, committed, &latest);
            if wipe.kind == WipeKind::Discard {
                let has_cost_work = latest.text.is_some() && lost.as_ref().is_some_and(|lost| lost.0 != latest.text);
                if !has_cost_work {
                    continue;
                }
            }
            if matches!(lost, Some((None, _))) {
                break;
            }
            let earlier =
                lost.and_then(|(lost, stand_in)| Some((self.back_from(wipe, &lost, step, committed)?, stand_in)));
            let Some((content, stand_in)) = earlier else {
                let is_outdated = latest.since.is_some() && latest.text.is_some() && latest.text != *committed;
                // The file's own history knows nothing of these.
                if is_outdated || matches!(wipe.kind, WipeKind::FolderRemoval | WipeKind::Discard) {
                    return Restored { content: Err(Obstacle::NotShown(wipe.call.step)), stand_in: None };
                }
                let has_text = matches!(spared, Ok(Some(_))) && committed.is_some();
                return Restored { content: spared, stand_in: has_text.then_some(StandIn::Commit) };
            };
            if content == *current || self.has_only_the_runs_text(wipe, &latest.text, current) {
                return Restored { content: Ok(content), stand_in };
            }
            // An overwrite can be taken back line by line, around what the user has written since.
            if wipe.kind == WipeKind::Overwrite && stand_in.is_none() && spared.is_ok() {
                break;
            }
            return Restored { content: Err(Obstacle::OtherChanges(content)), stand_in };
        }
        Restored { content: spared, stand_in: None }
    }

    /// The changes before the wipe, and the others.
    fn split_at_wipe(&self, wipe: Wipe) -> (&[Change], &[Change]) {
        self.changes().split_at(self.changes().partition_point(|change| change.call < wipe.call))
    }

    /// By whichever is the later: the log's sight of the file, or its last commit.
    fn just_before(&self, wipe: Wipe, committed: &Content, latest: &Committed) -> Option<(Content, Option<StandIn>)> {
        let (made, known) = (self.split_at_wipe(wipe).0, self.history.before(wipe.call));
        if let (Some(since), Some(_)) = (latest.since, &latest.text) {
            let has_looked_since = self.history.was_seen_between(since, wipe.call);
            if !(has_looked_since && known.is_exact()) {
                let text = replay(&made[made.partition_point(|change| change.call.step < since)..], &latest.text)?;
                if has_looked_since && !known.is_stale() && !known.agrees_with(text.as_deref()?) {
                    return None;
                }
                let is_as_shown = known.is_exact() && text.as_ref().is_some_and(|text| known.agrees_with(text));
                return Some((text, if is_as_shown { None } else { Some(StandIn::Commit) }));
            }
        }
        if !known.is_exact() {
            if wipe.kind != WipeKind::FolderRemoval {
                return None;
            }
            let text = replay(made, committed)??;
            return (known.is_stale() || known.agrees_with(&text)).then_some((Some(text), Some(StandIn::Commit)));
        }
        if known.extent() == Extent::Absent {
            return Some((None, None));
        }
        let bytes = known.bytes();
        if bytes.is_some() && !lacks_returns(&bytes, committed) {
            return Some((bytes, None));
        }
        let mut likely = [replay(made, committed).flatten(), latest.text.clone()].into_iter().flatten();
        if let Some(text) = likely.find(|text| known.agrees_with(text)) {
            return Some((Some(text), None));
        }
        Some((Some(as_looked_at(&known, committed.as_deref().unwrap_or_default())?), Some(StandIn::Look)))
    }

    /// `lost` without the changes between `step` and the wipe.
    fn back_from(&self, wipe: Wipe, lost: &Content, step: StepId, committed: &Content) -> Option<Content> {
        let (made, earlier) = (self.split_at_wipe(wipe).0, self.split_at(step).0);
        if replay(made, committed).as_ref() == Some(lost) {
            return replay(earlier, committed);
        }
        self.taken_back_by_text(&made[earlier.len()..], lost)
    }

    /// Whether all of `current` is in Git, or was written by the run since the wipe.
    fn has_only_the_runs_text(&self, wipe: Wipe, committed: &Content, current: &Content) -> bool {
        if current.is_none() || current == committed {
            return true;
        }
        let mut content = if wipe.kind == WipeKind::Discard { committed.clone() } else { None };
        for of_one_call in self.split_at_wipe(wipe).1.chunk_by(|a, b| a.call == b.call) {
            let (call, is_discard) = (of_one_call[0].call, of_one_call[0].kind == ChangeKind::Revert);
            let known = self.history.before(call);
            let is_as_known = content.as_ref().is_none_or(|text| known.is_stale() || known.agrees_with(text));
            if call != wipe.call && !is_as_known {
                return false;
            }
            let next = if is_discard { replay(&of_one_call[1..], committed) } else { replay(of_one_call, &content) };
            let Some(next) = next else { return false };
            content = next;
        }
        content == *current
    }
}

/// The lines of a look, with the line ends and the byte order mark of `other`, another version of the file.
fn as_looked_at(known: &Snapshot, other: &str) -> Option<String> {
    let mut text = known.bytes().unwrap_or_else(|| known.text_with_gaps());
    // The tool has put this for bytes that are no UTF-8.
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return None;
    }
    if other.contains("\r\n") && !text.contains('\r') {
        text = text.replace('\n', "\r\n");
    }
    if other.starts_with('\u{feff}') && !text.starts_with('\u{feff}') {
        text.insert(0, '\u{feff}');
    }
    Some(text)
}
