//! A binary search for the first state that fails, around those that say nothing.

use std::collections::BTreeMap;

use super::judge::Answer;

/// Each costs a run of the check, and narrows nothing down.
const MOST_UNCLEAR: usize = 16;

pub struct Search {
    answers: BTreeMap<usize, Answer>,
}

impl Search {
    /// Among the states from 0 to `last`, which fails.
    pub fn up_to(last: usize) -> Self {
        Self { answers: BTreeMap::from([(last, Answer::Fails)]) }
    }

    pub fn note(&mut self, state: usize, answer: Answer) {
        self.answers.insert(state, answer);
    }

    pub fn answer(&self, state: usize) -> Option<Answer> {
        self.answers.get(&state).copied()
    }

    pub fn last_passing(&self) -> Option<usize> {
        self.answers.iter().rfind(|(_, answer)| **answer == Answer::Passes).map(|(state, _)| *state)
    }

    /// The first after [`Self::last_passing`].
    pub fn first_failing(&self) -> usize {
        let mut later = self.answers.range(self.last_passing().unwrap_or(0)..);
        later.find(|(_, answer)| **answer == Answer::Fails).map_or(0, |(state, _)| *state)
    }

    /// The middle of the longest stretch that is still in question. The start is tried only if the search gets there.
    pub fn next(&self) -> Option<usize> {
        if self.answers.values().filter(|answer| **answer == Answer::Unclear).count() >= MOST_UNCLEAR {
            return None;
        }
        let mut start = self.last_passing().map_or(0, |state| state + 1);
        let mut longest = 0..0;
        for (&tried, _) in self.answers.range(start..=self.first_failing()) {
            if tried - start > longest.len() {
                longest = start..tried;
            }
            start = tried + 1;
        }
        (!longest.is_empty()).then(|| longest.start.midpoint(longest.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(last: usize, answer: impl Fn(usize) -> Answer) -> (Option<usize>, usize, usize) {
        let (mut search, mut runs) = (Search::up_to(last), 0);
        while let Some(state) = search.next() {
            search.note(state, answer(state));
            runs += 1;
        }
        (search.last_passing(), search.first_failing(), runs)
    }

    #[test]
    fn any_of_31_steps_or_the_start_is_found_in_five_runs() {
        for broken in 0..=31 {
            let found = search(31, |state| if state < broken { Answer::Passes } else { Answer::Fails });
            assert_eq!(found, (broken.checked_sub(1), broken, 5));
        }
    }

    #[test]
    fn states_that_say_nothing_are_passed_over_and_bounded() {
        let answer = |state| match state {
            12..18 => Answer::Unclear,
            ..20 => Answer::Passes,
            _ => Answer::Fails,
        };
        assert!(matches!(search(30, answer), (Some(19), 20, _)));
        assert_eq!(search(1000, |_| Answer::Unclear), (None, 1000, MOST_UNCLEAR));
    }
}
