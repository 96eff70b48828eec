//! Fitting text into pixels. SVG does not wrap, and the reader's font is unknown, so widths are generous estimates.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Font {
    Prose,
    /// Prose with code between backticks.
    Sentence,
    Small,
    Code,
}

impl Font {
    pub fn width(self, text: &str) -> u32 {
        text.chars().map(|c| self.tenths(c)).sum::<u32>().div_ceil(10)
    }

    fn tenths(self, c: char) -> u32 {
        match (self, c) {
            (Self::Small, _) => Self::Prose.tenths(c) * 11 / 13,
            (_, '\u{2e80}'..) => 145,
            (Self::Code, _) => 73,
            (_, 'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' | '/') => 41,
            (_, 'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '"') => 53,
            (_, 'm' | 'w' | 'M' | 'W' | '@' | '%' | '…') => 126,
            (_, 'A'..='Z' | '<' | '>' | '=' | '+' | '&' | '#') => 100,
            _ => 80,
        }
    }

    /// The length in bytes of the longest start of `text` that fits.
    fn fitting(self, text: &str, room: u32) -> usize {
        let (mut used, mut in_code) = (0, false);
        let over = text.char_indices().find(|&(_, c)| {
            let is_mark = c == '`' && self == Self::Sentence;
            in_code ^= is_mark;
            used += if is_mark {
                0
            } else if in_code {
                Self::Code.tenths(c)
            } else {
                self.tenths(c)
            };
            used > room * 10
        });
        over.map_or(text.len(), |(at, _)| at)
    }

    pub fn cut(self, text: &str, room: u32) -> String {
        if self.fitting(text, room) == text.len() {
            return text.to_owned();
        }
        format!("{}…", text[..self.fitting(text, room.saturating_sub(self.width("…")))].trim_end())
    }

    /// At most `most` lines, broken between words where there is a choice. Code that is broken goes on as code.
    pub fn wrap(self, text: &str, room: u32, most: usize) -> Vec<String> {
        let (mut lines, mut rest) = (Vec::new(), text.to_owned());
        while lines.len() + 1 < most && self.fitting(&rest, room) < rest.len() {
            let end = self.fitting(&rest, room);
            let end = rest[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end);
            let mark = if rest[..end].matches('`').count() % 2 == 1 { "`" } else { "" };
            lines.push(rest[..end].to_owned());
            rest = format!("{mark}{}", rest[end..].trim_start());
        }
        lines.push(self.cut(&rest, room));
        lines
    }
}
