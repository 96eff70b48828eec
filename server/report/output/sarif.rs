//! SARIF 2.1.0, for code-scanning tools. A causal chain is a code flow.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use trajlint_analysis::rules::RULES;
use trajlint_model::Severity;
use url::Url;

use super::{inert, plain_lines, shown_findings, with_step};
use crate::record::{Diagnosis, Finding, Location, Record};

/// The rule id of a diagnosis.
const DIAGNOSIS: &str = "decisive-step";
const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub struct Sarif {
    folder: PathBuf,
    separator: &'static str,
    troubles: Vec<Value>,
}

impl Sarif {
    pub fn start(out: &mut impl Write, folder: &Path) -> io::Result<Self> {
        write!(out, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{},"#, tool())?;
        write!(out, r#""columnKind":"unicodeCodePoints","results":["#)?;
        Ok(Self { folder: folder.to_owned(), separator: "\n", troubles: Vec::new() })
    }

    pub fn record(&mut self, out: &mut impl Write, record: &Record, hints: bool) -> io::Result<()> {
        let diagnoses = record.diagnoses.iter().map(|diagnosis| self.diagnosis(record, diagnosis));
        let findings = shown_findings(record, hints).map(|finding| self.finding(record, finding));
        for result in diagnoses.chain(findings).collect::<Vec<_>>() {
            write!(out, "{}{result}", std::mem::replace(&mut self.separator, ",\n"))?;
        }
        Ok(())
    }

    pub fn trouble(&mut self, text: &str) {
        self.troubles.push(json!({ "level": "error", "message": message(&[text]) }));
    }

    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        let invocation =
            json!({ "executionSuccessful": self.troubles.is_empty(), "toolExecutionNotifications": self.troubles });
        writeln!(out, "\n],\"invocations\":[{invocation}]}}]}}")
    }

    fn diagnosis(&self, record: &Record, diagnosis: &Diagnosis) -> Value {
        let mut result = json!({
            "ruleId": DIAGNOSIS,
            "level": level(diagnosis.severity),
            "message": message(&plain_lines(diagnosis)),
            "locations": [{ "physicalLocation": self.place(record, &diagnosis.location) }],
            "properties": {
                "run": record.run,
                "step": diagnosis.decisive(),
                "basis": diagnosis.basis,
                "blame": diagnosis.blame,
                "category": diagnosis.category,
                "mode": diagnosis.mode,
                "confidence": diagnosis.confidence,
            },
        });
        let links = diagnosis.chain.iter().filter_map(|link| {
            let place = self.place(record, &link.evidence.as_ref()?.location);
            Some(json!({ "location": { "physicalLocation": place, "message": message(&[&link.text]) } }))
        });
        let links: Vec<_> = links.collect();
        if !links.is_empty() {
            result["codeFlows"] = json!([{ "threadFlows": [{ "locations": links }] }]);
        }
        result
    }

    fn finding(&self, record: &Record, finding: &Finding) -> Value {
        let evidence = finding.evidence.iter().enumerate().map(|(id, it)| {
            json!({ "id": id, "physicalLocation": self.place(record, &it.location), "message": message(&[&it.quote]) })
        });
        json!({
            "ruleId": finding.rule,
            "level": level(finding.severity),
            "message": message(&[with_step(finding)]),
            "locations": [{ "physicalLocation": self.place(record, &finding.location) }],
            "relatedLocations": evidence.collect::<Vec<_>>(),
            "partialFingerprints": { "findingId/v1": format!("{}:{}", record.run, finding.id) },
            "properties": { "run": record.run, "step": finding.step, "subjects": finding.subjects },
        })
    }

    fn place(&self, record: &Record, location: &Location) -> Value {
        json!({
            "artifactLocation": { "uri": self.uri(record.file_of(location)) },
            "region": { "startLine": location.line, "startColumn": location.column },
        })
    }

    /// Relative inside the folder, as code scanning wants it; otherwise absolute.
    fn uri(&self, file: &str) -> String {
        let urls = Url::from_directory_path(&self.folder)
            .and_then(|base| Ok((base, Url::from_file_path(self.folder.join(file))?)));
        let Ok((base, url)) = urls else { return String::new() };
        // `Url` leaves these as they are, but a relative URI may not hold them.
        let strict = |uri: &str| uri.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E");
        url.as_str()
            .strip_prefix(base.as_str())
            .map_or_else(|| strict(url.as_str()), |it| strict(it).replace(':', "%3A"))
    }
}

fn tool() -> Value {
    let rule = |id: &str, severity, summary: &str, details: &str| {
        json!({
            "id": id,
            "shortDescription": { "text": summary },
            "fullDescription": { "text": details.split("\n\n").next() },
            "help": { "text": details, "markdown": details },
            "defaultConfiguration": { "level": level(severity) },
        })
    };
    let diagnosis = rule(
        DIAGNOSIS,
        Severity::Error,
        "The step that most likely made the run fail.",
        "The earliest mistake that was never repaired and without which the run would most likely have succeeded.",
    );
    let rules = RULES.iter().map(|it| rule(it.id, it.severity, it.summary, it.details));
    let rules: Vec<_> = std::iter::once(diagnosis).chain(rules).collect();
    json!({ "driver": { "name": "trajlint", "version": env!("CARGO_PKG_VERSION"), "rules": rules } })
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(lines: &[impl AsRef<str>]) -> Value {
    let text = lines.iter().map(|line| inert(line.as_ref())).collect::<Vec<_>>().join("\n");
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}
