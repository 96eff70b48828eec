//! From a byte offset to the step that stands there.

use std::sync::OnceLock;

use trajlint_model::{FileId, Span, StepId};

use crate::Analysis;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub step: StepId,
    pub part: Part,
    pub record: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// A record that the agent emitted.
    Turn,
    /// The result of the call at this index.
    Result(usize),
    Reply,
}

/// Every record of every step, sorted. Built on first use, because `check` never needs it.
#[derive(Debug, Default)]
pub(crate) struct Places(OnceLock<Vec<Place>>);

impl Analysis {
    pub fn place_at(&self, file: FileId, offset: usize) -> Option<Place> {
        // A result can lie inside its step's record, so the nearest start may belong to a record that has ended.
        const MOST_NESTED: usize = 64;
        let places = self.shared.places.0.get_or_init(|| self.sorted_places());
        let started = places.partition_point(|place| (place.record.file, place.record.start) <= (file, offset));
        places[..started].iter().rev().take(MOST_NESTED).find(|place| place.record.touches(file, offset)).copied()
    }

    fn sorted_places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for (id, step) in self.run.numbered_steps() {
            let results = step
                .calls
                .iter()
                .enumerate()
                .filter_map(|(index, call)| Some((Part::Result(index), call.result.as_ref()?.record)));
            let records = step.records.iter().map(|&record| (Part::Turn, record)).chain(results);
            let records = records.chain(step.reply.as_ref().map(|reply| (Part::Reply, reply.record)));
            places.extend(records.map(|(part, record)| Place { step: id, part, record }));
        }
        places.sort_by_key(|place| (place.record.file, place.record.start, std::cmp::Reverse(place.part)));
        places
    }
}
