//! The `trajlint` command. Each subcommand is one module with its `Args` and its `run`.

mod across;
mod batch;
mod bisect;
mod blame;
mod cases;
mod check;
mod completions;
mod convert;
mod damage;
mod dialogue;
mod diff;
mod eval;
mod fix;
mod format;
mod help;
mod hook;
mod input;
mod investigate;
mod logging;
mod mcp;
mod model_choice;
mod plugin;
mod records;
mod report;
mod report_parts;
mod rerun;
mod rewind;
mod rule;
mod rule_choice;
mod run_pages;
mod runs;
mod schema;
mod search;
mod server;
mod sessions;
mod show;
mod sweeps;
mod trouble;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use trouble::{TROUBLE, report_error};

/// A diagnosis makes many small allocations and touches each page of a large log once; this is faster at both.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds the step that made an LLM agent's run fail
#[derive(Parser)]
#[command(name = "trajlint", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Say on standard error which files were read, and why others were passed over
    #[arg(long, global = true, env = "TRAJLINT_VERBOSE", value_parser = clap::builder::FalseyValueParser::new(), help_heading = "Any command")]
    verbose: bool,
}

// Describing every command's options would take a tenth of the time of a small diagnosis.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Check(check::Args),
    Show(show::Args),
    Blame(blame::Args),
    Search(search::Args),
    Runs(runs::Args),
    Report(report::Args),
    Investigate(investigate::Args),
    Fix(fix::Args),
    Bisect(bisect::Args),
    Rewind(rewind::Args),
    Rerun(rerun::Args),
    Diff(diff::Args),
    Convert(convert::Args),
    Format(format::Args),
    Cases(cases::Args),
    Rule(rule::Args),
    Eval(eval::Args),
    Server(server::Args),
    Mcp(mcp::Args),
    Hook(hook::Args),
    Plugin(plugin::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|_| {
        let matches = help::grouped(Cli::command()).get_matches();
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    });
    if cli.verbose {
        logging::start();
    }
    let result = match cli.command {
        Command::Eval(args) => eval::run(args),
        Command::Server(args) => server::run(args),
        Command::Check(args) => check::run(args),
        Command::Report(args) => report::run(args),
        Command::Investigate(args) => investigate::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Plugin(args) => plugin::run(args),
        Command::Cases(args) => cases::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Bisect(args) => bisect::run(args),
        Command::Rewind(args) => rewind::run(args),
        Command::Rerun(args) => rerun::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Show(args) => show::run(args),
        Command::Blame(args) => blame::run(args),
        Command::Search(args) => search::run(args),
        Command::Runs(args) => runs::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Rule(args) => rule::run(args),
        Command::Format(args) => format::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Schema(args) => schema::run(args),
    };
    result.unwrap_or_else(|error| {
        let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
        if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        report_error(&error);
        ExitCode::from(TROUBLE)
    })
}
