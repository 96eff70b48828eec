//! Reading back what `check --output-format jsonl` wrote.

use serde::Deserialize;
use trajlint_model::{Basis, Origin};

use super::{Record, SCHEMA};

const BOM: char = '\u{feff}';

/// Whether a file that starts with `head` holds records and not a log.
pub fn is_saved(head: &str) -> bool {
    let head: String =
        head.trim_start_matches(BOM).chars().filter(|character| !character.is_whitespace()).take(32).collect();
    let version = head.strip_prefix(r#"{"schema":"#);
    version.is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(r#","file":"#))
}

/// Each line's record, or what is wrong with the line.
pub fn read_saved(text: &str) -> impl Iterator<Item = Result<Record, String>> {
    let lines = text.trim_start_matches(BOM).lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| read(line).map_err(|problem| format!("line {number} {problem}")))
}

fn read(line: &str) -> Result<Record, String> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }

    let unreadable = |error| format!("is no result of `trajlint check`: {error}");
    match serde_json::from_str::<Version>(line).map_err(unreadable)?.schema {
        SCHEMA => serde_json::from_str(line).map(with_bases).map_err(unreadable),
        other => Err(format!("has schema {other}, but this version of trajlint reads schema {SCHEMA}")),
    }
}

/// Version 0.1.0 wrote no basis. Its offline diagnoses count as guesses, which is the field's default.
fn with_bases(mut record: Record) -> Record {
    for diagnosis in record.diagnoses.iter_mut().filter(|diagnosis| diagnosis.basis == Basis::Guess) {
        diagnosis.basis = match diagnosis.origin {
            Origin::Offline => Basis::Guess,
            Origin::Model { .. } => Basis::Model,
            Origin::Replayed => Basis::Replayed,
            Origin::Confirmed => Basis::Confirmed,
        };
        diagnosis.severity = diagnosis.basis.severity();
    }
    record
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use trajlint_model::Severity;

    use super::*;

    #[test]
    fn a_diagnosis_that_was_saved_without_a_basis_gets_that_of_its_origin() {
        let diagnosis = |kind| {
            json!({"blame": "agent", "category": "planning", "confidence": 0.9, "explanation": "", "candidates": [],
                "title": "", "headline": "", "severity": "error", "unclear": false, "mode": "loop", "episode": null,
                "location": {"line": 1, "column": 1, "offset": 0}, "chain": [], "cause": "", "counterfactual": "",
                "immediate_fix": "", "long_term_fix": "", "origin": {"kind": kind, "name": "m"}})
        };
        let diagnoses = ["offline", "model", "confirmed"].map(diagnosis);
        let record = read(&json!({"schema": 1, "diagnoses": diagnoses}).to_string()).unwrap();
        let bases: Vec<_> = record.diagnoses.iter().map(|diagnosis| diagnosis.basis).collect();
        assert_eq!(bases, [Basis::Guess, Basis::Model, Basis::Confirmed]);
        assert_eq!(record.diagnoses[0].severity, Severity::Warning);
    }
}
