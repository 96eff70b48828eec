//! The program that a simple command really runs, and its options and operands.

use super::{Word, assignment};

#[derive(Clone, Copy)]
pub struct Command<'a> {
    /// Assignments, wrappers such as `sudo` or `uv run`, the program, and the options that only set up Python or Git.
    pub setup: &'a [Word<'a>],
    /// As written, with its folder. A Python module counts as the program. Empty if there are only assignments.
    pub path: &'a str,
    /// See [`program_name`].
    pub name: &'a str,
    pub arguments: &'a [Word<'a>],
    /// It runs in a container, where paths mean other files.
    pub is_contained: bool,
}

impl<'a> Command<'a> {
    pub fn new(words: &'a [Word<'a>]) -> Self {
        let (mut rest, mut is_contained) = (words, false);
        while let Some(wrapper) = wrapper(rest) {
            rest = &rest[wrapper.words..];
            if wrapper.ends_at_dashes
                && let Some(dashes) = rest.iter().position(|word| word.text == "--")
            {
                rest = &rest[dashes..];
            }
            rest = without_options(rest, wrapper.valued);
            rest = rest.get(wrapper.operands..).unwrap_or_default();
            is_contained |= wrapper.is_container;
        }
        let (path, arguments) = program(rest);
        let setup = &words[..words.len() - arguments.len()];
        Self { setup, path, name: program_name(path), arguments, is_contained }
    }

    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        self.arguments.iter().map(|word| &*word.text)
    }

    pub fn options(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.texts().take_while(|word| *word != "--").filter(|word| word.starts_with('-'))
    }

    /// Whether any of these options is given, alone or as `--name=value`.
    pub fn has(&self, options: &[&str]) -> bool {
        self.options().any(|given| options.contains(&given.split('=').next().unwrap_or(given)))
    }

    /// Whether this one-letter option is given, alone or among others as in `-rf`.
    pub fn has_letter(&self, letter: char) -> bool {
        let is_cluster = |letters: &str| letters.bytes().all(|byte| byte.is_ascii_alphanumeric());
        self.options().any(|option| is_cluster(&option[1..]) && option.contains(letter))
    }

    /// The word after one of these options.
    pub fn word_after(&self, options: &[&str]) -> Option<&'a Word<'a>> {
        let at = self.texts().position(|word| options.contains(&word))?;
        self.arguments.get(at + 1)
    }

    /// The value of one of these options, given as the next word or after `=`.
    pub fn value(&self, options: &[&str]) -> Option<&'a str> {
        let joined = self.options().filter_map(|option| option.split_once('=')).find(|it| options.contains(&it.0));
        joined.map(|(_, value)| value).or_else(|| Some(&*self.word_after(options)?.text))
    }

    /// The arguments that are neither options nor the values of the `valued` ones.
    pub fn operands(&self, valued: &[&str]) -> Vec<&'a Word<'a>> {
        let mut operands = Vec::new();
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            if word.text == "--" {
                operands.extend(words.by_ref());
            } else if valued.contains(&&*word.text) {
                words.next();
            } else if !word.text.starts_with('-') {
                operands.push(word);
            }
        }
        operands
    }

    /// Whether it is set up to outlive the shell that started it.
    pub fn is_detached(&self) -> bool {
        let mut words = self.setup.iter().chain(self.arguments);
        words.any(|word| matches!(&*word.text, "nohup" | "setsid" | "--daemon" | "-daemonize" | "--detach"))
    }
}

/// `python` for `/usr/bin/python3.11`, `.venv\Scripts\python.exe` and `py`.
pub fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = match name.rsplit_once('.') {
        Some((stem, "exe" | "EXE" | "cmd" | "bat")) => stem,
        _ => name,
    };
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "py" | "python" => "python",
        unversioned @ ("pip" | "pypy") => unversioned,
        // As in `npx prettier@3`.
        _ => name.split_once('@').map_or(name, |(package, _)| package),
    }
}

/// The words that run another program.
#[derive(Default)]
struct Wrapper {
    words: usize,
    /// Its options that take a value.
    valued: &'static [&'static str],
    /// How many operands of its own come before the program.
    operands: usize,
    ends_at_dashes: bool,
    is_container: bool,
}

