//! The languages that there is a grammar for, and parsing with it.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Bash,
    Python,
    /// The TSX grammar serves for JavaScript and TypeScript too. All that it lacks is the old `<T>value` cast.
    Script,
    Go,
    Rust,
}

thread_local! {
    /// A parser keeps its buffers from one text to the next.
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Language {
    pub fn of_path(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "py" | "pyi" => Some(Self::Python),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Self::Script),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// `None` if it takes far more work than a text of this length should. Work is counted and not timed, so that the
    /// answer is the same on any machine.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Bash => tree_sitter_bash::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Script => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        };
        // The parser reports once in a hundred operations.
        let mut reports_left = 20 + text.len() / 20;
        let mut on_progress = |_: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        PARSER.with_borrow_mut(|parser| {
            // This also drops a parse that was given up.
            parser.set_language(&grammar.into()).ok()?;
            let options = ParseOptions::new().progress_callback(&mut on_progress);
            parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
        })
    }
}

pub fn children(node: Node) -> Vec<Node> {
    if node.child_count() == 0 { Vec::new() } else { node.children(&mut node.walk()).collect() }
}
