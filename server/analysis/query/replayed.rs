//! Replaying a check: which one to offer, and the diagnosis that the replay has proved.

use rustc_hash::FxHashSet;
use trajlint_model::{
    Basis, Blame, CallId, ChangedLines, Diagnosis, Explanation, Link, LinkRole, Origin, Outcome, Proof, StepId,
    counted, steers_display,
};

use crate::facts::Action;
use crate::incidents::{Cause, Setback, Why};
use crate::phrases::code;
use crate::{Analysis, taxonomy};

#[derive(Clone, Debug)]
pub(crate) struct ProvedCause {
    /// The call that first shows the incident.
    call: CallId,
    /// The indices of those of its failures that the replay showed too.
    failures: Vec<usize>,
    cause: Cause,
}

impl Analysis {
    /// Makes the proved step the cause of the incident that shows the same failure. It also becomes the decisive
    /// step, unless the log shows that the failure is past.
    pub fn with_proof(mut self, proof: &Proof) -> Self {
        let (symptom, failures) = self.symptom_of(proof).unzip();
        let diagnosis = self.diagnosis_from(proof, symptom);
        if let (Some(setback), Some(failures), Some(cause)) = (symptom, failures, self.cause_from(proof)) {
            let call = setback.first;
            self.proved_causes.insert(0, ProvedCause { call, failures, cause });
        }
        diagnosis.into_iter().fold(self, Self::with_diagnosis)
    }

    /// For the incident that `call` first shows: of the failure at that index, or else of any.
    pub(crate) fn proved_cause(&self, call: CallId, failure: Option<usize>) -> Option<&Cause> {
        let mut proved = self.proved_causes.iter().filter(|proved| proved.call == call);
        proved.find(|proved| failure.is_none_or(|index| proved.failures.contains(&index))).map(|proved| &proved.cause)
    }

    /// The last failed check among the replayed steps that shares failures with the replay, and their indices in it.
    fn symptom_of(&self, proof: &Proof) -> Option<(&Setback, Vec<usize>)> {
        let setbacks = self.shared.incidents.setbacks_in(proof.step.0..proof.until.number());
        for setback in setbacks.iter().rev().filter(|setback| setback.check.is_some()) {
            let failures = self.facts().call(setback.first).failures.iter().enumerate();
            let shared = failures.filter(|(_, failure)| proof.signatures.contains(&failure.signature()));
            let shared: Vec<_> = shared.map(|(index, _)| index).collect();
            if !shared.is_empty() {
                return Some((setback, shared));
            }
        }
        None
    }

    /// The step's call that holds the hunk's first line, or else its first that changes anything.
    fn cause_from(&self, proof: &Proof) -> Option<Cause> {
        let quote = proof.hunk.as_ref().and_then(|hunk| first_line(&hunk.added).or(first_line(&hunk.removed)));
        let quote = quote.unwrap_or_default();
        let calls = self.facts().calls_in(proof.step.0..proof.step.number());
        let changing = calls.filter(|(_, call)| call.actions.iter().any(Action::changes_state));
        let (id, call) = changing.min_by_key(|(id, _)| self.context().did(*id, quote).quote != quote)?;
        let named = proof.hunk.as_ref().and_then(|hunk| self.facts().files.find(&hunk.file));
        let file = named.or_else(|| call.actions.iter().filter(|action| action.changes_state()).find_map(Action::file));
        Some(Cause { step: proof.step, call: Some(id), file, why: Why::Replayed, quote: quote.to_owned() })
    }

