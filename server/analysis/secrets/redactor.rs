//! The one policy for text that is sent or exported: no secret shows, by its name, without it, or in part.
//!
//! A view of a run's own text is made from [`Redactor::run`], so nothing is cut before it is redacted. The analysis
//! reads the real text, so that the verdict is the same in every view; its sentences go through [`Redactor::redact`],
//! which also knows what is left of a secret that a quote has cut.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use serde_json::Value;
use trajlint_model::{Run, Step, Text};

use super::assignment::{Bond, is_secret};
use super::{Kind, Secret, find, glimpse, glimpse_back, names, plain, printed};
use crate::parallel;

/// Less than this, in bytes, would be found everywhere by chance.
const SHORTEST: usize = 6;
/// No quote of a log is longer.
const LONGEST_CUT: usize = 2000;
const CUT: char = '…';

/// By default it knows no secret, and hides only what shows itself to be one.
#[derive(Default)]
pub struct Redactor {
    known: BTreeSet<Vec<u8>>,
    /// The same, each from its end to its start.
    reversed: BTreeSet<Vec<u8>>,
    longest: usize,
    finder: Option<AhoCorasick>,
}

/// What to hide. One that is known from elsewhere in the run has no kind.
type Hidden = (Range<usize>, Option<Kind>);

impl Redactor {
    /// Knows the secrets in `texts`.
    pub fn new<'a>(texts: impl IntoIterator<Item = Cow<'a, str>>) -> Self {
        Self::knowing(texts.into_iter().flat_map(|text| values(&text, find(&text))))
    }

    /// Knows the secrets of the whole run.
    pub fn of(run: &Run) -> Self {
        let prompts = run.prompts.iter().map(|prompt| &prompt.text);
        let events = run.events.iter().map(|event| &event.text);
        let others = [&run.system_prompt, &run.verdict.output, &run.ending.detail].into_iter().chain(&run.patch);
        let around = prompts.chain(events).chain(others).flat_map(values_in);
        let in_steps = parallel::map(run.steps.len(), &run.steps, values_in_step);
        Self::knowing(around.chain(in_steps.into_iter().flatten()))
    }

    fn knowing(values: impl Iterator<Item = String>) -> Self {
        let known: BTreeSet<_> = values.map(String::into_bytes).collect();
        if known.is_empty() {
            return Self::default();
        }
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self {
            reversed: known.iter().map(|value| value.iter().rev().copied().collect()).collect(),
            longest: known.iter().map(Vec::len).max().unwrap_or_default().min(LONGEST_CUT),
            finder: Some(builder.build(&known).expect("a log has a limit on its size")),
            known,
        }
    }

    /// `text` with each secret replaced by a marker such as `[redacted password]`.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.hide(text, Vec::new())
    }

    /// Redacts every string in `value`. A member can be a secret by its name.
    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.replace(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(members) => {
                let label = members.get("name").or(members.get("key")).and_then(Value::as_str).map(str::to_owned);
                for (name, mut member) in std::mem::take(members) {
                    let label = label.as_deref().filter(|_| name == "value").unwrap_or(&name);
                    let kind = match &member {
                        Value::String(text) => named(label, text),
                        Value::Number(number) => named(label, &number.to_string()),
                        _ => None,
                    };
                    match kind {
                        Some(kind) => member = marker(Some(kind)).into(),
                        None => self.json(&mut member),
                    }
                    members.insert(self.redact(&name).into_owned(), member);
                }
            }
            _ => {}
        }
    }

    pub(super) fn replace(&self, text: &mut String) {
        if let Cow::Owned(redacted) = self.redact(text) {
            *text = redacted;
        }
    }

    /// `found` are secrets that only the text's place in the run shows.
    pub(super) fn hide<'a>(&self, text: &'a str, mut found: Vec<Secret>) -> Cow<'a, str> {
        found.extend(find(text));
        let mut hidden: Vec<Hidden> = found.into_iter().map(|secret| (secret.range, Some(secret.kind))).collect();
        hidden.extend(self.repeats(text).into_iter().chain(self.remains(text)).map(|range| (range, None)));
        if hidden.is_empty() {
            return text.into();
        }
        hidden.sort_by_key(|(range, kind)| (range.start, kind.is_none()));
        let (mut redacted, mut done) = (String::with_capacity(text.len()), 0);
        for (range, kind) in hidden {
            if range.start >= done {
                redacted.push_str(&text[done..range.start]);
                redacted.push_str(&marker(kind));
            }
            done = done.max(range.end);
        }
        (redacted + &text[done..]).into()
    }

    /// Where known secrets stand whole.
    fn repeats(&self, text: &str) -> Vec<Range<usize>> {
        let Some(finder) = &self.finder else { return Vec::new() };
        let mut ranges = Vec::new();
        for view in plain::views(text) {
            let found = finder.find_iter(&*view.text).map(|found| found.range());
            ranges.extend(found.filter(|range| !is_part_of_a_name(&view.text, range)).map(|it| view.original(it)));
        }
        ranges
    }

    /// What is left of secrets on either side of a cut.
    fn remains(&self, text: &str) -> Vec<Range<usize>> {
        let (mut ranges, mut start) = (Vec::new(), 0);
        for piece in text.split(CUT) {
            let end = start + piece.len();
            if start > 0 {
                ranges.extend(self.known_end(piece).map(|length| start..start + length));
            }
            let opened = match self.known_start(piece) {
                None if end < text.len() => likely_start(piece),
                // An exact quote is cut without a mark, but any text can end with a word.
                Some(at) if end == text.len() && !is_distinctive(&piece[at..]) => None,
                opened => opened,
            };
            ranges.extend(opened.map(|at| start + at..end));
            start = end + CUT.len_utf8();
        }
        ranges
    }

    /// Where `piece` starts to spell a known secret that it does not go beyond.
    fn known_start(&self, piece: &str) -> Option<usize> {
        let mut starts = piece.len().saturating_sub(self.longest)..piece.len().saturating_sub(SHORTEST - 1);
        starts.find(|&start| piece.is_char_boundary(start) && opens_one(&self.known, &piece.as_bytes()[start..]))
    }

    /// How much of the start of `piece` is the end of a known secret.
    fn known_end(&self, piece: &str) -> Option<usize> {
        let head: Vec<u8> = piece.as_bytes()[..piece.len().min(self.longest)].iter().rev().copied().collect();
        let mut lengths = (SHORTEST..=head.len()).rev();
        lengths
            .find(|&length| piece.is_char_boundary(length) && opens_one(&self.reversed, &head[head.len() - length..]))
    }
}

