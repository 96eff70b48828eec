//! Telling, without reading them again, that files and folders are still as they were.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The coarsest file systems keep times to two seconds, so a second change within that can go unseen.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Stamps {
    /// `None` where there is no such file.
    by_path: BTreeMap<PathBuf, Option<Stamp>>,
    has_recent_change: bool,
}

#[derive(PartialEq)]
struct Stamp {
    size: u64,
    modified: SystemTime,
    /// Shows a copy that kept the time of its original.
    inode: (u64, i64, i64),
}

impl Stamps {
    /// To be called before `path` is read.
    pub fn add(&mut self, path: &Path) {
        let stamp = self.by_path.entry(path.to_owned()).or_insert_with(|| stamp(path));
        self.has_recent_change |= stamp.as_ref().is_some_and(|stamp| stamp.modified > SystemTime::now() - SETTLING);
    }

    /// When in doubt, they are not.
    pub fn are_current(&self) -> bool {
        !self.has_recent_change && self.by_path.iter().all(|(path, before)| stamp(path) == *before)
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp {
        size: metadata.len(),
        modified: metadata.modified().unwrap_or_else(|_| SystemTime::now()),
        inode: inode(&metadata),
    })
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> (u64, i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> (u64, i64, i64) {
    Default::default()
}
