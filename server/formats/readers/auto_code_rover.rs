//! AutoCodeRover's conversations. The model asks for searches in prose, so only their results name them.

use trajlint_model::{Call, CallResult, PromptKind, Span, Text};

use crate::builder::{RunBuilder, printed, spelled_call};
use crate::chat::speakers::{Role, role};
use crate::chat::{self, actions, shapes, status};
use crate::json::Node;

const RESULT: &str = "Result of ";

/// Whether a list of messages is one of these.
pub fn wrote(messages: &[Node]) -> bool {
    let opening = "You are a software developer maintaining a large project.";
    let opens_with = |message: &Node, words: &str| chat::words(*message).head(80).starts_with(words);
    let searches = ["Result of search_class", "Result of search_method", "Result of search_code"];
    let is_result = |message: &Node| role(*message) == Role::User && searches.iter().any(|it| opens_with(message, it));
    (messages.first().is_some_and(|first| opens_with(first, opening)) || messages.iter().any(is_result))
        && !messages.iter().any(|message| shapes::has_calls(*message))
}

/// After the issue, all that comes in the user's role is the harness's.
pub fn read_messages(builder: &mut RunBuilder, messages: &[Node]) {
    builder.run.producer = Some("AutoCodeRover".into());
    for &message in messages {
        let (words, record) = (chat::words(message), message.span());
        builder.cover(record);
        match role(message) {
            Role::System => builder.run.system_prompt.push_line(words),
            Role::Model => {
                let step = builder.begin_step(record);
                for edit in actions::replacements(&words, record) {
                    builder.add_call(step, Call { result: Some(printed(Text::default(), record)), ..edit });
                }
                builder.step(step).message = words;
            }
            _ if builder.run.task().is_none() => builder.request(words, record),
            _ => add_answer(builder, words, record),
        }
    }
}

fn add_answer(builder: &mut RunBuilder, words: Text, record: Span) {
    let opening = words.head(40);
    match builder.run.steps.last_mut() {
        Some(step) if opening.starts_with(RESULT) => {
            let asked = step.span();
            step.calls.extend(searches(&words, record).into_iter().map(|call| Call { record: asked, ..call }));
        }
        // A patch applies whole or not at all.
        Some(step)
            if opening.starts_with("Your edit could not be applied")
                && step.calls.first().is_some_and(is_unanswered) =>
        {
            for call in &mut step.calls {
                call.result = Some(printed(words.clone(), record));
                status::read(call);
            }
        }
        _ => builder.prompt(PromptKind::Context, words, record),
    }
}

fn is_unanswered(call: &Call) -> bool {
    call.result.as_ref().is_none_or(|result| result.output.is_empty())
}

/// Each `Result of search_class("A"):` with what stands under it, as a call.
pub fn searches(results: &Text, record: Span) -> Vec<Call> {
    let (text, mut slicer) = (results.decode(), results.slicer());
    let starts = text.match_indices(RESULT).map(|(at, _)| at).filter(|&at| at == 0 || text[..at].ends_with('\n'));
    let starts: Vec<_> = starts.chain([text.len()]).collect();
    let calls = starts.windows(2).filter_map(|bounds| {
        let (start, part) = (bounds[0] + RESULT.len(), text[bounds[0] + RESULT.len()..bounds[1]].trim_end());
        let (invocation, output) = part.split_once("):\n")?;
        let (tool, _) = invocation.split_once('(')?;
        let input = slicer.slice(start + tool.len() + 1..start + invocation.len());
        let output = slicer.slice(start + part.len() - output.trim_start().len()..start + part.len());
        let result = CallResult { is_error: output.head(20).starts_with("Could not find"), ..printed(output, record) };
        Some(Call { result: Some(result), ..spelled_call(tool, [], input, record) })
    });
    calls.collect()
}
