//! A program as the model: the prompt goes to its stdin, and the answer is its stdout.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use trajlint_analysis::secrets::redact;
use trajlint_model::one_line;

use super::coding_agent::CodingAgent;
use super::process_tree::KillOnDrop;
use super::{Error, ModelConfig, Reply, Request, failure};

/// No other run of a batch would get through either.
const LOCKED_OUT: [&str; 9] = [
    "not logged in",
    "/login",
    "log in",
    "sign in",
    "invalid api key",
    "401 unauthorized",
    "credit balance",
    "usage limit",
    "hit your limit",
];

pub struct Program {
    pub name: String,
    program: String,
    arguments: Vec<String>,
    agent: Option<CodingAgent>,
}

impl Program {
    pub fn new(config: &ModelConfig) -> Result<Self, Error> {
        let unnamed = || Error::Settings("name the program, with `--command` or `command` under [model]".to_owned());
        let (program, arguments) = config.command.split_first().ok_or_else(unnamed)?;
        let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (agent, mut arguments) = (CodingAgent::named(&name), arguments.to_vec());
        if let Some(agent) = agent {
            agent.add_flags(&mut arguments, config.name.as_deref());
        }
        Ok(Self { name, program: program.clone(), arguments, agent })
    }

    pub async fn run(&self, request: &Request, timeout: Duration) -> Result<Reply, Error> {
        let output =
            tokio::time::timeout(timeout, self.exchange(request)).await.map_err(|_| Error::TimedOut(timeout))?;
        let output = output.map_err(|error| Error::Settings(format!("cannot run {}: {error}", self.program)))?;
        if output.status.success() {
            let text = String::from_utf8_lossy(&output.stdout).into_owned();
            return Ok(Reply { text: Ok(text), input_tokens: None, output_tokens: None });
        }
        let complaint = complaint(&output, request);
        if failure::is_overflow(&complaint) {
            return Err(Error::Overflow(complaint));
        }
        let message = format!("{} ended with {}: {complaint}", self.name, output.status);
        let is_locked_out = LOCKED_OUT.iter().any(|words| complaint.to_lowercase().contains(words));
        Err(if is_locked_out { Error::Settings(message) } else { Error::Command(message) })
    }

    /// Absolute, since an agent runs in another folder. On Windows it finds the `.cmd` scripts that npm installs.
    fn locate(&self) -> io::Result<PathBuf> {
        std::path::absolute(which::which(&self.program).map_err(io::Error::other)?)
    }

    async fn exchange(&self, request: &Request) -> io::Result<Output> {
        let mut command = Command::new(self.locate()?);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (prompt, _scratch) = match self.agent {
            Some(agent) => {
                let scratch = private_folder()?;
                (agent.confine(&mut command, scratch.path(), request)?, Some(scratch))
            }
            None => (request.text(), None),
        };
        let mut child = command.spawn()?;
        // A time-out or a cancellation drops this.
        let mut tree = KillOnDrop(child.id());
        let mut stdin = child.stdin.take().expect("stdin is piped");
        // A program that stops reading explains itself by its exit status.
        let feed = async move { _ = stdin.write_all(prompt.as_bytes()).await };
        let ((), stdout, stderr) = tokio::join!(feed, read_all(child.stdout.take()), read_all(child.stderr.take()));
        let status = child.wait().await?;
        tree.0 = None;
        Ok(Output { status, stdout: stdout?, stderr: stderr? })
    }
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("trajlint-").tempdir()
}

async fn read_all(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.expect("it is piped").read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// The line that says why the program failed. Codex prints the prompt before that, and its token count after it.
fn complaint(output: &Output, request: &Request) -> String {
    let said = format!("{}\n{}", String::from_utf8_lossy(&output.stderr), String::from_utf8_lossy(&output.stdout));
    let end_of_prompt = request.user.lines().last().unwrap_or_default();
    let said = redact(said.rsplit_once(end_of_prompt).map_or(&said, |(_, after)| after));
    let mut lines = said.lines().rev().filter(|line| !line.trim().is_empty());
    let error = lines.clone().take(5).find(|line| line.to_lowercase().contains("error"));
    one_line(error.or(lines.next()).unwrap_or("it said nothing"), 400)
}
