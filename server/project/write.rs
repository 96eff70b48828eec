//! Atomic writes: a kill or a full disk leaves the old file or the new one, never a part.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Fails with [`io::ErrorKind::AlreadyExists`] and leaves the file alone if there is one.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    staged(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

/// Writes through a symbolic link, and keeps the permissions of the file that it replaces.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_if(path, bytes, || Ok(true))
}

/// As [`replace`], asking at the last moment whether the old file is still the one that was meant.
pub fn replace_if(path: &Path, bytes: &[u8], is_unchanged: impl FnOnce() -> io::Result<bool>) -> io::Result<()> {
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let file = staged(path, bytes)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    if !is_unchanged()? {
        return Err(io::Error::other("it has changed since it was read"));
    }
    file.persist(path)?;
    Ok(())
}

fn staged(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::with_prefix_in(".trajlint-", folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_replace_overwrites_and_neither_leaves_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        create(&path, b"old").unwrap();
        assert_eq!(create(&path, b"new").unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        replace(&path, b"new").unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
