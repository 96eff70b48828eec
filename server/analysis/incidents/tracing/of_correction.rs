//! From a user's correction to the work that it is about.

use std::ops::Range;

use trajlint_model::{CallId, StepId};

use super::{MOST_SUSPECTS, Tracer};
use crate::facts::{Action, Episode, Role};
use crate::incidents::corrections::PROMPT_WINDOW;
use crate::incidents::suspects::Suspect;
use crate::incidents::{Cause, Correction, Why};

const MOST_PASTED_FAILURES: usize = 4;
/// With more changes than this in the episode that the user answers, the largest is no better than a guess.
const MOST_OTHER_CHANGES: usize = 4;

impl Tracer<'_> {
    pub fn cause_of_correction(&self, correction: &Correction) -> Option<Cause> {
        let prompt = &self.run.prompts[correction.prompt];
        let text = prompt.text.head(PROMPT_WINDOW);
        let last_step = StepId(prompt.steps_before.min(self.run.steps.len()).checked_sub(1)?);
        let episode = self.episode_of(last_step);
        let Some((last_call, _)) = self.facts.calls_in(0..last_step.0 + 1).next_back() else {
            return self.answer_of(episode);
        };
        let earlier = self.suspects.between(None, last_call, MOST_SUSPECTS);
        let Some(latest) = self.suspects.latest_first(earlier.clone()).next() else { return self.answer_of(episode) };
        let latest_work = &self.episode_of(latest.call.step).steps;

        let pasted = crate::checks::read(&text);
        let pasted = pasted.iter().take(MOST_PASTED_FAILURES);
        let traced: Vec<_> = pasted.filter_map(|it| self.cause_of_outside_failure(it, last_call)).collect();
        let pointed_at = traced.iter().find(|cause| cause.is_shown()).cloned();
        pointed_at
            .or_else(|| self.by_named_line(passage_of(&text, &correction.sentence), last_call))
            .or_else(|| traced.into_iter().next())
            .or_else(|| self.by_topic(&text, &earlier, latest_work))
            .or_else(|| self.main_change_of(episode, earlier))
            .or_else(|| self.answer_of(episode))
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

    /// The user names nothing in particular, and answers an episode that changed little.
    fn main_change_of(&self, episode: &Episode, earlier: Range<usize>) -> Option<Cause> {
        let in_episode = self.suspects.latest_first(earlier).take_while(|it| it.call.step.0 >= episode.steps.start);
        let changes: Vec<_> = in_episode.filter(|change| self.role_of(change) != Some(Role::Scratch)).collect();
        let importance = |change: &&&Suspect| {
            let is_work = self.role_of(change).is_none_or(|role| role == Role::Source);
            (change.changes_files(), is_work, change.added.len())
        };
        let main = changes.iter().max_by_key(importance)?;
        let others = changes.chunk_by(|a, b| a.call.step == b.call.step).count() - 1;
        (others <= MOST_OTHER_CHANGES).then(|| Cause::new(main.call, main.file, Why::ChangedLast { others }, ""))
    }

    /// An episode that only looked and talked can be wrong only in what it said.
    fn answer_of(&self, episode: &Episode) -> Option<Cause> {
        let mut actions = self.facts.calls_in(episode.steps.clone()).flat_map(|(_, call)| &call.actions);
        if actions.any(|action| action.changes_state() || matches!(action, Action::Run(_))) {
            return None;
        }
        Some(Cause { step: episode.last_step(), call: None, file: None, why: Why::Answered, quote: String::new() })
    }

    fn episode_of(&self, step: StepId) -> &Episode {
        &self.facts.episodes[self.facts.episodes.partition_point(|episode| episode.steps.end <= step.0)]
    }
}

/// The paragraph or the item of a list that holds `sentence`. The places that others name are of other faults.
fn passage_of<'a>(text: &'a str, sentence: &str) -> &'a str {
    let Some(at) = text.find(sentence) else { return text };
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let after = at + sentence.len();
    let ends = ["\n\n", "\n- ", "\n* "].into_iter().filter_map(|mark| text[after..].find(mark));
    &text[start..ends.min().map_or(text.len(), |end| after + end)]
}
