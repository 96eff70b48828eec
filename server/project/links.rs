//! Whether a path is inside a folder once links are followed. Every such question is answered here, before the file is
//! read or written: a stranger's log can name any path, and a stranger's folder can hold a link to a private file.

use std::io;
use std::path::{Component, Path, PathBuf};

/// Absolute and without links, and on Windows without the `\\?\` that other programs do not write.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    match real.to_str().and_then(|real| real.strip_prefix(r"\\?\")) {
        Some(plain) if !plain.starts_with("UNC") => Ok(plain.into()),
        _ => Ok(real),
    }
}

/// Where `path` really is, relative to `root`; `None` if that is outside it. The end of `path` need not exist yet.
pub fn inside(root: &Path, path: &Path) -> Option<PathBuf> {
    // A link to nothing counts as existing, and then has no real place.
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let missing = path.strip_prefix(existing).ok()?;
    if !missing.components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let place = real(existing).ok()?;
    Some(place.strip_prefix(real(root).ok()?).ok()?.iter().chain(missing).collect())
}

/// Whether `path`, which a harness's layout puts near `log`, stays in the folder that the two share.
/// `log_folder` is spelled as `path` is.
pub(crate) fn stays_near(path: &Path, log: &Path, log_folder: &Path) -> bool {
    let shared = log_folder.ancestors().find(|folder| path.starts_with(folder));
    if shared.is_some_and(|shared| inside(shared, path).is_some()) {
        return true;
    }
    // In a download cache or an annex every file is a link into one store, the log too.
    let (Ok(real_log), Ok(log_folder)) = (real(log), real(log_folder)) else { return false };
    let store = real_log.ancestors().take_while(|folder| !log_folder.starts_with(folder)).last();
    store.is_some_and(|store| inside(store, path).is_some())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn links_and_dots_are_followed_and_the_end_may_be_missing() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("root");
        std::fs::create_dir_all(root.join("src")).unwrap();
        std::fs::create_dir(folder.path().join("rooted")).unwrap();
        for (link, target) in [("up", ".."), ("dangling", "../none"), ("lib", "src")] {
            std::os::unix::fs::symlink(target, root.join(link)).unwrap();
        }
        for path in ["lib/new/a.py", "up/root/src/new/a.py", "src/../src/new/a.py"] {
            assert_eq!(inside(&root, &root.join(path)), Some("src/new/a.py".into()), "{path}");
        }
        for path in ["up/a", "dangling", "dangling/a", "../a", "new/../../a", "../rooted", "lib/../../a"] {
            assert_eq!(inside(&root, &root.join(path)), None, "{path}");
        }
    }
}
