//! What kind of failure a message describes.

use super::Check;
use super::FailureKind::{self, *};
use super::details::exception_class;
use super::lines::contains_any;

type Table = [(FailureKind, &'static [&'static str])];

/// What compilers and linters say, in lower case. The first kind that matches wins.
const STATIC: &Table = &[
    (
        Unused,
        &[
            "and not used",
            "but not used",
            "never used",
            "never read",
            "never constructed",
            "unused",
            "not accessed",
            "useless assignment",
            "ineffectual assignment",
        ],
    ),
    (
        Duplicate,
        &[
            "redeclared",
            "redeclare",
            "redefinition",
            "already declared",
            "already defined",
            "already been declared",
            "already contains a definition",
            "already defines",
            "duplicate ",
            "multiple definition",
            "defined multiple times",
            "multiple exports",
        ],
    ),
    (
        Undefined,
        &[
            "undefined:",
            " undefined (",
            "undefined reference",
            "undefined symbol",
            "undefined name",
            "undefined variable",
            "undefined function",
            "undefined method",
            "undefined local",
            "is undefined",
            "not defined",
            "undeclared",
            "not declared",
            "cannot find",
            "does not exist",
            "unknown field",
            "unknown type",
            "unresolved",
            "no member",
            "no exported member",
            "no attribute",
            "cannot access attribute",
            "not a known attribute",
            "no field",
            "no method named",
            "no variant",
            "no function or associated",
            "not a member of",
            "is not exported",
            "no matching export",
            "could not be found",
            "does not contain a definition",
            "implicit declaration",
            "failed to resolve",
            "could not resolve",
            "can't resolve",
            "could not be resolved",
            "identifier not found",
            "not loaded and could not",
            "is not in std",
        ],
    ),
    (Type, &["mismatched types", "argument", "expected type", "incompatible", "not assignable"]),
    (
        Syntax,
        &[
            "syntax",
            "parsing error",
            "parse error",
            "unexpected token",
            "unexpected end",
            "unexpected eof",
            "unexpected \"",
            "unterminated",
            "unclosed",
            "' expected",
            " expected.",
            "; expected",
            "} expected",
            ") expected",
            "expected '",
            "expected ‘",
            "expected \"",
            "expected `",
            "expected one of",
            "expected expression",
            "expected statement",
            "expected operand",
            "illegal character",
            "expected declaration",
            "expected identifier",
            "illegal start",
            "reached end of file",
            "missing terminat",
            "closing delimiter",
            "stray ",
            "tokenmissing",
            "mismatcheddelimiter",
            "indentationerror",
            "cannot parse",
            "transform failed",
        ],
    ),
];

/// What running programs say of their code.
const THROWN: &Table = &[
    (Syntax, &["syntaxerror", "indentationerror", "taberror", "syntax error", "unexpected eof", "transform failed"]),
    (
        Undefined,
        &[
            "nameerror",
            "referenceerror",
            "cannot import name",
            "undefinedfunctionerror",
            "uninitialized constant",
            "undefined local variable",
            "does not provide an export",
            "cannot find module '.",
            "cannot find module \".",
            "failed to resolve import \".",
            "attributeerror: module ",
            "nosuchmethoderror",
        ],
    ),
];

/// What anything says of its surroundings.
const SURROUNDINGS: &Table = &[
    (
        MissingDependency,
        &[
            "command not found",
            "no module named",
            "cannot find module",
            "cannot find package",
            "externally-managed",
            "unable to locate package",
            "no matching distribution",
            "no required module provides",
            "missing go.sum entry",
            "cannot load such file",
            "is not recognized as",
            "executable file not found",
            "could not find gem",
            "unchecked dependencies",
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
            "test timed out",
            "exceeded timeout of",
            "test timeout of",
        ],
    ),
    (
        Network,
        &[
            "no such host",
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
    (MissingFile, &["no such file", "does not exist", "filenotfound", "enoent", "can't open file", "file not found"]),
    (
        Permission,
        &["permission denied", "eacces", "operation not permitted", "access is denied", "read-only file system"],
    ),
];

/// What tools say of the way that they were called.
const REFUSED: &Table = &[(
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
        "invalid option",
        "unknown option",
        "unrecognized option",
        "unrecognized arguments",
        "unrecognized subcommand",
        "unknown flag",
        "missing script",
        "script not found",
        "flag provided but not defined",
    ],
)];

/// The kind of `message`, which is without its place and severity.
pub(super) fn of(check: Option<Check>, message: &str) -> FailureKind {
    let lower = message.to_ascii_lowercase();
    let among = |table: &Table| table.iter().find(|(_, marks)| contains_any(&lower, marks)).map(|(kind, _)| *kind);
    // A library often wraps a failed download in an error of its own.
    if message.starts_with("OSError") && contains_any(message, &["Can't load", "download"]) {
        return Network;
    }
    match check {
        Some(Check::Format) => Style,
        Some(Check::Lint) => among(STATIC).filter(|&kind| kind != Type).unwrap_or(Style),
        Some(Check::Build) => match among(SURROUNDINGS) {
            Some(MissingFile) if lower.contains("does not exist") => Undefined,
            Some(MissingDependency) if contains_any(&lower, &["module '.", "module '@/"]) => Undefined,
            Some(Network) if contains_any(&lower, &["resolve \"", "resolve '"]) => Undefined,
            Some(kind) => kind,
            None => among(STATIC).unwrap_or(Type),
        },
        _ if lower.contains("assert") => Assertion,
        Some(Check::Test) if lower.starts_with("expect") => Assertion,
        _ => {
            let is_thrown = exception_class(message).is_some()
                || message.starts_with("** (")
                || message.split(':').next().is_some_and(|class| class.ends_with("Warning"))
                || contains_any(&lower, &["panic", "segmentation fault"]);
            let otherwise = match check {
                _ if is_thrown => Exception,
                Some(Check::Program) => Exception,
                Some(Check::Test) => Assertion,
                _ if lower.ends_with(": not found") => MissingDependency,
                _ => among(REFUSED).unwrap_or(Other),
            };
            among(THROWN).or_else(|| among(SURROUNDINGS)).unwrap_or(otherwise)
        }
    }
}
