//! The syntax tree, and how the tokens of any of the parsers become one.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Simple(Simple),
    Sequence(Vec<Statement>),
    /// Joined by `&&` and `||`, from left to right. The first joint is [`Joint::And`].
    Chain(Vec<(Joint, Statement)>),
    Pipeline(Vec<Statement>),
    Background(Box<Statement>),
    Not(Box<Statement>),
    Subshell(Box<Statement>),
    /// Any statement but a simple command, with redirections.
    Redirected(Box<Statement>, Vec<Redirect>),
    If {
        condition: Box<Statement>,
        then: Box<Statement>,
        otherwise: Box<Statement>,
    },
    For {
        variable: Range<usize>,
        values: Vec<Range<usize>>,
        body: Box<Statement>,
    },
    /// It runs any number of times: the body of a `while`, an arm of a `case`.
    Perhaps(Box<Statement>),
    Function {
        name: Range<usize>,
        body: Box<Statement>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Simple {
    /// Assignments included.
    pub words: Vec<Range<usize>>,
    pub redirects: Vec<Redirect>,
    /// What `$(…)` and the like run inside its words.
    pub substitutions: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Redirect {
    pub kind: RedirectKind,
    pub target: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    /// A file or a here-document.
    Input,
    HereString,
    Output,
    Append,
    /// Error messages go to a file.
    Errors,
    /// Output goes to another descriptor.
    Diverted,
    /// Some other descriptor is joined to another, or closed.
    Other,
}

impl RedirectKind {
    /// `operator` is as written, with its descriptor: `>>`, `2>&`.
    pub(super) fn of(operator: &str) -> Self {
        match operator {
            "<" | "0<" => Self::Input,
            "<<<" => Self::HereString,
            ">" | "1>" | ">|" | "&>" | "*>" => Self::Output,
            ">>" | "1>>" | "&>>" | "*>>" => Self::Append,
            ">&" | "1>&" => Self::Diverted,
            "2>" | "2>>" => Self::Errors,
            _ => Self::Other,
        }
    }
}

#[derive(Debug)]
pub(super) enum Token {
    Word(Range<usize>),
    /// The next word is its target.
    Redirect(RedirectKind),
    Substitution(Statement),
    Compound(Statement),
    Pipe,
    Joint(Joint),
    Background,
    /// A semicolon or a line feed.
    End,
}

impl Statement {
    pub(super) const NOTHING: Self = Self::Sequence(Vec::new());

    /// Calls `visit` with each simple command, in the order written.
    pub fn each_simple<'a>(&'a self, visit: &mut impl FnMut(&'a Simple)) {
        match self {
            Self::Simple(simple) => {
                simple.substitutions.iter().for_each(|inner| inner.each_simple(visit));
                visit(simple);
            }
            Self::Sequence(parts) | Self::Pipeline(parts) => parts.iter().for_each(|part| part.each_simple(visit)),
            Self::Chain(links) => links.iter().for_each(|(_, link)| link.each_simple(visit)),
            Self::If { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(|part| part.each_simple(visit));
            }
            Self::Background(body)
            | Self::Not(body)
            | Self::Subshell(body)
            | Self::Redirected(body, _)
            | Self::For { body, .. }
            | Self::Perhaps(body)
            | Self::Function { body, .. } => body.each_simple(visit),
        }
    }
}

/// Binds tokens by the shell's order of precedence. Any order of tokens gives a tree.
#[derive(Default)]
pub(super) struct Assembler {
    sequence: Vec<Statement>,
    chain: Vec<(Joint, Statement)>,
    joint: Option<Joint>,
    pipeline: Vec<Statement>,
    simple: Simple,
    compound: Option<Statement>,
    redirect: Option<RedirectKind>,
}

impl Assembler {
    pub fn push(&mut self, token: Token) {
        match token {
            Token::Word(range) => match self.redirect.take() {
                Some(kind) => self.simple.redirects.push(Redirect { kind, target: range }),
                None => {
                    if self.compound.is_some() {
                        self.end_chain(false);
                    }
                    self.simple.words.push(range);
                }
            },
            Token::Redirect(kind) => self.redirect = Some(kind),
            Token::Substitution(inner) => self.simple.substitutions.push(inner),
            Token::Compound(statement) => {
                if self.has_command() {
                    self.end_chain(false);
                }
                self.compound = Some(statement);
            }
            Token::Pipe => self.end_command(),
            Token::Joint(joint) => {
                self.end_pipeline();
                self.joint = Some(joint);
            }
            Token::Background => self.end_chain(true),
            // A line may break after an operator.
            Token::End if !self.has_command() => {}
            Token::End => self.end_chain(false),
        }
    }

    pub fn finish(mut self) -> Statement {
        self.end_chain(false);
        only_or(self.sequence, Statement::Sequence)
    }

    /// Whether the next word would be a command's first.
    pub fn is_at_start(&self) -> bool {
        self.simple.words.is_empty() && self.redirect.is_none()
    }

    fn has_command(&self) -> bool {
        self.compound.is_some() || self.simple != Simple::default()
    }

    fn end_command(&mut self) {
        self.redirect = None;
        if !self.has_command() {
            return;
        }
        let simple = std::mem::take(&mut self.simple);
        self.pipeline.push(match self.compound.take() {
            None => Statement::Simple(simple),
            Some(compound) if simple.redirects.is_empty() => compound,
            Some(compound) => Statement::Redirected(Box::new(compound), simple.redirects),
        });
    }

    fn end_pipeline(&mut self) {
        self.end_command();
        if !self.pipeline.is_empty() {
            let pipeline = only_or(std::mem::take(&mut self.pipeline), Statement::Pipeline);
            let joint = if self.chain.is_empty() { None } else { self.joint };
            self.chain.push((joint.unwrap_or(Joint::And), pipeline));
        }
    }

    fn end_chain(&mut self, in_background: bool) {
        self.end_pipeline();
        let statement = match self.chain.len() {
            0 => return,
            1 => self.chain.remove(0).1,
            _ => Statement::Chain(std::mem::take(&mut self.chain)),
        };
        self.sequence.push(if in_background { Statement::Background(Box::new(statement)) } else { statement });
    }
}

fn only_or(mut parts: Vec<Statement>, several: fn(Vec<Statement>) -> Statement) -> Statement {
    if parts.len() == 1 { parts.remove(0) } else { several(parts) }
}
