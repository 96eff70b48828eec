//! From tree-sitter's tree of a Bash line to ours.
//!
//! The grammar hangs a redirection on the whole list before it, and nests a pipeline around that, so lists are
//! flattened to tokens and bound again. The pieces of a line that it cannot parse are taken the same way.

use std::ops::Range;

use tree_sitter::Node;

use super::syntax::{Assembler, Joint, RedirectKind, Statement, Token};
use crate::code::{Language, children};

/// Statements nested deeper than this are left out.
const DEEPEST: usize = 16;
/// Only this many bytes of a line are parsed.
const LONGEST: usize = 32 * 1024;

/// The tree, and whether the line is broken.
pub(super) fn parse(line: &str) -> (Statement, bool) {
    let parsed = &line[..line.floor_char_boundary(LONGEST)];
    let Some(tree) = Language::Bash.parse(parsed) else { return (Statement::NOTHING, true) };
    let root = tree.root_node();
    (statement(parsed, [root], 0), root.has_error() || parsed.len() < line.len())
}

fn statement<'t>(line: &str, nodes: impl IntoIterator<Item = Node<'t>>, depth: usize) -> Statement {
    if depth > DEEPEST {
        return Statement::NOTHING;
    }
    let mut tokens = Tokens { line, depth, assembler: Assembler::default(), word: None, end: 0 };
    // A long chain is a deep tree, so this does not recurse.
    let mut waiting = Vec::from_iter(nodes);
    waiting.reverse();
    while let Some(node) = waiting.pop() {
        if is_flattened(node) {
            waiting.extend(children(node).into_iter().rev());
        } else if !node.byte_range().is_empty() {
            tokens.add(node);
        }
    }
    tokens.end_word();
    tokens.assembler.finish()
}

fn is_flattened(node: Node) -> bool {
    match node.kind() {
        "program" | "list" | "pipeline" | "redirected_statement" | "file_redirect" | "herestring_redirect" => true,
        "command" | "declaration_command" | "unset_command" | "variable_assignments" => true,
        _ => node.is_error() && node.child_count() > 0,
    }
}

struct Tokens<'a> {
    line: &'a str,
    depth: usize,
    assembler: Assembler,
    /// Held back, because the grammar gives some words in pieces.
    word: Option<Range<usize>>,
    /// Of the last node.
    end: usize,
}

