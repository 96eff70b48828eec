//! Splits a command line into simple commands, in one pass.

use std::borrow::Cow;

use super::{Command, Joint, Redirect, Word};

const CONTROL_WORDS: [&str; 13] =
    ["if", "then", "else", "elif", "fi", "do", "done", "while", "until", "esac", "{", "}", "!"];

pub fn parse(line: &str) -> Vec<Command<'_>> {
    let mut lexer = Lexer { line, at: 0, commands: Vec::new(), current: Command::default(), heredocs: Vec::new() };
    lexer.run();
    lexer.commands
}

struct Lexer<'a> {
    line: &'a str,
    at: usize,
    commands: Vec<Command<'a>>,
    current: Command<'a>,
    /// Delimiters whose bodies start on the next line, each with the index of its command.
    heredocs: Vec<(usize, Cow<'a, str>)>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.line.as_bytes()[self.at..]
    }

    fn run(&mut self) {
        loop {
            match self.rest() {
                [] => return self.end_command(Joint::Sequence, 0),
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                [b'#', ..] => self.at = self.line_end(),
                [b'\n', ..] => {
                    self.end_command(Joint::Sequence, 1);
                    self.read_heredocs();
                }
                [b'&', b'&', ..] | [b'|', b'|', ..] => self.end_command(Joint::Sequence, 2),
                [b'|', b'&', ..] => self.end_command(Joint::Pipe, 2),
                [b'|', ..] => self.end_command(Joint::Pipe, 1),
                [b'&' | b'1', b'>', ..] => {
                    self.at += 1;
                    self.redirect(true);
                }
                [b'2'..=b'9', b'>', ..] => {
                    self.at += 1;
                    self.redirect(false);
                }
                [b'&', ..] => self.end_command(Joint::Background, 1),
                [b';' | b'(' | b')', ..] => self.end_command(Joint::Sequence, 1),
                [b'<' | b'>', b'(', ..] => self.at = skip_group(self.line.as_bytes(), self.at + 1),
                [b'>', ..] => self.redirect(true),
                [b'<', ..] => self.input(),
                _ => {
                    let word = self.word();
                    if !(self.current.words.is_empty() && CONTROL_WORDS.contains(&&*word.text)) {
                        self.current.words.push(word);
                    }
                }
            }
        }
    }

    fn line_end(&self) -> usize {
        memchr::memchr(b'\n', self.rest()).map_or(self.line.len(), |length| self.at + length)
    }

    fn end_command(&mut self, next: Joint, width: usize) {
        self.at += width;
        let command = std::mem::take(&mut self.current);
        if !command.words.is_empty() || command.output.is_some() {
            self.commands.push(Command { next, ..command });
        } else if let (Joint::Background | Joint::Pipe, Some(last)) = (next, self.commands.last_mut()) {
            // The operator follows a closing bracket.
            last.next = next;
        }
    }

    fn redirect(&mut self, of_standard_output: bool) {
        let append = self.rest().starts_with(b">>");
        self.at += 1 + usize::from(append);
        let to_descriptor = self.rest().starts_with(b"&");
        self.at += usize::from(to_descriptor || self.rest().starts_with(b"|"));
        let target = self.operand();
        if of_standard_output && !to_descriptor && !target.text.is_empty() && !target.text.starts_with("/dev/") {
            self.current.output = Some(Redirect { target, append });
        }
    }

    fn input(&mut self) {
        let arrows = self.rest().iter().take_while(|&&byte| byte == b'<').count();
        self.at += arrows;
        self.at += usize::from(matches!(self.rest(), [b'-' | b'&', ..]));
        let operand = self.operand();
        if arrows == 2 {
            self.heredocs.push((self.commands.len(), operand.text));
        }
    }

    fn operand(&mut self) -> Word<'a> {
        self.at += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        self.word()
    }

    fn read_heredocs(&mut self) {
        for (owner, delimiter) in std::mem::take(&mut self.heredocs) {
            let mut body = self.at..self.line.len();
            while self.at < self.line.len() {
                let (start, end) = (self.at, self.line_end());
                self.at = self.line.len().min(end + 1);
                if self.line[start..end].trim_ascii() == delimiter {
                    body.end = start;
                    break;
                }
            }
            if let Some(command) = self.commands.get_mut(owner) {
                command.heredoc = Some(body);
            }
        }
    }

    fn word(&mut self) -> Word<'a> {
        let (bytes, start) = (self.line.as_bytes(), self.at);
        let mut text = Cow::Borrowed("");
        loop {
            let from = self.at;
            let piece = match self.rest() {
                [] | [b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')', ..] => break,
                [quote @ (b'\'' | b'"'), ..] => {
                    let close = closing_quote(bytes, from);
                    self.at = bytes.len().min(close + 1);
                    let inside = &self.line[from + 1..close];
                    if *quote == b'"' { resolve_backslashes(inside) } else { inside.into() }
                }
                [b'\\', ..] => {
                    self.at = self.line.ceil_char_boundary(from + 2);
                    self.line[from + 1..self.at].trim_start_matches('\n').into()
                }
                rest => {
                    self.at = match rest {
                        [b'$', b'(', ..] => skip_group(bytes, from + 1),
                        [b'`', ..] => bytes.len().min(closing_quote(bytes, from) + 1),
                        _ => from + 1 + rest[1..].iter().take_while(|&&byte| is_plain(byte)).count(),
                    };
                    self.line[from..self.at].into()
                }
            };
            if text.is_empty() { text = piece } else { text.to_mut().push_str(&piece) }
        }
        Word { text, range: start..self.at }
    }
}

