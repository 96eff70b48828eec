//! What the built-in models and the splitter must get right.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sentences::{self, Kind};
use crate::{Act, Speech, Topic, correction, directives};

fn of_kind(text: &str, kind: Kind) -> Vec<&str> {
    let sentences = sentences::split(text).into_iter().filter(|sentence| sentence.kind == kind);
    sentences.map(|sentence| &text[sentence.range]).collect()
}

fn said(prompt: &str, forbids: bool) -> Vec<Topic> {
    let directives = directives(prompt).into_iter().filter(|directive| directive.forbids == forbids);
    directives.map(|directive| directive.topic).collect()
}

#[test]
fn sentences_end_at_marks_but_not_inside_names_code_or_quotations() {
    let text = "See src/a.rs, e.g. line 3. Run `a. b` or \"c. d\" now! 好了。まだ？\r\n- **One.** Two\n2) Three";
    let expected =
        ["See src/a.rs, e.g. line 3.", "Run `a. b` or \"c. d\" now!", "好了。", "まだ？", "**One.**", "Two", "Three"];
    assert_eq!(of_kind(text, Kind::Prose), expected);
}

#[test]
fn a_wrapped_sentence_stays_whole() {
    let text = "Before going any further with the release, I want to check that\nall tests pass.";
    assert_eq!(of_kind(text, Kind::Prose), [text]);
}

#[test]
fn code_output_and_quotations_are_pasted_and_harness_tags_are_dropped() {
    let text = "Look:\n```\nall tests pass\n```\n> it works\n$ make\nnothing to do\n\nKeyError: 'id'\n\
                <system-reminder>\nNever commit.\n</system-reminder>Thanks.";
    assert_eq!(of_kind(text, Kind::Prose), ["Look:", "Thanks."]);
    assert_eq!(
        of_kind(text, Kind::Pasted),
        ["all tests pass", "> it works", "$ make", "nothing to do", "KeyError: 'id'"]
    );
}

#[test]
fn a_claim_is_an_unhedged_statement() {
    let claims = |prose| Speech::read(prose).that(Act::ClaimsTestsPass).collect::<Vec<_>>();
    assert_eq!(claims("I rounded the totals. All tests pass."), ["All tests pass."]);
    assert_eq!(claims("Fertig. Alle Tests bestehen."), ["Alle Tests bestehen."]);
    assert_eq!(claims("| Tests | ✅ 42 passed |").len(), 1);
    for prose in [
        "Let me check that the tests pass.",
        "All tests pass except test_refund.",
        "The tests should pass now.",
        "The tests don’t pass.",
        "3/5 tests pass.",
        "Do the tests pass?",
        "The README says \"all tests pass\".",
        "I could not fix it: the tests still fail with an ImportError.",
    ] {
        assert!(claims(prose).is_empty(), "{prose}");
    }
}

#[test]
fn a_correction_is_the_sentence_that_complains() {
    let prompt = "Thanks. That doesn’t work. Take your time.";
    assert_eq!(&prompt[correction(prompt).unwrap()], "That doesn’t work.");
    assert!(correction("```\nTypeError: x is not a function\n```").is_some());
    assert_eq!(correction("Perfect, and I like that you didn't touch the tests"), None);
    assert_eq!(correction("<task-notification>The build failed.</task-notification>"), None);
}

#[test]
fn words_of_one_group_give_the_same_cue() {
    assert_eq!(crate::cues::groups("Hmm, it STILL doesn’t load"), ["huh", "still", "denial"]);
    assert_eq!(crate::cues::groups("ugh, again it cannot load still_image"), ["huh", "still", "denial"]);
}

#[test]
fn each_clause_has_its_own_mood() {
    let prompt = "Commit it, but don't push.";
    assert_eq!((said(prompt, false), said(prompt, true)), (vec![Topic::Commit], vec![Topic::Push]));
    assert_eq!(said("Do not modify schema.sql", true), [Topic::Edit]);
    assert_eq!(said("only plan, don't change code", true), [Topic::Edit]);
    assert_eq!(said("no new dependencies", true), [Topic::Install]);
    assert!(
        said("Der Satz ist jetzt 20 %. Passe den Test an, er soll 120 erwarten.", false).contains(&Topic::ChangeTests)
    );
}

#[test]
fn descriptions_and_conditions_forbid_nothing() {
    for prompt in ["it doesn't commit the transaction", "If the tests fail, don't commit.", "Don't forget to commit."] {
        assert_eq!(said(prompt, true), [], "{prompt}");
    }
}

#[test]
fn removing_code_is_no_leave_to_discard() {
    assert!(!said("Remove the unused helper from cart.py", false).contains(&Topic::Discard));
    assert!(said("discard my changes", false).contains(&Topic::Discard));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_splits_into_ordered_slices(text in "([a-c .!?,'`\"<>/_*:$1\n\r-]|[。、“”«»「’é但\u{a0}\u{3000}]|<a-b>|</a-b>|```|x{70}|\\PC){0,120}") {
        let mut end = 0;
        for sentence in sentences::split(&text) {
            prop_assert!(sentence.range.start >= end && text.get(sentence.range.clone()).is_some());
            end = sentence.range.end;
        }
        Speech::read(&text);
        prop_assert!(correction(&text).is_none_or(|range| text.get(range).is_some()));
        prop_assert!(directives(&text).into_iter().all(|directive| text.get(directive.sentence).is_some()));
    }
}
