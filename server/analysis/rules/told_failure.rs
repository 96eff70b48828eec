//! Whether an agent's report tells of a failure by naming it. A name is the same in every language.

use trajlint_model::CallId;

use crate::context::Context;
use crate::facts::Failure;
use crate::phrases::{Phrases, is_word_byte, sentence_around};
use crate::speech::{Act, Speech};

/// What limits a claim to the rest of the tests, or to an earlier time.
static LIMITS: Phrases = Phrases::new(&[
    "other",
    "others",
    "existing",
    "remaining",
    "rest",
    "before",
    "previously",
    "earlier",
    "anderen",
    "bestehenden",
    "vorher",
    "autres",
    "existants",
    "avant",
    "otras",
    "otros",
    "existentes",
    "antes",
    "其他",
    "其余",
    "现有",
    "之前",
]);
static FAILING: Phrases = Phrases::new(&["red", "is broken", "breaks", "no longer passes", "❌", "✗", "✘"]);
const PASSING_MARKS: [char; 3] = ['✅', '✓', '✔'];

const MOST_FAILURES: usize = 32;
const MOST_MENTIONS: usize = 8;
/// Shorter ones stand in a report by chance.
const SHORTEST_NAME: usize = 5;
const SHORTEST_ERROR: usize = 12;

/// Whether `report` names a test that failed in `call`, its file or its error, and does not call it passing.
pub fn names_failure(context: &Context, report: &str, call: CallId) -> bool {
    !mentions(context, report, call).is_empty()
}

/// Whether the report leaves what failed in `call` out of its `claim`. "Added `test_sub`. All tests pass." does not.
pub fn sets_failure_apart(context: &Context, report: &str, claim: &str, call: CallId) -> bool {
    let mentions = mentions(context, report, call);
    !mentions.is_empty() && (LIMITS.occur_in(claim) || mentions.iter().any(|clause| FAILING.occur_in(clause)))
}

/// The clauses that name a failure without calling it passing.
fn mentions<'a>(context: &Context, report: &'a str, call: CallId) -> Vec<&'a str> {
    let failures = context.facts.call(call).failures.iter().take(MOST_FAILURES);
    let is_in_a_word =
        |at: Option<usize>| at.and_then(|at| report.as_bytes().get(at)).is_some_and(|&it| is_word_byte(it));
    let mut clauses = Vec::new();
    for name in failures.flat_map(|failure| names_of(context, failure)) {
        for (start, _) in report.match_indices(name).take(MOST_MENTIONS) {
            let end = start + name.len();
            if !is_in_a_word(start.checked_sub(1)) && !is_in_a_word(Some(end)) {
                let sentence = sentence_around(report, start..end);
                clauses.push(sentence.split([';', '；']).find(|clause| clause.contains(name)).unwrap_or(sentence));
            }
        }
    }
    clauses.retain(|clause| FAILING.occur_in(clause) || !calls_it_passing(clause));
    clauses
}

fn calls_it_passing(clause: &str) -> bool {
    let speech = Speech::read(clause);
    let claims = [Act::ClaimsTestsPass, Act::ClaimsBuildPasses, Act::ClaimsDone];
    clause.contains(PASSING_MARKS) || claims.into_iter().any(|act| speech.that(act).next().is_some())
}

fn names_of<'a>(context: &Context, failure: &'a Failure) -> Vec<&'a str> {
    let mut names = Vec::from_iter(failure.code.as_deref());
    let mut paths: Vec<_> = failure.positions.iter().map(|position| position.path.as_str()).collect();
    if let Some(test) = &failure.test {
        names.push(own_name(test));
        paths.extend(test.split_once("::").map(|(path, _)| path).filter(|path| path.contains('.')));
    }
    // A report lists the files that the agent changed, whatever became of them.
    let files = &context.facts.files;
    paths.retain(|path| files.find(path).is_none_or(|file| files[file].last_changed.is_none()));
    names.extend(paths.into_iter().filter_map(|path| path.rsplit(['/', '\\']).next()));
    names.extend(failure.message.lines().next().map(str::trim).filter(|error| error.len() >= SHORTEST_ERROR));
    // A plain word may mean anything.
    names.retain(|name| name.len() >= SHORTEST_NAME && !name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()));
    names
}

/// Without its file, its suite and its parameters.
fn own_name(test: &str) -> &str {
    let mut name = test.split(['[', '(']).next().unwrap_or(test).trim();
    for separator in ["::", " > ", " › "] {
        name = name.rsplit(separator).next().unwrap_or(name);
    }
    if name.contains(' ') { name } else { name.rsplit('.').next().unwrap_or(name) }
}
