//! Incidents as views list them, and the words for them.

use trajlint_model::{CallId, Evidence, IncidentKind, Span, StepId, counted};

use crate::Analysis;
use crate::facts::Failure;
use crate::incidents::{Cause, Correction, Fate, Setback};
use crate::phrases::{code, quoted};

/// A failed check, or a correction by the user.
#[derive(Clone, Copy)]
pub struct Incident<'a> {
    analysis: &'a Analysis,
    symptom: Symptom<'a>,
}

#[derive(Clone, Copy)]
enum Symptom<'a> {
    Failure(&'a Setback),
    Correction(&'a Correction),
}

impl Analysis {
    /// In order of time.
    pub fn incidents(&self) -> Vec<Incident<'_>> {
        let all = &self.shared.incidents;
        let failures = all.setbacks.iter().filter(|setback| setback.check.is_some()).map(Symptom::Failure);
        let symptoms = all.corrections.iter().map(Symptom::Correction).chain(failures);
        let mut incidents: Vec<_> = symptoms.map(|symptom| Incident { analysis: self, symptom }).collect();
        incidents.sort_by_key(Incident::steps_before);
        incidents
    }

    /// The incident that the result of `call` shows, for the first time or again.
    pub fn incident_at(&self, call: CallId) -> Option<Incident<'_>> {
        let setback = self.shared.incidents.setback_of(call).filter(|setback| setback.check.is_some())?;
        Some(Incident { analysis: self, symptom: Symptom::Failure(setback) })
    }

    pub fn incidents_at(&self, step: StepId) -> impl Iterator<Item = Incident<'_>> {
        self.facts().calls_in(step.0..step.0 + 1).filter_map(|(call, _)| self.incident_at(call))
    }

    /// The correction that the prompt in `record` makes.
    pub fn correction_in(&self, record: Span) -> Option<Incident<'_>> {
        let corrections = &self.shared.incidents.corrections;
        let correction = corrections.iter().find(|it| self.run.prompts[it.prompt].record == record)?;
        Some(Incident { analysis: self, symptom: Symptom::Correction(correction) })
    }

    /// What the cause did, and what ties it to the symptom, as a clause that follows "step 7".
    pub fn why(&self, cause: &Cause) -> String {
        self.context().why(cause)
    }

    pub fn evidence_of(&self, cause: &Cause) -> Evidence {
        self.context().evidence_of(cause)
    }
}

impl<'a> Incident<'a> {
    pub fn kind(&self) -> IncidentKind {
        match self.symptom {
            Symptom::Failure(_) => IncidentKind::Failure,
            Symptom::Correction(_) => IncidentKind::Correction,
        }
    }

    /// The step whose result first shows it; `None` for the user's words.
    pub fn step(&self) -> Option<StepId> {
        match self.symptom {
            Symptom::Failure(setback) => Some(setback.first.step),
            Symptom::Correction(_) => None,
        }
    }

    /// How many steps came before the one that shows it, or before the prompt.
    pub fn steps_before(&self) -> usize {
        match self.symptom {
            Symptom::Failure(setback) => setback.first.step.0,
            Symptom::Correction(correction) => self.analysis.run.prompts[correction.prompt].steps_before,
        }
    }

    /// The result's or the prompt's record.
    pub fn record(&self) -> Span {
        let run = &self.analysis.run;
        match self.symptom {
            Symptom::Failure(setback) => {
                let record_of = |id: CallId| run.call(id).result.as_ref().map_or(run.call(id).record, |it| it.record);
                let own = record_of(setback.first);
                let Some(poll) = setback.polled_at else { return own };
                // A job that was waited for may print its error only in the record of a later call.
                let error = self.evidence().span;
                if own.touches(error.file, error.start) { own } else { record_of(poll) }
            }
            Symptom::Correction(correction) => run.prompts[correction.prompt].record,
        }
    }

    /// The error's line or the user's sentence.
    pub fn evidence(&self) -> Evidence {
        match self.symptom {
            Symptom::Failure(setback) => {
                self.analysis.context().saw(setback.first, &setback.failure(self.analysis.facts()).line)
            }
            Symptom::Correction(it) => self.analysis.context().user_said(it.prompt, &it.sentence),
        }
    }

