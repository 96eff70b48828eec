//! `trajlint rule`

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use trajlint_analysis::rules::{self, manual};

/// Explain a rule, or list them all
#[derive(clap::Args)]
pub struct Args {
    /// The rule's id, such as `weakened-test`
    id: Option<String>,
    /// Print the whole manual of rules and failure modes, as Markdown
    #[arg(long, conflicts_with = "id")]
    all: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let text = match args.id {
        Some(id) => manual::page(
            rules::rule(&id).with_context(|| format!("there is no rule `{id}`; `trajlint rule` lists them"))?,
        ),
        None if args.all => manual::whole(),
        None => manual::sorted().into_iter().map(line).collect(),
    };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn line(rule: &rules::Rule) -> String {
    format!("{:24}{}{}\n", rule.id, if rule.preview { "(preview) " } else { "" }, rule.summary)
}
