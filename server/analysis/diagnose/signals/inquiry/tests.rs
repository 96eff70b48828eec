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

fn failed(script: Script) -> Script {
    script.verdict(Outcome::Failed, "")
}

#[test]
fn without_evidence_a_wrong_answer_is_the_answering_steps() {
    let script = priced("18 euros").say("It costs 18 euros.");
    failed(script.clone()).guesses(3, "answered \"It costs 18 euros\" after `get_price day` gave `18 euros`");
    assert_eq!(failed(script).analyse().diagnoses()[0].explanation.immediate_fix, "");
    Script::new(TASK).say("It is free.").expecting_answer("60 euros").guesses(1, "with no look-up's result");
}

#[test]
fn a_figure_that_no_result_gave_is_blamed_where_it_first_appears() {
    let script =
        searched(priced("Day tickets are sold at the door").thinking("A pass is $95, I recall."), "Open daily.");
    failed(script.say("A yearly pass costs $95.")).shows(2, "no result had shown `95`");
}

#[test]
fn a_figure_that_was_rounded_worked_out_or_confirmed_is_no_invention() {
    failed(priced("18.40 euros").say("It costs about 18 euros.")).guesses(3, "answered");
    failed(priced("18 euros a month, for 12 months").say("It costs 216 euros.")).guesses(3, "answered");
    failed(priced("95 euros").thinking("It may be 95.").say("It costs 95 euros.")).guesses(3, "answered");
}

#[test]
fn a_figure_from_nowhere_is_followed_through_a_calculator() {
    let script = priced("No tax is due").call("calculate", json!({ "expression": "7.25 * 12" }), "87");
    failed(script.say("It costs 87 euros.")).blames(3, "gave `calculate` the figure `7.25`");
}

#[test]
fn a_name_that_no_result_gave_is_shown() {
    let answering = |name| priced("Sold by Ostrander").call("final_answer", json!({ "answer": name }), "");
    failed(answering("Halvorsen")).shows(3, "stated `Halvorsen`, which no result had shown");
    failed(answering("Ostrander")).guesses(3, "answered");
}

#[test]
fn an_answer_that_contradicts_a_result_quotes_both() {
    failed(priced("A year: 60 euros").say("A pass costs 95 euros."))
        .shows(3, "`get_price day` had given `A year: 60 euros`");
}

#[test]
fn a_failed_lookup_is_blamed_only_if_nothing_made_it_good() {
    let refused = priced("unknown item").errored();
    failed(refused.clone().say("I am unable to find the price.")).shows(2, "failed with `unknown item`");
    failed(refused.clone().say("It is free.")).guesses(2, "no later look-up made that good");
    let retried = refused.clone().call("get_price", json!({ "item": "month" }), "40 euros");
    failed(retried.say("It costs 40 euros.")).guesses(4, "answered");
    failed(refused.say("It costs 95 euros.")).shows(3, "`95`");
}

#[test]
fn an_outage_is_not_the_agents_fault_unless_it_then_invents() {
    let blame =
        |answer| failed(priced("Error: connection refused").errored().say(answer)).analyse().diagnoses()[0].blame;
    assert_eq!(blame("I am unable to find the price."), Blame::Environment);
    assert_eq!(blame("It costs 95 euros."), Blame::Agent);
}

#[test]
fn an_answer_that_passes_over_the_reference_is_shown() {
    let script = searched(searched(Script::new(TASK), "A year is 60 euros."), "A day is 18 euros.");
    let script = script.call("final_answer", json!({ "answer": "18 euros" }), "");
    script.expecting_answer("60 euros").shows(3, "had shown the reference answer");
}

#[test]
fn a_sign_off_is_not_the_answer() {
    failed(priced("18 euros").say("It costs 18 euros.").say("FINISHED")).guesses(3, "18 euros");
}
