//! The files: `KEY/ID.json` for each case, where `KEY` is that of its run, and `modes/PROJECT/NAME.json`.
//! Writers take turns by a lock; readers need none, since each file is replaced whole.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use trajlint_cases::format::Entry;
use trajlint_cases::{Case, Hash, Mode};

use crate::load::list;
use crate::write::{self, Access};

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
        Ok(Self { folder: super::folder()? })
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
        list(&self.folder).into_iter().flat_map(|folder| cases_in(&folder))
    }

    /// What is stored under the id of `case`.
    pub fn version_of(&self, case: &Case) -> Result<Option<Case>> {
        let path = self.path_of(case);
        path.exists().then(|| read_case(&path)).transpose()
    }

    pub fn modes(&self, project: &Path) -> impl Iterator<Item = Result<Mode>> + use<> {
        files_in(&self.modes_folder(project)).map(|path| match read(&path)? {
            Entry::Mode(mode) => Ok(mode),
            Entry::Case(_) => bail!("{} is no mode", path.display()),
        })
    }

    /// Waits for any other process that is writing.
    pub fn writer(&self) -> Result<Writer<'_>> {
        let lock = || {
            write::folder(&self.folder, Access::Private)?;
            let file = File::options().create(true).truncate(false).write(true).open(self.folder.join("lock"))?;
            file.lock().map(|()| file)
        };
        Ok(Writer { store: self, _lock: lock().with_context(|| format!("cannot write to {}", self.folder.display()))? })
    }

    fn path_of(&self, case: &Case) -> PathBuf {
        self.folder.join(case.run.key.as_str()).join(case.id.as_str()).with_extension("json")
    }

    fn modes_folder(&self, project: &Path) -> PathBuf {
        self.folder.join("modes").join(Hash::of([project.as_os_str().as_encoded_bytes()]).as_str())
    }

    fn path_of_mode(&self, project: &Path, mode: &Mode) -> PathBuf {
        self.modes_folder(project).join(mode.id.as_str()).with_extension("json")
    }
}

impl Writer<'_> {
    pub fn put(&self, case: &Case) -> Result<()> {
        save(&self.store.path_of(case), &Entry::Case(Box::new(case.clone())))
    }

    pub fn put_mode(&self, project: &Path, mode: &Mode) -> Result<()> {
        save(&self.store.path_of_mode(project, mode), &Entry::Mode(mode.clone()))
    }

    pub fn remove(&self, case: &Case) -> Result<()> {
        remove(&self.store.path_of(case))
    }

    pub fn remove_mode(&self, project: &Path, mode: &Mode) -> Result<()> {
        remove(&self.store.path_of_mode(project, mode))
    }
}

fn save(path: &Path, entry: &Entry) -> Result<()> {
    write::replace(path, entry.line()?.as_bytes(), Access::Private)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn remove(path: &Path) -> Result<()> {
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}

fn read(path: &Path) -> Result<Entry> {
    let read = || anyhow::Ok(Entry::parse(&std::fs::read_to_string(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn read_case(path: &Path) -> Result<Case> {
    match read(path)? {
        Entry::Case(case) => Ok(*case),
        Entry::Mode(_) => bail!("{} is no case", path.display()),
    }
}

fn cases_in(folder: &Path) -> impl Iterator<Item = Result<Case>> + use<> {
    files_in(folder).map(|path| read_case(&path))
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    list(folder).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "json"))
}
