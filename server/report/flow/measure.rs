//! Fitting text into pixels. SVG does not wrap, and the reader's font is unknown, so widths are generous estimates.

#[derive(Clone, Copy)]
pub enum Font {
    Prose,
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
        let mut used = 0;
        let over = text.char_indices().find(|&(_, c)| {
            used += self.tenths(c);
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

    /// At most `most` lines, broken between words where there is a choice.
    pub fn wrap(self, mut text: &str, room: u32, most: usize) -> Vec<String> {
        let mut lines = Vec::new();
        while lines.len() + 1 < most && self.fitting(text, room) < text.len() {
            let end = self.fitting(text, room);
            let end = text[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end);
            lines.push(text[..end].to_owned());
            text = text[end..].trim_start();
        }
        lines.push(self.cut(text, room));
        lines
    }
}
