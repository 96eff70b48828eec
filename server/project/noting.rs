//! Loading a log while noting which other paths the result depends on, so that an editor can watch them.

use std::path::{Path, PathBuf};

use trajlint_formats::mapping::Mapping;
use trajlint_formats::{Bookmark, Files};
use trajlint_model::{FileId, Source, Trace};

use crate::load::Disk;
use crate::{LoadError, Project};

impl Project {
    /// As [`Self::load_text`]. `note` gets each file and folder just before it is looked at, whether or not it is there.
    pub fn load_noting(&self, path: &Path, text: String, note: &(dyn Fn(&Path) + Sync)) -> Result<Trace, LoadError> {
        let files = Noting { note, disk: Disk::new(&self.root, path) };
        files.disk.admit(trajlint_formats::read(Source::new(FileId::MAIN, path, text), &files))
    }

    /// As [`Self::load_noting`], for a log that may only have grown since it was last loaded with `bookmark`.
    pub fn load_again(
        &self,
        path: &Path,
        text: String,
        note: &(dyn Fn(&Path) + Sync),
        bookmark: &mut Bookmark,
    ) -> Result<Trace, LoadError> {
        let files = Noting { note, disk: Disk::new(&self.root, path) };
        files.disk.admit(trajlint_formats::read_on(Source::new(FileId::MAIN, path, text), &files, bookmark))
    }
}

struct Noting<'a> {
    note: &'a (dyn Fn(&Path) + Sync),
    disk: Disk<'a>,
}

impl Files for Noting<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        (self.note)(path);
        self.disk.read(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        (self.note)(folder);
        self.disk.list(folder)
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        (self.note)(path);
        self.disk.is_inside(path, folder)
    }

    fn mappings(&self) -> Vec<Result<Mapping, String>> {
        (self.note)(&crate::mappings::project_folder(self.disk.root));
        crate::mappings::user_folder().iter().for_each(|folder| (self.note)(folder));
        let all = crate::mappings::all(self.disk.root).into_iter();
        all.inspect(|(path, _)| (self.note)(path)).map(|(_, mapping)| mapping).collect()
    }

    fn locate(&self, folder: &Path) -> PathBuf {
        self.disk.locate(folder)
    }
}
