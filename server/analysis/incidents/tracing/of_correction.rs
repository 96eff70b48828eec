//! From a user's correction to the work that it is about.

use trajlint_model::{CallId, StepId};

use super::{MOST_SUSPECTS, Tracer};
use crate::facts::{Episode, Role};
use crate::incidents::corrections::PROMPT_WINDOW;
use crate::incidents::suspects::{Suspect, SuspectKind};
use crate::incidents::{Cause, Correction, Why};

/// People use common words of their work, so they have to share more with a change than an error has to.
const ENOUGH: f32 = 1.2;
/// What a change counts for that is older than the last episode which changed something.
const WEIGHT_OF_OLDER_WORK: f32 = 0.6;
/// A commit's message repeats the words of the edits before it.
const WEIGHT_OF_A_COMMIT: f32 = 0.5;
const MOST_PASTED_FAILURES: usize = 4;

impl Tracer<'_> {
    pub fn cause_of_correction(&self, correction: &Correction) -> Option<Cause> {
        let prompt = &self.run.prompts[correction.prompt];
        let text = prompt.text.head(PROMPT_WINDOW);
        let last_step = StepId(prompt.steps_before.min(self.run.steps.len()).checked_sub(1)?);
        let answered = Cause { step: last_step, call: None, file: None, why: Why::Answered, quote: String::new() };
        let Some((last_call, _)) = self.facts.calls_in(0..last_step.0 + 1).next_back() else { return Some(answered) };

        let pasted = crate::checks::read(&text);
        let mut traced =
            pasted.iter().take(MOST_PASTED_FAILURES).filter_map(|it| self.cause_of_outside_failure(it, last_call));
        if let Some(cause) = traced.find(Cause::is_shown) {
            return Some(cause);
        }
        if let Some(cause) = self.by_named_line(&text, last_call).or_else(|| self.by_shared_words(&text, last_call)) {
            return Some(cause);
        }
        let episode = self.episode_of(last_step);
        self.main_change_of(episode, last_call).or(pasted.is_empty().then_some(answered))
    }

    /// A review points at `file:line`.
    fn by_named_line(&self, text: &str, last_call: CallId) -> Option<Cause> {
        const MOST_PLACES: usize = 8;
        let places = crate::facts::paths_in(text).filter_map(|path| {
            let rest = text[path.as_ptr().addr() - text.as_ptr().addr() + path.len()..].strip_prefix(':')?;
            let number: usize = rest[..rest.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()?;
            Some((self.facts.files.find_from(&self.facts.call(last_call).folder, path)?, number))
        });
        places.take(MOST_PLACES).find_map(|(file, number)| {
            let snapshot = self.history(file).after_with_hindsight(last_call);
            let line = snapshot.line(number).filter(|_| !snapshot.is_stale())?;
            Some(Cause::new(line.author?, Some(file), Why::WroteLine { number: Some(number) }, &line.text))
        })
    }

    fn by_shared_words(&self, text: &str, last_call: CallId) -> Option<Cause> {
        let earlier = self.suspects.between(None, last_call, MOST_SUSPECTS);
        let latest = self.suspects.latest_first(earlier.clone()).next()?;
        let latest_work = &self.episode_of(latest.call.step).steps;
        let mut overlaps = self.overlaps(&Vec::from_iter(text.lines()), &earlier);
        for overlap in &mut overlaps {
            let suspect = self.suspects.get(overlap.index);
            if !latest_work.contains(&suspect.call.step.0) {
                overlap.score *= WEIGHT_OF_OLDER_WORK;
            }
            if suspect.kind == SuspectKind::Commit {
                overlap.score *= WEIGHT_OF_A_COMMIT;
            }
        }
        let best = overlaps.iter().filter(|it| it.score >= ENOUGH).max_by(|a, b| a.score.total_cmp(&b.score))?;
        Some(self.cause_by(best))
    }

    /// The user answers an episode that changed something, and names nothing in particular.
    fn main_change_of(&self, episode: &Episode, last_call: CallId) -> Option<Cause> {
        let earlier = self.suspects.latest_first(self.suspects.between(None, last_call, MOST_SUSPECTS));
        let changes: Vec<_> = earlier.take_while(|change| change.call.step.0 >= episode.steps.start).collect();
        let importance = |change: &&&Suspect| {
            let is_work = change.file.is_none_or(|file| self.facts.files[file].role == Role::Source);
            (change.changes_files(), is_work, change.added.len())
        };
        let main = changes.iter().max_by_key(importance)?;
        let others = changes.chunk_by(|a, b| a.call.step == b.call.step).count() - 1;
        Some(Cause::new(main.call, main.file, Why::ChangedLast { others }, ""))
    }

    fn episode_of(&self, step: StepId) -> &Episode {
        &self.facts.episodes[self.facts.episodes.partition_point(|episode| episode.steps.end <= step.0)]
    }
}
