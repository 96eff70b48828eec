//! The records of many runs, from their logs or from saved results.

use std::io::Read;

use anyhow::{Result, anyhow};
use trajlint_analysis::secrets::Redactor;
use trajlint_model::Trace;
use trajlint_project::{read_all, read_file};
use trajlint_report::record::{Record, is_saved, read_saved};

use crate::batch::Batch;
use crate::input::{self, Input};

/// The records and the exit status. What cannot be read is reported and left out.
pub fn gather(
    batch: &Batch,
    takes_saved: bool,
    redacts_saved: bool,
    from_log: impl Fn(&Trace, usize) -> Record + Sync,
) -> Result<(Vec<Record>, u8)> {
    let clean = |record: Record| if redacts_saved { record.redacted(&Redactor::default()) } else { record };
    let read = |input: &Input| match saved(input) {
        Some(_) if !takes_saved => {
            vec![Err(anyhow!("{} holds saved results; pass these flags to `check`", input.name().display()))]
        }
        Some(text) => {
            let named = |problem| anyhow!("{}: {problem}", input.name().display());
            read_saved(&text).map(|record| record.map(clean).map_err(named)).collect()
        }
        None => batch.runs_of(input, &from_log),
    };
    let (mut records, mut status) = (Vec::new(), 0);
    batch.each(read, |result| {
        match result {
            Ok(record) => records.push(record),
            Err(error) => {
                status = crate::TROUBLE;
                crate::report_error(&error);
            }
        }
        Ok(())
    })?;
    Ok((records, status))
}

/// The text of a file of saved results. `None` for anything else, which the reader of logs then has its say on.
fn saved(input: &Input) -> Option<String> {
    if input.is_stdin() {
        return input::stdin().ok().filter(|text| is_saved(text)).map(str::to_owned);
    }
    // A look into a pipe would take the start of its log away.
    let mut head = Vec::new();
    input.path.is_file().then(|| std::fs::File::open(&input.path)?.take(256).read_to_end(&mut head))?.ok()?;
    // The start of a compressed file cannot be unpacked by itself.
    let may_be_saved = read_all(&head[..], 0).map_or(true, |head| is_saved(&head));
    may_be_saved.then(|| read_file(&input.path).ok())?.filter(|text| is_saved(text))
}
