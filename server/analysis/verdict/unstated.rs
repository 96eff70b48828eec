//! What a failed test wants that neither the task nor anything that the agent read gives.

use super::{Rejection, Want};
use crate::code::literal_at;
use crate::context::Context;
use crate::facts::{FileKey, base_name};
use crate::phrases::code;

#[derive(Clone, Debug)]
pub struct Unstated<'a> {
    pub rejection: &'a Rejection,
    pub text: String,
    pub kind: Kind,
    /// The file of the run's that the test looked at.
    pub file: Option<FileKey>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Name,
    Key,
    File,
    /// The run has the same in other letters or punctuation.
    Spelling,
    /// The test searches the text of a program, and does not run it.
    SourceText,
}

/// The first such want in the verifier's log.
pub fn find<'a>(context: &Context<'a>) -> Option<Unstated<'a>> {
    context.run.task()?;
    context.rejections().iter().find_map(|rejection| of_rejection(context, rejection))
}

fn of_rejection<'a>(context: &Context, rejection: &'a Rejection) -> Option<Unstated<'a>> {
    let file = rejection.file(context);
    // What the agent's own code asks for is no demand of the test's.
    let is_own = |path: &str| context.facts.files.find(path).is_some_and(|it| context.facts.files[it].is_work());
    if rejection.failure.positions.first().is_some_and(|position| is_own(&position.path)) {
        return None;
    }
    let is_unheard_of = |text: &str| text.len() > 2 && !context.task_has(text) && context.mention_of(text).is_none();
    let (text, kind) = match &rejection.want {
        Want::Name(name) if is_unheard_of(name) => (name.clone(), Kind::Name),
        Want::Key(key) if is_unheard_of(key) => (key.clone(), Kind::Key),
        Want::File(path) if is_unheard_of(stem(path)) => (path.clone(), Kind::File),
        Want::Text { text, found } if !context.task_has(text) => (text.clone(), text_kind(context, text, found, file)?),
        Want::Value { expected, actual } => {
            let (expected, actual) = (literal_at(expected)?.0, literal_at(actual)?.0);
            let is_respelled = letters(&expected) == letters(&actual) && !letters(&expected).is_empty();
            if !is_respelled || context.task_has(expected.trim()) {
                return None;
            }
            (expected, Kind::Spelling)
        }
        _ => return None,
    };
    Some(Unstated { rejection, text, kind, file })
}

/// A task may give a file's name in parts, as in `report_<date>.txt`, so only its first word must be unknown.
fn stem(path: &str) -> &str {
    let name = base_name(path);
    let has_number = name.contains(|c: char| c.is_ascii_digit());
    if has_number { name.split(|c: char| !c.is_alphabetic()).next().unwrap_or(name) } else { name }
}

fn text_kind(context: &Context, text: &str, found: &str, file: Option<FileKey>) -> Option<Kind> {
    let content = file.map(|file| context.final_text(file)).unwrap_or_default();
    // The test may have changed its case, and the runner may have cut it.
    let opening = found.split("...").next().unwrap_or(found).trim().to_lowercase();
    let opening = &opening[..opening.floor_char_boundary(40)];
    let is_that_file = opening.len() > 8 && content.trim_start().to_lowercase().starts_with(opening);
    if is_that_file && file.is_some_and(|file| context.facts.files[file].is_code()) {
        return Some(Kind::SourceText);
    }
    let searched = if is_that_file { &content } else { found };
    let wanted = letters(text);
    let is_respelled = wanted.len() > 3 && letters(searched).contains(&wanted) && !searched.contains(text);
    is_respelled.then_some(Kind::Spelling)
}

/// Its letters and digits, in lower case.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Unstated<'_> {
    pub fn headline(&self, context: &Context) -> String {
        let (test, text) = (self.rejection.tester(), code(&self.text));
        let unheard_of = "which neither the task nor anything that the agent read mentions";
        let file = self.file.map(|file| context.file_name(file));
        match (&self.kind, file) {
            (Kind::Name, _) => format!("{test} demands the name {text}, {unheard_of}"),
            (Kind::Key, _) => format!("{test} demands the key {text}, {unheard_of}"),
            (Kind::File, _) => format!("{test} demands the file {text}, {unheard_of}"),
            (Kind::SourceText, Some(file)) => {
                format!("{test} searches the source of {file} for the literal {text}, which the task does not ask for")
            }
            _ => format!(
                "{test} demands the exact spelling {text}, which the task does not give; the run spells it otherwise"
            ),
        }
    }

    pub fn advice(&self) -> String {
        format!("Give {} in the task, or let {} pass without it", code(&self.text), self.rejection.tester())
    }
}
