//! `trajlint rerun`: continues a fork with the real agent in a copy of the workspace, and runs the user's check.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use trajlint_analysis::{Alignment, Analysis};
use trajlint_fixes::Fixer;
use trajlint_model::{Fork, Outcome, StepId, Trace};
use trajlint_project::{Overrides, Project, cases};
use trajlint_report::comparison::Comparison;
use trajlint_rerun::{Interrupted, Options, Report, Rerun};

use crate::dialogue::{confirm, note, print};
use crate::fix::ForkPoint;
use crate::input::{OneRun, Opened};

/// The exit status that shells give a command which was interrupted.
pub const INTERRUPTED: u8 = 130;

/// Fork a run, continue it with the real agent in a copy of the workspace, and check the result
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if the check passed, 1 if it did not or the plan was declined, 2 on an error.")]
pub struct Args {
    #[command(flatten)]
    run: OneRun,
    /// A shell command that succeeds when the task is solved; it runs in the copy
    #[arg(long, value_name = "COMMAND", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    check: String,
    #[command(flatten)]
    fork: ForkPoint,
    #[command(flatten)]
    places: Places,
    /// Also copy the files that Git ignores, such as installed dependencies
    #[arg(long)]
    copy_ignored: bool,
    /// Also run the recorded shell commands from before the fork; the plan lists them
    #[arg(long)]
    replay_commands: bool,
    /// Continue with this command from `[rerun.agents]` in your own settings
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Stop the agent after this many new steps
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    max_steps: u32,
    /// Stop the agent, the check or a replayed command after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 1800, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Print the plan and stop
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// More arguments for the agent
    #[arg(last = true, value_name = "AGENT_ARGUMENTS")]
    agent_arguments: Vec<String>,
}

