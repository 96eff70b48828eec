//! With no verdict, an episode has failed only by its symptoms, so the cause is looked for where they point.

use super::{Cues, Work};

pub fn gather(work: &Work, cues: &mut Cues) {
    let (problem, context) = (work.problem, work.problem.context);
    if problem.episode.is_none() {
        return;
    }
    // The only symptom of no step is the user's complaint, and that is about what was changed.
    if let ([complaint], Some(&(call, edit))) = (&problem.symptoms[..], work.edits.first())
        && complaint.step.is_none()
    {
        let reason =
            work.edit_story(call, edit, |_| format!("the agent {}, and the user objected", context.change(edit)));
        cues.add(call.step, "changed-what-the-user-rejects", 1.5, reason);
    }
    for finding in problem.findings.iter().filter(|finding| finding.shows_failure) {
        let Some(call) = finding.step.and_then(|step| context.first_call(step)) else { continue };
        let breakage = context.provenance.breakage_of(call);
        if breakage.is_some_and(|it| it.cause.is_none() && it.failure(context.facts).kind.is_in_the_code()) {
            return cues.add(call.step, "fails-by-no-edit", 3.0, finding.into());
        }
    }
}