    /// What went wrong, as a clause.
    pub fn message(&self) -> String {
        match self.symptom {
            Symptom::Failure(setback) => self.failure_message(setback, setback.failure(self.analysis.facts())),
            Symptom::Correction(correction) => format!("the user objected: {}", quoted(&correction.sentence)),
        }
    }

    /// As [`Self::message`], but of an output's errors it names one that `step` caused.
    pub fn message_for(&self, step: StepId) -> String {
        let own = self.errors().into_iter().find(|(_, cause)| cause.is_some_and(|cause| cause.step == step));
        match (self.symptom, own) {
            (Symptom::Failure(setback), Some((failure, _))) => self.failure_message(setback, failure),
            _ => self.message(),
        }
    }

    fn failure_message(&self, setback: &Setback, failure: &Failure) -> String {
        let (context, facts) = (self.analysis.context(), self.analysis.facts());
        let mut message =
            format!("{} failed", code(failure.test.as_deref().unwrap_or(&context.check_text(setback.first))));
        if !failure.message.is_empty() {
            message += &format!(" with {}", code(&failure.message));
        }
        let others = facts.call(setback.first).failures.len() - 1;
        if others > 0 {
            message += &format!(" and {}", counted(others, "more error"));
        }
        if setback.times > 1 {
            message += &format!(", {} times up to step {}", setback.times, setback.last.step);
        }
        message
    }

    pub fn cause(&self) -> Option<&'a Cause> {
        match self.symptom {
            Symptom::Failure(setback) => self.analysis.proved_cause(setback.first, None).or(setback.cause()),
            Symptom::Correction(correction) => correction.cause.as_ref(),
        }
    }

    /// One for each step that caused some of it, [`Self::cause`] first.
    pub fn causes(&self) -> Vec<&'a Cause> {
        let mut causes = Vec::from_iter(self.cause());
        for (_, cause) in self.errors() {
            if let Some(cause) = cause
                && causes.iter().all(|known| known.step != cause.step)
            {
                causes.push(cause);
            }
        }
        causes
    }

    /// Each error of a failure's output with its own cause.
    pub fn errors(&self) -> Vec<(&'a Failure, Option<&'a Cause>)> {
        let Symptom::Failure(setback) = self.symptom else { return Vec::new() };
        let failures = &self.analysis.facts().call(setback.first).failures;
        let with_cause = |(index, (failure, traced)): (usize, (&'a Failure, &'a Option<Cause>))| {
            (failure, self.analysis.proved_cause(setback.first, Some(index)).or(traced.as_ref()))
        };
        failures.iter().zip(&setback.causes).enumerate().map(with_cause).collect()
    }

    pub fn repaired_by(&self) -> Option<StepId> {
        match self.symptom {
            Symptom::Failure(setback) => setback.repaired_by(),
            Symptom::Correction(correction) => correction.repaired_by,
        }
    }

    /// What became of it, as a clause.
    pub fn fate(&self) -> String {
        let setback = match self.symptom {
            Symptom::Failure(setback) => setback,
            Symptom::Correction(Correction { repaired_by: Some(step), .. }) => {
                return format!("acted on from step {step}");
            }
            Symptom::Correction(_) => return "nothing was changed in answer".to_owned(),
        };
        match setback.fate {
            _ if setback.fails_without_changes => "it also fails with the changes stashed".to_owned(),
            Fate::Repaired { by, seen } if by == seen.step => {
                let mut edits = self.analysis.facts().edits_in(by.0..by.0 + 1);
                if edits.any(|(call, edit)| edit.applied && setback.last < call && call <= seen) {
                    format!("repaired by step {by}, as its own check shows")
                } else {
                    format!("no longer fails at step {by}")
                }
            }
            Fate::Repaired { by, seen } => format!("repaired by step {by}, as step {} shows", seen.step),
            Fate::Replaced(step) => format!("step {step} tried again and failed too"),
            Fate::Open => "the log shows no later pass".to_owned(),
        }
    }

    /// The message, the cause and the fate in one line.
    pub fn summary(&self) -> String {
        match self.cause() {
            Some(cause) => {
                format!("{}; step {} {}; {}", self.message(), cause.step, self.analysis.why(cause), self.fate())
            }
            None => format!("{}; {}", self.message(), self.fate()),
        }
    }
}
