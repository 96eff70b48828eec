//! `trajlint fix`: lists the fixes for a run, and applies one kind.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use trajlint_analysis::secrets::Redactor;
use trajlint_fixes::{Change, Fix, Fixer, Kind, Plan};
use trajlint_model::StepId;

use crate::dialogue::{confirm, print};
use crate::input::OneRun;

/// List the fixes for a run, or apply one: fork, undo, repair, lesson or a model's proposal
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: OneRun,
    /// Apply the best fix of this kind
    #[arg(long, value_name = "KIND", value_parser = kinds())]
    apply: Option<Kind>,
    #[command(flatten)]
    fork: ForkPoint,
    /// Print what would change and write nothing; without --apply, the repair
    #[arg(long)]
    diff: bool,
    /// Change the project's files without asking
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct ForkPoint {
    /// Act on this step, not the decisive one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    step: Option<u32>,
    /// Your own words for the agent, in place of the diagnosis
    #[arg(long, short = 'm', visible_alias = "correction", value_name = "TEXT")]
    directive: Option<String>,
    /// Read the directive from this file
    #[arg(long, value_name = "FILE", conflicts_with = "directive")]
    directive_file: Option<PathBuf>,
}

impl ForkPoint {
    pub fn step(&self) -> Option<StepId> {
        self.step.map(|number| StepId(number as usize - 1))
    }

    pub fn step_or_decisive(&self, fixer: Fixer) -> Result<StepId> {
        let decisive = || fixer.analysis.diagnoses().iter().find_map(|diagnosis| diagnosis.decisive());
        self.step().or_else(decisive).context("this run has no decisive step; name the step to fork before with --step")
    }

    pub fn directive(&self) -> Result<Option<String>> {
        let read = |path: &PathBuf| {
            trajlint_project::read_file(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let directive = self.directive_file.as_ref().map(read).transpose()?.or(self.directive.clone());
        ensure!(directive.as_ref().is_none_or(|text| !text.trim().is_empty()), "the directive is empty");
        Ok(directive.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
    }
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name))
        .try_map(|name| Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("no such kind"))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let opened = args.run.open()?;
    let fixer = Fixer { trace: &opened.trace, analysis: &opened.analysis, workspace: &opened.project };
    let Some(kind) = args.apply.or(args.diff.then_some(Kind::Repair)) else {
        print(&listing(fixer, args.fork.step(), &opened.arguments)?)?;
        return Ok(ExitCode::SUCCESS);
    };
    let plan = plan(fixer, kind, &args.fork)?;
    let changes_the_log = matches!(kind, Kind::Fork | Kind::Repair);
    ensure!(
        args.diff || !changes_the_log || opened.path.is_some(),
        "a {} needs a file, not standard input",
        kind.name()
    );
    if args.diff || kind.needs_confirmation() {
        print(&plan.diff())?;
    }
    if args.diff {
        return Ok(ExitCode::SUCCESS);
    }
    if kind.needs_confirmation() && !args.yes && !confirm("Make this change?")? {
        return Ok(ExitCode::FAILURE);
    }
    let backups = trajlint_project::apply(&plan, kind == Kind::Repair)?;
    let verb = if matches!(plan.changes[0], Change::Create { .. }) { "Created" } else { "Changed" };
    let written = plan.changes.iter().take(if kind == Kind::Fork { 1 } else { usize::MAX });
    let mut report: String = written.map(|change| format!("{verb} {}\n", change.path().display())).collect();
    report.extend(backups.iter().map(|backup| format!("The log as it was is kept in {}\n", backup.display())));
    print(&format!("{report}{}\n", plan.note))?;
    Ok(ExitCode::SUCCESS)
}

fn plan(fixer: Fixer, kind: Kind, point: &ForkPoint) -> Result<Plan> {
    let directive = point.directive()?;
    if kind == Kind::Fork {
        return Ok(fixer.fork(point.step_or_decisive(fixer)?, directive.as_deref())?);
    }
    ensure!(directive.is_none(), "only a fork has a directive");
    let offered = || match kind {
        // Not the first that works, or the same command would undo one more step each time.
        Kind::Undo => fixer.steps_to_undo().first().copied(),
        Kind::Proposal => fixer.analysis.proposals().last().map(|proposal| proposal.step),
        _ => fixer.offers().into_iter().find(|fix| fix.kind == kind)?.step,
    };
    // Where none is on offer, planning one for the decisive step says why.
    let step = point.step().or_else(offered).or_else(|| point.step_or_decisive(fixer).ok());
    if step.is_none() && kind != Kind::Repair {
        bail!("this run has no decisive step, so there is no {} on offer", kind.name());
    }
    Ok(fixer.plan(&Fix { kind, title: String::new(), step })?)
}

fn listing(fixer: Fixer, step: Option<StepId>, run: &str) -> Result<String> {
    let steps = fixer.analysis.run().steps.len();
    let mut offers = fixer.offers_about(|at| step.is_none_or(|step| at == step));
    if let Some(step) = step {
        ensure!(step.0 < steps, "there is no step {step}: the run has {steps}");
        offers.retain(|fix| !matches!(fix.kind, Kind::Fork | Kind::Undo));
        offers.splice(0..0, [fixer.fork_offer(step)].into_iter().chain(fixer.undo_offer(step)));
    }
    if offers.is_empty() {
        return Ok("Nothing to fix. To fork at a step of your choice, use --apply fork --step N.\n".to_owned());
    }
    let diagnoses = fixer.analysis.diagnoses().iter().filter(|it| step.is_none() || it.decisive() == step);
    let mut text: String = diagnoses.map(|it| it.title(steps) + "\n").collect();
    for fix in &offers {
        text += &format!("\n{:<7} {}\n", fix.kind.name(), fix.title);
        if let (Kind::Fork, Some(step)) = (fix.kind, fix.step) {
            text.extend(
                fixer.directive(step).lines().map(|line| format!("        | {line}").trim_end().to_owned() + "\n"),
            );
        }
    }
    let text = Redactor::of(fixer.analysis.run()).redact(text.trim_start());
    let step = if offers[0].kind == Kind::Undo { offers[0].step } else { step };
    let at = step.map(|step| format!(" --step {step}")).unwrap_or_default();
    Ok(format!("{text}\nApply one with: trajlint fix {run}{at} --apply {}\n", offers[0].kind.name()))
}
