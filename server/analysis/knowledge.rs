//! What the agent was told, what it saw and what it left: the questions that an explanation of a verdict asks.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, PromptKind, StepId, Text};

use crate::context::Context;
use crate::facts::{Action, Edit, FileKey, base_name};
use crate::phrases::find_word;
use crate::sites::{self, Site};
use crate::speech::{Act, Speech};
use crate::verdict::{self, Rejection};

/// Requests can hold whole pasted documents.
const LONGEST_TASK: usize = 256 * 1024;

/// What only a failed run needs, and so is worked out when it is first asked for.
#[derive(Debug, Default)]
pub struct Hindsight {
    task: OnceLock<String>,
    rejections: OnceLock<Vec<Rejection>>,
    delivered: OnceLock<Vec<Site>>,
    /// Parallel to `delivered`.
    own: OnceLock<Vec<bool>>,
}

impl<'a> Context<'a> {
    pub fn rejections(&self) -> &'a [Rejection] {
        self.hindsight.rejections.get_or_init(|| verdict::rejections(self))
    }

    /// The changes that the run ended with.
    pub fn delivered(&self) -> &'a [Site] {
        self.hindsight.delivered.get_or_init(|| sites::of_run(self))
    }

    /// Those of them that are in files which some call names. A patch can also hold what its harness changed beforehand.
    pub fn own_changes(&self) -> impl DoubleEndedIterator<Item = &'a Site> + Clone {
        let own = self.hindsight.own.get_or_init(|| {
            let is_sweeping =
                self.actions().any(|(_, it)| matches!(it, Action::Rewrite { files, .. } if files.is_empty()));
            let mut by_path = FxHashMap::default();
            let mut is_own = |site: &'a Site| {
                *by_path.entry(&site.path).or_insert_with(|| is_sweeping || self.may_have_changed(&site.path))
            };
            self.delivered().iter().map(&mut is_own).collect()
        });
        self.delivered().iter().zip(own).filter(|(_, is_own)| **is_own).map(|(site, _)| site)
    }

    fn may_have_changed(&self, path: &str) -> bool {
        if self.facts.files.find(path).is_some_and(|file| self.facts.files[file].last_changed.is_some()) {
            return true;
        }
        let acts = |action: &Action| action.changes_state() || matches!(action, Action::Run(_));
        let mut calls = self.facts.calls().filter(|(id, call)| self.ran(*id) && call.actions.iter().any(acts));
        calls.any(|(id, _)| self.run.call(id).input.stored().contains(base_name(path)))
    }

    /// The largest of the run's changes to code, preferring code that was there before.
    pub fn main_change(&self) -> Option<&'a Site> {
        let changes = self.own_changes().filter(|site| site.changes_behaviour());
        changes.rev().max_by_key(|site| {
            (!site.is_in_new_file, site.definition().is_some(), !site.adds_definition(), site.changed_code().count())
        })
    }

    /// Whether the code that the run ended with has `text` in a line of its own.
    pub fn has_written(&self, text: &str) -> bool {
        let sites = self.delivered().iter().filter(|site| site.changes_behaviour());
        sites.flat_map(|site| &site.added).any(|line| holds(line, text))
    }

    pub fn has_finished(&self) -> bool {
        self.facts.episodes.last().is_some_and(|episode| self.finished(episode))
    }

    /// Whether the agent's last words say that the work is done.
    pub fn claims_done(&self) -> bool {
        self.run
            .steps
            .last()
            .is_some_and(|last| Speech::read(&last.message.decode()).that(Act::ClaimsDone).next().is_some())
    }

    pub fn applied_edits(&self) -> impl DoubleEndedIterator<Item = (CallId, &'a Edit)> + use<'a> {
        self.facts.edits_in(0..self.run.steps.len()).filter(|(_, edit)| edit.applied)
    }

    /// All of the user's requests.
    pub fn task_text(&self) -> &'a str {
        self.hindsight.task.get_or_init(|| {
            let mut task = String::new();
            for request in self.run.prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request) {
                task.extend([&*request.text.head(LONGEST_TASK.saturating_sub(task.len())), "\n"]);
            }
            task
        })
    }

    pub fn task_has(&self, text: &str) -> bool {
        holds(self.task_text(), text)
    }

    /// The first call whose result shows `text`.
    pub fn sighting_of(&self, text: &str) -> Option<CallId> {
        let shows = |id: &CallId| self.run.call(*id).result.as_ref().is_some_and(|it| text_holds(&it.output, text));
        self.facts.calls().map(|(id, _)| id).find(shows)
    }

    /// The first step that read, wrote or said `text`.
    pub fn mention_of(&self, text: &str) -> Option<StepId> {
        let mentions = |id: &StepId| self.run.step(*id).texts().any(|said| text_holds(said, text));
        (0..self.run.steps.len()).map(StepId).find(mentions)
    }

    /// The lines of a file that are known at the end of the run.
    pub fn final_text(&self, file: FileKey) -> String {
        self.history(file).at_end().texts().into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    /// The steps that changed `file`, in order.
    pub fn writers_of(&self, file: FileKey) -> Vec<StepId> {
        let mut steps: Vec<_> =
            self.applied_edits().filter(|(_, edit)| edit.file == file).map(|(call, _)| call.step).collect();
        steps.dedup();
        steps
    }

    /// The calls that ran to their end or were started, with each of their actions.
    pub fn actions(&self) -> impl DoubleEndedIterator<Item = (CallId, &'a Action)> {
        let ran = self.facts.calls().filter(|(id, call)| self.ran(*id) && call.garbled.is_none());
        ran.flat_map(|(id, call)| call.actions.iter().map(move |action| (id, action)))
    }
}

/// A name must stand as a whole word, and any other text anywhere.
pub fn holds(text: &str, wanted: &str) -> bool {
    if wanted.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return find_word(text, wanted).is_some();
    }
    text.contains(wanted)
}

pub fn text_holds(text: &Text, wanted: &str) -> bool {
    // Decoding is slow, and most texts lack even the plain start of what is wanted.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_ .(".contains(c);
    let plain = wanted.split(|c| !is_plain(c)).max_by_key(|part| part.len()).unwrap_or_default();
    let stored: Cow<str> = text.stored();
    stored.contains(plain) && holds(&text.decode(), wanted)
}
