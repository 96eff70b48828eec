//! Keeping trace text inert inside a line of Markdown.

/// Characters that move the cursor, break the line or reorder it.
pub(super) fn is_invisible(character: char) -> bool {
    trajlint_model::steers_display(character) && character != '\t'
}

/// One line of Markdown that shows `text` as it stands, with what is between backticks as code.
pub fn sentence(text: &str) -> String {
    let text = text.replace(is_invisible, " ");
    let parts: Vec<_> = text.trim().split('`').collect();
    let mut line = String::with_capacity(text.len());
    for (index, part) in parts.iter().enumerate() {
        match (index % 2 == 1, index + 1 < parts.len()) {
            (true, true) => line += &code(part),
            (true, false) => escape(&format!("'{part}"), &mut line),
            (false, _) => escape(part, &mut line),
        }
    }
    line
}

/// A code span.
fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { crate::words::code(&text.replace(is_invisible, " ")) }
}

/// Escapes no more than it must, because some editors show Markdown as source.
fn escape(text: &str, line: &mut String) {
    for (at, character) in text.char_indices() {
        let (before, after) = (line.chars().next_back(), &text[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '*' | '[' | '<' | '~' | '|' | '$' | '@' => true,
            '_' => !(before.is_some_and(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '&' => !after.starts_with(' '),
            '#' | '>' | '-' | '+' | '=' => before.is_none(),
            // Bare addresses become links too.
            ':' => after.starts_with('/'),
            '.' => line.get(line.len().saturating_sub(3)..).is_some_and(|end| end.eq_ignore_ascii_case("www")),
            _ => false,
        };
        if is_markup {
            line.push('\\');
        }
        line.push(character);
    }
}
