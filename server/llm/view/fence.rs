//! Keeping trace text from posing as anything else: no escape codes, and none of the tags that fence it.

/// Every tag that a prompt uses.
const TAGS: &[&str] = &[
    "trace",
    "step",
    "task",
    "verifier",
    "reference",
    "user",
    "notes",
    "lookup",
    "report",
    "policy",
    "earlier",
    "diff",
];

/// Stands for the `<` of one of [`TAGS`] inside trace text.
pub const DEFUSED_BRACKET: char = '‹';

pub fn defuse(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
    let mut defused = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        defused.push(if character == '<' && opens_tag(&text[at + 1..]) { DEFUSED_BRACKET } else { character });
    }
    defused
}

/// Text that a model has copied, with its tags as they were.
pub fn restore(text: &str) -> String {
    let is_defused = |at: usize, c: char| c == DEFUSED_BRACKET && opens_tag(&text[at + c.len_utf8()..]);
    text.char_indices().map(|(at, c)| if is_defused(at, c) { '<' } else { c }).collect()
}

fn opens_tag(rest: &str) -> bool {
    let rest = rest.strip_prefix('/').unwrap_or(rest).as_bytes();
    TAGS.iter().any(|tag| {
        let is_named = rest.get(..tag.len()).is_some_and(|name| name.eq_ignore_ascii_case(tag.as_bytes()));
        is_named && !rest.get(tag.len()).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_')
    })
}
