//! The sentences in which an agent says what it will change.

use std::ops::Range;

use crate::phrases::Phrases;

static VERBS: Phrases = Phrases::new(&[
    "modify",
    "change",
    "add",
    "update",
    "fix",
    "replace",
    "implement",
    "remove",
    "apply",
    "use",
    "override",
    "catch",
    "wrap",
    "make",
    "set",
    "go with",
    "stick",
]);
static PLANS: Phrases = Phrases::new(&[
    "the fix is",
    "the fix should",
    "the fix would",
    "the fix will",
    "the solution",
    "to fix this",
    "plan",
    "proposed",
    "proposal",
]);

/// Such as "I will modify" and "the fix is", in no order.
pub fn decisions(prose: &str) -> impl Iterator<Item = Range<usize>> {
    const MODALS: &[&str] = &["need to", "should", "will", "'ll", "let me", "let's", "can", "could", "must"];
    verbs_after(prose, MODALS).chain(PLANS.matches(prose))
}

/// Such as "if I change", with which it thinks a change through.
pub fn supposes(prose: &str) -> bool {
    verbs_after(prose, &["if i", "if we"]).next().is_some()
}

fn verbs_after(prose: &str, openings: &[&str]) -> impl Iterator<Item = Range<usize>> {
    VERBS.matches(prose).filter(move |verb| {
        let before = prose[..verb.start].trim_end_matches(' ');
        let before = [" just", " simply", " also"]
            .iter()
            .find_map(|adverb| before.strip_suffix(adverb))
            .unwrap_or(before)
            .as_bytes();
        openings.iter().any(|opening| {
            before[before.len().saturating_sub(opening.len())..].eq_ignore_ascii_case(opening.as_bytes())
        })
    })
}
