//! Removing terminal control sequences.

use std::borrow::Cow;

/// `text` without colours, cursor movements and hyperlinks. `gh` writes their escape character as `^[`.
pub fn without_colours(text: Cow<'_, str>) -> Cow<'_, str> {
    let text = if text.contains("^[[0m") { text.replace("^[[", "\u{1b}[").into() } else { text };
    if !text.contains('\u{1b}') {
        return text;
    }
    let mut pieces = text.split('\u{1b}');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    plain.extend(pieces.map(after_sequence));
    plain.into()
}

/// `piece` follows an escape character.
fn after_sequence(piece: &str) -> &str {
    if let Some(rest) = piece.strip_prefix('[') {
        let rest = rest.trim_start_matches(|c| matches!(c, ' '..='?'));
        return rest.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(rest);
    }
    if piece.starts_with(']') {
        return piece.find(['\u{7}', '\n']).map_or("", |end| piece[end..].trim_start_matches('\u{7}'));
    }
    piece.strip_prefix("(B").or(piece.strip_prefix(['\\', '=', '>'])).unwrap_or(piece)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_and_links_are_dropped() {
        assert_eq!(without_colours("\u{1b}[31;1mFAILED\u{1b}[0m x".into()), "FAILED x");
        assert_eq!(without_colours("^[[32mok^[[0m".into()), "ok");
        assert_eq!(without_colours("\u{1b}]8;;file:///a.ts\u{1b}\\a.ts\u{1b}]8;;\u{1b}\\:3".into()), "a.ts:3");
    }
}
