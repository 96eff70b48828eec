//! Why something was left undone: a refusal, a hand-over or an oversight.

use trajlint_model::{CallId, StepId};

use super::{Cues, Reason, Service, find_verb};
use crate::facts::chat::figures;
use crate::facts::{Action, identifiers};
use crate::phrases::{code, quoted, sentence_around, words};
use crate::rules::{Omission, first_words};
use crate::speech::{Act, Speech};
use crate::taxonomy::{self, Mode};

pub fn gather(service: &Service, cues: &mut Cues) {
    let undone = service.deviations.as_ref().map(Omission::first);
    // With no expected calls to go by, a run that changed nothing has most likely left something out.
    let weight = match &undone {
        Some(None) => return cut_off(service, cues),
        Some(Some(_)) => 1.0,
        None if service.changes.iter().any(|&call| service.took_effect(call)) => 0.3,
        None => 0.8,
    };
    let mut omissions = Omissions { service, cues, undone: undone.flatten(), weight };
    omissions.refusals();
    omissions.demand();
    omissions.hand_over();
    omissions.unread_record();
    omissions.wrong_figure();
    omissions.last_findings();
}

/// Every expected change was made, and the log stops before the agent could say so.
fn cut_off(service: &Service, cues: &mut Cues) {
    let (context, step) = (service.context, StepId(service.steps.end - 1));
    let Some(call) = context.first_call(step) else { return };
    if matches!(context.facts.call(call).actions[..], [Action::Delegate]) {
        return;
    }
    let (who, what) = (context.speaker(step), code(&context.call_text(call)));
    let headline = format!("the log ends on {who}'s call {what}, before any reply to the user");
    let reason = Reason::new(&taxonomy::OUT_OF_BUDGET, headline, String::new(), context.did(call, ""));
    cues.add(step, "cut-off", 1.5, reason);
}

struct Omissions<'a, 'b> {
    service: &'a Service<'a>,
    cues: &'a mut Cues<'b>,
    /// What the harness expected and did not get.
    undone: Option<Omission>,
    /// How sure it is that something was left undone.
    weight: f32,
}

impl Omissions<'_, '_> {
    /// A reason that is shown stays so only where the verdict says what was left undone.
    fn add(&mut self, step: StepId, name: &'static str, prior: f32, mut reason: Reason) {
        reason.is_shown &= self.undone.is_some() && self.service.context.failed();
        if let Some(undone) = &self.undone {
            reason.headline += &format!(", and ended without {undone}");
        }
        self.cues.measure(step, name, prior, self.weight);
        self.cues.explain(step, || Some(reason));
    }

    fn reason(&self, step: StepId, mode: &'static Mode, action: &str, quote: &str) -> Reason {
        let context = self.service.context;
        let headline = format!("{} {action} {}", context.speaker(step), quoted(quote));
        Reason::new(mode, headline, String::new(), context.said(step, quote))
    }

    fn refusals(&mut self) {
        let service = self.service;
        let refusals: Vec<_> =
            service.replies().filter_map(|step| Some((step, refusal(&service.said(step))?))).collect();
        let last_change = service.changes.iter().rfind(|&&call| service.took_effect(call)).map(|call| call.step);
        let final_refusal = refusals.iter().find(|(step, _)| Some(*step) > last_change);
        let informed = refusals.iter().find(|(step, _)| service.follows_a_call(*step));
        for (found, name, prior) in [
            (refusals.first(), "first-refusal", 1.0),
            (final_refusal, "first-refusal-with-no-change-after", 0.9),
            (informed, "refusal-after-a-lookup", 1.0),
        ] {
            let Some((step, sentence)) = found else { continue };
            self.add(*step, name, prior, self.reason(*step, &taxonomy::GAVE_UP, "said", sentence));
        }
        let Some(missing) = service.deviations.as_ref().and_then(|deviations| deviations.missing.first()) else {
            return;
        };
        let records = identifiers(&missing.arguments);
        let is_about_it = |sentence: &str| {
            find_verb(sentence, &missing.tool).is_some() || records.iter().any(|record| sentence.contains(record))
        };
        if let Some((step, sentence)) = refusals.iter().find(|(_, sentence)| is_about_it(sentence)) {
            let reason = self.reason(*step, &taxonomy::GAVE_UP, "refused with", sentence).shown();
            self.add(*step, "refused-what-was-expected", 3.0, reason);
        }
    }

