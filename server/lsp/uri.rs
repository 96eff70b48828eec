//! What a URI stands for. Editors spell the same one differently, so documents are told apart by path.

use std::path::{Component, Path, PathBuf};

use lsp_types::Url;

pub const SCHEME: &str = "trajlint";
/// Markdown to any editor, and a language of its own to one that knows it.
const TRANSCRIPT_ENDING: &str = ".trajlint.md";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub log: PathBuf,
    /// The run whose transcript this is; `None` for the log itself.
    pub transcript: Option<usize>,
}

impl Address {
    /// `None` for a rule's page.
    pub fn of(uri: &Url) -> Option<Self> {
        match (uri.scheme(), uri.host_str()) {
            (SCHEME, Some("transcript")) => {
                let (run, path) = uri.path().strip_prefix('/')?.strip_suffix(TRANSCRIPT_ENDING)?.split_once('/')?;
                let (run, host) = run.split_once('-').unwrap_or((run, ""));
                let log = file_path(&format!("file://{host}/{path}").parse().ok()?)?;
                Some(Self { log, transcript: Some(run.parse().ok()?) })
            }
            (SCHEME, _) => None,
            _ => Some(Self { log: file_path(uri).or_else(|| stand_in_path(uri))?, transcript: None }),
        }
    }
}

pub fn file_path(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok())?
}

/// A place of its own for a buffer that has no file, such as pasted text. Its forks are created there.
fn stand_in_path(uri: &Url) -> Option<PathBuf> {
    let name = uri.path().replace(':', "_");
    let parts = Path::new(&name).components().filter(|part| matches!(part, Component::Normal(_)));
    let folder = trajlint_project::config::user_folder().ok()?.join("unsaved").join(uri.scheme());
    Some(folder.join(parts.collect::<PathBuf>()))
}

pub fn of_file(path: &Path) -> Option<Url> {
    Url::from_file_path(std::path::absolute(path).ok()?).ok()
}

pub fn of_transcript(log: &Path, run: usize) -> Option<Url> {
    let file = of_file(log)?;
    let host = file.host_str().map(|host| format!("-{host}")).unwrap_or_default();
    format!("{SCHEME}://transcript/{run}{host}{}{TRANSCRIPT_ENDING}", file.path()).parse().ok()
}

pub fn of_rule(id: &str) -> Option<Url> {
    format!("{SCHEME}://rule/{id}.md").parse().ok()
}

/// The id of the rule whose page this is.
pub fn rule(uri: &Url) -> Option<&str> {
    (uri.scheme() == SCHEME && uri.host_str() == Some("rule"))
        .then(|| uri.path().strip_prefix('/')?.strip_suffix(".md"))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_leads_back_to_its_log_however_it_is_spelled() {
        let log = std::env::temp_dir().join("a [é] #?%.jsonl");
        let uri = of_transcript(&log, 12).unwrap();
        let respelled = uri.as_str().replace('[', "%5b").replace("%C3%A9", "é").parse().unwrap();
        for uri in [uri, respelled] {
            assert_eq!(Address::of(&uri), Some(Address { log: log.clone(), transcript: Some(12) }));
        }
    }
}