impl Tokens<'_> {
    fn add(&mut self, node: Node) {
        let range = node.byte_range();
        let Some(text) = self.line.get(range.clone()) else { return };
        // The tree has no nodes for line feeds.
        let gap = self.line.get(self.end..range.start).unwrap_or_default();
        if self.end > 0 && gap.match_indices('\n').any(|(at, _)| !gap[..at].ends_with('\\')) {
            self.push(Token::End);
        }
        self.end = range.end;
        match node.kind() {
            "comment" | "file_descriptor" => {}
            "&&" => self.push(Token::Joint(Joint::And)),
            "||" => self.push(Token::Joint(Joint::Or)),
            "|" | "|&" => self.push(Token::Pipe),
            "&" => self.push(Token::Background),
            ";" | ";;" | "(" | ")" | "if" | "then" | "elif" | "else" | "fi" | "while" | "do" | "done" => {
                self.push(Token::End)
            }
            "<" | ">" | ">>" | "&>" | "&>>" | "<&" | ">&" | ">|" | "<<<" => self.redirect(range),
            "<&-" | ">&-" => self.end_word(),
            _ => match self.compound(node) {
                Some(compound) => self.push(Token::Compound(compound)),
                None if text.trim().is_empty() => self.push(Token::End),
                None => self.add_word(node),
            },
        }
    }

    fn push(&mut self, token: Token) {
        self.end_word();
        self.assembler.push(token);
    }

    fn redirect(&mut self, operator: Range<usize>) {
        // A digit that stands alone before the operator is its descriptor.
        let has_descriptor = matches!(self.line.as_bytes()[..operator.start], [b'0'..=b'9'] | [.., b' ', b'0'..=b'9']);
        let start = operator.start - usize::from(has_descriptor);
        self.word.take_if(|word| word.start == start);
        self.push(Token::Redirect(RedirectKind::of(&self.line[start..operator.end])));
    }

    fn add_word(&mut self, node: Node) {
        let mut range = node.byte_range();
        if node.kind() == "test_command" {
            range.end = range.start + 1;
        }
        match &mut self.word {
            Some(word) if word.end == range.start => word.end = range.end,
            _ => {
                self.end_word();
                self.word = Some(range);
            }
        }
        let mut waiting = vec![node];
        while let Some(part) = waiting.pop() {
            if matches!(part.kind(), "command_substitution" | "process_substitution") {
                let inner = self.inner(children(part).into_iter().filter(|child| !is_bracket(*child)));
                self.assembler.push(Token::Substitution(*inner));
            } else {
                waiting.extend(children(part).into_iter().rev());
            }
        }
    }

    fn end_word(&mut self) {
        if let Some(word) = self.word.take() {
            self.assembler.push(Token::Word(word));
        }
    }

    fn inner<'t>(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Box<Statement> {
        Box::new(statement(self.line, nodes, self.depth + 1))
    }

    fn compound(&self, node: Node) -> Option<Statement> {
        let inside = || self.inner(children(node).into_iter().filter(|child| !is_bracket(*child)));
        let field = |name| node.child_by_field_name(name);
        let range_of = |name| Some(field(name)?.byte_range()).filter(|range| self.line.get(range.clone()).is_some());
        Some(match node.kind() {
            "subshell" => Statement::Subshell(inside()),
            "compound_statement" if node.child(0)?.kind() == "((" => return None,
            "compound_statement" | "do_group" => *inside(),
            "negated_command" => Statement::Not(inside()),
            "if_statement" => self.branches(&children(node), self.depth),
            "for_statement" => Statement::For {
                variable: range_of("variable")?,
                values: self.values(node),
                body: self.inner(field("body")),
            },
            "while_statement" => Statement::Perhaps(inside()),
            "c_style_for_statement" => Statement::Perhaps(self.inner(field("body"))),
            "case_statement" => {
                let arms = children(node).into_iter().filter(|child| child.kind() == "case_item");
                let body = |arm| self.inner(children(arm).into_iter().skip_while(|child| child.kind() != ")"));
                Statement::Sequence(arms.map(|arm| Statement::Perhaps(body(arm))).collect())
            }
            "function_definition" => Statement::Function { name: range_of("name")?, body: self.inner(field("body")) },
            _ => return None,
        })
    }

    fn values(&self, node: Node) -> Vec<Range<usize>> {
        let mut cursor = node.walk();
        let values = node.children_by_field_name("value", &mut cursor).map(|value| value.byte_range());
        values.filter(|range| self.line.get(range.clone()).is_some()).collect()
    }

    /// `parts` are those of an `if`, or of an `elif` followed by the clauses after it.
    fn branches(&self, parts: &[Node], depth: usize) -> Statement {
        let is_clause = |part: &Node| matches!(part.kind(), "elif_clause" | "else_clause");
        let (own, clauses) = parts.split_at(parts.iter().position(is_clause).unwrap_or(parts.len()));
        let (condition, then) = own.split_at(own.iter().position(|part| part.kind() == "then").unwrap_or(0));
        let otherwise = match clauses {
            [clause, ..] if clause.kind() == "else_clause" => self.inner(children(*clause)),
            [clause, later @ ..] if depth < DEEPEST => {
                Box::new(self.branches(&[&children(*clause), later].concat(), depth + 1))
            }
            _ => Box::new(Statement::NOTHING),
        };
        Statement::If { condition: self.inner(condition.to_vec()), then: self.inner(then.to_vec()), otherwise }
    }
}

fn is_bracket(node: Node) -> bool {
    matches!(node.kind(), "$(" | "<(" | ">(" | "`" | "$`" | "(" | ")" | "{" | "}" | "!" | "until")
}
