//! What a URI stands for. Editors spell the same one differently, so documents are told apart by path.

use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use lsp_types::Url;

pub const SCHEME: &str = "trajlint";
/// Follows the log's path, so that an editor knows a transcript whatever its title.
const TRANSCRIPT_MARK: &str = ".trajlint-run";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub log: PathBuf,
    /// The run whose transcript this is; `None` for the log itself.
    pub transcript: Option<usize>,
}

impl Address {
    /// `None` for a rule's page or a comparison.
    pub fn of(uri: &Url) -> Option<Self> {
        match (uri.scheme(), uri.host_str()) {
            (SCHEME, Some("transcript")) => {
                let (untitled, _) = uri.path().strip_prefix('/')?.rsplit_once('/')?;
                let (run, path) = untitled.strip_suffix(TRANSCRIPT_MARK)?.split_once('/')?;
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

/// It ends in `title`, since editors name a tab for the end of its URI.
pub fn of_transcript(log: &Path, run: usize, title: &str) -> Option<Url> {
    let file = of_file(log)?;
    let host = file.host_str().map(|host| format!("-{host}")).unwrap_or_default();
    format!("{SCHEME}://transcript/{run}{host}{}{TRANSCRIPT_MARK}/{title}", file.path()).parse().ok()
}

/// The words of a title, fit to end a URI. `space` goes between them.
pub fn title(text: &str, space: &str) -> String {
    const LONGEST: usize = 48;
    let is_kept = |character: char| character.is_alphanumeric() || "._-".contains(character);
    let text = text.replace(['\'', '’'], "");
    let words = text.split(|character| !is_kept(character)).map(|word| word.trim_matches(['.', '-']));
    let mut title = String::new();
    for word in words.filter(|word| !word.is_empty()) {
        if !title.is_empty() && title.chars().count() + word.chars().count() >= LONGEST {
            break;
        }
        title += if title.is_empty() { "" } else { space };
        title.extend(word.chars().take(LONGEST));
    }
    if title.is_empty() { "run".to_owned() } else { title }
}

/// A transcript's, as it is spelled there.
pub fn title_in(uri: &Url) -> Option<&str> {
    uri.path_segments()?.next_back()
}

/// Editors respell a query or an escaped URI, but leave Base64 alone.
pub fn of_comparison(transcripts: [&Url; 2], title: &str) -> Option<Url> {
    let [a, b] = transcripts.map(|uri| BASE64.encode(uri.as_str()));
    format!("{SCHEME}://comparison/{a}/{b}/{title}.diff").parse().ok()
}

/// The transcripts of the runs that this compares.
pub fn compared(uri: &Url) -> Option<[Url; 2]> {
    if uri.scheme() != SCHEME || uri.host_str() != Some("comparison") {
        return None;
    }
    let decode = |part: &str| String::from_utf8(BASE64.decode(part).ok()?).ok()?.parse().ok();
    let mut parts = uri.path_segments()?;
    Some([decode(parts.next()?)?, decode(parts.next()?)?])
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
        let uri = of_transcript(&log, 12, &title("../Fix: a/b? é #1 %2f ..", " ")).unwrap();
        assert_eq!(title_in(&uri), Some("Fix%20a%20b%20%C3%A9%201%202f"));
        let respelled = uri.as_str().replace('[', "%5b").replace("%C3%A9", "é").parse().unwrap();
        for uri in [uri, respelled] {
            assert_eq!(Address::of(&uri), Some(Address { log: log.clone(), transcript: Some(12) }));
        }
    }
}
