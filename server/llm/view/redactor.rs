//! Making trace text safe to send: no secrets, no escape codes, and none of the tags that fence it.

use std::borrow::Cow;

use trajlint_analysis::secrets;

/// Every tag that a prompt uses.
const TAGS: [&str; 7] = ["trace", "step", "task", "verifier", "user", "notes", "lookup"];

/// Stands for the `<` of one of [`TAGS`] inside trace text.
pub const DEFUSED_BRACKET: char = '‹';

pub struct Redactor(secrets::Redactor);

impl Redactor {
    pub fn new<'a>(texts: impl Iterator<Item = Cow<'a, str>>) -> Self {
        Self(secrets::Redactor::new(texts))
    }

    pub fn clean(&self, text: &str) -> String {
        let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t' | '\u{1b}'), "");
        let hidden = self.0.redact(&text);
        let mut clean = String::with_capacity(hidden.len());
        for (at, character) in hidden.char_indices() {
            match character {
                '<' if opens_tag(&hidden[at + 1..]) => clean.push(DEFUSED_BRACKET),
                '\u{1b}' => {}
                _ => clean.push(character),
            }
        }
        clean
    }

    /// For text that was cut short with `…`. Half a secret is not recognised, so the cut word is dropped.
    pub fn clean_cut(&self, text: &str) -> String {
        let pieces = text.split_inclusive('…').map(|piece| match piece.strip_suffix('…') {
            Some(cut) => format!("{}…", cut.trim_end_matches(|c: char| !c.is_whitespace() && c != '`')),
            None => piece.to_owned(),
        });
        self.clean(&pieces.collect::<String>())
    }
}

fn opens_tag(rest: &str) -> bool {
    let rest = rest.strip_prefix('/').unwrap_or(rest).as_bytes();
    TAGS.iter().any(|tag| {
        let is_named = rest.get(..tag.len()).is_some_and(|name| name.eq_ignore_ascii_case(tag.as_bytes()));
        is_named && !rest.get(tag.len()).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_')
    })
}
