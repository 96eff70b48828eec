//! `trajlint cases`: the memory of confirmed verdicts.

mod browse;
mod confirm;
mod labels;
mod modes;
mod share;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use trajlint_model::{Blame, Category};
use trajlint_project::Project;
use trajlint_project::cases::Cases;

/// Confirm verdicts, find similar ones, and share them with a team
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Confirm(confirm::Args),
    List(browse::List),
    Show(browse::Show),
    Similar(browse::Similar),
    Forget(browse::Forget),
    Export(share::Export),
    Import(share::Import),
    Labels(labels::Args),
    /// List the failure modes: built in, accepted and proposed
    Modes,
    Propose(modes::Propose),
    Accept(modes::Accept),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let out = &mut std::io::stdout().lock();
    let mut status = ExitCode::SUCCESS;
    let trouble = &mut |error: anyhow::Error| {
        crate::report_error(&error);
        status = ExitCode::from(crate::TROUBLE);
    };
    match args.command {
        Command::Confirm(args) => args.run(out),
        Command::List(args) => args.run(out, trouble),
        Command::Show(args) => args.run(out),
        Command::Similar(args) => args.run(out),
        Command::Forget(args) => args.run(out),
        Command::Export(args) => args.run(out),
        Command::Import(args) => args.run(out),
        Command::Labels(args) => args.run(out, trouble),
        Command::Modes => modes::list(out),
        Command::Propose(args) => args.run(out, trouble),
        Command::Accept(args) => args.run(out),
    }?;
    Ok(status)
}

/// Reports an error that stops nothing, and has the command fail in the end.
type Trouble<'a> = &'a mut dyn FnMut(anyhow::Error);

#[derive(clap::Args)]
struct Scope {
    /// Take in the cases of your other projects too
    #[arg(long)]
    all_projects: bool,
}

impl Scope {
    fn cases<'a>(&self, project: &'a Project) -> Cases<'a> {
        if self.all_projects { project.cases().of_all_projects() } else { project.cases() }
    }
}

/// Cases and file names are untrusted text, so no control character reaches the terminal.
fn say(out: &mut impl Write, line: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(out, "{}", line.to_string().replace(trajlint_model::steers_display, " ").trim_end())?)
}

fn blame() -> impl TypedValueParser<Value = Blame> {
    one_of(&Blame::ALL, Blame::name)
}

fn category() -> impl TypedValueParser<Value = Category> {
    one_of(&Category::ALL, Category::name)
}

fn one_of<T: Copy + Send + Sync>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> {
    let named = move |chosen: String| all.iter().copied().find(|&it| name(it) == chosen).ok_or("no such value");
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(named)
}
