//! One change to a file, in both directions.

use std::borrow::Cow;
use std::ops::Range;

use trajlint_model::CallId;

/// A file's text; `None` where there is no file.
pub type Content = Option<String>;

#[derive(Clone, Debug)]
pub struct Rewrite {
    pub call: CallId,
    /// `None` where the log does not show exactly what was written.
    pub(super) forward: Option<Forward>,
    /// `None` where the log does not show what was overwritten.
    pub(crate) back: Option<Back>,
}

#[derive(Clone, Debug)]
pub(super) enum Forward {
    Replace {
        old: String,
        new: String,
        all: bool,
    },
    /// The range counts lines from 0.
    Lines {
        range: Range<usize>,
        new: String,
    },
    Append(String),
    Whole(Content),
}

#[derive(Clone, Debug)]
pub(crate) enum Back {
    /// `old` became `new`, between `above` and `below` as far as the log shows them.
    Swap {
        above: String,
        old: String,
        new: String,
        below: String,
    },
    Whole {
        old: String,
        new: Content,
    },
}

impl Rewrite {
    /// The file after this change; `None` if the change is not known exactly or does not fit.
    pub fn apply(&self, content: &Content) -> Option<Content> {
        Some(Some(match (self.forward.as_ref()?, content.as_deref()) {
            (Forward::Whole(content), _) => return Some(content.clone()),
            (Forward::Append(new), text) => format!("{}{new}", text.unwrap_or_default()),
            (Forward::Replace { old, new, .. }, None | Some("")) if old.is_empty() => new.clone(),
            (_, None) => return None,
            (Forward::Replace { old, new, all }, Some(text)) => {
                let old = with_line_ends_of(text, old);
                let fits = if *all { text.contains(&*old) } else { only_place(text, &old).is_some() };
                fits.then(|| text.replace(&*old, &with_line_ends_of(text, new)))?
            }
            (Forward::Lines { range, new }, Some(text)) => {
                let lines: Vec<_> = text.split_inclusive('\n').collect();
                let below = lines.get(range.end..).unwrap_or_default();
                [lines.get(..range.start)?, &[&with_line_ends_of(text, new)], below].concat().concat()
            }
        }))
    }

    /// The file without this change; `None` unless what it wrote still stands.
    pub fn revert(&self, content: &Content) -> Option<Content> {
        match self.back.as_ref()? {
            Back::Whole { old, new } => {
                let stands = content.as_deref().map(str::trim_end) == new.as_deref().map(str::trim_end);
                stands.then(|| Some(old.clone()))
            }
            Back::Swap { above, old, new, below } => {
                let text = content.as_deref()?;
                let [above, old, new, below] = [above, old, new, below].map(|part| with_line_ends_of(text, part));
                // Later edits may have changed one side or both, so less and less of the surroundings is asked for.
                let sides = [(&*above, &*below), (&above, ""), ("", &below), ("", "")];
                for (above, below) in sides {
                    let (before, after) = (format!("{above}{old}{below}"), format!("{above}{new}{below}"));
                    let Some(at) = only_place(text, &after).filter(|_| !after.trim().is_empty()) else { continue };
                    let is_undone = before.contains(&after) && text.contains(&before);
                    let rest = &text[at + after.len()..];
                    return (!is_undone).then(|| Some(format!("{}{before}{rest}", &text[..at])));
                }
                None
            }
        }
    }
}

pub(super) fn only_place(text: &str, part: &str) -> Option<usize> {
    text.find(part).filter(|&at| !part.is_empty() && text.rfind(part) == Some(at))
}

/// Agents write line feeds, and their edit tools convert them for a file that uses CRLF.
fn with_line_ends_of<'a>(text: &str, part: &'a str) -> Cow<'a, str> {
    let uses_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    if uses_crlf && !part.contains('\r') { part.replace('\n', "\r\n").into() } else { part.into() }
}
