use trajlint_model::{Run, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Failure, ends_of};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "unstated-requirement",
    severity: Severity::Warning,
    mode: &taxonomy::UNSTATED_REQUIREMENT,
    prior: 0.0,
    preview: true,
    summary: "A hidden test uses a name that neither the task nor anything that the agent saw contains.",
    details: "No agent can guess what the reference solution called a new function or argument, so the blame is the \
              task's.\n\nIt needs the verifier's log. A name that occurs anywhere in the run does not count.",
    check,
};

struct UnstatedRequirement {
    name: String,
}

impl Wording for UnstatedRequirement {
    fn headline(&self) -> String {
        format!("the tests need {}, which the task never names", code(&self.name))
    }

    fn advice(&self) -> String {
        format!("Name {} in the task, or test the behaviour without it", code(&self.name))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let run = context.run;
    if !context.failed() || run.task().is_none() {
        return;
    }
    let Some(failure) = Failure::find(&ends_of(&run.verdict.output)) else { return };
    let cues = ["has no attribute '", "cannot import name '", "unexpected keyword argument '"];
    let Some(name) = cues.iter().find_map(|cue| failure.line.split_once(cue)?.1.split('\'').next()) else { return };
    if failure.line.contains("'NoneType'") || occurs_in(run, name) {
        return;
    }
    findings.push(
        Finding::new(&RULE, None, UnstatedRequirement { name: name.to_owned() })
            .about(Subject::Name(name.to_owned()))
            .with_evidence(context.verifier_said(&failure.line)),
    );
}

fn occurs_in(run: &Run, name: &str) -> bool {
    let calls = run.steps.iter().flat_map(|step| &step.calls);
    let seen = calls.flat_map(|call| call.result.iter().map(|result| &result.output).chain([&call.input]));
    run.prompts.iter().map(|prompt| &prompt.text).chain(seen).any(|text| text.stored().contains(name))
}

#[cfg(test)]
mod tests {
    use trajlint_model::{Blame, Outcome};

    use crate::testing::Script;

    #[test]
    fn fires_unless_the_task_names_it() {
        let judged = |task| {
            Script::new(task)
                .edit("pool.py", "a", "b")
                .verdict(Outcome::Failed, "ImportError: cannot import name 'drain'")
        };
        judged("Let the pool empty itself").fires("unstated-requirement", 0);
        assert_eq!(judged("Let the pool empty itself").analyse_with_previews().diagnoses()[0].blame, Blame::Task);
        judged("Add drain()").silent("unstated-requirement");
    }
}
