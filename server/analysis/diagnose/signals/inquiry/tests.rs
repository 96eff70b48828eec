use serde_json::json;
use trajlint_model::{Blame, Outcome};

use crate::testing::Script;

const TASK: &str = "What does a yearly pass for the harbour museum cost?";

fn searched(script: Script, output: &str) -> Script {
    script.call("web_search", json!({ "query": "harbour museum" }), output)
}

fn priced(output: &str) -> Script {
    searched(Script::new(TASK), "The harbour museum opens daily.").call("get_price", json!({ "item": "day" }), output)
}

#[test]
fn the_lookup_that_the_answer_repeats_is_blamed() {
    priced("18 euros")
        .say("It costs 18 euros.")
        .verdict(Outcome::Failed, "")
        .blames(2, "`get_price day` gave `18 euros`");
}

#[test]
fn a_figure_that_no_tool_showed_is_blamed() {
    priced("18 euros").say("A yearly pass costs 95 dollars.").verdict(Outcome::Failed, "").blames(3, "95 dollars");
}

#[test]
fn a_tool_that_never_worked_is_blamed_and_one_that_did_later_is_not() {
    let failed = priced("unknown item").errored();
    failed.clone().say("Sorry, there is no price.").verdict(Outcome::Failed, "").blames(2, "unknown item");
    let retried = failed.call("get_price", json!({ "item": "month" }), "40 euros");
    retried.say("It costs 40 euros.").verdict(Outcome::Failed, "").blames(3, "40 euros");
}

#[test]
fn an_outage_is_not_the_agents_fault() {
    let script = priced("Error: connection refused").errored().say("Sorry.").verdict(Outcome::Failed, "");
    assert_eq!(script.analyse().diagnoses()[0].blame, Blame::Environment);
}

#[test]
fn the_step_that_passed_over_the_reference_answer_is_blamed() {
    let script = searched(searched(Script::new(TASK), "A year is 60 euros."), "A day is 18 euros.");
    let mut script = script.call("final_answer", json!({ "answer": "18 euros" }), "").verdict(Outcome::Failed, "");
    script.0.verdict.expected_answer = "60 euros".into();
    script.blames(2, "passed over the reference answer \"60 euros\"");
}

#[test]
fn an_answer_from_memory_is_blamed() {
    let mut script = Script::new(TASK).say("It is free.").verdict(Outcome::Failed, "");
    script.0.verdict.expected_answer = "60 euros".into();
    script.blames(1, "\"It is free\" with no tool's result");
}
