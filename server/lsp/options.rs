//! What the client said of itself in `initialize`, and its settings.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::positions::Encoding;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub encoding: Encoding,
    pub folders: Vec<PathBuf>,
    pub plugin: Plugin,
    /// As sent, because `lsp_types` drops what is newer than itself.
    capabilities: Value,
}

/// The initialization options.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plugin {
    pub virtual_documents: bool,
    pub commands: Vec<String>,
    pub notifications: bool,
    pub models: bool,
    pub previews: bool,
    pub prompts: bool,
    pub decodes_uris: bool,
    #[serde(skip)]
    pub settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub inlay_hints: bool,
    pub code_lens: bool,
    pub output_lines: usize,
    /// Relative to the workspace folder; empty for none.
    pub reference: PathBuf,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            inlay_hints: true,
            code_lens: true,
            output_lines: trajlint_report::transcript::OUTPUT_LINES,
            reference: PathBuf::new(),
        }
    }
}

impl Options {
    pub fn new(params: &Value, plugin: Plugin) -> Self {
        let capabilities = params["capabilities"].clone();
        let offered: Vec<_> = strings(&capabilities["general"]["positionEncodings"]).collect();
        let encoding = Encoding::negotiate(&offered, params["clientInfo"]["name"].as_str().unwrap_or_default());
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let mut folders: Vec<_> = folders
            .chain([&params["rootUri"]])
            .filter_map(|uri| crate::uri::file_path(&uri.as_str()?.parse().ok()?))
            .collect();
        folders.dedup();
        let mut options = Self { encoding, folders, plugin, capabilities };
        options.plugin.virtual_documents |= options.has("/workspace/textDocumentContent");
        options
    }

    /// Whether the capability at this JSON pointer is declared.
    pub fn has(&self, pointer: &str) -> bool {
        !matches!(self.capabilities.pointer(pointer), None | Some(Value::Null | Value::Bool(false)))
    }

    /// Whether the client describes `feature` without `part`. A script that describes nothing gets the whole feature.
    pub fn lacks(&self, feature: &str, part: &str) -> bool {
        self.has(feature) && !self.has(&format!("{feature}/{part}"))
    }

    pub fn lists(&self, pointer: &str, item: &str) -> bool {
        self.capabilities.pointer(pointer).is_some_and(|list| strings(list).any(|listed| listed == item))
    }

    pub fn implements(&self, command: &str) -> bool {
        self.plugin.commands.iter().any(|known| known == command)
    }

    /// A client that got both kinds would show each diagnostic twice.
    pub fn pulls_diagnostics(&self) -> bool {
        self.has("/textDocument/diagnostic") && !self.has("/textDocument/publishDiagnostics")
    }

    /// As opposed to bare commands.
    pub fn takes_code_actions(&self) -> bool {
        !self.lacks("/textDocument/codeAction", "codeActionLiteralSupport")
    }

    pub fn shows_documents(&self) -> bool {
        self.has("/window/showDocument/support")
    }

    /// Between the words of a title in a URI. A client that shows URIs as they are would show a space as `%20`.
    pub fn title_space(&self) -> &'static str {
        if self.plugin.decodes_uris { " " } else { "-" }
    }

    /// The folder whose project a log belongs to. Agents keep their logs elsewhere, so it is never just the log's own.
    pub fn folder_for(&self, log: &Path) -> PathBuf {
        let holding = self.folders.iter().filter(|folder| log.starts_with(folder)).max();
        holding.or(self.folders.first()).cloned().unwrap_or_else(|| std::env::current_dir().unwrap_or_default())
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
