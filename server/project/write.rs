//! Atomic writes: a kill or a full disk leaves the old file or the new one, never a part.

use std::fs::{DirBuilder, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Who may read a new file. One that is replaced keeps its permissions, unless it is to be private.
#[derive(Clone, Copy, Debug)]
pub enum Access<'a> {
    /// Only the user, who also has any new folder around it to themselves.
    Private,
    /// As the umask allows.
    Shared,
    /// Nobody who cannot read this file, whose text it holds.
    Like(&'a Path),
}

/// Fails with [`io::ErrorKind::AlreadyExists`] and leaves the file alone if there is one.
pub fn create(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    staged(path, bytes, access)?.persist_noclobber(path)?;
    Ok(())
}

/// Writes through a symbolic link.
pub fn replace(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        return overwrite(path, bytes, access, || Ok(true));
    }
    staged(path, bytes, access)?.persist(path)?;
    Ok(())
}

/// Replaces a file that exists, asking at the last moment whether it is still the one that was meant.
pub fn replace_if(path: &Path, bytes: &[u8], is_unchanged: impl FnOnce() -> io::Result<bool>) -> io::Result<()> {
    overwrite(path, bytes, Access::Shared, is_unchanged)
}

/// Fails unless `path` is a file that the user may write to. A rename needs only the folder's consent.
pub fn ensure_replaceable(path: &Path) -> io::Result<()> {
    // The rename would put a file in the place of a device, a pipe or a link to nothing.
    if !path.is_file() {
        return Err(io::Error::other("it is neither a file nor a link to one"));
    }
    // Root may open any file, but the mark still says what its owner wants.
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    File::options().write(true).open(path).map(drop)
}

fn overwrite(
    path: &Path,
    bytes: &[u8],
    access: Access,
    is_unchanged: impl FnOnce() -> io::Result<bool>,
) -> io::Result<()> {
    ensure_replaceable(path)?;
    let (path, old) = (&path.canonicalize()?, path.metadata()?);
    let file = staged(path, bytes, Access::Private)?;
    if !matches!(access, Access::Private) {
        adopt_owner(&file, &old);
        file.as_file().set_permissions(old.permissions())?;
    }
    if !is_unchanged()? {
        return Err(io::Error::other("it has changed since it was read"));
    }
    file.persist(path)?;
    Ok(())
}

/// Takes from a file that an editor has just made the permissions that `original` does not give.
pub fn restrict(path: &Path, original: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::set_permissions(path, empty_file(folder, Access::Like(original))?.as_file().metadata()?.permissions())
}

/// Makes the folders that are missing.
pub fn folder(path: &Path, access: Access) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    if let Access::Private = access {
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    }
    builder.recursive(true).create(path)
}

/// `new` with the line ends of the `old` text that it takes the place of.
pub(crate) fn with_line_ends_of(old: &str, new: String) -> String {
    if old.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new }
}

fn staged(path: &Path, bytes: &[u8], access: Access) -> io::Result<NamedTempFile> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder(parent, access)?;
    let mut file = empty_file(parent, access)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

const PREFIX: &str = ".trajlint-";

#[cfg(unix)]
fn empty_file(folder: &Path, access: Access) -> io::Result<NamedTempFile> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let with_mode =
        |mode| tempfile::Builder::new().prefix(PREFIX).permissions(PermissionsExt::from_mode(mode)).tempfile_in(folder);
    match access {
        Access::Private => with_mode(0o600),
        Access::Shared => with_mode(0o666),
        Access::Like(original) => {
            let original = original.metadata()?;
            let file = with_mode(original.mode() & 0o666 | 0o600)?;
            // Under another group, the same bits would let other people in.
            let is_same_group = file.as_file().metadata()?.gid() == original.gid();
            if is_same_group || original.mode() & 0o004 != 0 { Ok(file) } else { with_mode(0o600) }
        }
    }
}

#[cfg(not(unix))]
fn empty_file(folder: &Path, _: Access) -> io::Result<NamedTempFile> {
    NamedTempFile::with_prefix_in(PREFIX, folder)
}

/// As far as the user may: only root can give a file away.
#[cfg(unix)]
fn adopt_owner(file: &NamedTempFile, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(not(unix))]
fn adopt_owner(_: &NamedTempFile, _: &Metadata) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_replace_overwrites_and_neither_leaves_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        create(&path, b"old", Access::Shared).unwrap();
        assert_eq!(create(&path, b"new", Access::Shared).unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        replace(&path, b"new", Access::Shared).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