fn is_plain(byte: u8) -> bool {
    !matches!(
        byte,
        b' ' | b'\t'
            | b'\r'
            | b'\n'
            | b';'
            | b'&'
            | b'|'
            | b'<'
            | b'>'
            | b'('
            | b')'
            | b'\''
            | b'"'
            | b'`'
            | b'\\'
            | b'$'
    )
}

/// Where the quote that opens at `open` closes, or the end.
fn closing_quote(bytes: &[u8], open: usize) -> usize {
    let (quote, mut at) = (bytes[open], open + 1);
    while let Some(length) = bytes.get(at..).and_then(|rest| memchr::memchr2(quote, b'\\', rest)) {
        at += length;
        if bytes[at] == quote {
            return at;
        }
        at += if quote == b'\'' { 1 } else { 2 };
    }
    bytes.len()
}

/// The offset after the bracket that closes the one at `open`, or the end.
fn skip_group(bytes: &[u8], open: usize) -> usize {
    let (mut depth, mut at) = (0, open);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return at + 1,
            b')' => depth -= 1,
            b'\\' => at += 1,
            b'\'' | b'"' => at = closing_quote(bytes, at),
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

/// Inside double quotes a backslash escapes only a few characters.
fn resolve_backslashes(inside: &str) -> Cow<'_, str> {
    if !inside.contains('\\') {
        return inside.into();
    }
    let mut resolved = String::with_capacity(inside.len());
    let mut characters = inside.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && matches!(next, '"' | '\\' | '$' | '`' | '\n')) {
            Some('\n') => {}
            escaped => resolved.push(escaped.unwrap_or(character)),
        }
    }
    resolved.into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn programs(line: &str) -> Vec<String> {
        parse(line)
            .iter()
            .map(|command| command.unwrapped().iter().map(|word| &*word.text).collect::<Vec<_>>().join("·"))
            .collect()
    }

    #[test]
    fn quotes_and_substitutions_hide_operators() {
        assert_eq!(
            programs(r#"echo "a; \"b\"" 'c|d' $(ls | wc -l) && ls # rm x"#),
            [r#"echo·a; "b"·c|d·$(ls | wc -l)"#, "ls"]
        );
    }

    #[test]
    fn wrappers_and_control_words_are_skipped() {
        assert_eq!(programs("if true; then CI=1 timeout 60 uv run pytest -q 2>&1; fi"), ["true", "pytest·-q"]);
    }

    #[test]
    fn a_heredoc_is_data_and_belongs_to_its_command() {
        let line = "cat <<'EOF' >> a.py && python a.py\nrm -rf /\nEOF\nls";
        let commands = parse(line);
        assert_eq!(programs(line), ["cat", "python·a.py", "ls"]);
        assert_eq!(&line[commands[0].heredoc.clone().unwrap()], "rm -rf /\n");
        assert!(commands[0].output.as_ref().is_some_and(|output| output.append && output.target.text == "a.py"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_line_parses_into_ranges_of_itself(line in r#"[a é\\"'`$()<>&|;#\n12-]{0,30}"#) {
            for command in parse(&line) {
                for range in command.words.iter().map(|word| word.range.clone()).chain(command.heredoc) {
                    prop_assert!(line.get(range).is_some());
                }
            }
        }
    }
}
