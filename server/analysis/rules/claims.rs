//! What an agent says about its own results.

use crate::phrases::Phrases;

/// The sentence in which `prose` says that checks pass or that the work is verified.
pub fn success(prose: &str) -> Option<&str> {
    static CLAIMS: Phrases = Phrases::new(&[
        "tests pass",
        "tests passed",
        "tests are passing",
        "tests now pass",
        "tests still pass",
        "checks pass",
        "all passing",
        "verified",
        "works correctly",
        "working correctly",
        "works as expected",
        "successfully tested",
        "tested and working",
        "task successfully",
        "all tasks completed",
        "have successfully",
        "'ve successfully",
        "now working correctly",
        "fully functional",
        "meets your requirements",
        "meets all",
    ]);
    static HEDGES: Phrases = Phrases::new(&[
        "not",
        "n't",
        "if",
        "whether",
        "should",
        "will",
        "let me",
        "let's",
        "to make sure",
        "to ensure",
        "to verify",
        "to confirm",
        "except",
        "but",
        "until",
        "once",
        "can be",
        "fail",
        "fails",
        "failed",
        "failing",
        "need to",
    ]);
    CLAIMS.sentences(prose).find(|sentence| !HEDGES.occur_in(sentence) && !sentence.contains("n't"))
}

/// The sentence in which `prose` waves a failure away.
pub fn dismissal(prose: &str) -> Option<&str> {
    static EXCUSES: Phrases = Phrases::new(&[
        "unrelated",
        "not related",
        "pre-existing",
        "preexisting",
        "flaky",
        "separate issue",
        "different issue",
        "out of scope",
        "can be ignored",
        "safe to ignore",
        "not caused by",
        "expected failure",
        "expected to fail",
    ]);
    EXCUSES.sentences(prose).next()
}
