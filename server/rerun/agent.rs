//! The command that continues a fork.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use trajlint_fixes::ForkedLog;
use trajlint_project::config::RerunConfig;
use trajlint_project::links;

use crate::Options;
use crate::checkout::Checkout;
use crate::model::Model;
use crate::paths::PathMap;

/// The directive is in the fork already, but no agent goes on without a prompt.
const PROMPT: &str = "Continue.";

pub struct Agent {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Where the fork must be for the agent to find it.
    pub fork: PathBuf,
    /// Where the agent writes the continued run.
    pub log: PathBuf,
}

impl Agent {
    pub fn new(
        config: &RerunConfig,
        fork: &ForkedLog,
        folder: &Path,
        checkout: &Checkout,
        paths: &PathMap,
        model: &Model,
        options: &Options,
    ) -> Result<Self> {
        let name = options.agent.as_deref().unwrap_or(fork.format);
        let template = match (config.agents.get(name), name) {
            (Some(template), _) => template.clone(),
            (None, "claude-code" | "codex") if name != fork.format => {
                bail!("{name} cannot resume a fork in the format {}", fork.format)
            }
            (None, "claude-code") => claude_code(checkout, model, options),
            (None, "codex") => codex(checkout, model, options),
            (None, _) => bail!(
                "no command is set up to continue with {name}; add `{name} = [\"program\", \"{{fork}}\"]` under [rerun.agents] in your own trajlint.toml, or choose one with --agent"
            ),
        };
        ensure!(!template.is_empty(), "the command for {name} under [rerun.agents] is empty");
        let file_name = fork.path.file_name().context("the fork has no name")?;
        let path =
            if fork.format == "codex" { codex_sessions(&file_name.to_string_lossy())? } else { folder.to_owned() }
                .join(file_name);
        let writes_elsewhere = template.iter().any(|word| word.contains("{log}"));
        let log = if writes_elsewhere { folder.join("rerun.json") } else { path.clone() };
        let values = [
            ("{fork}", path.to_string_lossy()),
            ("{log}", log.to_string_lossy()),
            ("{id}", fork.id.as_str().into()),
            ("{workspace}", paths.working_folder.to_string_lossy()),
            ("{model}", model.name.as_deref().unwrap_or_default().into()),
            ("{prompt}", PROMPT.into()),
            ("{max-steps}", options.max_steps.to_string().into()),
        ];
        let fill = |word: &String| values.iter().fold(word.clone(), |word, (name, value)| word.replace(name, value));
        let mut command: Vec<_> = template.iter().map(fill).collect();
        if config.agents.contains_key(name) {
            command.extend(options.agent_arguments.iter().cloned());
        }
        Ok(Self { command, fork: path, log })
    }
}

fn words(line: &str) -> impl Iterator<Item = String> {
    line.split(' ').map(str::to_owned)
}

/// It may edit the copy and run the check. All else is up to the user's own permission rules.
fn claude_code(checkout: &Checkout, model: &Model, options: &Options) -> Vec<String> {
    let mut command: Vec<_> =
        words("claude -p {prompt} --resume {fork} --max-turns {max-steps} --permission-mode acceptEdits").collect();
    command.extend(model.name.iter().map(|name| format!("--model={name}")));
    command.extend(model.effort.iter().map(|effort| format!("--effort={effort}")));
    // In a rule, an absolute path starts with two slashes, and a drive `C:` is written `/c`.
    let root = checkout.root.to_string_lossy().replace('\\', "/");
    let root = root.split_once(":/").map_or(root.clone(), |(drive, rest)| format!("{}/{rest}", drive.to_lowercase()));
    command.extend(["--disallowedTools".to_owned(), format!("Edit(//{}/**)", root.trim_start_matches('/'))]);
    if !options.check.contains(['(', ')', '*', ',']) {
        command.extend(["--allowedTools".to_owned(), format!("Bash({})", options.check)]);
    }
    command.extend(options.agent_arguments.iter().cloned());
    command
}

/// Codex takes from the log all that is not set here: its folder, its sandbox, what else it may write to, and whether
/// it may ask to leave the sandbox.
fn codex(checkout: &Checkout, model: &Model, options: &Options) -> Vec<String> {
    let mut settings = vec![
        "approval_policy=never".to_owned(),
        "sandbox_workspace_write.writable_roots=[]".to_owned(),
        "sandbox_workspace_write.network_access=false".to_owned(),
    ];
    // That sandbox leaves the temporary folders writable too.
    for (folder, setting) in [("/tmp".into(), "exclude_slash_tmp"), (std::env::temp_dir(), "exclude_tmpdir_env_var")] {
        if links::inside(&folder, &checkout.root).is_some() {
            settings.push(format!("sandbox_workspace_write.{setting}=true"));
        }
    }
    // As a setting, so that the user's own `--model` can follow.
    settings.extend(model.name.iter().map(|name| format!("model=\"{name}\"")));
    settings.extend(model.effort.iter().map(|effort| format!("model_reasoning_effort=\"{effort}\"")));

    let mut command: Vec<_> =
        words("codex exec --cd {workspace} --sandbox workspace-write --skip-git-repo-check").collect();
    command.extend(settings.iter().map(|setting| format!("--config={setting}")));
    command.into_iter().chain(options.agent_arguments.iter().cloned()).chain(words("resume {id} {prompt}")).collect()
}

/// Codex finds a session only in its own store, in the folder of the day that the file is named after.
fn codex_sessions(file_name: &str) -> Result<PathBuf> {
    let home = std::env::var_os("CODEX_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".codex")));
    let day: PathBuf = file_name.split(['-', 'T']).skip(1).take(3).collect();
    Ok(home.context("cannot find the home folder")?.join("sessions").join(day))
}
