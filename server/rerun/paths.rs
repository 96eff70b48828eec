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
    /// The same, with each way in which Windows writes them.
    spelled_roots: Vec<String>,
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
        let spellings: Vec<_> = roots.iter().flat_map(|root| Spelling::all(root, &target)).collect();
        // Arguments are often JSON inside a JSON string.
        let escaped = spellings.iter().flat_map(|spelling| [spelling.escaped(), spelling.escaped().escaped()]);
        Ok(Self {
            escaped: Substitution::new(escaped.collect())?,
            spelled_roots: spellings.iter().map(|spelling| spelling.root.clone()).collect(),
            plain: Substitution::new(spellings)?,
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
        match self.spelled_roots.iter().find_map(|root| Path::new(recorded).strip_prefix(root).ok()) {
            Some(relative) => Some(relative.to_owned()),
            None if recorded.starts_with('~') || recorded.contains(":/") => None,
            None => Some(self.working_folder.join(recorded).strip_prefix(&self.copy).ok()?.to_owned()),
        }
    }
}

/// One way to write the workspace's root, and the copy written alike.
#[derive(Clone)]
struct Spelling {
    root: String,
    copy: String,
    /// The backslash in a Windows path, if the copy is on a system that has no use for it.
    foreign_separator: Option<String>,
}

impl Spelling {
    /// On Windows, the tools of one session write `C:\shop`, `C:/shop`, and in Git Bash `/c/shop`.
    fn all(root: &str, copy: &str) -> Vec<Self> {
        let with_slashes = |root: String| Self { root, copy: copy.replace('\\', "/"), foreign_separator: None };
        let [drive, b':', b'/' | b'\\', ..] = *root.as_bytes() else {
            return vec![Self { root: root.to_owned(), copy: copy.to_owned(), foreign_separator: None }];
        };
        let (drive, rest) = (char::from(drive), root[2..].replace('\\', "/"));
        let mut all = Vec::new();
        for drive in [drive.to_ascii_uppercase(), drive.to_ascii_lowercase()] {
            let foreign_separator = copy.starts_with('/').then(|| "\\".to_owned());
            all.push(Self {
                root: format!("{drive}:{}", rest.replace('/', "\\")),
                copy: copy.to_owned(),
                foreign_separator,
            });
            all.push(with_slashes(format!("{drive}:{rest}")));
            all.extend(["", "/mnt", "/cygdrive"].map(|mount| with_slashes(format!("{mount}/{drive}{rest}"))));
        }
        all
    }

    fn escaped(&self) -> Self {
        let escape = |text: &String| {
            let quoted = serde_json::Value::from(text.as_str()).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        Self {
            root: escape(&self.root),
            copy: escape(&self.copy),
            foreign_separator: self.foreign_separator.as_ref().map(escape),
        }
    }
}

pub struct Substitution {
    spellings: Vec<Spelling>,
    finder: AhoCorasick,
}

impl Substitution {
    /// Of this one folder, in text that is not JSON.
    pub fn of(root: &Path, copy: &Path) -> Result<Self> {
        Self::new(Spelling::all(&root.to_string_lossy(), &copy.to_string_lossy()))
    }

    fn new(mut spellings: Vec<Spelling>) -> Result<Self> {
        // The copy's own path stays as it is, even where it starts with a recorded folder such as `/tmp`.
        let own = spellings.iter().map(|it| Spelling {
            root: it.copy.clone(),
            copy: it.copy.clone(),
            foreign_separator: None,
        });
        spellings.extend(own.collect::<Vec<_>>());
        let roots = spellings.iter().map(|spelling| &spelling.root);
        Ok(Self { finder: AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(roots)?, spellings })
    }

    pub fn occurs_in(&self, bytes: &[u8]) -> bool {
        self.finder.is_match(bytes)
    }

    pub fn apply(&self, text: &str) -> String {
        let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        let (mut mapped, mut done) = (String::with_capacity(text.len()), 0);
        for found in self.finder.find_iter(text) {
            let (before, mut after) = (&text[..found.start()], &text[found.end()..]);
            let follows_escape = ["\\n", "\\t", "\\r"].iter().any(|escape| before.ends_with(escape));
            let starts = follows_escape || !before.ends_with(|c| is_in_name(c) || c == '.');
            let ends = !after.strip_prefix('.').unwrap_or(after).starts_with(is_in_name);
            if !starts || !ends || found.start() < done {
                continue;
            }
            let spelling = &self.spellings[found.pattern()];
            mapped.extend([&text[done..found.start()], &spelling.copy]);
            while let Some(rest) =
                spelling.foreign_separator.as_ref().and_then(|separator| after.strip_prefix(separator))
            {
                let beyond = rest.trim_start_matches(|c| is_in_name(c) || c == '.');
                if beyond.len() == rest.len() {
                    break;
                }
                mapped.extend(["/", &rest[..rest.len() - beyond.len()]]);
                after = beyond;
            }
            done = text.len() - after.len();
        }
        mapped + &text[done..]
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
    fn every_spelling_of_a_windows_folder_is_mapped() {
        let map = PathMap::new("/src/a".as_ref(), "/src/a".as_ref(), Some(r"C:\dev\shop"), "/copy".into()).unwrap();
        assert_eq!(
            map.in_text(
                r"C:\dev\shop\src\a.py c:/dev/shop/a /c/dev/shop /mnt/c/dev/shop/b /c/dev/shopping D:/dev/shop"
            ),
            "/copy/src/a.py /copy/a /copy /copy/b /c/dev/shopping D:/dev/shop"
        );
        assert_eq!(
            map.in_json(r#""C:\\dev\\shop\\a\nb" "\"C:\\\\dev\\\\shop\\\\a\"""#),
            r#""/copy/a\nb" "\"/copy/a\"""#
        );
        assert_eq!(
            ["c:/dev/shop/a", "/c/dev/shop/a"].map(|path| map.relative(path)),
            [Some("a".into()), Some("a".into())]
        );

        let on_windows = Substitution::of(r"C:\dev\shop".as_ref(), r"T:\copy".as_ref()).unwrap();
        assert_eq!(on_windows.apply(r"C:\dev\shop\a /c/dev/shop/a"), r"T:\copy\a T:/copy/a");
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
