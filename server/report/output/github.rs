//! GitHub Actions workflow commands, which show as annotations.

use trajlint_model::Severity;

use super::{inert, plain_lines, shown_findings, with_step};
use crate::record::{Location, Record};

pub fn render(record: &Record, hints: bool) -> String {
    let annotation = |severity, title: &str, location: &Location, lines: &[String]| {
        let command = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => "notice",
        };
        let (file, title) = (property(record.file_of(location)), property(&format!("trajlint: {title}")));
        let message = lines.iter().map(|line| data(line)).collect::<Vec<_>>().join("%0A");
        format!("::{command} file={file},line={},col={},title={title}::{message}\n", location.line, location.column)
    };
    let diagnoses = record.diagnoses.iter().map(|it| annotation(it.severity, &it.mode, &it.location, &plain_lines(it)));
    let findings = shown_findings(record, hints);
    diagnoses.chain(findings.map(|it| annotation(it.severity, &it.rule, &it.location, &[with_step(it)]))).collect()
}

pub fn trouble(message: &str) -> String {
    format!("::error title=trajlint::{}\n", data(message))
}

fn data(text: &str) -> String {
    inert(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
