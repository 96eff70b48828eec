//! For each agent: the plugin's files, and the agent's own commands that install and remove it.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
}

/// A file under `editors/agents`, by its path there.
macro_rules! text_of {
    ($path:literal) => {
        include_str!(concat!("../../../editors/agents/", $path))
    };
}

const SKILL: &str = text_of!("plugin/skills/trajlint/SKILL.md");

const PLUGIN: &[(&str, &str)] = &[
    (".claude-plugin/marketplace.json", text_of!(".claude-plugin/marketplace.json")),
    ("plugin/.claude-plugin/plugin.json", text_of!("plugin/.claude-plugin/plugin.json")),
    ("plugin/.mcp.json", text_of!("plugin/.mcp.json")),
    ("plugin/hooks/hooks.json", text_of!("plugin/hooks/hooks.json")),
    ("plugin/skills/trajlint/SKILL.md", SKILL),
];

/// Gemini CLI looks for its hooks at the same path, and wants another event and another unit of time.
const EXTENSION: &[(&str, &str)] = &[
    ("gemini-extension.json", text_of!("gemini/gemini-extension.json")),
    ("hooks/hooks.json", text_of!("gemini/hooks/hooks.json")),
    ("skills/trajlint/SKILL.md", SKILL),
];

/// The plugin's name, and that of the marketplace which lists it.
const ID: &str = "trajlint@trajlint";

impl Agent {
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    /// Each file's path and text, with `binary` as the program that the hook and the MCP server run.
    pub fn files(self, binary: &str) -> anyhow::Result<Vec<(&'static str, String)>> {
        let command = |text: &str| format!("\"command\": {}", serde_json::Value::from(text));
        let (hook, own_hook) = (command(&hook_command("trajlint")?), command(&hook_command(binary)?));
        let (server, own_server) = (command("trajlint"), command(binary));
        let files = if self == Self::Gemini { EXTENSION } else { PLUGIN };
        Ok(files
            .iter()
            .map(|(path, text)| (*path, text.replace(&hook, &own_hook).replace(&server, &own_server)))
            .collect())
    }

    /// The arguments of each command.
    pub fn installing(self, folder: &Path) -> Vec<Vec<String>> {
        let folder = &*folder.to_string_lossy();
        match self {
            Self::Claude => owned(&[&["plugin", "marketplace", "add", folder], &["plugin", "install", ID]]),
            Self::Codex => owned(&[&["plugin", "marketplace", "add", folder], &["plugin", "add", ID]]),
            Self::Gemini => owned(&[&["extensions", "install", folder, "--consent"]]),
        }
    }

    /// The last command leaves the agent with no use for the plugin's files.
    pub fn removing(self) -> Vec<Vec<String>> {
        match self {
            Self::Claude => owned(&[&["plugin", "uninstall", ID], &["plugin", "marketplace", "remove", "trajlint"]]),
            Self::Codex => owned(&[&["plugin", "remove", ID], &["plugin", "marketplace", "remove", "trajlint"]]),
            Self::Gemini => owned(&[&["extensions", "uninstall", "trajlint"]]),
        }
    }
}

/// A trajlint that has no `hook` would end with the status 2, and so send the agent back for ever.
pub fn hook_command(binary: &str) -> anyhow::Result<String> {
    Ok(format!("{} hook || exit 1", shlex::try_quote(binary)?))
}

fn owned(commands: &[&[&str]]) -> Vec<Vec<String>> {
    commands.iter().map(|words| words.iter().map(|&word| word.to_owned()).collect()).collect()
}
