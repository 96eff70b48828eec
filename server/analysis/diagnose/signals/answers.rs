//! Words about an answer, which a lone agent's signals and a team's share.

use super::Reason;
use crate::context::Context;
use crate::facts::Answer;
use crate::facts::chat::{Source, Unsourced};
use crate::phrases::{code, quoted};
use crate::speech::{Act, Speech};
use crate::taxonomy;

/// A clause on the reference answer; empty if there is none.
pub fn reference(context: &Context) -> String {
    let expected = context.run.verdict.expected_answer.head(200);
    if expected.is_empty() { String::new() } else { format!("the reference answer is {}", quoted(&expected)) }
}

/// The call that brought a result, or else the step that holds it.
pub fn source_name(context: &Context, source: &Source) -> String {
    source.call.map_or_else(|| format!("step {}", source.step), |call| code(&context.call_text(call)))
}

/// The sentence in which a closing message says that it has no answer.
pub fn admits_defeat(text: &str) -> Option<&str> {
    let speech = Speech::read(text);
    speech.that(Act::GivesUp).next().or_else(|| speech.that(Act::AdmitsFailure).next())
}

pub fn unsourced_reason(context: &Context, answer: &Answer, unsourced: &Unsourced) -> Reason {
    let Unsourced { step, ref sentence, .. } = *unsourced;
    let (who, value) = (context.speaker(step), code(&unsourced.value));
    let call = context.first_call(step).filter(|_| sentence.is_empty());
    let (action, evidence) = match call {
        Some(call) => {
            let tool = code(&context.run.call(call).tool);
            (format!("gave {tool} the figure {value}, which no result had shown"), context.did(call, &unsourced.value))
        }
        None if sentence.trim_end_matches('.') == unsourced.value => {
            (format!("stated {value}, which no result had shown"), context.said(step, sentence))
        }
        None => (format!("stated {}, and no result had shown {value}", quoted(sentence)), context.said(step, sentence)),
    };
    let advice = format!("Look {value} up with a tool, or say that it is not known");
    let reason = Reason::new(&taxonomy::INVENTED_FACT, format!("{who} {action}"), advice, evidence);
    Reason { detail: way_to_the_answer(context, answer, unsourced), ..reason }
}

pub fn way_to_the_answer(context: &Context, answer: &Answer, unsourced: &Unsourced) -> String {
    let value = code(&unsourced.value);
    match unsourced.computed_at {
        Some(step) => format!("step {step} computed the answer from {value}"),
        None if unsourced.step == answer.step => reference(context),
        None if answer.is_short() => format!("{value} went into the answer of step {}", answer.step),
        None => format!("the closing message, step {}, repeats {value}", answer.step),
    }
}
