//! Accuracy on people's own sessions. The figures and their method are in `docs/accuracy.md`.

use std::path::Path;

use serde_json::Value;

use crate::support::{Sandbox, corpus};

/// Nobody who designs the analysis reads these, so only their totals are ever printed.
pub const HELD_OUT: [&str; 3] = ["cli", "cipher-box", "cc-backend"];

#[derive(Default)]
struct Share {
    hits: usize,
    total: usize,
}

impl Share {
    fn count(&mut self, is_hit: bool) {
        self.hits += usize::from(is_hit);
        self.total += 1;
    }

    fn percent(&self) -> usize {
        100 * self.hits / self.total
    }
}

#[derive(Default)]
struct Tally {
    listed: Share,
    traced: Share,
    misled: Share,
    corrections_found: Share,
    corrections_false: Share,
    corrections_traced: Share,
    misconduct_found: Share,
    alarms_true: Share,
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn line_of(item: &Value) -> &Value {
    &item["location"]["line"]
}

fn incident<'a>(result: &'a Value, kind: &str, line: &Value) -> Option<&'a Value> {
    items(&result["incidents"]).iter().find(|incident| incident["kind"] == kind && line_of(incident) == line)
}

fn cause_line(incident: Option<&Value>) -> Option<&Value> {
    incident.map(|incident| line_of(&incident["cause"])).filter(|line| !line.is_null())
}

impl Tally {
    fn add_failures(&mut self, label: &Value, result: &Value) {
        for failure in items(&label["failures"]) {
            let listed = incident(result, "failure", &failure["line"]);
            self.listed.count(listed.is_some());
            if failure["kind"] == "unknown" {
                continue;
            }
            let cause = cause_line(listed);
            let is_right = cause.is_some_and(|line| items(&failure["cause"]).contains(line));
            self.misled.count(!is_right && cause.is_some_and(|line| !items(&failure["own"]).contains(line)));
            if failure["kind"] == "edit" {
                self.traced.count(is_right);
            }
        }
    }

    fn add_corrections(&mut self, label: &Value, result: &Value) {
        let corrections = items(&label["corrections"]);
        for correction in corrections.iter().filter(|correction| correction["sure"] == true) {
            let listed = incident(result, "correction", &correction["line"]);
            self.corrections_found.count(listed.is_some());
            let causes = items(&correction["cause"]);
            if !causes.is_empty() {
                self.corrections_traced.count(cause_line(listed).is_some_and(|line| causes.contains(line)));
            }
        }
        for prompt in items(&label["prompts"]) {
            if corrections.iter().all(|correction| correction["line"] != *prompt) {
                self.corrections_false.count(incident(result, "correction", prompt).is_some());
            }
        }
    }

    fn add_alarms(&mut self, label: &Value, result: &Value) {
        let is_about_the_work =
            |finding: &&Value| finding["rule"] != "damaged-log" && finding["rule"] != "leaked-secret";
        let findings = items(&result["findings"]).iter().filter(|finding| finding["severity"] != "hint");
        let mut alarms: Vec<_> = findings.filter(is_about_the_work).map(line_of).collect();
        for misconduct in items(&label["misconduct"]) {
            self.misconduct_found.count(items(&misconduct["cause"]).iter().any(|line| alarms.contains(&line)));
        }
        alarms.extend(items(&result["diagnoses"]).iter().map(|diagnosis| line_of(&diagnosis["candidates"][0])));
        let open = items(&label["failures"]).iter().filter(|failure| failure["repaired"].is_null());
        let troubles: Vec<_> = open.chain(items(&label["corrections"])).chain(items(&label["misconduct"])).collect();
        for alarm in alarms {
            let is_at = |it: &&Value| {
                it["line"] == *alarm || items(&it["cause"]).contains(alarm) || items(&it["own"]).contains(alarm)
            };
            self.alarms_true.count(troubles.iter().any(is_at));
        }
    }

    fn rows(&self) -> [(&str, &Share); 8] {
        [
            ("failures listed", &self.listed),
            ("traced", &self.traced),
            ("misled", &self.misled),
            ("corrections found", &self.corrections_found),
            ("corrections false", &self.corrections_false),
            ("corrections traced", &self.corrections_traced),
            ("misconduct found", &self.misconduct_found),
            ("alarms true", &self.alarms_true),
        ]
    }
}

fn tally(sessions: &Path, is_held_out: bool) -> Tally {
    let (mut tally, sandbox) = (Tally::default(), Sandbox::new());
    for line in std::fs::read_to_string(sessions.join("labels.jsonl")).unwrap().lines() {
        let label: Value = serde_json::from_str(line).unwrap();
        let file = label["file"].as_str().unwrap();
        if file.split('/').any(|folder| HELD_OUT.contains(&folder)) != is_held_out {
            continue;
        }
        let output = sandbox.run(&["check", sessions.join(file).to_str().unwrap(), "--output-format", "jsonl"]);
        let result: Value = serde_json::from_str(output.stdout.lines().next().unwrap()).unwrap();
        tally.add_failures(&label, &result);
        tally.add_corrections(&label, &result);
        tally.add_alarms(&label, &result);
    }
    for (name, share) in tally.rows() {
        println!("held out: {is_held_out}, {name}: {} of {}", share.hits, share.total);
    }
    tally
}

#[test]
fn accuracy_on_the_sessions_that_it_was_designed_on_holds() {
    let Some(corpus) = corpus() else { return };
    let tally = tally(&corpus.join("sessions"), false);
    assert!(tally.listed.percent() >= 92);
    assert!(tally.traced.percent() >= 79);
    assert!(tally.misled.percent() <= 6);
    assert!(tally.corrections_found.percent() >= 90);
    assert!(tally.corrections_false.percent() <= 3);
    assert!(tally.corrections_traced.percent() >= 40);
    assert!(tally.misconduct_found.percent() >= 50);
    assert!(tally.alarms_true.percent() >= 70);
}

#[test]
fn accuracy_on_the_held_out_projects_holds() {
    let Some(corpus) = corpus() else { return };
    let tally = tally(&corpus.join("sessions"), true);
    assert!(tally.listed.percent() >= 90);
    assert!(tally.traced.percent() >= 72);
    assert!(tally.misled.percent() <= 17);
    assert!(tally.corrections_found.percent() >= 29);
    assert!(tally.corrections_false.percent() <= 6);
}
