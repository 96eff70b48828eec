//! The links between a session's records, which Claude Code follows to resume it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use trajlint_model::{DamageKind, Span};

use crate::json::Node;
use crate::log::Log;

#[derive(Default)]
pub struct Chain {
    /// For each record, by the hash of its uuid: how many of the main agent's records had been written when it was.
    /// `None` for a `progress` record, which hangs off the chain at no meaningful place, and for one that was written
    /// before its parent.
    records: FxHashMap<u64, Option<Point>>,
    /// The parents that had not been seen when they were named, with how many records came before.
    unknown_parents: Vec<(u64, Span, usize)>,
    /// The last record added, and its parent's point.
    last: (u64, Option<Point>),
    now: Point,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Point(usize);

impl Chain {
    /// Returns `false` for a record that was seen before: forks and resumes repeat them.
    pub fn add(&mut self, record: Node, kind: &str) -> bool {
        let uuid = record.get("uuid").word();
        if uuid.is_empty() {
            return true;
        }
        let (id, before) = (FxBuildHasher.hash_one(uuid), self.records.len());
        if self.records.contains_key(&id) {
            return false;
        }
        let parent = record.get("parentUuid");
        let parent_id = FxBuildHasher.hash_one(parent.word());
        let known = self.records.get(&parent_id).copied();
        // A log may open in the middle of a conversation that began in another file.
        if known.is_none() && parent.is_string() && before > 0 && kind != "progress" {
            self.unknown_parents.push((parent_id, parent.span(), before));
        }
        let is_early = known.is_none() && parent.is_string() && before > 0;
        self.records.insert(id, (kind != "progress" && !is_early).then_some(self.now));
        self.last = (id, known.flatten());
        true
    }

    /// The last record added is one of the main agent's.
    pub fn note_turn(&mut self) {
        self.now.0 += 1;
        self.records.entry(self.last.0).and_modify(|point| *point = Some(self.now));
    }

    /// Whether the last record added follows on from a point before the main agent's latest record.
    pub fn last_went_back(&self) -> bool {
        self.last.1.is_some_and(|parent| parent < self.now)
    }

    pub fn report_dangling(&self, log: &Log) {
        for (_, span, before) in self.unknown_parents.iter().filter(|(id, ..)| !self.records.contains_key(id)) {
            let message =
                format!("a record's parent is not in the file, so resuming loses the {before} records before it");
            log.report(DamageKind::DanglingParent, *span, message);
        }
    }
}
