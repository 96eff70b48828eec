//! Knowing a run by what happened in it, so that its log can be moved, reformatted or continued.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use trajlint_model::{Call, Run, Step, Text};

/// Sixteen hexadecimal digits. Files are named after these, so nothing else is let in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Hash(String);

impl Hash {
    const DIGITS: usize = 16;

    pub fn of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Self {
        let mut hasher = blake3::Hasher::new();
        parts.into_iter().for_each(|part| _ = hasher.update(part.as_ref()));
        Self(hasher.finalize().to_hex()[..Self::DIGITS].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Enough for a person to name it by.
    pub fn short(&self) -> &str {
        &self.0[..8]
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_hash = text.len() == Self::DIGITS && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if is_hash { Ok(Self(text)) } else { Err("expected 16 hexadecimal digits") }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// See [`Fingerprint::key`].
    pub key: Hash,
    /// How long the run's story was.
    pub bytes: usize,
    /// Of the story.
    pub hash: Hash,
}

impl Fingerprint {
    pub fn new(run: &Run) -> Self {
        let mut bytes = 0;
        let hash = Hash::of(story(run).inspect(|part| bytes += part.len()).map(into_bytes));
        Self { key: Self::key(run), bytes, hash }
    }

    /// What cases are filed under. It is cheap and never changes as a log grows, but several runs can share it.
    pub fn key(run: &Run) -> Hash {
        // A fork repeats its original's history, and must not inherit its verdict.
        let fork = run.fork.map(|fork| fork.kept_steps.to_string()).unwrap_or_default();
        // A task from a file beside the log would be left behind when the log is moved.
        let task = run.task().filter(|task| task.record.file == run.span.file).map(|task| task.text.decode());
        Hash::of([run.id.as_deref().unwrap_or_default(), "\0", &fork, "\0", &task.unwrap_or_default()].map(str::trim))
    }

    /// Whether `run`, which has the same key, is the run that this was taken from, or that run continued.
    pub fn matches(&self, run: &Run) -> bool {
        let mut left = self.bytes;
        let start = story(run).map(into_bytes).map_while(|mut part| {
            (left > 0).then(|| {
                part.truncate(left);
                left -= part.len();
                part
            })
        });
        // Every story begins with the empty one.
        Hash::of(start) == self.hash && (self.bytes > 0 || run.steps.is_empty())
    }
}

fn into_bytes(text: Cow<str>) -> Vec<u8> {
    text.into_owned().into_bytes()
}

/// What was said, called and answered, in an order that a growing log only adds to. So it leaves out the last step's
/// results, which can arrive in any order, and subagents, whose steps are put in between the others.
fn story(run: &Run) -> impl Iterator<Item = Cow<'_, str>> {
    let steps = || run.steps.iter().filter(|step| step.parent.is_none());
    let before = std::iter::once(None).chain(steps().map(Some));
    let texts = before.zip(steps()).flat_map(|(before, step)| {
        let words = [&step.thought, &step.message].into_iter();
        before.into_iter().flat_map(results).chain(words).chain(step.calls.iter().flat_map(arguments))
    });
    texts.map(Text::decode)
}

fn results(step: &Step) -> impl Iterator<Item = &Text> {
    step.calls.iter().filter_map(|call| Some(&call.result.as_ref()?.output))
}

/// Only strings, because other values are spelled differently once a log is reformatted.
fn arguments(call: &Call) -> impl Iterator<Item = &Text> {
    let mut strings: Vec<_> = call.args.iter().filter(|arg| arg.is_string).collect();
    strings.sort_by_key(|arg| &arg.name);
    let is_free_text = call.args.is_empty() && !call.input.head(1).starts_with('{');
    strings.into_iter().map(|arg| &arg.value).chain(is_free_text.then_some(&call.input))
}
