//! The files that a rewind replaced, kept as plain copies in the user's folder, and the way back to them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use trajlint_project::config;
use trajlint_project::write::{self, Access};

use super::exchange::{Bytes, read_bytes};
use super::{Exceptions, Exchange};
use crate::changed::Mode;
use crate::paths::{resolved, writable};

const FORMAT_VERSION: u32 = 1;
const LIST: &str = "rewind.json";

pub struct Backup {
    /// Its folder's name. They sort by time.
    pub id: String,
    folder: PathBuf,
    list: List,
}

#[derive(Serialize, Deserialize)]
struct List {
    version: u32,
    project: PathBuf,
    files: Vec<Entry>,
}

/// A hash is `None` where there was no file.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: PathBuf,
    replaced: Option<String>,
    written: Option<String>,
}

impl Backup {
    pub(super) fn make(exchange: &Exchange) -> Result<Self> {
        let id = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-%3f").to_string();
        let folder = store()?.join(&id);
        write::folder(&store()?, Access::Private)?;
        std::fs::create_dir(&folder)?;
        let entry = |swap: &super::exchange::Swap| Entry {
            path: swap.path.clone(),
            replaced: hash(&swap.old),
            written: hash(&swap.new),
        };
        let files = exchange.swaps.iter().map(entry).collect();
        let backup = Self { id, folder, list: List { version: FORMAT_VERSION, project: exchange.root.clone(), files } };
        if let Err(error) = backup.fill(exchange) {
            backup.discard();
            return Err(error);
        }
        Ok(backup)
    }

    /// The list is written last, so a backup that has one is whole.
    fn fill(&self, exchange: &Exchange) -> Result<()> {
        for swap in &exchange.swaps {
            let Some(bytes) = &swap.old else { continue };
            let copy = self.files().join(&swap.path);
            write::create(&copy, bytes, Access::Private)?;
            Mode::of(&exchange.root, &swap.path, None).give_to(&copy)?;
        }
        Ok(write::create(&self.folder.join(LIST), &serde_json::to_vec_pretty(&self.list)?, Access::Private)?)
    }

    pub(super) fn discard(self) {
        _ = std::fs::remove_dir_all(self.folder);
    }

    /// The one with this id, or else the latest, of the project at `root`.
    pub fn find(root: &Path, id: Option<&str>) -> Result<Self> {
        let (root, store) = (resolved(root)?, store()?);
        let entries = store.read_dir().into_iter().flatten().flatten();
        let mut ids: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        ids.retain(|known| id.is_none_or(|id| id == known));
        ids.sort();
        for known in ids.into_iter().rev() {
            let folder = store.join(&known);
            let Ok(bytes) = std::fs::read(folder.join(LIST)) else { continue };
            let Ok(list) = serde_json::from_slice::<List>(&bytes) else { continue };
            if list.project == root {
                ensure!(list.version == FORMAT_VERSION, "rewind {known} was made by another version of trajlint");
                return Ok(Self { id: known, folder, list });
            }
        }
        let named = id.map(|id| format!(" {id}")).unwrap_or_default();
        anyhow::bail!("{} has no rewind{named} of {}", store.display(), root.display())
    }

    /// The folder with the copies.
    pub fn files(&self) -> PathBuf {
        self.folder.join("files")
    }

    pub fn undo_command(&self) -> String {
        format!("trajlint rewind --undo {}", self.id)
    }

    /// What puts the files back. It also mends a rewind that was killed halfway. The error is [`super::Refused`] where a
    /// file has changed since.
    pub fn undo(&self, exceptions: &Exceptions) -> Result<Exchange> {
        let root = &self.list.project;
        let mut exchange = Exchange::new(root.clone(), exceptions)?;
        for Entry { path, replaced, written } in &self.list.files {
            let is_in_place = writable(root, path).as_ref() == Some(path);
            let (true, Ok(current)) = (is_in_place, read_bytes(&root.join(path))) else {
                exchange.refuse(path, "is no longer a file of the project".to_owned());
                continue;
            };
            let kept =
                read_bytes(&self.files().join(path)).with_context(|| format!("cannot read rewind {}", self.id))?;
            let mode = Mode::of(&self.files(), path, None);
            if hash(&kept) != *replaced {
                exchange.refuse(path, format!("has lost its copy in {}, or that was changed", self.files().display()));
            } else if current == kept || hash(&current) == *written {
                exchange.add(path, &current, &kept, &mode);
            } else {
                exchange.add_if_told(
                    path,
                    &current,
                    &kept,
                    &mode,
                    "has changed since the rewind, and that would be lost",
                );
            }
        }
        exchange.unless_refused()
    }
}

fn store() -> Result<PathBuf> {
    Ok(config::user_folder()?.join("rewinds"))
}

fn hash(content: &Bytes) -> Option<String> {
    content.as_ref().map(|bytes| blake3::hash(bytes).to_string())
}