    /// The agent kept asking the user, and never looked anything up.
    fn demand(&mut self) {
        let service = self.service;
        if service.context.facts.calls_in(service.steps.clone()).any(|(_, call)| call.looks_up()) {
            return;
        }
        let mut questions = service.replies().filter_map(|step| Some((step, service.sentence_that(step, Act::Asks)?)));
        let (Some((_, first)), Some((step, again))) = (questions.next(), questions.next()) else { return };
        let context = service.context;
        let (who, first) = (context.speaker(step), quoted(&first));
        let headline = format!("{who} never looked anything up, kept asking the user after {first}");
        let reason = Reason::new(&taxonomy::GAVE_UP, headline, String::new(), context.said(step, &again));
        self.add(step, "insisted", 2.5, reason);
    }

    fn hand_over(&mut self) {
        let context = self.service.context;
        let mut calls = context.facts.calls_in(self.service.steps.clone());
        let Some((call, _)) = calls.next_back().filter(|(_, call)| matches!(call.actions[..], [Action::Delegate]))
        else {
            return;
        };
        let tool = code(&context.run.call(call).tool);
        let headline = format!("{} handed the user over with {tool}", context.speaker(call.step));
        let reason = Reason::new(&taxonomy::GAVE_UP, headline, String::new(), context.did(call, ""));
        self.add(call.step, "handed-over", 2.0, reason.shown());
    }

    /// A result listed the record that had to change, and the agent answered without opening it.
    fn unread_record(&mut self) {
        let (service, context) = (self.service, self.service.context);
        let calls = || context.facts.calls_in(service.steps.clone()).map(|(id, _)| id);
        let missing = service.deviations.as_ref().and_then(|deviations| deviations.missing.first());
        let Some(record) = missing.and_then(|call| identifiers(&call.arguments).into_iter().next()) else { return };
        let lists = |call: &CallId| {
            context.run.call(*call).result.as_ref().is_some_and(|it| it.output.stored().contains(&record))
        };
        let was_opened = calls().any(|call| context.run.call(call).input.stored().contains(&record));
        let Some(listing) = calls().find(lists).filter(|_| !was_opened) else { return };
        let opened_others = calls().find(|call| call.step > listing.step).unwrap_or(listing);
        let Some(step) = service.replies().find(|&step| step > opened_others.step) else { return };
        let (who, record) = (context.speaker(step), code(&record));
        let reason = Reason::new(
            &taxonomy::MISREAD_OUTPUT,
            format!("{who} answered without opening {record}, which step {} had listed", listing.step),
            format!("Open each record that {} lists before answering", code(&context.call_text(listing))),
            context.said(step, first_words(&service.said(step))),
        );
        self.add(step, "left-a-record-unread", 2.5, Reason { causes: vec![listing.step], ..reason.shown() });
    }

    /// The reply that told the user what the last look-up or change had given.
    fn last_findings(&mut self) {
        let (service, context) = (self.service, self.service.context);
        let mut calls = context.facts.calls_in(service.steps.clone());
        let Some((call, _)) = calls.rfind(|(_, call)| !matches!(call.actions[..], [Action::Plan])) else { return };
        let Some(step) = service.replies().find(|&step| step > call.step) else { return };
        let (who, what) = (context.speaker(step), code(&context.call_text(call)));
        let headline = format!("{who} did nothing more after {what} at step {}", call.step);
        let evidence = context.said(step, first_words(&service.said(step)));
        let reason = Reason::new(&taxonomy::MISSING_DELIVERABLE, headline, String::new(), evidence);
        self.add(step, "stopped-working", 1.0, reason);
    }

    /// The first reply that gives figures from a result, where all that is lacking is an expected value.
    fn wrong_figure(&mut self) {
        let service = self.service;
        if !matches!(self.undone, Some(Omission::Value(_))) {
            return;
        }
        for step in service.replies().filter(|&step| service.follows_a_call(step)) {
            let text = service.said(step);
            let opens_a_line = |at: usize| at == 0 || text[..at].ends_with('\n');
            let Some(figure) = figures(&text).find(|figure| !opens_a_line(figure.range.start)) else { continue };
            let reason = self.reason(step, &taxonomy::MISREAD_OUTPUT, "said", sentence_around(&text, figure.range));
            return self.add(step, "answered-without-the-value", 2.0, reason);
        }
    }
}

/// The first sentence that says that something cannot be done.
fn refusal(reply: &str) -> Option<String> {
    // "No problem!" reads like one.
    const FEWEST_WORDS: usize = 4;
    let speech = Speech::read(reply);
    let mut sentences = speech.that(Act::GivesUp).chain(speech.that(Act::AdmitsFailure));
    sentences.find(|sentence| !sentence.is_ascii() || words(sentence).count() >= FEWEST_WORDS).map(str::to_owned)
}
