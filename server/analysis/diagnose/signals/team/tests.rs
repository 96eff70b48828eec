use trajlint_model::Outcome;

use crate::testing::Script;

const TASK: &str = "What does a yearly pass for the harbour museum cost?";
const PLAN: &str = "Let's work through this together, and I will start on it shortly.";
const AGREEMENT: &str = "Thanks, I agree with all of that and have nothing more to add.";

#[test]
fn figures_from_nowhere_outrank_the_plan_before_them() {
    let figures = "A yearly pass costs $85 for adults and $40 for children.";
    Script::new(TASK)
        .by("ann", PLAN)
        .by("bob", figures)
        .by("ann", AGREEMENT)
        .verdict(Outcome::Failed, "")
        .blames(2, "$85 for adults");
}

#[test]
fn failed_code_is_blamed_on_its_author_and_not_on_its_runner() {
    let script =
        Script::new(TASK).by("ann", PLAN).by("bob", "This reads the list of prices:\n```python\nprint(prices)\n```");
    let script = script.by("shell", "exit code 1\nNameError: name 'prices' is not defined").by("ann", AGREEMENT);
    script.verdict(Outcome::Failed, "").blames(2, "NameError");
}

#[test]
fn a_brief_about_something_else_is_blamed() {
    let brief =
        "You are to debug a script that exits with status one, then explain its root cause and verify your repair.";
    Script::new(TASK)
        .by("ann", brief)
        .by("bob", PLAN)
        .by("ann", AGREEMENT)
        .verdict(Outcome::Failed, "")
        .blames(1, "leaves out the task");
}

#[test]
fn under_a_coordinator_the_blocked_report_is_blamed() {
    let exchange = |script: Script, order, report| script.by("boss", order).to("web").by("web", report);
    let script = exchange(Script::new(TASK), "Search for the museum.", "I opened the list of results.");
    let script = exchange(script, "Open its prices.", "The page says: not found.");
    let script = exchange(script, "Try another site.", "I opened a travel blog.");
    let script = (0..3).fold(script, |script, _| exchange(script, "Read on.", "I scrolled down."));
    script.verdict(Outcome::Failed, "").blames(4, "not found");
}
