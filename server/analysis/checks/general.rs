//! The error that an output shows: its most telling line, its kind and its stack frames.

use super::frames::Stack;
use super::{Failure, FailureKind};
use crate::phrases::Phrases;

const LONGEST_LINE: usize = 400;

/// How much a line tells, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Mention,
    FailedTest,
    Compiler,
    Panic,
    Expectation,
    Exception,
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, line: &str) -> Self {
        Self { kind, line: without_tags(line), message: without_tags(line), ..Self::default() }
    }

    /// The most telling error in `output`, if any line looks like one.
    pub fn find(output: &str) -> Option<Self> {
        let mut best: Option<(Rank, &str)> = None;
        let (mut stack, mut previous) = (Stack::default(), "");
        for line in output.lines().map(str::trim_ascii).filter(|line| !line.is_empty()) {
            let line = &line[..line.floor_char_boundary(LONGEST_LINE)];
            let (text, so_far) = (without_margin(line), best.map(|(rank, _)| rank));
            // Some errors are only known as such by the place that follows them.
            let found = if text.starts_with("--> ") && previous.starts_with("error") {
                Some((Rank::Compiler, previous))
            } else if (text.starts_with("at ") || text.starts_with("❯ ")) && previous.starts_with("Error: ") {
                Some((Rank::Exception, previous))
            } else {
                rank_of(line, text, previous).map(|rank| (rank, text))
            };
            // An exception is explained by its last line, a compiler's or a shell's output by its first.
            if let Some((_, error)) = found.filter(|&(rank, _)| Some(rank) > so_far || rank == Rank::Exception) {
                best = found;
                stack.restart(error);
            }
            stack.read(text);
            previous = text;
        }
        let (rank, line) = best?;
        let message = message(line, &output[line.as_ptr().addr() - output.as_ptr().addr()..]);
        // A library often wraps a failed download in an error of its own.
        let is_wrapped = line.starts_with("OSError") && (line.contains("Can't load") || line.contains("download"));
        let kind = match rank {
            _ if is_wrapped => FailureKind::Network,
            Rank::Panic => kind_of(message, rank),
            _ => kind_of(line, rank),
        };
        let frames = if rank >= Rank::Compiler { stack.frames() } else { Vec::new() };
        Some(Self {
            positions: frames,
            message: without_tags(message),
            ..Self::new(kind, message.lines().next().unwrap_or(line).trim_ascii_end())
        })
    }

    pub(crate) fn from_last_line(output: &str) -> Self {
        let line = output.lines().map(str::trim_ascii).rfind(|line| !line.is_empty()).unwrap_or_default();
        let line = &line[..line.floor_char_boundary(LONGEST_LINE)];
        Self::new(kind_of(line, Rank::Mention), line)
    }
}

fn without_tags(line: &str) -> String {
    line.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>").to_owned()
}

fn is_exception(line: &str) -> bool {
    let name =
        &line[..line.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')).count()];
    let is_class = ["Error", "Exception", "DoesNotExist", "Interrupt", "ImproperlyConfigured", "ComparisonFailure"]
        .iter()
        .any(|end| name.len() > end.len() && name.ends_with(end));
    let rest = &line[name.len()..];
    is_class && (rest.is_empty() || rest.starts_with(':') || rest.starts_with(" [") && rest.contains("]: "))
}

/// `line` without what pytest, Maven, TAP and the JVM print before an error.
fn without_margin(line: &str) -> &str {
    let text = ["E ", "[ERROR] "].iter().find_map(|margin| line.strip_prefix(margin)).map_or(line, str::trim_start);
    let thrown = match text.strip_prefix("Exception in thread \"") {
        Some(rest) => rest.split_once("\" ").map(|(_, thrown)| thrown),
        None => text.strip_prefix("# ").filter(|it| it.starts_with('/') || is_exception(it)),
    };
    thrown.or_else(|| text.strip_prefix('[')?.strip_suffix(']')).unwrap_or(text)
}

/// `text` is `line` without its margin.
fn rank_of(line: &str, text: &str, previous: &str) -> Option<Rank> {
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
        "undefined reference",
        "✗",
        "❌",
    ]);
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let holds = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    // Go names a place and no severity: with a column for its compiler, and without one for a test's message.
    let go = text.split_once(": ").map(|(place, _)| place).filter(|place| {
        place.ends_with(|c: char| c.is_ascii_digit()) && place.contains(".go:") && !place.contains([' ', '\t'])
    });
    Some(if is_exception(text) || starts(&["Error: Transform failed"]) {
        Rank::Exception
    } else if line.starts_with("E  ")
        || starts(&["expect(received)", "expect(jest.fn())"])
        || previous.starts_with("failureType: ") && starts(&["error: "])
        || go.is_some() && previous.starts_with("--- FAIL")
    {
        Rank::Expectation
    } else if starts(&["panic: "]) {
        Rank::Panic
    } else if go.is_some_and(|place| place.matches(':').count() == 2) {
        Rank::Compiler
    } else if !MARKS.occur_in(line) {
        return None;
    } else if holds(&["panicked at"]) {
        Rank::Panic
    } else if starts(&["error["]) || holds(&[": error", "- error TS", ".java:[", "undefined reference to"]) {
        Rank::Compiler
    } else if starts(&["FAIL", "--- FAIL", "✗", "❌"]) || line.ends_with("FAILED") || line.ends_with("FAIL") {
        Rank::FailedTest
    } else {
        Rank::Mention
    })
}

