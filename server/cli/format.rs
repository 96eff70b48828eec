//! `trajlint format`

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use trajlint_formats::json::{Node, Records};
use trajlint_formats::mapping::{self, Learned};
use trajlint_llm::{Model, propose_mapping};
use trajlint_model::{FileId, Source, Step, one_line};
use trajlint_project::{mappings, write};
use trajlint_report::counted;

use crate::model_choice::ModelChoice;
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
    Learn(Box<Learn>),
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
    /// Send a redacted sample of the log to a language model, and have it write the mapping
    #[arg(long, conflicts_with = "dry_run")]
    ask: bool,
    #[command(flatten)]
    model: ModelChoice,
}

const SHOWN_STEPS: usize = 12;

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Some(Command::Learn(args)) => learn(*args)?,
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
    let text = input::read(&args.path)?;
    // Plain messages are tried after mappings, so a mapping can still read such a file better.
    let known = project.load_text(&args.path, text.clone()).ok().map(|trace| trace.format);
    if let Some(known) =
        known.filter(|id| !args.dry_run && id != "messages" && trajlint_formats::built_in().any(|it| it == id))
    {
        bail!("{file} is already read, as {known}; --dry-run shows what would be learned");
    }
    let source = Source::new(FileId::MAIN, &args.path, text);
    let learned = match args.ask {
        true => ask(&Model::new(&args.model.over(&project.config.model)?, None)?, &source)?,
        false => mapping::learn(&source).with_context(|| {
            format!(
                "{file}: found no tool calls to learn from; --ask has a model try, \
                 and docs/formats.md tells how to write a mapping by hand"
            )
        })?,
    };
    let toml = learned.mapping.to_toml();
    if args.dry_run {
        return Ok(dialogue::print(&format!("{}\n{toml}", preview(&learned)?))?);
    }
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let stem = args.path.file_prefix().unwrap_or_default().to_string_lossy().replace(|c| !is_plain(c), "-");
    ensure!(args.name.is_some() || stem != "-", "name the format with --name");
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
    if let Some(link) = path.ancestors().take(if args.user { 1 } else { 3 }).find(|part| part.is_symlink()) {
        bail!("{} is a link, so nothing was saved through it", link.display());
    }
    write::replace(&path, toml.as_bytes(), write::Access::Shared)
        .with_context(|| format!("cannot write {}", path.display()))?;
    let saved = format!(
        "Saved {}\nSuch files now open as `{name}`. Edit the mapping if a step above is wrong.\n",
        path.display()
    );
    Ok(dialogue::print(&format!("{}\n{saved}", preview(&learned)?))?)
}

fn ask(model: &Model, source: &Arc<Source>) -> Result<Learned> {
    const MOST_RECORDS: usize = 1000;
    let records: Vec<_> = Records::new(source).take(MOST_RECORDS).map(|record| value(record.root())).collect();
    ensure!(!records.is_empty(), "{} holds no JSON", source.path().display());
    let proposal = propose_mapping(model, &records, |toml| Learned::check(toml, source));
    Ok(tokio::runtime::Runtime::new()?.block_on(proposal)?)
}

/// Unlike serde_json's parser, this takes lone surrogates and records that are cut short.
fn value(node: Node) -> Value {
    match node.string() {
        Some(text) if node.is_string() => text.into(),
        _ if node.is_array() => node.items().map(value).collect(),
        _ if node.is_object() => node.members().map(|(key, member)| (key, value(member))).collect(),
        _ => node.raw().parse().unwrap_or_default(),
    }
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
