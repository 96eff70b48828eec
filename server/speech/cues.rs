//! Groups of English words that play one part in a complaint. What training learns of one word then holds for the
//! rest of its group, which matters because a few thousand prompts show most words once or never.

/// The group of each word of `sentence` that has one, in order.
pub fn groups(sentence: &str) -> Vec<&'static str> {
    let plain = sentence.to_ascii_lowercase().replace(['\'', '’'], "");
    plain.split(|c: char| !c.is_alphanumeric() && c != '_').filter_map(group).collect()
}

#[rustfmt::skip]
fn group(word: &str) -> Option<&'static str> {
    Some(match word {
        "doesnt" | "didnt" | "isnt" | "arent" | "wasnt" | "werent" | "hasnt" | "havent" | "wont" | "cant" | "cannot"
        | "couldnt" | "shouldnt" | "wouldnt" | "not" | "never" | "nothing" | "none" | "neither" | "unable" => "denial",
        "wrong" | "wrongly" | "incorrect" | "incorrectly" | "broken" | "broke" | "buggy" | "misaligned" | "inaccurate"
        | "inconsistent" | "incomplete" | "misleading" | "confusing" | "ugly" | "weird" | "strange" | "odd" | "worse"
        | "terrible" | "awful" | "horrible" | "useless" | "unusable" | "unreadable" | "garbled" | "corrupted" | "messy"
        | "mess" | "messed" | "hacky" | "overkill" | "blurry" | "janky" | "laggy" | "glitchy" | "cramped" | "clipped"
        | "truncated" | "inverted" | "reversed" | "swapped" | "duplicated" | "outdated" | "stale" | "redundant"
        | "unnecessary" | "mismatch" | "stuck" | "blank" | "invisible" | "distorted" | "nonsense" | "bad" => "faulty",
        "fails" | "failed" | "failing" | "crashes" | "crashed" | "crashing" | "hangs" | "hanging" | "hung" | "freezes"
        | "froze" | "frozen" | "breaks" | "throws" | "threw" | "panics" | "panicked" | "errored" | "erroring" | "dies"
        | "died" | "flickers" | "flickering" | "overflows" | "overflowing" | "overlaps" | "overlapping" | "leaks"
        | "leaking" | "disappears" | "disappeared" | "vanished" | "vanishes" | "ignores" | "loses" | "lost"
        | "complains" | "complaining" | "denied" | "refused" | "rejected" | "regressed" | "persists" => "fails",
        "error" | "errors" | "bug" | "bugs" | "issue" | "issues" | "problem" | "problems" | "failure" | "failures"
        | "regression" | "exception" | "warning" | "warnings" | "mistake" | "typo" | "crash" | "missing" | "invalid"
        | "unexpected" | "undefined" => "fault",
        "forgot" | "missed" | "misunderstood" | "misread" | "overlooked" | "ignored" | "skipped" | "omitted"
        | "overwrote" | "wiped" | "removed" | "deleted" | "dropped" | "invented" | "hallucinated" | "hardcoded"
        | "introduced" => "lapse",
        "still" | "again" | "anymore" | "keeps" | "longer" => "still",
        "but" | "however" | "though" | "although" | "except" | "instead" | "unfortunately" | "sadly" => "but",
        "meant" | "asked" | "told" | "said" | "wanted" | "expected" | "expecting" | "supposed" | "thought" => "meant",
        "hmm" | "hm" | "hmmm" | "huh" | "wait" | "ugh" | "wtf" | "ffs" | "nope" | "nah" | "oops" | "seriously" => "huh",
        "revert" | "undo" | "rollback" | "restore" | "redo" => "undo",
        "if" | "unless" | "whether" | "ensure" | "any" | "potential" | "possible" | "case" => "if",
        "add" | "create" | "implement" | "write" | "make" | "update" | "review" | "check" | "verify" | "handle"
        | "explain" | "document" | "lets" | "prevent" | "avoid" => "request",
        "good" | "great" | "nice" | "perfect" | "awesome" | "cool" | "fine" | "thanks" | "lgtm" | "excellent"
        | "works" | "worked" | "passed" | "passes" | "successfully" => "praise",
        "is" | "are" | "was" | "were" | "its" | "thats" | "theres" | "seems" | "looks" | "appears" | "feels" => "is",
        "shows" | "says" | "returns" | "prints" | "displays" | "gives" | "showing" | "getting" | "seeing" | "got"
        | "see" | "tried" | "tested" | "noticed" => "seen",
        "you" | "your" | "youre" | "youve" | "u" => "you",
        "why" => "why",
        _ => return None,
    })
}
