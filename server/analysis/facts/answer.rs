//! The answer that a run ends on, and whether a text holds a reference answer.

use std::ops::Range;

use trajlint_model::{Call, Outcome, Run, StepId};

use super::Facts;
use super::chat::{TurnKind, said};
use crate::phrases::{Phrases, words};

/// Sign-offs and agreement can follow the answer.
const LAST_STEPS: usize = 4;
/// A longer answer is a text, in which any one value may be beside the point.
const LONGEST_SHORT_ANSWER: usize = 200;

#[derive(Clone, Debug)]
pub struct Answer {
    pub step: StepId,
    pub text: String,
    /// It was handed in or marked as the answer, and is short. Otherwise it is a whole message.
    pub is_bare: bool,
}

impl Answer {
    /// The marked answer of `steps`, or else their closing message. `None` if they end in the middle of the work.
    pub fn of(run: &Run, facts: &Facts, steps: Range<usize>) -> Option<Self> {
        if let Some(answer) = Self::marked(run, steps.clone()) {
            return Some(answer);
        }
        for step in steps.clone().rev().take(LAST_STEPS).map(StepId) {
            let text = said(run.step(step));
            if !run.step(step).calls.is_empty() {
                return None;
            }
            if is_sign_off(&text) {
                continue;
            }
            let Some(turn) = facts.chat.as_ref().map(|chat| chat.turn(step)) else {
                return Some(Self { step, text: text.into_owned(), is_bare: false });
            };
            let awaits_a_result = step.number() == steps.end && text.contains("```");
            let has_result = matches!(turn.kind, TurnKind::Output | TurnKind::Report);
            match turn.kind {
                TurnKind::Remark => {}
                // What comes word for word a second time is a notice.
                _ if run.steps[..step.0].iter().any(|earlier| said(earlier) == text) && !has_result => {}
                TurnKind::Contribution | TurnKind::Deliberation if !awaits_a_result => {
                    return Some(Self { step, text: text.into_owned(), is_bare: false });
                }
                _ => return None,
            }
        }
        None
    }

    /// What a call hands in as the answer, or the words after the last "final answer" or the like.
    pub fn marked(run: &Run, steps: Range<usize>) -> Option<Self> {
        steps.rev().take(LAST_STEPS).map(StepId).find_map(|id| {
            let step = run.step(id);
            if step.parent.is_some() {
                return None;
            }
            let text = match step.calls.iter().find(|call| gives_the_answer(call)) {
                Some(call) if call.args.len() == 1 => {
                    call.args[0].value.head(2048).trim_matches(['[', '"', ']']).to_owned()
                }
                Some(call) => call.input.head(2048).into_owned(),
                None => after_a_lead(&step.message.tail(2048))?.to_owned(),
            };
            Some(Self { step: id, is_bare: text.len() <= LONGEST_SHORT_ANSWER, text })
        })
    }

    pub fn is_short(&self) -> bool {
        self.text.len() <= LONGEST_SHORT_ANSWER
    }

    /// Whether the run failed, and this is not known to be the reference answer.
    pub fn is_wrong(&self, run: &Run) -> bool {
        let expected = run.verdict.expected_answer.head(1024);
        let is_expected = !expected.is_empty() && holds_answer(&self.text, &expected);
        run.verdict.outcome == Outcome::Failed && !is_expected
    }
}

fn after_a_lead(text: &str) -> Option<&str> {
    static LEADS: Phrases = Phrases::new(&["final answer:", "final answer is", "the answer is", "answer:"]);
    let rest = text[LEADS.matches(text).last()?.end..].trim_start_matches([':', '*', ' ', '\n']);
    let answer = rest.lines().next()?.split(". ").next()?.trim_end_matches(['*', '.', ' ']);
    // A lead that ends in a colon only announces the answer.
    (answer.contains(char::is_alphanumeric) && !answer.ends_with(':')).then_some(answer)
}

/// Nothing, or one long word in capitals, as a harness asks for to end a chat.
fn is_sign_off(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    word.is_empty() || (word.len() > 6 && word.bytes().all(|byte| byte.is_ascii_uppercase()))
}

pub fn gives_the_answer(call: &Call) -> bool {
    call.tool.starts_with("final_") || ["submit_answer", "answer"].contains(&&*call.tool)
}

/// Whether `text` has every word of `answer`, whatever their case, order and thousands separators.
pub fn holds_answer(text: &str, answer: &str) -> bool {
    let plain = |text: &str| {
        let pieces = text.split(',').map(|piece| {
            let digits = piece.bytes().take_while(u8::is_ascii_digit).count();
            if digits == 3 { piece.to_lowercase() } else { format!(" {}", piece.to_lowercase()) }
        });
        pieces.collect::<String>()
    };
    let text = plain(text);
    words(&plain(answer)).all(|word| crate::phrases::find_word(&text, word).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_held_in_any_spelling_but_not_inside_another_number() {
        assert!(holds_answer("You save $23,553 on Oslo,Bern.", "bern, oslo 23553"));
        assert!(!holds_answer("It takes 14 days.", "4"));
    }
}
