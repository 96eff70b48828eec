//! `trajlint cases`: the memory of confirmed verdicts.

mod browse;
mod confirm;
mod labels;
mod modes;
mod share;
mod shared;

use std::process::ExitCode;

use anyhow::Result;
use shared::{Scope, Trouble, blame, category, say};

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
