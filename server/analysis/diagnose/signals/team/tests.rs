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

const SUM: &str = "Here is the sum:\n```python\nprint(85 + 40)\n```";

fn summed(script: Script) -> Script {
    let closing = "Together the yearly pass for the museum comes to $125 for the family.";
    script.by("cat", SUM).by("shell", "exit code 0\n125").by("ann", closing).expecting_answer("90")
}

#[test]
fn figures_from_nowhere_are_followed_through_the_code_to_the_answer() {
    let script =
        summed(Script::new(TASK).by("ann", PLAN).by("bob", "A yearly pass is $85 for adults and $40 for children."));
    assert!(script.clone().analyse().diagnoses()[0].explanation.cause.contains("step 3 computed the answer"));
    script.shows(2, "`bob` stated");
}

#[test]
fn figures_that_a_result_gave_are_no_invention() {
    let fetched =
        Script::new(TASK).by("bob", "```python\nfetch()\n```").by("shell", "exit code 0\nAdults 85, children 40");
    let analysis = summed(fetched.by("bob", "A yearly pass is $85 for adults and $40 for children.")).analyse();
    let diagnosis = &analysis.diagnoses()[0];
    assert!(diagnosis.is_guess() && diagnosis.headline.contains("code printed"), "{}", diagnosis.headline);
    assert_eq!(diagnosis.explanation.immediate_fix, "");
}

#[test]
fn a_result_of_made_up_data_is_shown() {
    let code = "I will generate a simulated dataset of prices.\n```python\nprint(mean(prices()))\n```";
    let script = Script::new(TASK).by("ann", PLAN).by("bob", code).by("shell", "exit code 0\nMean: 61.5");
    script
        .by("ann", "So a yearly pass for the museum costs 61.5 on average.")
        .expecting_answer("90")
        .shows(2, "made-up data");
}

#[test]
fn code_that_never_ran_through_is_shown_only_if_no_answer_came() {
    let failed = Script::new(TASK).by("ann", PLAN).by("bob", SUM).by("shell", "exit code 1\nKeyError: 'price'");
    failed.clone().verdict(Outcome::Failed, "").shows(2, "no later attempt brought a result");
    let answered = failed.by("ann", "From what I know, a yearly pass for the museum is free of cost.");
    answered.verdict(Outcome::Failed, "").guesses(2, "`bob`'s code failed with `KeyError: 'price'`");
}

#[test]
fn a_wrong_answer_is_a_symptom_and_shows_no_cause() {
    let script = Script::new(TASK).by("boss", "Search for the museum.").to("web");
    let analysis =
        script.by("web", "I opened the list of results.\nFinal answer: Gratis").expecting_answer("90").analyse();
    assert!(analysis.diagnoses()[0].is_guess());
    assert_eq!(analysis.findings()[0].headline(), "the team answered \"Gratis\"");
}