    fn diagnosis_from(&self, proof: &Proof, symptom: Option<&Setback>) -> Option<Diagnosis> {
        let is_mended = match symptom {
            Some(setback) => setback.repaired_by().is_some_and(|repair| repair > proof.until),
            None => self.is_rewritten_after(proof),
        };
        if is_mended || self.run.verdict.outcome == Outcome::Passed {
            return None;
        }
        let (step, check) = (proof.step, code(&proof.check));
        let mut diagnosis = self.diagnosis_at(step)?;
        if diagnosis.basis != Basis::Shown || diagnosis.blame != Blame::Agent {
            let mode = &taxonomy::WRONG_CODE;
            (diagnosis.blame, diagnosis.category, diagnosis.mode) = (mode.blame, mode.category, mode.id.to_owned());
            diagnosis.explanation.long_term_fix = format!("{}.", mode.remedy);
        }
        // It takes the place of the diagnosis of the episode in which the failure shows.
        if let (Some(setback), Some(_)) = (symptom, diagnosis.episode) {
            diagnosis.episode = self.facts().episodes.iter().position(|it| it.steps.contains(&setback.last.step.0));
        }

        let change = change_in_words(proof);
        let headline = format!("{change} broke {check}");
        let with = if proof.failure.is_empty() { String::new() } else { format!(" with {}", code(&proof.failure)) };
        let replay = format!("a copy of the project passes {check} before step {step}, and after it fails{with}");
        let cause = Link {
            role: LinkRole::Cause,
            step: Some(step),
            text: format!("at step {step} {headline}"),
            evidence: self.cause_from(proof).map(|cause| self.evidence_of(&cause)),
        };
        let effect = Link { role: LinkRole::Effect, step: None, text: replay.clone(), evidence: None };
        diagnosis.chain.retain(|link| link.role == LinkRole::Symptom);
        diagnosis.chain.splice(0..0, [cause, effect]);
        if let Some(incident) = symptom.and_then(|setback| self.incident_at(setback.first))
            && let Some(at) = incident.step()
            && diagnosis.chain.iter().all(|link| link.step != Some(at))
        {
            let (text, evidence) = (format!("at step {at} {}", incident.message()), Some(incident.evidence()));
            diagnosis.chain.insert(2, Link { role: LinkRole::Symptom, step: Some(at), text, evidence });
            diagnosis.chain[2..].sort_by_key(|link| link.step.map_or(usize::MAX, StepId::number));
        }
        diagnosis.candidates.truncate(1);
        diagnosis.candidates[0].reasons = vec![replay];
        let explanation = Explanation {
            cause: format!("At step {step} {headline}."),
            mechanism: format!("The check passes before that step, and after it fails{with}."),
            counterfactual: format!("Without that change, {check} would still have passed after step {step}."),
            immediate_fix: format!("Do the work of step {step} so that {check} still passes, and run it afterwards."),
            long_term_fix: diagnosis.explanation.long_term_fix.clone(),
        };
        Some(Diagnosis {
            origin: Origin::Replayed,
            basis: Basis::Replayed,
            rule: None,
            headline,
            explanation,
            ..diagnosis
        })
    }

    /// A command line that runs the check which fails at `step` from the run's folder, for the user to read and agree
    /// to. It is trace text. `None` unless it is short and plain.
    pub fn failed_check(&self, step: StepId) -> Option<String> {
        const LONGEST: usize = 120;
        let (id, call) = self.facts().calls_in(step.0..step.0 + 1).find(|(id, _)| self.incident_at(*id).is_some())?;
        let check = call.executions().find(|execution| execution.purpose.is_check())?;
        let text = self.context().check_text(id);
        // A pipe would hide the check's exit status.
        let text = text.split(" | ").next()?.trim_end().trim_end_matches(" 2>&1");
        let line = match check.folder.strip_prefix(self.facts().files.root())?.trim_start_matches('/') {
            "" => text.to_owned(),
            folder if folder.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) => {
                format!("cd {folder} && {text}")
            }
            _ => return None,
        };
        let is_whole = ['\'', '"'].iter().all(|quote| line.matches(*quote).count() % 2 == 0) && !line.contains("<<");
        let is_plain = line.len() <= LONGEST && !line.contains(steers_display) && !line.contains("   ");
        (is_whole && is_plain).then_some(line)
    }

    /// Whether a step after those that were replayed took out a line that the proved step wrote.
    fn is_rewritten_after(&self, proof: &Proof) -> bool {
        self.facts().step(proof.step).edits().any(|edit| {
            let changes = self.history(edit.file).changes();
            let own = changes.iter().filter(|change| change.call.step == proof.step);
            let written: FxHashSet<_> = own.flat_map(|change| &change.added).collect();
            let later = changes.iter().filter(|change| change.call.step > proof.until);
            later.flat_map(|change| &change.removed).any(|line| written.contains(line))
        })
    }
}

/// The subject of a sentence.
fn change_in_words(proof: &Proof) -> String {
    let Some(ChangedLines { file, removed, added, .. }) = &proof.hunk else {
        return match &proof.files[..] {
            [file] => format!("an edit to {}", code(file)),
            files => format!("edits to {}", counted(files.len(), "file")),
        };
    };
    let (file, is_one_line) = (code(file), removed.lines().count() <= 1 && added.lines().count() <= 1);
    let rest = if is_one_line { "" } else { " and the lines below it" };
    match (first_line(removed).map(code), first_line(added).map(code)) {
        (Some(old), Some(new)) if is_one_line && old != new => format!("changing {old} to {new} in {file}"),
        (Some(old), Some(_)) => format!("changing {old}{rest} in {file}"),
        (Some(old), None) => format!("removing {old}{rest} from {file}"),
        (None, Some(new)) => format!("adding {new}{rest} to {file}"),
        (None, None) => format!("an edit to {file}"),
    }
}

fn first_line(text: &str) -> Option<&str> {
    text.lines().map(str::trim).find(|line| !line.is_empty())
}
