//! Keeping trace text from posing as anything else: no escape codes, and none of the tags that fence it.

/// Every tag that a prompt uses.
const TAGS: [&str; 9] = ["trace", "step", "task", "verifier", "reference", "user", "notes", "lookup", "report"];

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

fn opens_tag(rest: &str) -> bool {
    let rest = rest.strip_prefix('/').unwrap_or(rest).as_bytes();
    TAGS.iter().any(|tag| {
        let is_named = rest.get(..tag.len()).is_some_and(|name| name.eq_ignore_ascii_case(tag.as_bytes()));
        is_named && !rest.get(tag.len()).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_')
    })
}
