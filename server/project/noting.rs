//! Loading a log while noting which other paths the result depends on, so that an editor can watch them.

use std::path::{Path, PathBuf};

use trajlint_formats::Files;
use trajlint_model::{FileId, Source, Trace};

use crate::load::Disk;
use crate::{LoadError, Project};

impl Project {
    /// As [`Self::load_text`]. `note` gets each file and folder just before it is looked at, whether or not it is there.
    pub fn load_noting(&self, path: &Path, text: String, note: &(dyn Fn(&Path) + Sync)) -> Result<Trace, LoadError> {
        Ok(trajlint_formats::read(Source::new(FileId::MAIN, path, text), &Noting(note))?)
    }
}

struct Noting<'a>(&'a (dyn Fn(&Path) + Sync));

impl Files for Noting<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        self.0(path);
        Disk.read(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.0(folder);
        Disk.list(folder)
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        self.0(path);
        Disk.is_inside(path, folder)
    }

    fn locate(&self, folder: &Path) -> PathBuf {
        Disk.locate(folder)
    }
}
