//! `trajlint format`

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use trajlint_formats::mapping::{self, Learned};
use trajlint_model::{FileId, Source, Step, one_line};
use trajlint_project::{mappings, write};
use trajlint_report::counted;

use crate::{dialogue, input};

/// List the formats that are read, or teach trajlint another
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the built-in formats and the saved mappings
    List,
    /// Work out where a log keeps its steps, and save that as a mapping
    Learn(Learn),
}

#[derive(clap::Args)]
struct Learn {
    /// A log in the new layout; the more it shows, the better
    path: PathBuf,
    /// What to call the format [default: the file's name]
    #[arg(long)]
    name: Option<String>,
    /// Save it for all of your projects, not only in this one
    #[arg(long)]
    user: bool,
    /// Print the mapping and save nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace a mapping of the same name
    #[arg(long)]
    force: bool,
}

const SHOWN_STEPS: usize = 12;

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Some(Command::Learn(args)) => learn(args)?,
        Some(Command::List) | None => list()?,
    }
    Ok(ExitCode::SUCCESS)
}

fn list() -> Result<()> {
    let mut text: String = trajlint_formats::built_in().map(|id| format!("{id}\n")).collect();
    for (path, mapping) in mappings::all(&input::project()?.root) {
        writeln!(text, "{:<20}{}", mapping.map_err(anyhow::Error::msg)?.name, path.display())?;
    }
    Ok(dialogue::print(&text)?)
}

fn learn(args: Learn) -> Result<()> {
    let (project, file) = (input::project()?, args.path.display());
    let text = trajlint_project::read_file(&args.path).with_context(|| file.to_string())?;
    // Plain messages are tried after mappings, so a mapping can still read such a file better.
    let known = project.load_text(&args.path, text.clone()).ok().map(|trace| trace.format);
    if let Some(known) =
        known.filter(|id| !args.dry_run && id != "messages" && trajlint_formats::built_in().any(|it| it == id))
    {
        bail!("{file} is already read, as {known}; --dry-run shows what would be learned");
    }
    let learned = mapping::learn(&Source::new(FileId::MAIN, &args.path, text)).with_context(|| {
        format!("{file}: found no tool calls to learn from; docs/formats.md tells how to write a mapping by hand")
    })?;
    let toml = learned.mapping.to_toml();
    if args.dry_run {
        return Ok(dialogue::print(&format!("{}\n{toml}", preview(&learned)?))?);
    }
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let stem = args.path.file_prefix().unwrap_or_default().to_string_lossy().replace(|c| !is_plain(c), "-");
    let name = args.name.unwrap_or(stem);
    ensure!(
        !name.is_empty() && name.chars().all(is_plain),
        "a format's name takes letters, digits, `-` and `_`, unlike {name:?}"
    );
    ensure!(
        trajlint_formats::built_in().all(|id| id != name),
        "`{name}` is a built-in format; choose another name with --name"
    );
    let folder = if args.user { mappings::user_folder()? } else { mappings::project_folder(&project.root) };
    let path = folder.join(format!("{name}.toml"));
    ensure!(
        args.force || !path.exists(),
        "{} already exists; pass --force to replace it, or another --name",
        path.display()
    );
    // A link in a stranger's repository must not lead the write elsewhere.
    ensure!(!path.is_symlink(), "{} is a link; remove it or choose another --name", path.display());
    write::replace(&path, toml.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    let saved = format!(
        "Saved {}\nSuch files now open as `{name}`. Edit the mapping if a step above is wrong.\n",
        path.display()
    );
    Ok(dialogue::print(&format!("{}\n{saved}", preview(&learned)?))?)
}

fn preview(learned: &Learned) -> Result<String> {
    let steps = || learned.runs.iter().flat_map(|run| &run.steps);
    let calls = || steps().flat_map(|step| &step.calls);
    let (mut text, first) = (String::new(), learned.runs.first().context("the mapping gives no steps")?);
    if let Some(task) = first.task() {
        writeln!(text, "task  {}", one_line(&task.text.head(400), 90))?;
    }
    for (id, step) in first.numbered_steps().take(SHOWN_STEPS) {
        writeln!(text, "{:>4}  {}", id.number(), in_brief(step))?;
    }
    if first.steps.len() > SHOWN_STEPS {
        writeln!(text, "      … and {} more", first.steps.len() - SHOWN_STEPS)?;
    }
    let (runs, answered) = (counted(learned.runs.len(), "run"), calls().filter(|call| call.result.is_some()).count());
    writeln!(
        text,
        "\n{runs}, {} and {}, {answered} with a result.",
        counted(steps().count(), "step"),
        counted(calls().count(), "tool call")
    )?;
    let share = learned.explained * 100 / learned.entries.max(1);
    writeln!(text, "The mapping explains {} of {} ({share}%).", learned.explained, counted(learned.entries, "record"))?;
    Ok(text)
}

fn in_brief(step: &Step) -> String {
    let Some(call) = step.calls.first() else {
        return format!(
            "says {}",
            one_line(&if step.message.is_empty() { &step.thought } else { &step.message }.head(400), 85)
        );
    };
    let result = call.result.as_ref().map_or("no result".into(), |result| one_line(&result.output.head(200), 35));
    let others = if step.calls.len() > 1 { format!(" (+{})", step.calls.len() - 1) } else { String::new() };
    format!("{} -> {result}{others}", one_line(&format!("{} {}", call.tool, call.input.head(200)), 50))
}