fn opens_one(values: &BTreeSet<Vec<u8>>, start: &[u8]) -> bool {
    let next = values.range::<[u8], _>((Bound::Included(start), Bound::Unbounded)).next();
    next.is_some_and(|value| value.starts_with(start) && value.len() > start.len())
}

fn marker(kind: Option<Kind>) -> String {
    format!("[redacted {}]", kind.map_or("secret", Kind::name))
}

/// `test_password` is no secret inside `test_password_reset`.
fn is_part_of_a_name(text: &str, range: &Range<usize>) -> bool {
    let is_words = text[range.clone()].chars().all(|c| c.is_alphabetic() || c == '_');
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    // A long one can follow a flag, as in `-p`.
    is_words && (text[range.end..].starts_with(is_name) || range.len() < 12 && text[..range.start].ends_with(is_name))
}

/// Where a secret starts that would run across the end of `piece`, given a likely continuation.
fn likely_start(piece: &str) -> Option<usize> {
    const CONTINUATION: &str = "A1B2C3D4E5F6G7H8I9J0K1L2M3N4O5P6Q7R8S9T0@";
    let kept = glimpse_back(piece);
    let secret = find(&format!("{kept}{CONTINUATION}")).pop()?;
    let (before, half) = kept.split_at_checked(secret.range.start)?;
    // The continuation would also make a secret of a host, a port, or any word of a sentence about a password.
    let is_word = half.chars().all(char::is_alphabetic) && (half.len() < SHORTEST || super::values::is_wordy(half));
    let is_number = half.bytes().all(|byte| byte.is_ascii_digit());
    if secret.range.end <= kept.len() || before.ends_with("://") || is_number || is_word && before.ends_with(' ') {
        return None;
    }
    Some(piece.len() - half.len())
}

/// The kind of secret that `value` is, as a member or an argument of this name.
fn named(name: &str, value: &str) -> Option<Kind> {
    let (name, sense) = names::first_in(name)?;
    is_secret(&name, sense, value, Bond::Literal).then_some(sense.kind())
}

/// Not a plain word, which can mean something else wherever it stands.
fn is_distinctive(value: &str) -> bool {
    value.len() >= 12 || (value.len() >= SHORTEST && !value.chars().all(char::is_alphabetic))
}

/// Whether the secret at `range` is a plain word that someone chose as one. Not if it may be a variable, nor if it also
/// stands nearby for something else, as in `POSTGRES_PASSWORD=postgres`.
fn is_chosen_word(text: &str, range: &Range<usize>) -> bool {
    let (before, word) = (glimpse_back(&text[..range.start]), &text[range.clone()]);
    if word.len() < SHORTEST || !word.bytes().all(|byte| byte.is_ascii_alphabetic()) || names::first_in(word).is_some()
    {
        return false;
    }
    let is_setting = before.trim_end_matches([' ', ':', '=']).ends_with(char::is_uppercase);
    let nearby = format!("{before} {}", glimpse(&text[range.end..])).to_ascii_lowercase();
    (is_setting || before.ends_with(['"', '\''])) && !nearby.contains(&word.to_ascii_lowercase())
}

/// Each way to read the `secrets` of `text`, and each line or cookie of one that has several.
fn values(text: &str, secrets: Vec<Secret>) -> Vec<String> {
    let mut values = Vec::new();
    for Secret { range, kind } in secrets {
        if is_chosen_word(text, &range) {
            values.push(text[range.clone()].to_owned());
        }
        for view in plain::views(&text[range]) {
            if kind != Kind::Password {
                let parts = view.text.split([' ', '\t', '\n', '\r', ';', '=']);
                values.extend(parts.filter(|part| super::values::is_noise(part, 16)).map(str::to_owned));
            }
            if is_distinctive(&view.text) {
                values.push(view.text.into_owned());
            }
        }
    }
    values
}

/// A huge output is searched a piece at a time, or it would be held three times. The overlap holds a private key.
fn values_in(text: &Text) -> impl Iterator<Item = String> {
    let windows = text.windows(512 * 1024, 32 * 1024).filter(|window| window.len() > SHORTEST);
    windows.flat_map(|window| values(&window, find(&window)))
}

fn values_in_step(step: &Step) -> Vec<String> {
    let reply = step.reply.as_ref().map(|reply| &reply.text);
    let mut all: Vec<_> = step.texts().chain(reply).flat_map(values_in).collect();
    for call in &step.calls {
        // An argument can be a secret by its name, which only the call's whole input shows.
        if call.args.iter().any(|arg| arg.name == "value" || names::first_in(&arg.name).is_some()) {
            all.extend(values_in(&call.input));
        }
        if let Some(result) = call.result.as_ref().filter(|_| printed::may_be_in(call)) {
            let output = result.output.decode();
            all.extend(values(&output, printed::secrets(call, &output)));
        }
    }
    all
}