/// What `line` has to say, with the lines that complete it. `rest` is the output from `line` on.
fn message<'a>(line: &'a str, rest: &'a str) -> &'a str {
    const DETAILS: [&str; 4] = ["left: ", "right: ", "Expected", "Received"];
    let mut following = rest.lines().skip(1).take(6).map(str::trim_ascii).filter(|line| !line.is_empty());
    let only_announces = line.ends_with(':') && line.contains("panicked at") || line == "error: |-";
    let first = if only_announces { following.next().unwrap_or(line) } else { line };
    let mut last = first;
    if ["equal:", " error:", "cannot find symbol"].iter().any(|end| first.ends_with(end)) {
        last = following.next().filter(|next| !next.starts_with("E ")).unwrap_or(last);
    }
    last = following.take_while(|next| DETAILS.iter().any(|start| next.starts_with(start))).last().unwrap_or(last);
    let at = |part: &str| part.as_ptr().addr() - rest.as_ptr().addr();
    let message = &rest[at(first)..at(last) + last.len()];
    &message[..message.floor_char_boundary(LONGEST_LINE)]
}

fn kind_of(line: &str, rank: Rank) -> FailureKind {
    use FailureKind::*;
    const KINDS: [(FailureKind, &[&str]); 8] = [
        (Assertion, &["assert"]),
        (
            Syntax,
            &["syntaxerror", "indentationerror", "taberror", "syntax error", "unexpected eof", "transform failed"],
        ),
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
        None if matches!(rank, Rank::Exception | Rank::Panic)
            || lower.contains("panicked")
            || lower.contains("segmentation fault") =>
        {
            Exception
        }
        None if rank == Rank::Compiler => Syntax,
        None if matches!(rank, Rank::FailedTest | Rank::Expectation) => Assertion,
        None if lower.ends_with(": not found") => MissingDependency,
        None => Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_the_telling_line_and_its_frames() {
        let compiler = Failure::find("a.c:3:1: error: expected ';'\na.c:9:1: error: more\nmake: *** Error 1").unwrap();
        assert_eq!((compiler.kind, &*compiler.line), (FailureKind::Syntax, "a.c:3:1: error: expected ';'"));
    }

    #[test]
    fn reads_each_toolchain() {
        use FailureKind::*;
        for (output, kind, message, innermost) in [
            (
                "thread 'a' panicked at t/a.rs:4:5:\nassertion failed\n left: 6\n right: 4\nnote: x",
                Assertion,
                "assertion failed\n left: 6\n right: 4",
                "t/a.rs",
            ),
            (
                "warning: unused\n --> b.rs:1:1\nerror: unclosed\n --> a.rs:2:1\nerror: more\n --> c.rs:2:1",
                Syntax,
                "error: unclosed",
                "a.rs",
            ),
            (
                "FAIL a.js\nexpect(received).toBe(expected)\n\nExpected: 4\nat f (a.js:4:2)",
                Assertion,
                "expect(received).toBe(expected)\n\nExpected: 4",
                "a.js",
            ),
            (
                "AssertionError [ERR_ASSERTION]: not equal:\n\n6 !== 4\nat f (a.js:5:1)",
                Assertion,
                "AssertionError [ERR_ASSERTION]: not equal:\n\n6 !== 4",
                "a.js",
            ),
            (
                "Error: empty\nat f (node_modules/x/i.js:1:1)\nat g (file:///a.mjs:2:1)\nat b.js:3:1",
                Exception,
                "Error: empty",
                "/a.mjs",
            ),
            (
                "# /a.js:3\n# n * *\n# SyntaxError: Unexpected\nat f (b.js:1:1)",
                Syntax,
                "SyntaxError: Unexpected",
                "/a.js",
            ),
            (
                "SyntaxError: /a.js: Unexpected token (3:1)",
                Syntax,
                "SyntaxError: /a.js: Unexpected token (3:1)",
                "/a.js",
            ),
            (
                "Error: Transform failed with 1 error:\nUnexpected\n╭─[ a.ts:2:14 ]",
                Syntax,
                "Error: Transform failed with 1 error:\nUnexpected",
                "a.ts",
            ),
            ("failureType: 'x'\nerror: |-\n  too small\ncode: 'x'", Assertion, "too small", ""),
            ("a.ts(2,14): error TS1109: Expected.", Syntax, "a.ts(2,14): error TS1109: Expected.", "a.ts"),
            ("--- FAIL: TestA (0s)\n a_test.go:5: got 6\nFAIL", Assertion, "a_test.go:5: got 6", "a_test.go"),
            (
                "# a\n./a.go:9:14: undefined: Half\nFAIL\ta [build failed]",
                Syntax,
                "./a.go:9:14: undefined: Half",
                "./a.go",
            ),
            (
                "[ERROR] COMPILATION ERROR :\n[ERROR] /A.java:[8,2] cannot find symbol\n symbol: f",
                Syntax,
                "/A.java:[8,2] cannot find symbol\n symbol: f",
                "/A.java",
            ),
            (
                "Exception in thread \"main\" a.BadException: x\n\tat A.f(A.java:3)\n\tat B.g(B.java:9)",
                Exception,
                "a.BadException: x",
                "A.java",
            ),
            (
                "a.c:(.text+0x4): undefined reference to `f'\ncollect2: error: ld",
                Syntax,
                "a.c:(.text+0x4): undefined reference to `f'",
                "",
            ),
            (
                "t.py:1: in <module>\nE     File \"a.py\", line 2\nE   SyntaxError: bad",
                Syntax,
                "SyntaxError: bad",
                "a.py",
            ),
        ] {
            let found = Failure::find(output).unwrap();
            assert_eq!(
                (found.kind, &*found.message, found.positions.first().map_or("", |it| &it.path)),
                (kind, message, innermost)
            );
            assert_eq!(Some(&*found.line), message.lines().next());
        }
    }

    #[test]
    fn a_search_of_go_code_is_no_error() {
        assert_eq!(Failure::find("a.go:12:\tSize: 3,\na.go:20:outer: for {"), None);
    }
}
