//! The error that an output shows: its most telling line, its kind and its stack frames.

use crate::phrases::Phrases;

const MOST_FRAMES: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// The line that says best what went wrong, as printed. Empty if the call printed nothing.
    pub line: String,
    /// The places that its stack trace or compiler message names, innermost last.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub path: String,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailureKind {
    /// A check ran and found the wrong result.
    Assertion,
    Syntax,
    /// The program threw or crashed.
    Exception,
    MissingFile,
    /// A program or a module is not installed.
    MissingDependency,
    Network,
    Permission,
    Timeout,
    /// The tool refused its arguments.
    BadCall,
    Other,
}

impl FailureKind {
    /// Whether it comes from the code that ran, not from its surroundings.
    pub fn is_in_the_code(self) -> bool {
        matches!(self, Self::Assertion | Self::Syntax | Self::Exception)
    }
}

impl Failure {
    /// The most telling error in `output`, if any line looks like one.
    pub fn find(output: &str) -> Option<Self> {
        static MARKS: Phrases = Phrases::new(&[
            "error",
            "fatal",
            "fail",
            "failed",
            "failure",
            "panicked",
            "not found",
            "no such file",
            "denied",
            "timed out",
            "segmentation fault",
            "refused",
            "does not exist",
            "cannot",
            "unable to",
            "could not",
            "killed",
            "✗",
            "❌",
        ]);
        let mut best: Option<(u8, &str)> = None;
        let mut frames = Vec::new();
        for line in output.lines().map(str::trim_ascii) {
            let line = &line[..line.floor_char_boundary(400)];
            frames.extend(Frame::parse(line));
            let exception = line.strip_prefix("E ").map_or(line, str::trim_start);
            let exception = exception.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(exception);
            let rank = if is_exception(exception) {
                5
            } else if line.starts_with("E  ") && best.is_none_or(|(rank, _)| rank < 4) {
                4
            } else if MARKS.occur_in(line) {
                rank_of(line)
            } else {
                continue;
            };
            // An exception is explained by its last line, a compiler's or a shell's output by its first.
            if best.is_none_or(|(best, _)| rank > best || rank == 5) {
                best = Some((rank, exception));
            }
        }
        frames.drain(..frames.len().saturating_sub(MOST_FRAMES));
        // A library often wraps a failed download in an error of its own.
        let is_wrapped =
            |line: &str| line.starts_with("OSError") && (line.contains("Can't load") || line.contains("download"));
        best.map(|(rank, line)| Self {
            kind: if is_wrapped(line) { FailureKind::Network } else { kind_of(line, rank) },
            line: without_tags(line),
            frames: if rank >= 3 { frames } else { Vec::new() },
        })
    }

    pub(super) fn from_last_line(output: &str) -> Self {
        let line = output.lines().map(str::trim_ascii).rfind(|line| !line.is_empty()).unwrap_or_default();
        let line = &line[..line.floor_char_boundary(400)];
        Self { kind: kind_of(line, 0), line: without_tags(line), frames: Vec::new() }
    }

    /// The line without its numbers and addresses, equal for repeats of one error.
    pub fn signature(&self) -> String {
        self.line
            .split(' ')
            .filter(|word| !word.contains("0x"))
            .flat_map(str::chars)
            .filter(|c| !c.is_ascii_digit())
            .take(120)
            .collect()
    }
}

fn without_tags(line: &str) -> String {
    line.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>").to_owned()
}

