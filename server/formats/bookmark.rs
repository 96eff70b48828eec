//! Reading on in a log that has grown, from where the last reading stopped.
//!
//! The runs are those that a reading from the start would give. Where that is in doubt, the log is read from the start.

use std::path::PathBuf;
use std::sync::Arc;

use trajlint_model::{Damage, DamageKind, FileId, Run, Source};

use crate::json::{Document, Node};
use crate::log::Log;

/// What is kept between two readings of one log.
#[derive(Default)]
pub struct Bookmark {
    pub(crate) place: Option<Place>,
    pub(crate) format: String,
    /// The other files of the last reading. One that is unchanged is not held twice.
    pub(crate) neighbours: Vec<Arc<Source>>,
}

/// A reader that has been given all of `source`, and has not finished.
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub reader: Box<dyn Reader>,
    pub damage: Vec<Damage>,
    /// The files that it opened on its way, in order, and those that it found missing.
    pub opened: Vec<Arc<Source>>,
    pub missed: Vec<PathBuf>,
}

/// The reader of a format whose logs grow by a record at a time.
pub(crate) trait Reader: Send {
    fn add(&mut self, log: &Log, record: Node);

    fn copy(&self) -> Box<dyn Reader>;

    fn finish(self: Box<Self>, log: &Log) -> Vec<Run>;
}

/// Gives `reader` the records, and leaves its place with the log if that is wanted.
pub(crate) fn read(log: &Log, mut reader: Box<dyn Reader>, records: impl Iterator<Item = Document>) -> Vec<Run> {
    for document in records {
        reader.add(log, document.root());
    }
    log.keep_place(&*reader);
    reader.finish(log)
}

/// Whether the damage would be the same with more records after it. A missing file may yet appear.
pub(crate) fn is_settled(damage: &Damage, log: &Source) -> bool {
    match damage.kind {
        DamageKind::JoinedRecords => true,
        DamageKind::StrayText | DamageKind::BrokenRecord => {
            damage.span.file != FileId::MAIN || !log.text()[damage.span.end..].trim_ascii().is_empty()
        }
        _ => false,
    }
}

impl Place {
    /// The records that `log` has beyond this place. `None` if anything that was read has changed, or if what was
    /// added is anything but whole records, one on a line.
    pub fn new_records(&self, log: &Log) -> Option<Vec<Document>> {
        let known = self.source.text();
        let added = log.source().text().strip_prefix(known)?;
        let starts_a_line = added.is_empty() || known.ends_with('\n') || added.starts_with(['\r', '\n']);
        // The checks below would take a form feed for white space, and the scanner does not.
        if !starts_a_line || added.contains('\u{c}') || !self.has_the_same_files(log) {
            return None;
        }
        // The new steps point into a copy of what was added, so that they keep no second copy of the rest alive.
        let tail = log.source().tail(known.len());
        let (mut records, mut start) = (Vec::new(), 0);
        for line in tail.text().split_inclusive('\n') {
            if !line.trim_ascii().is_empty() {
                let record = Document::parse(&tail, start..start + line.len());
                records.push(record.filter(|record| record.root().is_object())?);
            }
            start += line.len();
        }
        Some(records)
    }

    /// Opens them again as it asks.
    fn has_the_same_files(&self, log: &Log) -> bool {
        let is_unchanged = |known: &Arc<Source>| log.open(known.path()).is_some_and(|now| Arc::ptr_eq(known, &now));
        let is_there = |path: &PathBuf| log.files.is_inside(path, log.folder()) && log.files.read(path).is_some();
        self.opened.iter().all(is_unchanged) && !self.missed.iter().any(is_there)
    }
}
