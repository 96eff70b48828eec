//! Enough of the shell's grammar to tell what a command line does. It never fails: agents write broken commands too.

mod lexer;
pub mod sed;

use std::borrow::Cow;
use std::ops::Range;

pub use lexer::parse;

/// A simple command. Control words (`if`, `do`, braces) are dropped, so the commands in a loop appear once.
#[derive(Debug, Default)]
pub struct Command<'a> {
    pub words: Vec<Word<'a>>,
    /// Where standard output goes, if to a file.
    pub output: Option<Redirect<'a>>,
    /// The body of its here-document.
    pub heredoc: Option<Range<usize>>,
    pub next: Joint,
}

#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// With quotes and backslashes resolved; substitutions stay as written.
    pub text: Cow<'a, str>,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub struct Redirect<'a> {
    pub target: Word<'a>,
    pub append: bool,
}

/// What follows a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Joint {
    #[default]
    Sequence,
    Pipe,
    Background,
}

impl<'a> Command<'a> {
    /// The words from the real program on, past assignments and wrappers such as `sudo`, `timeout 60` or `uv run`.
    pub fn unwrapped(&self) -> &[Word<'a>] {
        let mut words = self.words.as_slice();
        while let Some(first) = words.first() {
            let second = words.get(1).map_or("", |word| &word.text);
            let wrapper = match (program_name(&first.text), second) {
                _ if is_assignment(&first.text) => 1,
                ("sudo" | "env" | "time" | "nice" | "nohup" | "setsid" | "exec" | "timeout" | "stdbuf", _) => 1,
                ("npx" | "bunx" | "uvx" | "xvfb-run", _) => 1,
                ("uv" | "poetry" | "pipenv" | "pdm" | "conda" | "micromamba" | "hatch" | "pixi", "run") => 2,
                ("coverage", "run") => 2,
                ("bundle" | "pnpm" | "npm", "exec") => 2,
                _ => break,
            };
            words = &words[wrapper..];
            while let Some(option) =
                words.first().filter(|word| word.text.starts_with(|c: char| c == '-' || c.is_ascii_digit()))
            {
                let takes_value = matches!(&*option.text, "-n" | "-u" | "-p" | "-s" | "-k" | "--with" | "--name");
                words = &words[words.len().min(1 + usize::from(takes_value))..];
            }
        }
        words
    }

    /// The program as written and its arguments, without the options that only set up Python or Git. A Python module
    /// counts as the program.
    pub fn program(&self) -> (&str, &[Word<'a>]) {
        let Some((program, mut rest)) = self.unwrapped().split_first() else { return ("", &[]) };
        loop {
            rest = match (program_name(&program.text), rest.first().map_or("", |word| &word.text), rest) {
                ("python", "-m", [_, module, rest @ ..]) => return (&module.text, rest),
                ("python", "-W" | "-X", [_, _, rest @ ..]) | ("git", "-C" | "-c", [_, _, rest @ ..]) => rest,
                ("python", option, [_, rest @ ..]) if option.len() > 1 && option.starts_with('-') => match option {
                    "-c" | "-V" | "--version" | "--help" => break,
                    _ => rest,
                },
                ("git", "--no-pager", [_, rest @ ..]) => rest,
                _ => break,
            };
        }
        (&program.text, rest)
    }

    /// Whether it is set up to outlive the shell that started it.
    pub fn is_detached(&self) -> bool {
        self.words.iter().any(|word| matches!(&*word.text, "nohup" | "setsid" | "--daemon" | "-daemonize" | "--detach"))
    }
}

/// `python` for `/usr/bin/python3.11`.
pub fn program_name(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if matches!(unversioned, "python" | "pip" | "pypy") { unversioned } else { name }
}

fn is_assignment(word: &str) -> bool {
    let name = word.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    name > 0 && word.as_bytes().get(name) == Some(&b'=')
}