fn is_exception(line: &str) -> bool {
    let name =
        &line[..line.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')).count()];
    let is_class = ["Error", "Exception", "DoesNotExist", "Interrupt", "ImproperlyConfigured"]
        .iter()
        .any(|end| name.len() > end.len() && name.ends_with(end));
    is_class && (line.len() == name.len() || line[name.len()..].starts_with(':'))
}

fn rank_of(line: &str) -> u8 {
    if line.contains(": error")
        || line.starts_with("error[")
        || line.contains("panicked at")
        || line.contains("- error TS")
    {
        3
    } else if ["FAIL", "✗", "❌"].iter().any(|start| line.starts_with(start))
        || line.ends_with("FAILED")
        || line.ends_with("FAIL")
    {
        2
    } else {
        1
    }
}

fn kind_of(line: &str, rank: u8) -> FailureKind {
    use FailureKind::*;
    const KINDS: [(FailureKind, &[&str]); 8] = [
        (Assertion, &["assert"]),
        (Syntax, &["syntaxerror", "indentationerror", "taberror", "syntax error", "unexpected eof"]),
        (
            MissingDependency,
            &[
                "command not found",
                "no module named",
                "cannot find module",
                "externally-managed",
                "unable to locate package",
                "no matching distribution",
            ],
        ),
        (
            Timeout,
            &[
                "timed out after",
                "timeoutexpired",
                "was killed",
                "exceeded the timeout",
                "exceeding timeout",
                "because it took",
            ],
        ),
        (
            Network,
            &[
                "connection refused",
                "connection reset",
                "connectionerror",
                "connection error",
                "connection aborted",
                "connecterror",
                "econnre",
                "could not resolve",
                "name resolution",
                "network is unreachable",
                "max retries",
                "sslerror",
                "proxyerror",
                "bad gateway",
                "timed out",
                "http error",
                "httperror",
                "service error",
                "failed to connect",
                "unable to fetch",
                "failed to fetch",
                "couldn't connect",
                "not a bot",
            ],
        ),
        (
            MissingFile,
            &["no such file", "does not exist", "filenotfound", "enoent", "can't open file", "file not found"],
        ),
        (Permission, &["permission denied", "eacces", "not permitted"]),
        (
            BadCall,
            &[
                "tool_use_error",
                "inputvalidationerror",
                "no replacement was performed",
                "verification failed",
                "sed: ",
                "could not find the exact",
                "edit was not applied",
                "no exact match",
            ],
        ),
    ];
    let lower = line.to_ascii_lowercase();
    match KINDS.iter().find(|(_, marks)| marks.iter().any(|mark| lower.contains(mark))) {
        Some((kind, _)) => *kind,
        None if rank == 5 || lower.contains("panicked") || lower.contains("segmentation fault") => Exception,
        None if rank == 3 => Syntax,
        None if rank == 2 || rank == 4 => Assertion,
        None if lower.ends_with(": not found") => MissingDependency,
        None => Other,
    }
}

impl Frame {
    /// `File "a.py", line 3`, `a.c:3:1: error`, `--> a.rs:3:1`, `at f (a.js:3:1)` and pytest's `a.py:3: in f`.
    fn parse(line: &str) -> Option<Self> {
        let (path, rest) = match line.strip_prefix("File \"") {
            Some(rest) => rest.split_once("\", line ")?,
            None => {
                let pointed = line
                    .strip_prefix("--> ")
                    .or_else(|| line.strip_prefix("at ").and_then(|call| call.rsplit(['(', ' ']).next()));
                let (path, rest) = pointed.unwrap_or(line).split_once(':')?;
                let is_trace = pointed.is_some() || rest.contains(": in ") || rest.contains("rror");
                (is_trace && path.contains('.') && !path.contains(' ')).then_some((path, rest))?
            }
        };
        Some(Self { path: path.to_owned(), line: rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_the_telling_line_and_its_frames() {
        let python = "Traceback (most recent call last):\n  File \"src/a.py\", line 7, in f\n    raise error\nKeyError: 'x'\nfailed";
        let frames = vec![Frame { path: "src/a.py".into(), line: 7 }];
        assert_eq!(
            Failure::find(python),
            Some(Failure { kind: FailureKind::Exception, line: "KeyError: 'x'".into(), frames })
        );
        let compiler = Failure::find("a.c:3:1: error: expected ';'\na.c:9:1: error: more\nmake: *** Error 1").unwrap();
        assert_eq!((compiler.kind, &*compiler.line), (FailureKind::Syntax, "a.c:3:1: error: expected ';'"));
    }
}
