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
    cancelled().expecting(&[]).shows(3, "eligible for cancellation");
}

#[test]
fn a_wrong_argument_goes_back_to_the_first_attempt_that_had_it() {
    let refund = |card: &str, amount: u32| json!({"order": "ORD1234", "card": card, "amount": amount});
    let script = opening().call("refund_order", refund("visa", 9), "Error: too much").call(
        "refund_order",
        refund("visa", 5),
        "ok",
    );
    script.say("Done.").expecting(&[("refund_order", refund("gift", 5))]).shows(3, "`gift` was expected");
}

#[test]
fn a_missing_change_goes_back_to_the_refusal() {
    let script = opening().say("Unfortunately it cannot be cancelled.").user("Oh well").say("Goodbye.");
    script.clone().expecting(&[("cancel_order", order())]).shows(3, "cannot be cancelled");
    script.verdict(Outcome::Failed, "").guesses(3, "cannot be cancelled");
}

#[test]
fn a_chat_with_no_verdict_and_no_visible_failure_is_left_alone() {
    let analysis = cancelled().analyse();
    assert_eq!((analysis.diagnoses().len(), analysis.findings().len()), (0, 0));
}

#[test]
fn a_refusal_of_something_else_is_only_a_guess() {
    let script = opening().say("Unfortunately I cannot tell you the courier's name.").user("Oh well").say("Goodbye.");
    script.expecting(&[("cancel_order", order())]).guesses(3, "ended without making the expected call");
}

#[test]
fn a_wrong_value_goes_back_to_the_reply_that_chose_it_and_the_advice_keeps_the_right_one_back() {
    let refund = |card: &str| json!({"order": "ORD1234", "card": card});
    let refunded = |reply| {
        let script = opening().say(reply).user("Fine").call("refund_order", refund("card_11"), "ok");
        script.expecting(&[("refund_order", refund("card_22"))])
    };
    refunded("The refund goes to card_11.").shows(3, "said \"The refund goes to card_11\", and at step 4");
    let offered_both = refunded("It can go to card_11 or card_22.");
    let advice = offered_both.clone().analyse().diagnoses()[0].explanation.immediate_fix.clone();
    assert_eq!(advice, "Do not call `refund_order` with `card_11` in `card`.");
    offered_both.shows(4, "with `card_11` in `card` where `card_22` was expected");
}