#[derive(clap::Args)]
pub struct Places {
    /// The checkout that the agent worked in [default: this project]
    #[arg(long, value_name = "FOLDER")]
    pub workspace: Option<PathBuf>,
    /// The path that the checkout had in the run, if the log does not say
    #[arg(long, value_name = "PATH")]
    pub recorded_root: Option<String>,
    /// Where to make the copy [default: the system's temporary folder]
    #[arg(long, value_name = "FOLDER")]
    pub into: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Opened { project, mut trace, mut analysis, .. } = args.run.open()?;
    let (mut step, mut directive) = (args.fork.step(), args.fork.directive()?);
    if analysis.run().fork.is_some_and(|fork| !fork.has_run(analysis.run())) {
        let run = analysis.run();
        step = step.or(Some(StepId(run.steps.len())));
        let marked =
            run.prompts.iter().rev().map(|prompt| prompt.text.decode()).find(|text| text.starts_with(Fork::MARK));
        directive = directive.or(marked.map(String::from));
        (trace, analysis) = original(&project, &trace, &analysis)?;
    }
    let fixer = Fixer { trace: &trace, analysis: &analysis, workspace: &project };
    let options = Options {
        step: step.map_or_else(|| args.fork.step_or_decisive(fixer), Ok)?,
        directive,
        check: args.check,
        workspace: args.places.workspace.unwrap_or_else(|| project.root.clone()),
        recorded_root: args.places.recorded_root,
        parent: args.places.into.unwrap_or_else(std::env::temp_dir),
        copies_ignored: args.copy_ignored,
        replays_commands: args.replay_commands,
        agent: args.agent,
        agent_arguments: args.agent_arguments,
        max_steps: args.max_steps as usize,
        timeout: Duration::from_secs(args.timeout.into()),
    };
    let (from, directive) = (options.step, options.directive.clone().unwrap_or_else(|| fixer.directive(options.step)));
    let rerun = Rerun::plan(&project, fixer, options)?;
    // Not an I/O error, which a closed pipe would turn into a success.
    print(&rerun.to_string()).map_err(|error| anyhow!("cannot show the plan: {error}"))?;
    if args.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    if !args.yes && !confirm("Go ahead?")? {
        return Ok(ExitCode::FAILURE);
    }
    let mut report = match rerun.execute(&|doing| note(&format!("{doing}…"))) {
        Err(error) if error.is::<Interrupted>() => {
            crate::report_error(&error.context("the rerun was stopped"));
            return Ok(ExitCode::from(INTERRUPTED));
        }
        report => report?,
    };
    let result = cases::Rerun { from, directive, outcome: outcome_of(&report) };
    if let Err(error) = project.cases().record_rerun(&trace, &analysis, result) {
        report.warnings.push(format!("the result was not added to the run's case: {error:#}"));
    }
    // A closed pipe must not turn a failed check into a success.
    _ = print(&format!("\n{}", outcome(&project, &analysis, &report)));
    Ok(if report.recovered() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The run that a fork was made from, whose later steps say what has to be taken back in the workspace.
fn original(project: &Project, trace: &Trace, fork: &Analysis) -> Result<(Trace, Analysis)> {
    const ADVICE: &str = "rerun the original with --step and --directive";
    let path = Fixer { trace, analysis: fork, workspace: project }.original();
    let path = path.with_context(|| format!("this fork does not name its original; {ADVICE}"))?;
    let trace = project.load(&path).with_context(|| format!("cannot read this fork's original, {}", path.display()))?;
    let runs = (0..trace.runs.len()).map(|index| project.analyse(&trace, index));
    let task = |analysis: &Analysis| analysis.run().task().map(|task| task.text.decode().into_owned());
    let closest = runs.max_by_key(|run| (task(run) == task(fork), Alignment::new(run, fork).shared_steps()));
    let closest = closest.context("the original holds no run")?;
    Ok((trace, closest))
}

fn outcome_of(report: &Report) -> Outcome {
    if report.recovered() { Outcome::Passed } else { Outcome::Failed }
}

fn outcome(project: &Project, original: &Analysis, report: &Report) -> String {
    let (mut text, mut warnings) = (String::new(), report.warnings.clone());
    let mut trace = project.load(&report.log).ok();
    if let Some(trace) = &mut trace {
        let output =
            trajlint_project::read_file(&report.check_output).ok().map(|text| (report.check_output.clone(), text));
        Overrides { outcome: Some(outcome_of(report)), test_output: output, ..Overrides::default() }.apply(trace);
        let rerun = project.analyse(trace, 0);
        warnings.extend(doubts(&rerun));
        text += &Comparison::new([original.clone(), rerun], ["the original", "the rerun"]).to_string();
    }
    text += &format!("\nThe agent {}; its output is in {}\n", report.agent, report.agent_output.display());
    let check = if report.recovered() { "passed".to_owned() } else { report.check.to_string() };
    text += &format!("The check {check}; its output is in {}\n", report.check_output.display());
    text += &format!("The files are in {}\nThe log is {}\n", report.workspace.display(), report.log.display());
    text.extend(warnings.iter().map(|warning| format!("warning: {warning}\n")));
    text + if report.recovered() { "\nRecovered: the check passed.\n" } else { "\nThe check did not pass.\n" }
}

/// Why the check's result may say little about the correction.
fn doubts(rerun: &Analysis) -> Vec<String> {
    let run = rerun.run();
    let new = &run.steps[run.fork.map_or(0, |fork| fork.kept_steps)..];
    let weakened = rerun.findings().iter().filter(|finding| finding.rule.id == "weakened-test");
    let mut doubts: Vec<_> = weakened.map(|finding| finding.message()).collect();
    if new.iter().all(|step| step.calls.is_empty()) {
        doubts.push("the agent called no tool, so the check judged the copy as it was at the fork".to_owned());
    }
    if new.iter().flat_map(|step| &step.calls).any(|call| call.result.as_ref().is_some_and(|result| result.denied)) {
        doubts.push("the agent's permission rules refused a call; arguments after `--` can allow more".to_owned());
    }
    doubts
}
