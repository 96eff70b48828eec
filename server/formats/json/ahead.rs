//! Scanning a large file on another thread, while its earlier records are being read.

use std::sync::mpsc::sync_channel;

use trajlint_model::Damage;

use super::{Document, Records};

/// Handing records over one by one would cost more than scanning them.
const BYTES_IN_A_BATCH: usize = 128 * 1024;
const BATCHES_AHEAD: usize = 8;

/// The records in batches, each with the damage that was found among them.
pub fn scan_ahead(mut records: Records) -> impl Iterator<Item = (Vec<Document>, Vec<Damage>)> {
    let (sender, batches) = sync_channel(BATCHES_AHEAD);
    let scanner = std::thread::spawn(move || {
        loop {
            let (left, mut batch, mut is_last) = (records.left(), Vec::new(), false);
            while !is_last && left - records.left() < BYTES_IN_A_BATCH {
                let record = records.next();
                is_last = record.is_none();
                batch.extend(record);
            }
            if sender.send((batch, std::mem::take(&mut records.damage))).is_err() || is_last {
                return;
            }
        }
    });
    // A scanner that panicked must not pass for the end of the file.
    let end = std::iter::once_with(|| scanner.join().map_err(std::panic::resume_unwind));
    batches.into_iter().chain(end.filter_map(|_| None))
}
