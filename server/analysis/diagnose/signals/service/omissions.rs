//! Why something was left undone: a refusal, a hand-over or an oversight.

use trajlint_model::{CallId, StepId};

use super::{Cues, Reason, Service};
use crate::facts::{Action, identifiers};
use crate::phrases::{code, quoted, words};
use crate::rules::{Omission, first_words};
use crate::speech::Act;
use crate::taxonomy::{self, Mode};

pub fn gather(service: &Service, cues: &mut Cues) {
    let undone = service.deviations.as_ref().map(|deviations| Omission::first(deviations).map(|it| it.to_string()));
    // With no expected calls to go by, a run that changed nothing has most likely left something out.
    let weight = match &undone {
        Some(None) => return,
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

struct Omissions<'a, 'b> {
    service: &'a Service<'a>,
    cues: &'a mut Cues<'b>,
    /// What the harness expected and did not get.
    undone: Option<String>,
    /// How sure it is that something was left undone.
    weight: f32,
}

impl Omissions<'_, '_> {
    fn add(&mut self, step: StepId, name: &'static str, prior: f32, reason: Reason) {
        let detail = self.undone.as_ref().map(|what| format!("the run ended without {what}")).unwrap_or_default();
        self.cues.measure(step, name, prior, self.weight);
        self.cues.explain(step, || Some(Reason { detail, ..reason }));
    }

    fn reason(&self, step: StepId, mode: &'static Mode, action: &str, advice: &str, quote: &str) -> Reason {
        let words = quoted(quote);
        Reason::new(
            mode,
            format!("the agent {action} {words}"),
            format!("{advice} {words}"),
            self.service.context.said(step, quote),
        )
    }

    fn refusals(&mut self) {
        let service = self.service;
        let refusals = service.replies().filter_map(|step| {
            Some((
                step,
                service
                    .sentence_that(step, Act::GivesUp)
                    .or_else(|| service.sentence_that(step, Act::AdmitsFailure))?,
            ))
        });
        let refusals: Vec<_> = refusals.collect();
        let last_change = service.changes.iter().rfind(|&&call| service.took_effect(call)).map(|call| call.step);
        let final_refusal = refusals.iter().find(|(step, _)| Some(*step) > last_change);
        let informed =
            refusals.iter().find(|(step, _)| step.0 > 0 && !service.context.run.steps[step.0 - 1].calls.is_empty());
        let missing = service.deviations.iter().flat_map(|deviations| &deviations.missing);
        let topics: Vec<_> = missing
            .flat_map(|call| {
                call.tool.split('_').next().map(str::to_owned).into_iter().chain(identifiers(&call.arguments))
            })
            .collect();
        let on_topic = refusals
            .iter()
            .find(|(_, sentence)| words(sentence).any(|word| topics.iter().any(|topic| word.starts_with(topic))));
        for (found, name, prior) in [
            (refusals.first(), "first-refusal", 1.0),
            (final_refusal, "first-refusal-with-no-change-after", 0.9),
            (informed, "refusal-after-a-lookup", 1.0),
            (on_topic, "refused-what-was-expected", 1.0),
        ] {
            let Some((step, sentence)) = found else { continue };
            let reason = self.reason(
                *step,
                &taxonomy::GAVE_UP,
                "declined:",
                "Check the rules and the tools for a way before saying",
                sentence,
            );
            self.add(*step, name, prior, reason);
        }
    }

    /// The agent kept asking the user, and never looked anything up.
    fn demand(&mut self) {
        let service = self.service;
        if service.context.facts.calls_in(service.steps.clone()).any(|(_, call)| call.looks_up()) {
            return;
        }
        let mut questions = service.replies().filter_map(|step| Some((step, service.sentence_that(step, Act::Asks)?)));
        let Some((step, sentence)) = questions.nth(1) else { return };
        let advice = "Look it up from what the user does know instead of saying";
        let reason =
            self.reason(step, &taxonomy::GAVE_UP, "asked again, and never looked anything up:", advice, &sentence);
        self.add(step, "insisted", 2.5, reason);
    }

    fn hand_over(&mut self) {
        let context = self.service.context;
        let mut calls = context.facts.calls_in(self.service.steps.clone());
        let Some((call, _)) = calls.find(|(_, call)| matches!(call.actions[..], [Action::Delegate])) else { return };
        let tool = code(&context.run.call(call).tool);
        let headline = format!("the agent handed the user over with {tool}");
        let reason = Reason::new(
            &taxonomy::GAVE_UP,
            headline,
            format!("Do all that the tools allow before calling {tool}"),
            context.did(call, ""),
        );
        self.add(call.step, "handed-over", 2.0, reason);
    }

    /// A result listed the record that had to change, and the agent answered without opening it.
    fn unread_record(&mut self) {
        let (service, context) = (self.service, self.service.context);
        let calls = || context.facts.calls_in(service.steps.clone()).map(|(id, _)| id);
        let missing = service.deviations.iter().flat_map(|deviations| &deviations.missing);
        let Some(record) = missing.filter_map(|call| identifiers(&call.arguments).into_iter().next()).next() else {
            return;
        };
        let lists = |call: &CallId| {
            context.run.call(*call).result.as_ref().is_some_and(|it| it.output.stored().contains(&record))
        };
        let was_opened = calls().any(|call| context.run.call(call).input.stored().contains(&record));
        let Some(listing) = calls().find(lists).filter(|_| !was_opened) else { return };
        let opened_others = calls().find(|call| call.step > listing.step).unwrap_or(listing);
        let Some(step) = service.replies().find(|&step| step > opened_others.step) else { return };
        let headline =
            format!("the agent answered without opening {}, which step {} had listed", code(&record), listing.step);
        let reason = Reason::new(
            &taxonomy::MISREAD_OUTPUT,
            headline,
            format!("Open {} and every other listed record first", code(&record)),
            context.said(step, first_words(&service.said(step))),
        );
        self.add(step, "left-a-record-unread", 2.5, Reason { causes: vec![listing.step], ..reason });
    }

    /// The reply that told the user what the last look-up or change had given.
    fn last_findings(&mut self) {
        let service = self.service;
        let Some((call, _)) = service.context.facts.calls_in(service.steps.clone()).next_back() else { return };
        let Some(step) = service.replies().find(|&step| step > call.step) else { return };
        let (action, advice) =
            ("called nothing more after saying", "Check that every part of the request is done before saying");
        let reason =
            self.reason(step, &taxonomy::MISSING_DELIVERABLE, action, advice, first_words(&service.said(step)));
        self.add(step, "stopped-working", 1.0, reason);
    }

    /// The first reply that gives figures from a result, where an expected value was never told.
    fn wrong_figure(&mut self) {
        let service = self.service;
        let Some(value) = service.deviations.as_ref().and_then(|deviations| deviations.untold.first()) else { return };
        let follows_a_call = |step: StepId| step.0 > 0 && !service.context.run.steps[step.0 - 1].calls.is_empty();
        let gives_figures = |step: StepId| service.said(step).contains(|c: char| c.is_ascii_digit());
        let Some(step) = service.replies().find(|&step| follows_a_call(step) && gives_figures(step)) else { return };
        let action = format!("left out {} when it answered", code(value));
        let advice = "Work the figure out from the records before answering";
        let reason = self.reason(step, &taxonomy::MISREAD_OUTPUT, &action, advice, first_words(&service.said(step)));
        self.add(step, "answered-without-the-value", 2.0, reason);
    }
}
