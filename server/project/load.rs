//! From a path to its trace.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tracing::debug;
use trajlint_formats::mapping::Mapping;
use trajlint_formats::{Files, ReadError, SIZE_LIMIT};
use trajlint_model::{FileId, Source, Trace};

use crate::{Project, links};

/// Why a file gave no trace. The message leaves the file's name to the caller.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("there is no such file")]
    Missing,
    #[error("it cannot be read: {0}")]
    Io(io::Error),
    #[error("{} is a link that leads out of the run's folder; put a copy in its place if you trust it", .0.display())]
    StrayLink(PathBuf),
    /// What could be unpacked shows no agent's log.
    #[error("it cannot be read: {0}")]
    BrokenArchive(io::Error),
    #[error(transparent)]
    Content(#[from] ReadError),
}

impl LoadError {
    /// The file is something else, so a folder's walk and an editor pass over it in silence.
    pub fn is_no_trace(&self) -> bool {
        match self {
            Self::Content(error) => !matches!(error, ReadError::TooLarge | ReadError::BadMapping(_)),
            other => matches!(other, Self::BrokenArchive(_)),
        }
    }
}

impl From<io::Error> for LoadError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error) }
    }
}

impl Project {
    pub fn load(&self, path: &Path) -> Result<Trace, LoadError> {
        self.load_text(path, read_file(path)?)
    }

    /// For text that is not on the disk as it is, such as an editor's. The files around `path` still come from there.
    pub fn load_text(&self, path: &Path, text: String) -> Result<Trace, LoadError> {
        self.read(Source::new(FileId::MAIN, path, text))
    }

    pub(crate) fn read(&self, source: Arc<Source>) -> Result<Trace, LoadError> {
        let disk = Disk::new(&self.root, source.path());
        let trace = disk.admit(trajlint_formats::read(source, &disk));
        match &trace {
            Ok(trace) => debug!("{:?} is read as {:?}; runs in it: {}", disk.log, trace.format, trace.runs.len()),
            Err(error) => debug!("{:?} is passed over: {:?}", disk.log, error.to_string()),
        }
        trace
    }
}

/// A file's text, decompressed if need be.
pub fn read_file(path: &Path) -> Result<String, LoadError> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > SIZE_LIMIT as u64 {
        return Err(ReadError::TooLarge.into());
    }
    read_all(file, size as usize)
}

/// All the text that `reader` gives, decompressed if need be. A UTF-8 file keeps its byte order mark, and so its offsets.
pub fn read_all(reader: impl Read, expected_size: usize) -> Result<String, LoadError> {
    let mut bytes = Vec::with_capacity(expected_size);
    reader.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    let bytes = match bytes[..] {
        [0x1F, 0x8B, ..] => unpack(|text| read_on(flate2::read::MultiGzDecoder::new(&bytes[..]), text))?,
        [0x28, 0xB5, 0x2F, 0xFD, ..] => unpack(|text| read_zstd(&bytes, text))?,
        [b'P', b'K', 3, 4, ..] => crate::archive::inspect_log(&bytes).transpose()?.unwrap_or(bytes),
        _ => bytes,
    };
    if bytes.len() > SIZE_LIMIT {
        return Err(ReadError::TooLarge.into());
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| encoding_rs::UTF_8.decode(error.as_bytes()).0.into_owned()))
}

pub(crate) fn read_on(reader: impl Read, text: &mut Vec<u8>) -> io::Result<()> {
    reader.take((SIZE_LIMIT as u64 + 1).saturating_sub(text.len() as u64)).read_to_end(text).map(drop)
}

pub(crate) fn read_zstd(mut frames: &[u8], text: &mut Vec<u8>) -> io::Result<()> {
    while !frames.is_empty() && text.len() <= SIZE_LIMIT {
        read_on(ruzstd::decoding::StreamingDecoder::new(&mut frames).map_err(io::Error::other)?, text)?;
    }
    Ok(())
}

fn unpack(fill: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<Vec<u8>, LoadError> {
    let mut text = Vec::new();
    let Err(error) = fill(&mut text).map_err(damaged) else { return Ok(text) };
    let opening = Source::new(FileId::MAIN, "", String::from_utf8_lossy(&text).into_owned());
    let is_a_log = trajlint_formats::read(opening, &trajlint_formats::NoFiles).is_ok();
    Err(if is_a_log { LoadError::Io(error) } else { LoadError::BrokenArchive(error) })
}

pub(crate) fn damaged(error: io::Error) -> io::Error {
    io::Error::other(format!("the compressed data is damaged or cut short ({error})"))
}

/// What a folder holds, sorted; nothing if it cannot be read.
pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The files around one log.
pub(crate) struct Disk<'a> {
    pub root: &'a Path,
    log: PathBuf,
    /// The first file that was not read because a link leads elsewhere.
    stray: OnceLock<PathBuf>,
}

impl<'a> Disk<'a> {
    pub fn new(root: &'a Path, log: &Path) -> Self {
        Self { root, log: log.to_owned(), stray: OnceLock::new() }
    }

    /// A run without one of its files would be judged wrongly, so it is refused whole.
    pub fn admit(&self, trace: Result<Trace, ReadError>) -> Result<Trace, LoadError> {
        let trace = trace?;
        match self.stray.get() {
            Some(path) => Err(LoadError::StrayLink(path.clone())),
            None => Ok(trace),
        }
    }
}

impl Files for Disk<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        // Opening a pipe would wait for ever.
        if !path.is_file() {
            debug!("looked for {path:?}, which is not there");
            return None;
        }
        let log_folder = self.locate(self.log.parent().unwrap_or(Path::new("")));
        if !links::stays_near(path, &self.log, &log_folder) {
            self.stray.get_or_init(|| path.ancestors().find(|it| it.is_symlink()).unwrap_or(path).to_owned());
            return None;
        }
        debug!("reading {path:?}");
        read_file(path).inspect_err(|error| debug!("{path:?} is passed over: {error}")).ok()
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        links::inside(folder, path).is_some()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        list(folder)
    }

    fn mappings(&self) -> Vec<Result<Mapping, String>> {
        crate::mappings::all(self.root).into_iter().map(|(_, mapping)| mapping).collect()
    }

    fn locate(&self, folder: &Path) -> PathBuf {
        let folder = std::path::absolute(folder.join(".")).unwrap_or_else(|_| folder.to_owned());
        if folder.iter().any(|part| part == "..") { folder.canonicalize().unwrap_or(folder) } else { folder }
    }
}