fn wrapper(words: &[Word]) -> Option<Wrapper> {
    const OF_RUNNERS: &[&str] =
        &["-n", "-p", "-e", "--name", "--with", "--python", "--project", "--directory", "--extra", "--group", "--from"];
    const OF_PACKAGES: &[&str] = &["-p", "--package", "--filter", "-F", "--workspace"];
    const OF_DOCKER: &[&str] = &["-e", "--env", "-u", "--user", "-w", "--workdir", "-v", "-p", "--name", "--network"];
    let text = |index: usize| words.get(index).map_or("", |word| &*word.text);
    let plain = |words, valued| Some(Wrapper { words, valued, ..Wrapper::default() });
    let container =
        |words| Some(Wrapper { words, valued: OF_DOCKER, operands: 1, is_container: true, ..Wrapper::default() });
    if assignment(text(0)).is_some() {
        return plain(1, &[]);
    }
    match (program_name(text(0)), text(1), text(2)) {
        ("command", "-v" | "-V", _) | (_, "", _) => None,
        ("time" | "nohup" | "setsid" | "exec" | "stdbuf" | "xvfb-run" | "command" | "builtin" | "&", ..) => {
            plain(1, &[])
        }
        ("sudo" | "env" | "nice" | "cross-env", ..) => plain(1, &["-u", "-n", "-g"]),
        ("timeout" | "gtimeout", ..) => Some(Wrapper { operands: 1, ..plain(1, &["-s", "-k"])? }),
        ("wsl", ..) => plain(1, &["-d", "--distribution", "-u", "--cd"]),
        ("npx" | "bunx" | "pnpx", ..) => plain(1, OF_PACKAGES),
        ("uvx", ..) => plain(1, OF_RUNNERS),
        ("rtk", "test" | "proxy" | "err", _) | ("bundle" | "asdf" | "rbenv" | "pyenv", "exec", _) => plain(2, &[]),
        ("rtk", ..) => plain(1, &[]),
        ("uv" | "poetry" | "pipenv" | "pdm" | "pipx" | "conda" | "micromamba" | "hatch" | "pixi", "run", _) => {
            plain(2, OF_RUNNERS)
        }
        ("coverage", "run", _) => plain(2, &["--source"]),
        ("pnpm" | "npm" | "yarn" | "bun", "exec" | "dlx" | "x", _) => plain(2, OF_PACKAGES),
        ("pnpm", "--filter" | "-F", _) if text(3) == "exec" => plain(4, &[]),
        ("mise", "exec" | "x", _) | ("doppler" | "op" | "dotenvx" | "devbox", "run", _) => {
            Some(Wrapper { words: 2, ends_at_dashes: true, ..Wrapper::default() })
        }
        ("dotenv", ..) => plain(1, &["-e"]),
        ("docker" | "podman", "compose", "exec" | "run") if words.len() > 4 => container(3),
        ("docker" | "podman" | "docker-compose", "exec", _) => container(2),
        _ => None,
    }
}

fn without_options<'a>(mut words: &'a [Word<'a>], valued: &[&str]) -> &'a [Word<'a>] {
    while let Some(option) = words.first().filter(|word| word.text.starts_with('-')) {
        words = words.get(1 + usize::from(valued.contains(&&*option.text))..).unwrap_or_default();
    }
    words
}

fn program<'a>(words: &'a [Word<'a>]) -> (&'a str, &'a [Word<'a>]) {
    let Some((program, mut rest)) = words.split_first() else { return ("", &[]) };
    let name = program_name(&program.text);
    loop {
        rest = match (name, rest.first().map_or("", |word| &word.text), rest) {
            ("python", "-m", [_, module, rest @ ..]) => return (&module.text, rest),
            ("python", "-W" | "-X", [_, _, rest @ ..]) | ("git", "-C" | "-c", [_, _, rest @ ..]) => rest,
            ("python" | "git", "-" | "-c" | "-V" | "--version" | "--help", _) => break,
            ("python" | "git", option, [_, rest @ ..]) if option.starts_with('-') => rest,
            _ => break,
        };
    }
    (&program.text, rest)
}
