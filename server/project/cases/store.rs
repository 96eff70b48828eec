//! The files: `KEY/ID.json` for each case, where `KEY` is that of its run. Writers take turns by a lock; readers
//! need none, since each file is replaced whole.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trajlint_cases::format::Entry;
use trajlint_cases::{Case, Hash};

use crate::{config, write};

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

/// The right to change the store. Read what is to be changed only once this is held.
pub struct Writer<'a> {
    store: &'a Store,
    _lock: File,
}

impl Store {
    pub fn open() -> Result<Self> {
        Ok(Self { folder: config::user_folder()?.join("cases") })
    }

    /// `None`, for the price of one look at the disk, until something has been stored.
    pub fn if_used() -> Option<Self> {
        Self::open().ok().filter(|store| store.folder.exists())
    }

    /// The cases whose run has this key.
    pub fn filed_under(&self, key: &Hash) -> impl Iterator<Item = Result<Case>> + use<> {
        cases_in(&self.folder.join(key.as_str()))
    }

    pub fn cases(&self) -> impl Iterator<Item = Result<Case>> + use<> {
        children(&self.folder).into_iter().flat_map(|folder| cases_in(&folder))
    }

    /// Waits for any other process that is writing.
    pub fn writer(&self) -> Result<Writer<'_>> {
        let lock = || {
            std::fs::create_dir_all(&self.folder)?;
            let file = File::options().create(true).truncate(false).write(true).open(self.folder.join("lock"))?;
            file.lock().map(|()| file)
        };
        Ok(Writer { store: self, _lock: lock().with_context(|| format!("cannot write to {}", self.folder.display()))? })
    }

    fn path_of(&self, case: &Case) -> PathBuf {
        self.folder.join(case.run.key.as_str()).join(case.id.as_str()).with_extension("json")
    }
}

impl Writer<'_> {
    pub fn put(&self, case: &Case) -> Result<()> {
        save(&self.store.path_of(case), &Entry::Case(Box::new(case.clone())))
    }
}

fn save(path: &Path, entry: &Entry) -> Result<()> {
    write::replace(path, entry.line()?.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

fn cases_in(folder: &Path) -> impl Iterator<Item = Result<Case>> + use<> {
    entries_in(folder).map(|entry| entry.map(|Entry::Case(case)| *case))
}

fn entries_in(folder: &Path) -> impl Iterator<Item = Result<Entry>> + use<> {
    let files = children(folder).into_iter().filter(|path| path.extension().is_some_and(|it| it == "json"));
    files.map(|path| {
        let read = || anyhow::Ok(Entry::parse(&std::fs::read_to_string(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    })
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
