//! An agent can call its hook before it has logged its last message. This puts that message in.

use anyhow::{Result, ensure};
use trajlint_model::{Ending, EndingKind, PromptKind, Run, Span, Step};

use super::event::{Name, Stop};

/// Fails where the log lacks more than the last message, since the missing steps may have mended everything.
pub fn catch_up(run: &mut Run, stop: &Stop) -> Result<()> {
    let words = stop.words.trim();
    let Some(last) = run.steps.iter().rfind(|step| step.parent.is_none()) else { return Ok(()) };
    if words.is_empty() {
        return Ok(());
    }
    let later_prompts = &run.prompts[run.prompts.partition_point(|prompt| prompt.steps_before < run.steps.len())..];
    let awaits_answer = later_prompts.iter().any(|prompt| prompt.kind != PromptKind::Context);
    let logged = last.message.decode().trim().to_owned();
    let ends_with_words = last.calls.is_empty() && !logged.is_empty();
    let is_same = logged.contains(words) || words.ends_with(&logged);
    if ends_with_words && is_same && !awaits_answer {
        return Ok(());
    }
    let is_of_an_earlier_turn = ends_with_words && later_prompts.is_empty() && run.ending.kind == EndingKind::Finished;
    let lacks_a_result = !awaits_answer && last.calls.iter().any(|call| call.result.is_none());
    ensure!(!is_of_an_earlier_turn && !lacks_a_result, "the log is too far behind the agent");

    let message = if stop.name == Name::AfterAgent { after_what_is_logged(run, words) } else { words };
    let end = Span { start: run.span.end, ..run.span };
    run.steps.push(Step { message: message.into(), records: vec![end], ..Step::default() });
    run.ending = Ending::default();
    Ok(())
}

fn after_what_is_logged<'a>(run: &Run, all_words: &'a str) -> &'a str {
    let Some(step) = run.steps.iter().rfind(|step| step.parent.is_none() && !step.message.is_empty()) else {
        return all_words;
    };
    all_words.split_once(step.message.decode().trim()).map_or(all_words, |(_, rest)| rest)
}
