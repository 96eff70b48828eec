//! Our own lines: headings, captions and notes. Each takes plain text, with code between backticks.

use trajlint_model::one_line;

use super::Style;
use super::markdown::{is_invisible, sentence};
use super::writer::{Medium, Writer};
use crate::words::code_spans;

impl Writer<'_> {
    /// Opens a part of the run, such as a request.
    pub fn heading(&mut self, text: &str) {
        match self.medium {
            Medium::Document => self.styled_line(&format!("━━ {text}"), Style::Heading),
            Medium::Hover => self.note(text, ""),
        }
    }

    pub fn title(&mut self, text: &str, style: Style) {
        match self.medium {
            Medium::Document => self.styled_line(text, style),
            Medium::Hover => self.note(text, ""),
        }
    }

    /// Says what the next block is.
    pub fn caption(&mut self, text: &str, style: Style) {
        match self.medium {
            Medium::Document => self.styled_line(text, style),
            Medium::Hover => self.out.text += &format!("*{}*\n\n", sentence(text)),
        }
    }

    /// A paragraph that opens with `lead` in bold. Either part may be empty.
    pub fn note(&mut self, lead: &str, rest: &str) {
        self.words(lead, Style::Strong, rest);
        self.space();
    }

    /// What was found at a step, set off from what the step itself says.
    pub fn remark(&mut self, lead: &str, rest: &str) {
        match self.medium {
            Medium::Document => self.words(&format!("▲ {lead}"), Style::Remark, rest),
            Medium::Hover => self.note(lead, rest),
        }
    }

    pub fn item(&mut self, depth: usize, lead: &str, rest: &str) {
        self.bullet(depth, '•', lead, rest);
    }

    pub fn bullet(&mut self, depth: usize, mark: char, lead: &str, rest: &str) {
        self.out.text += &"  ".repeat(depth);
        self.out.text += &match (self.medium, mark) {
            (Medium::Document, _) => format!("{mark} "),
            (Medium::Hover, '•') => "- ".to_owned(),
            (Medium::Hover, _) => format!("- {mark} "),
        };
        self.words(lead, Style::Strong, rest);
    }

    /// A name from the trace, for a title or a caption.
    pub fn name(&self, text: &str, width: usize) -> String {
        let name = one_line(text, width);
        if self.medium == Medium::Document || name.is_empty() { name } else { crate::words::code(&name) }
    }

    /// Ends a paragraph, unless that is done.
    pub fn space(&mut self) {
        if !self.out.text.is_empty() && !self.out.text.ends_with("\n\n") {
            self.out.text.push('\n');
        }
    }

    pub fn styled_line(&mut self, text: &str, style: Style) {
        self.push(&text.replace(is_invisible, " "), Some(style));
        self.out.text.push('\n');
    }

    fn words(&mut self, lead: &str, style: Style, rest: &str) {
        let between = if lead.is_empty() || rest.is_empty() || rest.starts_with(',') { "" } else { " " };
        if self.medium == Medium::Hover {
            let lead = if lead.is_empty() { String::new() } else { format!("**{}**", sentence(lead)) };
            self.out.text += &format!("{lead}{between}{}\n", sentence(rest));
            return;
        }
        self.push(&lead.replace(is_invisible, " "), Some(style));
        self.out.text += between;
        let rest = rest.replace(is_invisible, " ");
        let rest = rest.trim();
        let mut done = 0;
        for (code, _) in code_spans(rest).filter(|&(_, is_code)| is_code) {
            let start = super::excerpt::offset_in(rest, code) - 1;
            self.push(&rest[done..start], None);
            done = start + code.len() + 2;
            self.push(&rest[start..done], Some(Style::Code));
        }
        self.out.text.extend([&rest[done..], "\n"]);
    }
}
