//! What the subcommands of `cases` have in common.

use std::io::Write;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use trajlint_model::{Blame, Category};
use trajlint_project::Project;
use trajlint_project::cases::Cases;

/// Reports an error that stops nothing, and has the command fail in the end.
pub(super) type Trouble<'a> = &'a mut dyn FnMut(anyhow::Error);

#[derive(clap::Args)]
pub(super) struct Scope {
    /// Take in the cases of your other projects too
    #[arg(long)]
    pub(super) all_projects: bool,
}

impl Scope {
    pub(super) fn cases<'a>(&self, project: &'a Project) -> Cases<'a> {
        if self.all_projects { project.cases().of_all_projects() } else { project.cases() }
    }
}

/// Cases and file names are untrusted text, so no control character reaches the terminal.
pub(super) fn say(out: &mut impl Write, line: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(out, "{}", line.to_string().replace(trajlint_model::steers_display, " ").trim_end())?)
}

pub(super) fn blame() -> impl TypedValueParser<Value = Blame> {
    one_of(&Blame::ALL, Blame::name)
}

pub(super) fn category() -> impl TypedValueParser<Value = Category> {
    one_of(&Category::ALL, Category::name)
}

fn one_of<T: Copy + Send + Sync>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> {
    let named = move |chosen: String| all.iter().copied().find(|&it| name(it) == chosen).ok_or("no such value");
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(named)
}
