//! The links between a session's records, which Claude Code follows to resume it.

use std::hash::BuildHasher;

use jiff::{SignedDuration, Timestamp};
use rustc_hash::{FxBuildHasher, FxHashMap};
use trajlint_model::{Damage, DamageKind, Span};

use crate::json::Node;
use crate::log::Log;

#[derive(Clone, Default)]
pub struct Chain {
    /// For each record, by the hash of its uuid: how many of the main agent's records had been written when it was.
    /// `None` for a `progress` record, which hangs off the chain at no meaningful place, and for one that was written
    /// before its parent.
    records: FxHashMap<u64, Option<Point>>,
    /// The parents that had not been seen when they were named.
    unknown_parents: Vec<Link>,
    /// When the last record was written, which is read only if it is needed.
    last_time: String,
    /// The last record added, and its parent's point.
    last: (u64, Option<Point>),
    now: Point,
}

#[derive(Clone)]
struct Link {
    parent: u64,
    span: Span,
    records_before: usize,
    /// The record before it was written so shortly before that Claude Code takes that one for its parent.
    is_bridged: bool,
}

/// The longest gap that Claude Code bridges.
const BRIDGE: SignedDuration = SignedDuration::from_secs(5);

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
        let (parent, time) = (record.get("parentUuid"), record.get("timestamp").word());
        let parent_id = FxBuildHasher.hash_one(parent.word());
        let known = self.records.get(&parent_id).copied();
        // A log may open in the middle of a conversation that began in another file.
        if known.is_none() && parent.is_string() && before > 0 && kind != "progress" {
            let times = time.parse::<Timestamp>().ok().zip(self.last_time.parse().ok());
            let gap = times.map(|(now, last)| now.duration_since(last));
            let is_bridged = gap.is_some_and(|gap| (SignedDuration::ZERO..=BRIDGE).contains(&gap));
            self.unknown_parents.push(Link {
                parent: parent_id,
                span: parent.span(),
                records_before: before,
                is_bridged,
            });
        }
        if kind != "progress" {
            time.clone_into(&mut self.last_time);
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

    /// A resume follows the links back no further than `resumed_from`.
    pub fn report_dangling(&self, log: &Log, resumed_from: Span) {
        for link in self.unknown_parents.iter().filter(|link| !self.records.contains_key(&link.parent)) {
            if link.span < resumed_from {
                continue;
            }
            let message = if link.is_bridged {
                "a record's parent is not in the file; resuming takes the record before it instead".to_owned()
            } else {
                let lost = link.records_before;
                format!("a record's parent is not in the file, so resuming loses the {lost} records before it")
            };
            let damage = Damage::new(DamageKind::DanglingParent, link.span, message);
            log.add_damage(Damage { is_harmless: link.is_bridged, ..damage });
        }
    }
}
