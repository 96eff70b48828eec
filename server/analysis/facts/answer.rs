//! The answer that a run ends on, and whether a text holds a reference answer.

use trajlint_model::{Call, Run, StepId};

use crate::phrases::{Phrases, words};

/// Sign-offs and agreement can follow the answer.
const LAST_STEPS: usize = 3;

/// What a call hands in as the answer, or the words after the last "final answer" or the like.
pub fn final_answer(run: &Run) -> Option<(StepId, String)> {
    static LEADS: Phrases = Phrases::new(&["final answer:", "final answer is", "the answer is", "answer:"]);
    run.numbered_steps().rev().take(LAST_STEPS).find_map(|(id, step)| {
        let handed_in = step.calls.iter().filter(|call| gives_the_answer(call)).find_map(|call| call.args.first());
        if let Some(answer) = handed_in.filter(|_| step.parent.is_none()) {
            return Some((id, answer.value.head(2048).trim_matches(['[', '"', ']']).to_owned()));
        }
        let text = step.message.tail(2048);
        let rest = text[LEADS.matches(&text).last()?.end..].trim_start_matches([':', '*', ' ', '\n']);
        let answer = rest.lines().next()?.split(". ").next()?.trim_end_matches(['*', '.', ' ']);
        answer.contains(char::is_alphanumeric).then(|| (id, answer.to_owned()))
    })
}

pub fn gives_the_answer(call: &Call) -> bool {
    ["final_answer", "submit_answer", "answer"].contains(&&*call.tool)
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
