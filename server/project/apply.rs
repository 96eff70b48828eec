//! Writing a planned fix to the disk.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use trajlint_fixes::{Change, Plan};
use trajlint_model::Source;

use crate::write::{self, Access};

/// Makes the plan's changes, each atomically, and returns the backups that it made of edited files if `backs_up`.
pub fn apply(plan: &Plan, backs_up: bool) -> Result<Vec<PathBuf>> {
    for change in &plan.changes {
        if let Change::Edit { source, .. } = change {
            unchanged(source)?;
            let path = source.path();
            write::ensure_replaceable(path).with_context(|| format!("cannot write {}", path.display()))?;
            crate::ensure_no_writer(source.path())?;
        }
    }
    let mut backups = Vec::new();
    for change in &plan.changes {
        let (path, text) = (change.path(), change.new_text());
        let written = match change {
            Change::Create { original, .. } => {
                write::create(path, text.as_bytes(), original.as_deref().map_or(Access::Shared, Access::Like))
            }
            Change::Edit { source, .. } => {
                let bytes = unchanged(source)?;
                if backs_up {
                    backups.push(back_up(path, &bytes).with_context(|| format!("cannot back up {}", path.display()))?);
                }
                // Writing a large log takes long enough for its agent to add to it.
                let replaced =
                    write::replace_if(path, text.as_bytes(), || Ok(path.metadata()?.len() == bytes.len() as u64));
                match (&replaced, backups.last().filter(|_| backs_up)) {
                    (Ok(()), Some(backup)) => _ = write::restrict(backup, path),
                    (Err(_), Some(backup)) => _ = std::fs::remove_file(backup),
                    (_, None) => {}
                }
                replaced
            }
        };
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(backups)
}

/// The file's bytes, if they are still those that `source` was read from.
fn unchanged(source: &Source) -> Result<Vec<u8>> {
    let name = source.path().display();
    let is_packed = source.path().extension().is_some_and(|extension| extension == "gz" || extension == "zst");
    ensure!(!is_packed, "{name} is compressed; unpack it first");
    let bytes = std::fs::read(source.path()).with_context(|| format!("cannot read {name}"))?;
    let is_same = bytes == source.text().as_bytes() || encoding_rs::UTF_8.decode(&bytes).0 == source.text();
    ensure!(is_same, "{name} has changed since it was read, so it was left alone");
    Ok(bytes)
}

/// `run.jsonl.bak`, then `run.jsonl.2.bak` and so on.
fn back_up(path: &Path, bytes: &[u8]) -> std::io::Result<PathBuf> {
    let mut backup = path.with_added_extension("bak");
    for number in 2.. {
        // With a second name for the old file, a writer that could not be seen goes on into the backup and loses nothing.
        let linked = path.canonicalize().and_then(|path| std::fs::hard_link(path, &backup));
        match linked.or_else(|_| write::create(&backup, bytes, Access::Like(path))) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                backup = path.with_added_extension(format!("{number}.bak"));
            }
            written => return written.map(|()| backup),
        }
    }
    unreachable!("some name is free")
}

#[cfg(test)]
mod tests {
    use trajlint_fixes::Replacement;
    use trajlint_model::FileId;

    use super::*;

    #[test]
    fn a_file_that_grew_is_left_alone_and_no_backup_replaces_another() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.jsonl");
        let source = Source::new(FileId::MAIN, &path, "old\n".to_owned());
        let replacements = vec![Replacement { range: 0..3, text: "new".to_owned() }];
        let plan = Plan { changes: vec![Change::Edit { source, replacements }], note: String::new() };
        std::fs::write(&path, "old\nmore\n").unwrap();
        assert!(apply(&plan, true).unwrap_err().to_string().contains("has changed since it was read"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old\nmore\n");
        for name in ["run.jsonl.bak", "run.jsonl.2.bak"] {
            std::fs::write(&path, "old\n").unwrap();
            assert_eq!(apply(&plan, true).unwrap(), [folder.path().join(name)]);
            assert_eq!(std::fs::read_to_string(folder.path().join(name)).unwrap(), "old\n");
            assert_eq!(std::fs::read_to_string(&path).unwrap(), "new\n");
        }
    }
}
