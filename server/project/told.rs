//! What the guard has already said in a session: one empty file for each thing.
//!
//! Making such a file is atomic, so of two hooks that run at once only one speaks.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::config;
use crate::load::list;
use crate::write::{self, Access};

/// The guard speaks only of the turn that is ending, and no turn lasts this long.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Told {
    folder: PathBuf,
    session: String,
}

impl Told {
    pub fn open(session_id: &str, log: &Path) -> Result<Self> {
        let folder = config::user_folder()?.join("guard");
        write::folder(&folder, Access::Private).with_context(|| format!("cannot make {}", folder.display()))?;
        forget_old(&folder);
        let hash = blake3::hash(format!("{session_id}\0{}", log.display()).as_bytes());
        Ok(Self { folder, session: hash.to_hex()[..16].to_owned() })
    }

    /// Notes `id`, which is fit for a file's name, and says whether it is new.
    pub fn insert(&self, id: &str) -> Result<bool> {
        let path = self.folder.join(format!("{}-{id}", self.session));
        match File::create_new(&path) {
            Ok(_) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
        }
    }
}

fn forget_old(folder: &Path) {
    for path in list(folder) {
        let Ok(written) = path.metadata().and_then(|metadata| metadata.modified()) else { continue };
        if written.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            _ = std::fs::remove_file(path);
        }
    }
}
