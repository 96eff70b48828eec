//! What went wrong in a chat, where the log shows how it reached the failure.

use trajlint_model::StepId;

use super::{Cues, Reason, Team, account};
use crate::diagnose::signals::answers::{admits_defeat, unsourced_reason, way_to_the_answer};
use crate::facts::chat::{TurnKind, Vocabulary, Yield};
use crate::phrases::{code, quoted};
use crate::rules::first_words;
use crate::taxonomy;

pub fn gather(team: &Team, cues: &mut Cues) {
    off_task_brief(team, cues);
    value_from_nowhere(team, cues);
    result_of_made_up_data(team, cues);
    dead_end(team, cues);
}

/// A long brief that has few of the task's words sets the team a different task.
fn off_task_brief(team: &Team, cues: &mut Cues) {
    let Some((step, task)) = team.steps_of(TurnKind::Brief).next().zip(team.context.run.task()) else { return };
    let task = task.text.head(4096);
    let (asked, briefed) = (Vocabulary::of(&task), &team.chat.turn(step).words);
    if asked.size() < 4 || briefed.size() < asked.size().min(40) || asked.share_in(briefed) >= 0.5 {
        return;
    }
    let (task, text) = (quoted(&task), team.said(step));
    let action = format!("opened the chat with a brief that leaves out the task, {task}");
    let mut reason = team.reason(step, &taxonomy::LOST_HANDOFF, &action, first_words(&text));
    reason.advice = format!("Pass the task on in the user's own words: {task}");
    if team.step_ids().all(|step| asked.share_in(&team.chat.turn(step).words) < 0.5) {
        reason.detail = "no later message takes the task up".to_owned();
        reason.is_shown = team.context.failed();
    }
    cues.add(step, "brief-lacks-the-task", 3.0, reason);
}

fn value_from_nowhere(team: &Team, cues: &mut Cues) {
    let (Some(answer), Some(unsourced)) = (&team.answer, &team.unsourced) else { return };
    let (context, step) = (&team.context, unsourced.step);
    let is_wrong = answer.is_wrong(context.run);
    let mut pretences =
        team.findings.iter().filter(|it| [&taxonomy::INVENTED_FACT, &taxonomy::FAKED_RESULT].contains(&it.mode));
    if let Some(finding) = pretences.find(|finding| finding.step == Some(step)) {
        let detail = way_to_the_answer(context, answer, unsourced);
        return cues.add(step, "value-from-nowhere", 1.0, Reason { detail, is_shown: is_wrong, ..finding.into() });
    }
    // A closing message also repeats figures that are beside the point, and code takes constants that everyone knows.
    let is_the_point = match unsourced.computed_at {
        Some(_) => unsourced.others > 0,
        None => answer.is_short() && !unsourced.may_be_derived,
    };
    let reason = unsourced_reason(context, answer, unsourced);
    if is_the_point {
        cues.add(step, "value-from-nowhere", 1.0, Reason { is_shown: is_wrong, ..reason });
    } else {
        cues.add(step, "detail-from-nowhere", 0.4, reason);
    }
}

/// The code that came with made-up data printed what the chat closed on.
fn result_of_made_up_data(team: &Team, cues: &mut Cues) {
    let Some(answer) = &team.answer else { return };
    let Some(finding) = team.findings.iter().find(|finding| finding.mode == &taxonomy::FAKED_RESULT) else { return };
    let Some((step, attempt)) = team.attempts().rfind(|(_, attempt)| attempt.is_useful) else { return };
    if finding.step == Some(step) && account::is_taken_up(team, attempt) {
        let (shown_at, line) = (attempt.shown_at, code(&attempt.line));
        let detail = format!("step {shown_at} printed {line} from that, and step {} repeats it", answer.step);
        let is_shown = answer.is_wrong(team.context.run);
        cues.add(step, "result-of-made-up-data", 1.0, Reason { detail, is_shown, ..finding.into() });
    }
}

/// Nothing that the team tried ever brought a result, and it gave no answer.
fn dead_end(team: &Team, cues: &mut Cues) {
    let has_results = team.attempts().any(|(_, it)| it.is_useful) || team.steps_of(TurnKind::Report).next().is_some();
    let Some((step, attempt)) = team.attempts().next().filter(|_| !has_results) else { return };
    let detail = match &team.answer {
        Some(answer) => {
            let Some(admission) = admits_defeat(&answer.text) else { return };
            format!("step {} said {}", answer.step, quoted(admission))
        }
        None => format!("the chat ended at step {} without an answer", StepId(team.steps.end - 1)),
    };
    let mut reason = account::of_attempt(team, step, attempt);
    reason.headline += ", and no later attempt brought a result";
    if attempt.result == Yield::Error && attempt.is_outage {
        reason.mode = &taxonomy::ENVIRONMENT_FAULT;
    }
    cues.add(step, "dead-end", 1.0, Reason { detail, is_shown: team.context.failed(), ..reason });
}
