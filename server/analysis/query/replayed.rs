//! Replaying a check: which one to offer, and the diagnosis that the replay has proved.

use rustc_hash::FxHashSet;
use trajlint_model::{
    Basis, Blame, CallId, ChangedLines, Diagnosis, Evidence, Explanation, Link, LinkRole, Origin, Outcome, Proof,
    StepId, counted, steers_display,
};

use crate::phrases::code;
use crate::{Analysis, taxonomy};

impl Analysis {
    /// `None` where the log shows that the failure is past, since what was repaired gets no diagnosis.
    pub fn diagnosis_from(&self, proof: &Proof) -> Option<Diagnosis> {
        if self.run.verdict.outcome == Outcome::Passed || self.is_mended_after(proof) {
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
        let mut symptoms = self.incidents().into_iter().rev().filter_map(|incident| incident.step());
        if let Some(symptom) = symptoms.find(|symptom| (step..=proof.until).contains(symptom))
            && diagnosis.episode.is_some()
        {
            diagnosis.episode = self.facts().episodes.iter().position(|episode| episode.steps.contains(&symptom.0));
        }

        let change = change_in_words(proof);
        let headline = format!("{change} broke {check}");
        let with = if proof.failure.is_empty() { String::new() } else { format!(" with {}", code(&proof.failure)) };
        let replay = format!("a copy of the project passes {check} before step {step}, and after it fails{with}");
        let cause = Link {
            role: LinkRole::Cause,
            step: Some(step),
            text: format!("at step {step} {headline}"),
            evidence: self.evidence_for(proof),
        };
        let effect = Link { role: LinkRole::Effect, step: None, text: replay.clone(), evidence: None };
        diagnosis.chain.retain(|link| link.role == LinkRole::Symptom);
        diagnosis.chain.splice(0..0, [cause, effect]);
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

    /// Whether a step after those that were replayed repaired the failure, or took out a line that the proved step wrote.
    fn is_mended_after(&self, proof: &Proof) -> bool {
        if let Some(incident) = self.incidents_at(proof.until).next() {
            return incident.repaired_by().is_some_and(|repair| repair > proof.until);
        }
        for incident in self.incidents() {
            let shows_it = incident.step().is_some_and(|step| (proof.step..=proof.until).contains(&step));
            if shows_it && incident.repaired_by().is_some_and(|repair| repair > proof.until) {
                return true;
            }
        }
        self.facts().step(proof.step).edits().any(|edit| {
            let changes = self.history(edit.file).changes();
            let own = changes.iter().filter(|change| change.call.step == proof.step);
            let written: FxHashSet<_> = own.flat_map(|change| &change.added).collect();
            let later = changes.iter().filter(|change| change.call.step > proof.until);
            later.flat_map(|change| &change.removed).any(|line| written.contains(line))
        })
    }

    fn evidence_for(&self, proof: &Proof) -> Option<Evidence> {
        let quote = proof.hunk.as_ref().and_then(|hunk| first_line(&hunk.added).or(first_line(&hunk.removed)));
        let quote = quote.unwrap_or_default();
        let mut found: Vec<_> = self.changing_calls(proof.step).map(|call| self.context().did(call, quote)).collect();
        found.sort_by_key(|evidence| evidence.quote != quote);
        found.into_iter().next()
    }

    fn changing_calls(&self, step: StepId) -> impl Iterator<Item = CallId> {
        let calls = self.facts().calls_in(step.0..step.0 + 1);
        calls.filter(|(_, call)| call.actions.iter().any(|action| action.changes_state())).map(|(id, _)| id)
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
