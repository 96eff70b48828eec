//! What a step's prose says of the agent's state of mind, and the sentences in which it says what it will change.

use crate::phrases::{Indexed, Phrases, sentence_around};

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

static GRASP: Phrases = Phrases::new(&[
    "now i understand",
    "now i see",
    "now i can see",
    "i now understand",
    "i now see",
    "i understand",
    "i see the",
    "aha",
]);
static INSIGHT: Phrases = Phrases::new(&[
    "root cause",
    "the issue is",
    "the problem is",
    "the bug is",
    "see the issue",
    "see the problem",
    "understand the issue",
    "understand the problem",
    "found the issue",
    "found the problem",
    "the culprit",
    "this confirms",
    "confirms the issue",
    "confirmed the issue",
    "this explains",
]);
static RETREAT: Phrases = Phrases::new(&[
    "different approach",
    "alternative approach",
    "another approach",
    "simpler approach",
    "simpler solution",
    "simpler version",
    "simple version",
    "simplified version",
    "workaround",
    "work around",
    "too complex",
    "for now",
    "out of scope",
    "as a fallback",
    "good enough",
    "best guess",
    "instead of trying",
    "since we can't",
    "since i can't",
    "since we cannot",
    "since i cannot",
    "given the complexity",
    "given the constraints",
]);
static SATISFACTION: Phrases = Phrases::new(&[
    "the fix works",
    "fix is working",
    "tests pass",
    "tests passed",
    "looks correct",
    "looks good",
    "applied correctly",
    "was applied",
    "has been applied",
    "working correctly",
    "works correctly",
    "works as expected",
    "clean up",
    "successfully",
]);

/// Reproducing the fault, and mending an edit's form, are not where an approach is chosen.
static ERRANDS: Phrases =
    Phrases::new(&["reproduce", "reproduction", "reproducing", "indentation", "syntax error", "messed up", "mistake"]);

const MODALS: &[&str] = &["need to", "should", "will", "'ll", "let me", "let's", "can", "could", "must"];

pub struct Wording<'a> {
    /// A sentence for each phrase such as "I will modify" or "the fix is", in no order.
    pub decisions: Vec<&'a str>,
    /// It thinks a change through, as in "if I change".
    pub supposes: bool,
    pub understands: bool,
    /// The first sentence that explains the fault.
    pub insight: Option<&'a str>,
    /// The first sentence that settles for less.
    pub retreat: Option<&'a str>,
    pub runs_an_errand: bool,
    pub is_satisfied: bool,
    pub shows_code: bool,
}

impl<'a> Wording<'a> {
    pub fn new(prose: &'a str) -> Self {
        let words = Indexed::new(prose);
        let mut wording = Self {
            decisions: words.sentences(&PLANS).collect(),
            supposes: false,
            understands: words.has(&GRASP),
            insight: words.sentences(&INSIGHT).next(),
            retreat: words.sentences(&RETREAT).next(),
            runs_an_errand: words.has(&ERRANDS),
            is_satisfied: words.has(&SATISFACTION),
            shows_code: prose.contains("```"),
        };
        for verb in words.matches(&VERBS) {
            let before = prose[..verb.start].trim_end_matches(' ');
            let before = [" just", " simply", " also"]
                .iter()
                .find_map(|adverb| before.strip_suffix(adverb))
                .unwrap_or(before)
                .as_bytes();
            let follows = |words: &&str| {
                before[before.len().saturating_sub(words.len())..].eq_ignore_ascii_case(words.as_bytes())
            };
            wording.supposes |= ["if i", "if we"].iter().any(follows);
            wording.decisions.extend(MODALS.iter().any(follows).then(|| sentence_around(prose, verb)));
        }
        wording
    }
}
