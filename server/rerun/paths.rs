//! From the absolute paths in a log to their places in the copy.

use std::path::{Path, PathBuf};

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::{Context, Result};
use trajlint_project::links;

pub struct PathMap {
    pub copy: PathBuf,
    /// The folder in the copy that the agent works in.
    pub working_folder: PathBuf,
    /// Each spelling of the workspace's root.
    pub roots: Vec<String>,
    plain: Substitution,
    escaped: Substitution,
}

impl PathMap {
    /// `root` is `given` with its links resolved, and `recorded` is the folder that the agent worked in.
    pub fn new(root: &Path, given: &Path, recorded: Option<&str>, copy: PathBuf) -> Result<Self> {
        let mut roots = vec![root.to_owned(), std::path::absolute(given)?];
        if let Some(from_home) = std::env::home_dir().and_then(|home| root.strip_prefix(home).ok().map(Path::to_owned))
        {
            roots.extend(["~", "$HOME", "${HOME}"].map(|home| Path::new(home).join(&from_home)));
        }
        // An agent that worked in a subfolder of this very checkout does so again. Any other folder stands for the root.
        let subfolder =
            recorded.and_then(|folder| Some(resolved(folder.as_ref()).ok()?.strip_prefix(root).ok()?.to_owned()));
        let depth = subfolder.iter().flat_map(|folder| folder.components()).count();
        roots.extend(recorded.and_then(|folder| Path::new(folder).ancestors().nth(depth)).map(Path::to_owned));
        let mut roots: Vec<_> =
            roots.iter().map(|root| root.to_string_lossy().trim_end_matches(['/', '\\']).to_owned()).collect();
        roots.retain(|root| root.contains(['/', '\\']));
        roots.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        roots.dedup();
        let target = copy.to_string_lossy();
        let escape = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        Ok(Self {
            plain: Substitution::new(roots.clone(), target.to_string())?,
            escaped: Substitution::new(roots.iter().map(|root| escape(root)).collect(), escape(&target))?,
            working_folder: copy.components().chain(subfolder.iter().flat_map(|it| it.components())).collect(),
            roots,
            copy,
        })
    }

    pub fn in_text(&self, text: &str) -> String {
        self.plain.apply(text)
    }

    pub fn in_json(&self, json: &str) -> String {
        self.escaped.apply(json)
    }

    /// A recorded path, relative to the workspace's root; `None` if it lies elsewhere.
    pub fn relative(&self, recorded: &str) -> Option<PathBuf> {
        let under = |root: &String| Path::new(recorded).strip_prefix(root.replace('\\', "/")).ok();
        match self.roots.iter().find_map(under) {
            Some(relative) => Some(relative.to_owned()),
            None if recorded.starts_with('~') || recorded.contains(":/") => None,
            None => Some(self.working_folder.join(recorded).strip_prefix(&self.copy).ok()?.to_owned()),
        }
    }
}

struct Substitution {
    roots: AhoCorasick,
    copy: String,
}

impl Substitution {
    fn new(mut roots: Vec<String>, copy: String) -> Result<Self> {
        // The copy's own path stays as it is, even where it starts with a recorded folder such as `/tmp`.
        roots.push(copy.clone());
        Ok(Self { roots: AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(roots)?, copy })
    }

    fn apply(&self, text: &str) -> String {
        let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        let mut mapped = String::with_capacity(text.len());
        self.roots.replace_all_with(text, &mut mapped, |found, root, mapped| {
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let follows_escape = ["\\n", "\\t", "\\r"].iter().any(|escape| before.ends_with(escape));
            let starts = follows_escape || !before.ends_with(|c| is_in_name(c) || c == '.');
            let ends = !after.strip_prefix('.').unwrap_or(after).starts_with(is_in_name);
            mapped.push_str(if starts && ends { &self.copy } else { root });
            true
        });
        mapped
    }
}

/// Git and the agents run commands that they find in these, so a log never gets to write them.
const EXECUTED_SETTINGS: [&str; 4] = [".git", ".claude", ".codex", ".mcp.json"];

/// Where `relative` really is under `root`, once links are followed; `None` if that is outside, or must not be written.
pub fn writable(root: &Path, relative: &Path) -> Option<PathBuf> {
    let real = links::inside(root, &root.join(relative))?;
    let is_settings = real.iter().any(|part| EXECUTED_SETTINGS.iter().any(|name| part.eq_ignore_ascii_case(name)));
    (!is_settings).then_some(real)
}

pub fn resolved(path: &Path) -> Result<PathBuf> {
    links::real(path).with_context(|| format!("cannot find {}", path.display()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_mapped() {
        let map = PathMap::new("/src/a".as_ref(), "/src/a".as_ref(), Some("/app"), "/app/copy".into()).unwrap();
        assert_eq!(
            map.in_json(r"/app/x\n/app /app. /src/a/y file:///app /apple /web/app ./app /app.py /app/copy/z"),
            r"/app/copy/x\n/app/copy /app/copy. /app/copy/y file:///app/copy /apple /web/app ./app /app.py /app/copy/z"
        );
        assert_eq!(map.relative("/app/x/y.py"), Some("x/y.py".into()));
        assert_eq!([map.relative("/apple/y.py"), map.relative("~/.bashrc")], [None, None]);
    }

    #[test]
    fn nothing_outside_or_executed_is_writable() {
        let folder = tempfile::tempdir().unwrap();
        let root = resolved(folder.path()).unwrap().join("root");
        std::fs::create_dir_all(root.join(".git")).unwrap();
        std::fs::create_dir(root.join("src")).unwrap();
        for (link, target) in [("up", ".."), ("hooks", ".git"), ("dangling", "../none"), ("lib", "src")] {
            std::os::unix::fs::symlink(target, root.join(link)).unwrap();
        }
        assert_eq!(writable(&root, "lib/new/a.py".as_ref()), Some("src/new/a.py".into()));
        for path in ["up/a", "hooks/config", "dangling", "../a", "new/../../a", ".claude/settings.json"] {
            assert_eq!(writable(&root, path.as_ref()), None, "{path}");
        }
    }
}
