//! The sentences in which an agent says what it will change.

use crate::phrases::{Phrases, sentence_around};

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

const MODALS: &[&str] = &["need to", "should", "will", "'ll", "let me", "let's", "can", "could", "must"];

pub struct Intent<'a> {
    /// A sentence for each phrase such as "I will modify" or "the fix is", in no order.
    pub decisions: Vec<&'a str>,
    /// It thinks a change through, as in "if I change".
    pub supposes: bool,
}

impl<'a> Intent<'a> {
    pub fn new(prose: &'a str) -> Self {
        let mut intent = Self { decisions: PLANS.sentences(prose).collect(), supposes: false };
        for verb in VERBS.matches(prose) {
            let before = prose[..verb.start].trim_end_matches(' ');
            let before = [" just", " simply", " also"]
                .iter()
                .find_map(|adverb| before.strip_suffix(adverb))
                .unwrap_or(before)
                .as_bytes();
            let follows = |words: &&str| {
                before[before.len().saturating_sub(words.len())..].eq_ignore_ascii_case(words.as_bytes())
            };
            intent.supposes |= ["if i", "if we"].iter().any(follows);
            intent.decisions.extend(MODALS.iter().any(follows).then(|| sentence_around(prose, verb)));
        }
        intent
    }
}
