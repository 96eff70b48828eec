use serde_json::{Value, json};
use trajlint_model::Outcome;

use crate::testing::Script;

fn order() -> Value {
    json!({"order": "ORD1234"})
}

fn opening() -> Script {
    Script::new("Cancel my order").say("Which one?").user("ORD1234").call("get_order", order(), "shipped")
}

fn cancelled() -> Script {
    let offered = opening().say("Your order is eligible for cancellation. Shall I proceed?").user("Yes");
    offered.call("cancel_order", order(), "ok").say("It is cancelled.").user("Thanks")
}

#[test]
fn a_change_that_was_not_expected_goes_back_to_the_ruling_that_allowed_it() {
    cancelled().expecting(&[]).blames(3, "eligible for cancellation");
}

#[test]
fn a_wrong_argument_goes_back_to_the_first_attempt_that_had_it() {
    let refund = |card: &str, amount: u32| json!({"order": "ORD1234", "card": card, "amount": amount});
    let script = opening().call("refund_order", refund("visa", 9), "Error: too much").call(
        "refund_order",
        refund("visa", 5),
        "ok",
    );
    script.say("Done.").expecting(&[("refund_order", refund("gift", 5))]).blames(3, "`gift` was expected");
}

#[test]
fn a_missing_change_goes_back_to_the_refusal() {
    let script = opening().say("Unfortunately it cannot be cancelled.").user("Oh well").say("Goodbye.");
    script.clone().expecting(&[("cancel_order", order())]).blames(3, "cannot be cancelled");
    script.verdict(Outcome::Failed, "").blames(3, "cannot be cancelled");
}

#[test]
fn a_chat_with_no_verdict_and_no_visible_failure_is_left_alone() {
    let analysis = cancelled().analyse();
    assert_eq!((analysis.diagnoses().len(), analysis.findings().len()), (0, 0));
}
