//! Where the answer parts from what the tools showed.

use trajlint_model::StepId;

use super::{Answer, Cues, Inquiry, LONGEST_RESULT, Reason};
use crate::facts::chat::{Known, Vocabulary};
use crate::facts::holds_answer;
use crate::phrases::{code, find_word, quoted, sentence_around};
use crate::rules::first_words;
use crate::speech::{Act, Speech};
use crate::taxonomy;

pub fn gather(inquiry: &Inquiry, cues: &mut Cues) {
    assumption(inquiry, cues);
    let Some(answer) = &inquiry.answer else { return };
    let opening = first_words(&answer.text);
    let words = quoted(opening);
    let (name, prior, mode, sequel) = match inquiry.results().next() {
        Some(_) => ("given", 0.4, &taxonomy::MISREAD_OUTPUT, ""),
        None => ("given-unaided", 1.0, &taxonomy::UNVERIFIED, " with no tool's result to go on"),
    };
    let (headline, advice) =
        (format!("the agent answered {words}{sequel}"), format!("Check {words} against a source before answering"));
    cues.add(answer.step, name, prior, Reason::new(mode, headline, advice, inquiry.context.said(answer.step, opening)));
    figures_from_nowhere(inquiry, answer, cues);
    overlooked_reference(inquiry, answer, cues);
}

fn assumption(inquiry: &Inquiry, cues: &mut Cues) {
    let context = inquiry.context;
    for step in inquiry.steps.clone().map(StepId) {
        let prose = context.prose(step);
        let Some(sentence) = Speech::read(&prose).that(Act::Fakes).next() else { continue };
        let headline = format!("the agent went on from an assumption: {}", quoted(sentence));
        let advice = format!("Find out instead of assuming {}", quoted(sentence));
        let reason = Reason::new(&taxonomy::INVENTED_FACT, headline, advice, context.said(step, sentence));
        return cues.add(step, "first-assumption", 1.2, reason);
    }
}

/// The first step to state a number that nothing had shown, in a sentence that the answer echoes.
fn figures_from_nowhere(inquiry: &Inquiry, answer: &Answer, cues: &mut Cues) {
    let (context, mut known) = (inquiry.context, Known::default());
    known.learn(&context.run.system_prompt.head(LONGEST_RESULT));
    known.learn(&context.request(context.episode_of(answer.step)));
    for step in (inquiry.steps.start..=answer.step.0).map(StepId) {
        let prose = if step == answer.step { answer.text.as_str().into() } else { context.prose(step) };
        let is_echoed = |sentence: &str| step == answer.step || answer.news.share_in(&Vocabulary::of(sentence)) > 0.0;
        if let Some(news) = known.news_in(&prose).filter(|news| news.numbers > 0 && is_echoed(&news.sentence)) {
            let fact = quoted(&news.sentence);
            let headline = format!("the agent stated {fact}, with a figure that no tool had shown");
            let advice = format!("Take each figure in {fact} from a tool's result, or compute it with a tool");
            let reason = Reason::new(&taxonomy::INVENTED_FACT, headline, advice, context.said(step, &news.sentence));
            return cues.add(step, "figures-from-nowhere", 1.5, reason);
        }
        let results = context.run.step(step).calls.iter().filter_map(|call| call.result.as_ref());
        results.for_each(|result| known.learn(&result.output.head(LONGEST_RESULT)));
    }
}

/// A tool showed the reference answer, and the next step made nothing of it.
fn overlooked_reference(inquiry: &Inquiry, answer: &Answer, cues: &mut Cues) {
    // Anything shorter turns up in a page by chance.
    const SHORTEST: usize = 4;
    let context = inquiry.context;
    let expected = context.run.verdict.expected_answer.head(200);
    let (expected, request) = (expected.trim(), context.request(context.episode_of(answer.step)));
    if expected.len() < SHORTEST || holds_answer(&answer.text, expected) || holds_answer(&request, expected) {
        return;
    }
    let shown = inquiry.results().find_map(|(call, text)| {
        let at = find_word(&text, expected)?;
        Some((call, sentence_around(&text, at..at + expected.len()).to_owned()))
    });
    let Some((call, sentence)) = shown.filter(|(call, _)| call.step < answer.step) else { return };
    let what = code(&context.call_text(call));
    let headline = format!("the agent passed over the reference answer {}, which {what} had shown", quoted(expected));
    let advice = format!("Read the result of {what} against each condition of the task");
    let reason = Reason::new(&taxonomy::MISREAD_OUTPUT, headline, advice, context.saw(call, &sentence));
    cues.add(StepId(call.step.0 + 1), "overlooked-the-reference", 2.5, Reason { causes: vec![call.step], ..reason });
}
