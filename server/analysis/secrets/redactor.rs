//! Hiding the secrets of one log also where they are repeated without their name, or cut short.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Bound;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use trajlint_model::{Call, Run, Step, Text, unescape};

use super::{Secret, find, has_cue, redact};
use crate::parallel;

const MARKER: &str = "[redacted secret]";
/// Less than this, in bytes, would be found everywhere by chance.
const SHORTEST: usize = 6;
/// No quote of a log is longer.
const LONGEST_CUT: usize = 2000;

/// By default it knows no secret, and hides only what shows itself to be one.
#[derive(Default)]
pub struct Redactor {
    known: BTreeSet<String>,
    finder: Option<AhoCorasick>,
}

impl Redactor {
    /// Knows the secrets in `texts`, except for plain words: hiding `secret` everywhere would garble a run.
    pub fn new<'a>(texts: impl IntoIterator<Item = Cow<'a, str>>) -> Self {
        Self::knowing(values(texts).filter(|value| is_distinctive(value)))
    }

    /// Knows plain words too. For short excerpts that will be published.
    pub fn strict<'a>(texts: impl IntoIterator<Item = Cow<'a, str>>) -> Self {
        Self::knowing(values(texts))
    }

    pub fn of(run: &Run) -> Self {
        let around = run.prompts.iter().map(|prompt| &prompt.text).chain([&run.system_prompt, &run.verdict.output]);
        let in_steps = parallel::map(run.steps.len(), &run.steps, |step| Vec::from_iter(values(texts(step))));
        let all = values(around.flat_map(windows)).chain(in_steps.into_iter().flatten());
        Self::knowing(all.filter(|value| is_distinctive(value)))
    }

    fn knowing(values: impl Iterator<Item = String>) -> Self {
        let known = BTreeSet::from_iter(values);
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self {
            finder: (!known.is_empty()).then(|| builder.build(&known).expect("a log has a limit on its size")),
            known,
        }
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text = redact(text);
        let (mut hidden, mut at) = (String::new(), 0);
        for found in self.finder.iter().flat_map(|finder| finder.find_iter(&*text)) {
            let is_name = |c: char| c.is_alphanumeric() || c == '_';
            // `test_password` is no secret inside `test_password_reset`.
            let is_part_of_a_name = text[found.range()].chars().all(|c| c.is_alphabetic() || c == '_')
                && text[found.end()..].starts_with(is_name);
            if !is_part_of_a_name {
                hidden.extend([&text[at..found.start()], MARKER]);
                at = found.end();
            }
        }
        if at == 0 { text } else { (hidden + &text[at..]).into() }
    }

    /// For text that may have been cut short, since half a secret is not recognised.
    pub fn redact_cut(&self, text: &str) -> String {
        let mended = text.split_inclusive('…').map(|piece| {
            let start = match piece.strip_suffix('…') {
                Some(kept) => self.known_at_end(kept).or_else(|| likely_at_end(kept)),
                // An exact quote is cut without a mark.
                None => self.known_at_end(piece).filter(|&start| !self.known.contains(&piece[start..])),
            };
            start.map_or(piece.into(), |start| Cow::from(format!("{}{MARKER}…", &piece[..start])))
        });
        self.redact(&mended.collect::<String>()).into_owned()
    }

    /// Where `kept` starts to spell a known secret that it does not go beyond.
    fn known_at_end(&self, kept: &str) -> Option<usize> {
        let opens_known = |tail: &str| {
            let next = self.known.range::<str, _>((Bound::Included(tail), Bound::Unbounded)).next();
            next.is_some_and(|secret| secret.starts_with(tail))
        };
        let longest = if self.known.is_empty() { 0 } else { LONGEST_CUT };
        let mut starts = kept.len().saturating_sub(longest)..kept.len().saturating_sub(SHORTEST - 1);
        starts.find(|&start| kept.get(start..).is_some_and(opens_known))
    }
}

/// Where a secret starts that would run across the end of `kept`, given a likely continuation.
fn likely_at_end(kept: &str) -> Option<usize> {
    const CONTINUATION: &str = "A1B2C3D4E5F6G7H8I9J0K1L2M3N4O5P6Q7R8S9T0@";
    let secret = find(&format!("{kept}{CONTINUATION}")).pop()?;
    let (before, half) = kept.split_at_checked(secret.range.start)?;
    // The continuation would also make a secret of a host, a port, or any word of a sentence about a password.
    let is_harmless = before.ends_with("://")
        || half.bytes().all(|byte| byte.is_ascii_digit())
        || half.len() < SHORTEST && half.chars().all(char::is_alphabetic) && before.ends_with(' ');
    (secret.range.end > kept.len() && !is_harmless).then_some(secret.range.start)
}

fn is_distinctive(value: &str) -> bool {
    value.len() >= 12 || !value.chars().all(char::is_alphabetic)
}

fn values<'a>(texts: impl IntoIterator<Item = Cow<'a, str>>) -> impl Iterator<Item = String> {
    let values = texts.into_iter().filter(|text| text.len() > SHORTEST).flat_map(|text| {
        find(&text).into_iter().flat_map(move |Secret { range, .. }| {
            // The text may be JSON.
            [text[range.clone()].to_owned(), unescape(&text[range]).into_owned()]
        })
    });
    values.filter(|value| value.len() >= SHORTEST)
}

fn texts(step: &Step) -> impl Iterator<Item = Cow<'_, str>> {
    // An argument can be a secret by its name, which only the call's whole input shows.
    let may_name_one = |call: &&Call| call.args.iter().any(|arg| has_cue(&arg.name) || arg.name == "value");
    let inputs = step.calls.iter().filter(may_name_one).map(|call| &call.input);
    step.texts().chain(step.reply.as_ref().map(|reply| &reply.text)).chain(inputs).flat_map(windows)
}

/// A huge output is searched a piece at a time, or it would be held three times. The overlap holds a private key.
fn windows(text: &Text) -> impl Iterator<Item = Cow<'_, str>> {
    text.windows(512 * 1024, 32 * 1024)
}
