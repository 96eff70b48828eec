use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::taxonomy;
use crate::verdict::unstated;

pub static RULE: Rule = Rule {
    id: "unstated-requirement",
    severity: Severity::Hint,
    mode: &taxonomy::UNSTATED_REQUIREMENT,
    prior: 0.0,
    preview: false,
    summary: "A failed test demands a name, key, file or spelling that the task never gave.",
    details: "No agent can guess what the reference solution called a new function or argument. Where nothing earlier explains \
              the failure, the diagnosis blames the task for it.\n\nIt needs the verifier's log. A name that occurs anywhere in \
              the run does not count.",
    check,
};

struct UnstatedRequirement {
    headline: String,
    advice: String,
}

impl Wording for UnstatedRequirement {
    fn headline(&self) -> String {
        self.headline.clone()
    }

    fn advice(&self) -> String {
        self.advice.clone()
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(unstated) = unstated::find(context) else { return };
    let seen = UnstatedRequirement { headline: unstated.headline(context), advice: unstated.advice() };
    let evidence = unstated.rejection.evidence(context);
    findings.push(Finding::new(&RULE, None, seen).about(Subject::Name(unstated.text)).with_evidence(evidence));
}

#[cfg(test)]
mod tests {
    use trajlint_model::Blame;

    use crate::testing::Script;

    #[test]
    fn fires_unless_the_task_names_it() {
        let judged =
            |task| Script::new(task).edit("pool.py", "a", "b").failed("ImportError: cannot import name 'drain'");
        judged("Let the pool empty itself").fires("unstated-requirement", 0);
        assert_eq!(judged("Let the pool empty itself").analyse().diagnoses()[0].blame, Blame::Task);
        judged("Add drain()").silent("unstated-requirement");
    }
}
