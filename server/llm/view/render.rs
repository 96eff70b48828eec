//! One step at one level of detail.

use std::borrow::Cow;
use std::fmt::Write;

use trajlint_model::one_line;

use super::Inspector;
use super::fence::defuse;
use super::parts::{self, Role};

/// How many bytes to show of each kind of part.
pub struct Detail {
    pub prose: usize,
    pub action: usize,
    pub output: usize,
    pub signal: usize,
}

pub const WHOLE: Detail = Detail { prose: usize::MAX, action: usize::MAX, output: usize::MAX, signal: usize::MAX };

impl Inspector<'_> {
    pub(super) fn render(&self, index: usize, detail: &Detail) -> String {
        let step = &self.run.steps[index];
        let mut text = self.said_before(index, detail.action);
        _ = write!(text, "<step {}", index + 1);
        for (attribute, name) in [("by", &step.agent), ("to", &step.addressee)] {
            text.extend(name.as_ref().map(|name| format!(" {attribute}=\"{}\"", parts::name(name))));
        }
        text.push_str(">\n");
        for part in &self.steps[index] {
            let limit = match part.role {
                Role::Prose => detail.prose,
                Role::Action => detail.action,
                Role::Output => detail.output,
                Role::Signal => detail.signal,
            };
            if limit > 0 {
                _ = writeln!(text, "[{}] {}", part.label, clip(&part.text, limit));
            } else if part.role == Role::Signal && part.label != "result" {
                _ = writeln!(text, "[{}]", part.label);
            }
        }
        text + "</step>\n"
    }

    /// What the user said just before a step, other than the request that the brief shows.
    fn said_before(&self, index: usize, limit: usize) -> String {
        let prompts = &self.run.prompts;
        let from = |steps: usize| prompts.partition_point(|prompt| prompt.steps_before < steps);
        let said =
            (from(index)..from(index + 1)).filter(|&at| prompts[at].kind.is_from_user() && Some(at) != self.request());
        said.map(|at| self.tagged("user", &prompts[at].text.decode(), limit)).collect()
    }

    pub(super) fn tagged(&self, tag: &str, text: &str, limit: usize) -> String {
        format!("<{tag}>\n{}\n</{tag}>\n", clip(defuse(text).trim(), limit))
    }
}

/// The start and the end of `text`, about `limit` bytes together. A very small limit keeps only the start.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    const MARKER: usize = "[… 1000 folded …]".len();
    if text.len() <= limit.saturating_add(MARKER) {
        return text.into();
    }
    if limit < 100 {
        return one_line(text, limit).into();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}[… {} folded …]{}", &text[..head], tail - head, &text[tail..]).into()
}

/// What is wanted stands at the start of a request; harnesses put their standing orders after it.
pub fn head(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}[… the rest is folded …]", &text[..text.floor_char_boundary(limit)]).into()
}

/// The limit for each text at which all fit into `total` bytes. What the short ones leave goes to the long ones.
pub fn share_out(sizes: impl Iterator<Item = usize>, total: usize) -> usize {
    let mut sizes: Vec<_> = sizes.collect();
    sizes.sort();
    let (mut left, mut limit) = (total, 0);
    for (done, size) in sizes.iter().enumerate() {
        limit = (left / (sizes.len() - done)).min(*size);
        left -= limit;
    }
    limit
}
