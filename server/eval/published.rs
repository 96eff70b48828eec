//! Data sets that keep the label inside each run's file: Who&When and RootSE.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::labels::{Label, Place, read_text};

/// Both give the label as an index, from 0, into a list of records.
#[derive(Deserialize)]
struct Published<'a> {
    #[serde(borrow, alias = "original_traj")]
    history: Vec<&'a RawValue>,
    #[serde(alias = "failure_id")]
    mistake_step: Value,
    #[serde(default, alias = "failure_reason")]
    mistake_reason: Option<String>,
}

/// `None` if the file holds no such label.
pub fn label(file: &Path) -> Result<Option<Label>> {
    let text = read_text(file)?;
    let Ok(run) = serde_json::from_str::<Published>(&text) else { return Ok(None) };
    let index = run.mistake_step.as_u64().or_else(|| run.mistake_step.as_str()?.trim().parse().ok());
    Ok(index.and_then(|index| run.history.get(usize::try_from(index).ok()?)).map(|record| {
        let start = record.get().as_ptr().addr() - text.as_ptr().addr();
        let decisive = vec![Place::Bytes(start, start + record.get().len())];
        Label {
            file: file.to_owned(),
            decisive,
            reason: run.mistake_reason.clone().unwrap_or_default(),
            ..Label::default()
        }
    }))
}
