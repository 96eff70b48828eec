//! `trajlint rewind`: takes the project's files back to before a step, forks the run there, and resumes the fork.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use trajlint_fixes::Fixer;
use trajlint_model::{StepId, counted};
use trajlint_rerun::rewind::{Backup, Exceptions, Refused, Rewind, resume_command};

use crate::dialogue::{confirm, print};
use crate::fix::ForkPoint;
use crate::input::{self, OneRun};

/// Take the project's files back to before a step, fork the run there with your correction, and resume it
#[derive(clap::Args)]
#[command(after_help = "Exit status: 1 if the rewind was declined, 2 if it was refused or on an error.")]
#[command(mut_arg("path", |path| path.required_unless_present("undo")))]
pub struct Args {
    #[command(flatten)]
    run: OneRun,
    #[command(flatten)]
    fork: ForkPoint,
    /// Leave this file or folder as it is
    #[arg(long, value_name = "PATH")]
    keep: Vec<PathBuf>,
    /// Replace this file or folder even where that loses your own changes; the backup has them
    #[arg(long, value_name = "PATH")]
    overwrite: Vec<PathBuf>,
    /// In a terminal, do not start the agent; only say how
    #[arg(long)]
    no_resume: bool,
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Print what would change and stop
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Put back the files that a rewind replaced [default: this project's latest]
    #[arg(long, value_name = "ID", conflicts_with_all = ["path", "last", "step", "directive", "directive_file"])]
    undo: Option<Option<String>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let exceptions = Exceptions { keep: args.keep.clone(), overwrite: args.overwrite.clone() };
    let done = match &args.undo {
        Some(id) => undo(&args, id.as_deref(), &exceptions),
        None => rewind(&args, &exceptions),
    };
    done.map_err(|error| match error.downcast_ref::<Refused>() {
        Some(refused) => anyhow!(
            "{refused}\nhelp: --keep FILE leaves a file as it is; --overwrite FILE gives up its changes, which the backup keeps"
        ),
        None => error,
    })
}

fn rewind(args: &Args, exceptions: &Exceptions) -> Result<ExitCode> {
    let opened = args.run.open()?;
    ensure!(opened.path.is_some(), "a rewind needs a file, not standard input");
    let fixer = Fixer { trace: &opened.trace, analysis: &opened.analysis, workspace: &opened.project };
    let step = args.fork.step_or_decisive(fixer)?;
    let rewind = Rewind::plan(fixer, step, exceptions)?;

    let is_attended = io::stdin().is_terminal() && io::stdout().is_terminal();
    let directive = match args.fork.directive()? {
        Some(directive) => directive,
        None if is_attended && !args.yes && !args.dry_run => ask_for_correction(fixer, step)?,
        None => fixer.directive(step),
    };
    let fork = fixer.forked_log(step, &directive)?;
    let resume = if is_attended && !args.no_resume { resume_command(&fork) } else { Vec::new() };
    let preview = rewind.exchange.diff() + "\n" + &rewind.summary(&directive, resume.first());
    if let Some(status) = agree(args, &preview)? {
        return Ok(status);
    }

    let rewound = rewind.apply(fork)?;
    let mut report = format!("Created {}\n", rewound.fork.display());
    if let Some(backup) = &rewound.backup {
        report += &format!("Rewound {}. {}", counted(rewind.exchange.files().len(), "file"), way_back(backup));
    }
    print(&format!("{report}{}\n", rewound.note))?;
    if resume.is_empty() || rewind.resume(&resume)?.success() { Ok(ExitCode::SUCCESS) } else { Ok(ExitCode::FAILURE) }
}

fn undo(args: &Args, id: Option<&str>, exceptions: &Exceptions) -> Result<ExitCode> {
    let backup = Backup::find(&input::project()?.root, id)?;
    let exchange = backup.undo(exceptions)?;
    if let Some(status) = agree(args, &format!("{}\nUndo rewind {}\n{exchange}", exchange.diff(), backup.id))? {
        return Ok(status);
    }
    if let Some(backup) = exchange.apply()? {
        print(&format!("Put back {}. {}", counted(exchange.files().len(), "file"), way_back(&backup)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Shows `preview`, and returns the exit status if that is to be all.
fn agree(args: &Args, preview: &str) -> Result<Option<ExitCode>> {
    // Not an I/O error, which a closed pipe would turn into a success.
    print(preview.trim_start()).map_err(|error| anyhow!("cannot show the change: {error}"))?;
    if args.dry_run {
        return Ok(Some(ExitCode::SUCCESS));
    }
    if !args.yes && !confirm("Go ahead?")? {
        return Ok(Some(ExitCode::FAILURE));
    }
    Ok(None)
}

fn ask_for_correction(fixer: Fixer, step: StepId) -> Result<String> {
    let default = fixer.directive(step);
    print(&format!("Unless you say otherwise, the fork tells the agent:\n\n{default}\n\n"))?;
    write!(io::stderr(), "Your correction, or Enter for that: ")?;
    let mut answer = String::new();
    ensure!(io::stdin().read_line(&mut answer)? > 0, "nothing was done, since nobody answered");
    Ok(if answer.trim().is_empty() { default } else { answer })
}

fn way_back(backup: &Backup) -> String {
    format!("What was there is kept in {}\nTo put it back: {}\n", backup.files().display(), backup.undo_command())
}
