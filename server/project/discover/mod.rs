//! Finding logs: in a folder, and among those that agents keep for a project.

mod parts;
mod recent;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

pub use recent::recent;
use trajlint_formats::json::Records;
use trajlint_model::{FileId, Source};

/// Agents save logs under these endings. Whether such a file is one, only its content tells.
const ENDINGS: &[&str] = &["jsonl", "json", "ndjson", "traj", "eval", "txt", "log", "gz", "zst"];

/// The files under `folder` that may be logs, sorted, with each run once.
pub fn traces(folder: &Path) -> Vec<PathBuf> {
    let mut paths = candidates(folder);
    parts::remove(&mut paths);
    paths
}

fn candidates(folder: &Path) -> Vec<PathBuf> {
    let is_skipped = |path: &Path| {
        [".git", ".trajlint", "node_modules"].iter().any(|name| path.ends_with(name)) || parts::holds_parts(path)
    };
    // Results are usually ignored by Git and agents' folders hidden, so the usual filters would skip just what is wanted.
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_path(Path::cmp).filter_entry(move |entry| !is_skipped(entry.path()));
    let files = walk.build().flatten().map(ignore::DirEntry::into_path);
    let may_be_log =
        |path: &PathBuf| path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known));
    files.filter(may_be_log).filter(|path| path.is_file()).collect()
}

/// The value at `field` in the first of a log's opening records that has one, without reading the rest of it.
fn opening_field(log: &Path, field: &str) -> Option<String> {
    const MOST_BYTES: u64 = 1 << 20;
    const MOST_LINES: usize = 16;
    let file = BufReader::new(File::open(log).ok()?);
    let text: Box<dyn Read> = if log.extension()? == "zst" {
        Box::new(ruzstd::decoding::StreamingDecoder::new(file).ok()?)
    } else {
        Box::new(file)
    };
    let mut lines = BufReader::new(text.take(MOST_BYTES)).lines().map_while(Result::ok);
    let value_in = |text: String| {
        let value = Records::new(&Source::new(FileId::MAIN, "", text)).next()?.root().at(field).text();
        (!value.is_empty()).then(|| value.decode().into_owned())
    };
    if log.extension()? == "json" {
        value_in(lines.collect())
    } else {
        lines.by_ref().take(MOST_LINES).find_map(value_in)
    }
}
