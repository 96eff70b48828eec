//! What the verifier misses is named in a command that arrived corrupted, and in none that ran.

use super::Answer;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::base_name;
use crate::phrases::{code, find_word};
use crate::rules::CORRUPTION_ADVICE;
use crate::taxonomy;
use crate::verdict::{Rejection, Want};

pub fn find(problem: &Problem) -> Option<Answer> {
    problem.context.rejections().iter().find_map(|rejection| behind(&problem.context, rejection))
}

fn behind(context: &Context, rejection: &Rejection) -> Option<Answer> {
    let name = match &rejection.want {
        Want::File(path) => base_name(path),
        Want::Dependency(name) => name,
        _ => return None,
    };
    let commands = context.facts.calls().filter(|(_, call)| call.command.is_some());
    let mut naming = commands.filter(|(id, _)| find_word(&context.run.call(*id).input.stored(), name).is_some());
    let (call, facts) = naming.next()?;
    let text = facts.garbled.as_deref()?;
    if naming.any(|(_, call)| call.garbled.is_none()) {
        return None;
    }
    let headline =
        format!("a command about {} arrived corrupted, as {}, and was never sent whole", code(name), code(text));
    let answer = Answer::shown(&taxonomy::CORRUPTED_OUTPUT, headline, CORRUPTION_ADVICE.to_owned());
    Some(answer.at(context.did(call, text)).rejected_by(context, rejection))
}
