//! A program as the model: the prompt goes to its stdin, and the answer is its stdout.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use trajlint_analysis::secrets::redact;
use trajlint_model::one_line;

use super::{Error, ModelConfig, Reply, Request, failure};

/// A coding agent would act on what a trace tells it, so it gets no tools. It also keeps no log of the exchange,
/// which `--last` would take for the user's newest run.
const CLAUDE_FLAGS: &[&str] =
    &["--print", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"];
/// Codex has no one switch. What is left after these, `apply_patch` and a script engine, can neither read nor write.
const CODEX_FLAGS: &[&str] = &[
    "--sandbox=read-only",
    "--skip-git-repo-check",
    "--ephemeral",
    "--ignore-user-config",
    "--config=web_search=disabled",
    "--config=features.shell_tool=false",
    "--config=features.unified_exec=false",
    "--config=features.view_image=false",
    "--config=agents.enabled=false",
    "--config=features.multi_agent=false",
    "--config=features.apps=false",
    "--config=features.plugins=false",
    "--config=features.goals=false",
    "--config=features.sleep_tool=false",
    "--config=features.image_generation=false",
    "--config=features.browser_use=false",
    "--config=features.computer_use=false",
];

pub struct Program {
    pub name: String,
    words: Vec<String>,
    is_agent: bool,
}

impl Program {
    pub fn new(config: &ModelConfig) -> Result<Self, Error> {
        let unnamed = || Error::Settings("name the program, with `--command` or `command` under [model]".to_owned());
        let mut words = config.command.clone();
        let program = Path::new(words.first().ok_or_else(unnamed)?);
        let name = program.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        // An agent runs in another folder.
        if let (2.., Ok(absolute)) = (program.components().count(), std::path::absolute(program)) {
            words[0] = absolute.to_string_lossy().into_owned();
        }
        let flags = match name.as_str() {
            "claude" => CLAUDE_FLAGS,
            "codex" => CODEX_FLAGS,
            _ => return Ok(Self { name, words, is_agent: false }),
        };
        if name == "codex" && !words.iter().any(|word| word == "exec") {
            words.insert(1, "exec".to_owned());
        }
        words.extend(config.name.iter().map(|model| format!("--model={model}")));
        words.extend(flags.iter().map(|&flag| flag.to_owned()));
        Ok(Self { name, words, is_agent: true })
    }

    pub async fn run(&self, request: &Request, timeout: Duration) -> Result<Reply, Error> {
        let cannot_run = |error| Error::Settings(format!("cannot run {}: {error}", self.words[0]));
        let mut command = tokio::process::Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // In the project's folder an agent would load that project's hooks and instructions.
        let empty_folder = self.is_agent.then(tempfile::tempdir).transpose().map_err(cannot_run)?;
        if let Some(folder) = &empty_folder {
            command.current_dir(folder);
        }
        // Even with no tools, Claude Code would attach any file that the trace mentions as `@path`.
        command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        let mut child = command.kill_on_drop(true).spawn().map_err(cannot_run)?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        // A program that stops reading explains itself by its exit status.
        let feed = async move { _ = stdin.write_all(request.text().as_bytes()).await };
        let exchange = async { tokio::join!(feed, child.wait_with_output()).1 };
        let output = tokio::time::timeout(timeout, exchange).await.map_err(|_| Error::TimedOut(timeout))?;
        let output = output.map_err(cannot_run)?;

        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() {
            return Ok(Reply { text: Ok(stdout), input_tokens: None, output_tokens: None });
        }
        let said = format!("{}\n{stdout}", String::from_utf8_lossy(&output.stderr));
        let last_words = one_line(redact(&said).trim_end().lines().last().unwrap_or_default(), 400);
        Err(match failure::is_overflow(&last_words) {
            true => Error::Overflow(last_words),
            false => Error::Command(format!("{} ended with {}: {last_words}", self.name, output.status)),
        })
    }
}
