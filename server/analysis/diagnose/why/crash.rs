//! The verifier's failure lies in a line that the run wrote, or misses something that it took away.

use trajlint_model::CallId;

use super::{Answer, untried};
use crate::checks::FailureKind;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{FileKey, Role};
use crate::incidents::{self, Cause, Why};
use crate::phrases::code;
use crate::taxonomy::{self, Mode};
use crate::verdict::{Rejection, Want};

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let causes = incidents::causes_of_rejections(context);
    let mut traced = context.rejections().iter().zip(&causes);
    traced.find_map(|(rejection, cause)| {
        Some(of_cause(context, rejection, cause.as_ref()?)?.rejected_by(context, rejection))
    })
}

fn of_cause(context: &Context, rejection: &Rejection, cause: &Cause) -> Option<Answer> {
    let (call, file) = cause.call.zip(cause.file)?;
    let (name, error) = (context.file_name(file), code(rejection.complaint()));
    let (mode, headline, advice) = match &cause.why {
        Why::RemovedDefinition { name: definition } => {
            let definition = code(definition);
            let headline = format!("an edit removed {definition} from {name}, which the tests need");
            (&taxonomy::BOTCHED_EDIT, headline, format!("Keep {definition} in {name}"))
        }
        Why::RemovedMention { name: used } if rejection.failure.kind == FailureKind::Undefined => {
            let headline =
                format!("an edit removed {} from {name}, which left {} undefined", code(&cause.quote), code(used));
            (&taxonomy::BOTCHED_EDIT, headline, format!("Keep {} in {name}", code(&cause.quote)))
        }
        Why::RemovedFile => {
            let headline = format!("the agent deleted or moved {name}, which the tests need");
            (&taxonomy::DESTRUCTIVE_ACTION, headline, format!("Leave {name} in place"))
        }
        Why::WroteTest { .. } | Why::WroteLine { .. } if context.facts.files[file].role == Role::Test => {
            if !is_only_failure(context, file) {
                return None;
            }
            let headline = format!("the only tests that fail are ones that the agent itself wrote in {name}");
            (
                &taxonomy::WRONG_CODE,
                headline,
                format!("Run {} and mend what it expects, or take it out", rejection.tester()),
            )
        }
        Why::WroteLine { .. } if is_raised_in(context, rejection, file) => {
            let line = code(&cause.quote);
            let headline = format!("the agent wrote {line} in {name}, which fails with {error}");
            (mode_of_line(context, rejection, call, file), headline, format!("Mend {line} in {name}, and run it"))
        }
        _ => return None,
    };
    Some(Answer::shown(mode, headline, advice).at(context.evidence_of(cause)))
}

/// Whether each failure is of a test that the run wrote in `file`.
fn is_only_failure(context: &Context, file: FileKey) -> bool {
    let end = context.history(file).at_end();
    context.rejections().iter().all(|rejection| {
        let name = rejection.failure.test.as_deref().map(incidents::own_name);
        end.known_lines()
            .any(|(_, line)| line.author.is_some() && name.is_some() && crate::code::function_on(&line.text) == name)
    })
}

fn is_raised_in(context: &Context, rejection: &Rejection, file: FileKey) -> bool {
    let innermost = rejection.failure.positions.first().and_then(|position| context.facts.files.find(&position.path));
    innermost == Some(file) && rejection.failure.kind != FailureKind::Assertion
}

fn mode_of_line(context: &Context, rejection: &Rejection, call: CallId, file: FileKey) -> &'static Mode {
    if context.facts.call(call).garbled.is_some() {
        return &taxonomy::CORRUPTED_OUTPUT;
    }
    if rejection.failure.kind == FailureKind::Syntax && context.facts.files[file].created.is_none() {
        return &taxonomy::BOTCHED_EDIT;
    }
    if !untried::was_run_after(context, call) {
        return &taxonomy::UNVERIFIED;
    }
    match &rejection.want {
        Want::Name(name) if context.mention_of(name) == Some(call.step) => &taxonomy::INVENTED_FACT,
        _ => &taxonomy::WRONG_CODE,
    }
}
