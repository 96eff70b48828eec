//! Making text fit to keep and to share: no secrets, nothing invisible, one short line.

use trajlint_analysis::secrets::Redactor;
use trajlint_model::one_line;

/// In characters.
pub(crate) const LONGEST_TEXT: usize = 1500;

pub(crate) fn scrub(text: &mut String, redactor: &Redactor) {
    text.retain(|character| !is_invisible(character));
    *text = one_line(&redactor.redact(text), LONGEST_TEXT);
}

/// Characters that hide or reorder text for whoever reviews a bundle.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}
