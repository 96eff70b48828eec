//! The verdict on one run of an OpenHands evaluation: in its own record, or in the report that is filed under its name.

use std::path::Path;

use trajlint_model::{Outcome, Verdict};

use super::{Summary, inline, swe_bench};
use crate::json::Node;
use crate::log::Log;

/// V1 names the summary after the log. V0's has one name, and is about `output.jsonl`.
pub fn summary_of_evaluation(log: &Log) -> Summary {
    let name = Path::new(log.source().path().file_name().unwrap_or_default());
    let shared =
        || (name == Path::new("output.jsonl")).then(|| Summary::open(log, &log.folder().join("report.json")))?;
    Summary::open(log, &log.folder().join(name.with_extension("report.json"))).or_else(shared).unwrap_or_default()
}

pub fn of_evaluation(log: &Log, record: Node, instance: Option<&str>, summary: &Summary) -> Verdict {
    let result = record.get("test_result");
    let reported = [record.get("report"), result.get("report")].into_iter().find_map(swe_bench::of_report);
    let stated = || [record, result].map(inline).into_iter().find(|verdict| verdict.outcome != Outcome::Unknown);
    let filed = || {
        let folder = Path::new("eval_outputs").join(instance?);
        let report = log.records_of(&log.open_named(folder.join("report.json"))?).next()?;
        let verdict = swe_bench::of_report(report.root().get(instance?))?;
        let output = log.open_named(folder.join("test_output.txt")).map(|source| crate::log::whole_text(&source));
        Some(Verdict { output: output.unwrap_or_default(), ..verdict })
    };
    let mut verdict = filed().or(reported).or_else(stated).or_else(|| summary.verdict(instance?)).unwrap_or_default();
    if verdict.output.is_empty() {
        verdict.output = result.get("test_output").text();
    }
    verdict
}
