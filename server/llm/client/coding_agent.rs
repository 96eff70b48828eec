//! Claude Code and Codex as plain models: no tools, and nothing sent but the prompt.
//!
//! A coding agent would act on what a trace tells it. It would also send the user's instruction files along, run their
//! hooks, and keep a log that `--last` would take for the user's newest run.

use std::io;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Request;

const CLAUDE_FLAGS: &[&str] = &[
    "--print",
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
];
/// Codex has no one switch. What is left after these, `apply_patch` and a script engine, can neither read nor write.
const CODEX_FLAGS: &[&str] = &[
    "--sandbox=read-only",
    "--skip-git-repo-check",
    "--ephemeral",
    "--ignore-user-config",
    "--config=project_doc_max_bytes=0",
    "--config=project_root_markers=[]",
    "--config=include_environment_context=false",
    "--config=skills.include_instructions=false",
    "--config=features.hooks=false",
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

#[derive(Clone, Copy, PartialEq)]
pub enum CodingAgent {
    ClaudeCode,
    Codex,
}

impl CodingAgent {
    pub fn named(program: &str) -> Option<Self> {
        match program {
            "claude" => Some(Self::ClaudeCode),
            "codex" => Some(Self::Codex),
            _ => None,
        }
    }

    /// Adds to the user's own `arguments`.
    pub fn add_flags(self, arguments: &mut Vec<String>, model: Option<&str>) {
        if self == Self::Codex && !arguments.iter().any(|word| word == "exec") {
            arguments.insert(0, "exec".to_owned());
        }
        arguments.extend(model.map(|model| format!("--model={model}")));
        let flags = if self == Self::Codex { CODEX_FLAGS } else { CLAUDE_FLAGS };
        arguments.extend(flags.iter().map(|&flag| flag.to_owned()));
    }

    /// Makes `command` work in the empty folder `scratch`, and returns the text for its standard input.
    pub fn confine(self, command: &mut Command, scratch: &Path, request: &Request) -> io::Result<String> {
        let working_folder = scratch.join("empty");
        std::fs::create_dir(&working_folder)?;
        // Both would describe a repository that the temporary folder lies in.
        command.current_dir(&working_folder).env("PWD", &working_folder).env("GIT_CEILING_DIRECTORIES", scratch);
        match self {
            Self::ClaudeCode => {
                let role = scratch.join("role.txt");
                std::fs::write(&role, &request.system)?;
                command.arg("--system-prompt-file").arg(role);
                // Even with no tools, it would attach any file that the trace mentions as `@path`.
                command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
                Ok(request.user.clone())
            }
            Self::Codex => {
                command.env("CODEX_HOME", codex_home_in(scratch)?);
                Ok(request.text())
            }
        }
    }
}

/// No setting keeps Codex from sending the `AGENTS.md` in its home. So it gets another home, which shares only the
/// login and the profiles. They are links, because Codex writes to the login when it renews it.
fn codex_home_in(scratch: &Path) -> io::Result<PathBuf> {
    let home = scratch.join("codex");
    std::fs::create_dir(&home)?;
    let named = std::env::var_os("CODEX_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let Some(own) = named.or_else(|| Some(std::env::home_dir()?.join(".codex"))) else { return Ok(home) };
    for entry in std::path::absolute(own)?.read_dir().into_iter().flatten() {
        let entry = entry?;
        let name = entry.file_name();
        if name == "auth.json" || name == ".env" || name.to_string_lossy().ends_with(".config.toml") {
            link(&entry.path(), &home.join(name))?;
        }
    }
    Ok(home)
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// A symbolic link takes a privilege there.
#[cfg(windows)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::fs::hard_link(original, link).or_else(|_| std::os::windows::fs::symlink_file(original, link))
}
