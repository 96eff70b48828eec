//! `trajlint schema`: the JSON schema of `trajlint.toml`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use trajlint_project::config::{Config, ProjectFile, schema};

/// Print the JSON schema of a project's trajlint.toml
#[derive(clap::Args)]
pub struct Args {
    /// Of your own trajlint.toml, which may also set up models and commands
    #[arg(long)]
    user: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let schema = if args.user { schema::<Config>() } else { schema::<ProjectFile>() };
    writeln!(std::io::stdout(), "{schema:#}")?;
    Ok(ExitCode::SUCCESS)
}
