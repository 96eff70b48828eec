//! `trajlint plugin`. An agent's settings are changed only by that agent's own commands.

mod agent;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use agent::Agent;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use trajlint_project::config;
use trajlint_project::write::{self, Access};

use crate::dialogue;

/// Install the guard, the MCP server and a skill in your coding agents, or remove them
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show what installing would change, and ask. Without a name, for each agent on PATH
    Install(Choice),
    /// Show what removing would change, and ask. Without a name, for each agent that has the plugin
    Remove(Choice),
}

#[derive(clap::Args)]
struct Choice {
    #[arg(value_name = "AGENT")]
    agents: Vec<Agent>,
    /// Go ahead without being asked
    #[arg(long, short)]
    yes: bool,
    /// Only show what would change
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

enum Change {
    Write { path: PathBuf, text: String },
    Run { agent: Agent, arguments: Vec<String>, may_fail: bool },
    Delete { folder: PathBuf },
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.action {
        Action::Install(choice) => install(&choice),
        Action::Remove(choice) => remove(&choice),
    }
}

fn install(choice: &Choice) -> Result<ExitCode> {
    let agents = choice.agents_or(|agent| find(agent).is_ok());
    ensure!(!agents.is_empty(), "none of claude, codex and gemini is on PATH");
    let (binary, mut changes) = (own_binary()?, Vec::new());
    for &agent in &agents {
        find(agent)?;
        let folder = folder_of(agent)?;
        // Codex and Gemini CLI keep a copy, which an update has to replace.
        if folder.exists() {
            changes.extend(runs(agent, agent.removing(), true));
        }
        let files = agent.files(&binary)?.into_iter();
        changes.extend(files.map(|(path, text)| Change::Write { path: folder.join(path), text }));
        changes.extend(runs(agent, agent.installing(&folder), false));
    }
    dialogue::print(&format!(
        "In all your projects, the agent will run `{}` at the end of each turn, and have trajlint's MCP server and skill.\n\n",
        agent::hook_command(&binary)?
    ))?;
    if choice.carry_out(&changes)? {
        dialogue::print("Installed. It takes effect in new sessions; `trajlint plugin remove` takes it out.\n")?;
        if agents.contains(&Agent::Codex) {
            dialogue::print("Codex runs the hook only once you have approved it: type /hooks there.\n")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn remove(choice: &Choice) -> Result<ExitCode> {
    let agents = choice.agents_or(|agent| folder_of(agent).is_ok_and(|folder| folder.exists()));
    if agents.is_empty() {
        dialogue::print("trajlint has installed no plugin.\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut changes = Vec::new();
    for agent in agents {
        let mut commands = agent.removing();
        if find(agent).is_ok() {
            // The user may have uninstalled the plugin by hand, so only the last command has to succeed.
            let last = commands.split_off(commands.len() - 1);
            changes.extend(runs(agent, commands, true).chain(runs(agent, last, false)));
        } else {
            let program = agent.program();
            let lines: Vec<_> = commands.iter().map(|words| format!("`{program} {}`", words.join(" "))).collect();
            dialogue::print(&format!(
                "{program} is not on PATH. If you still have it, run {}.\n",
                lines.join(" and ")
            ))?;
        }
        let folder = folder_of(agent)?;
        if folder.exists() {
            changes.push(Change::Delete { folder });
        }
    }
    if choice.carry_out(&changes)? {
        dialogue::print("Removed.\n")?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Choice {
    fn agents_or(&self, is_default: impl Fn(Agent) -> bool) -> Vec<Agent> {
        let is_chosen =
            |agent: &Agent| if self.agents.is_empty() { is_default(*agent) } else { self.agents.contains(agent) };
        Agent::value_variants().iter().copied().filter(is_chosen).collect()
    }

    /// Shows the changes, and makes them if the user agrees. Says whether it did.
    fn carry_out(&self, changes: &[Change]) -> Result<bool> {
        for change in changes {
            dialogue::print(&format!("  {change}\n"))?;
        }
        dialogue::print("\n")?;
        if self.dry_run || !(self.yes || dialogue::confirm("Go ahead?")?) {
            return Ok(false);
        }
        for change in changes {
            change.make().with_context(|| format!("stopped, since it could not {change}"))?;
        }
        Ok(true)
    }
}

impl Change {
    fn make(&self) -> Result<()> {
        match self {
            Self::Write { path, text } => write::replace(path, text.as_bytes(), Access::Private)?,
            Self::Delete { folder } => std::fs::remove_dir_all(folder)?,
            Self::Run { agent, arguments, may_fail } => {
                let status = Command::new(find(*agent)?).args(arguments).status()?;
                ensure!(status.success() || *may_fail, "it ended with {status}");
            }
        }
        Ok(())
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Write { path, .. } => write!(f, "write {}", path.display()),
            Self::Run { agent, arguments, .. } => write!(f, "run {} {}", agent.program(), arguments.join(" ")),
            Self::Delete { folder } => write!(f, "delete {}", folder.display()),
        }
    }
}

fn runs(agent: Agent, commands: Vec<Vec<String>>, may_fail: bool) -> impl Iterator<Item = Change> {
    commands.into_iter().map(move |arguments| Change::Run { agent, arguments, may_fail })
}

fn find(agent: Agent) -> Result<PathBuf> {
    which::which(agent.program()).with_context(|| format!("{} is not on PATH", agent.program()))
}

/// Each agent has a copy of its own, so that the folder also shows which agents have the plugin.
fn folder_of(agent: Agent) -> Result<PathBuf> {
    Ok(std::path::absolute(config::user_folder()?)?.join("plugins").join(agent.program()))
}

/// Its bare name where PATH leads to this very program, since that outlasts an upgrade; otherwise its path.
fn own_binary() -> Result<String> {
    let own = std::env::current_exe()?;
    let on_path = which::which("trajlint").ok().and_then(|path| path.canonicalize().ok());
    if on_path == Some(own.canonicalize()?) {
        return Ok("trajlint".to_owned());
    }
    own.to_str().map(str::to_owned).context("the path of this program is not Unicode")
}
