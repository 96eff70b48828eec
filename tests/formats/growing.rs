//! A log that is read on as it grows gives all that a reading from its start gives.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use trajlint_analysis::{Analysis, Settings};
use trajlint_formats::Bookmark;
use trajlint_model::Trace;
use trajlint_project::{discover, read_file};

use super::{copy_tree, project};
use crate::support::{Sandbox, corpus, fixture};

/// Reads one log again and again, as the language server does.
struct Follower {
    path: PathBuf,
    bookmark: Bookmark,
    analyses: Vec<Analysis>,
}

impl Follower {
    fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), bookmark: Bookmark::default(), analyses: Vec::new() }
    }

    /// Holds the result against that of a reading from the start, and returns for how many steps the facts were kept.
    fn read(&mut self, text: &str) -> usize {
        let (settings, place) = (Settings::default(), format!("{:?} at byte {}", self.path, text.len()));
        let continued = project().load_again(&self.path, text.to_owned(), &|_| {}, &mut self.bookmark);
        let whole = project().load_text(&self.path, text.to_owned());
        assert_eq!(continued.as_ref().err().map(ToString::to_string), whole.as_ref().err().map(ToString::to_string));
        let (Ok(continued), Ok(whole)) = (continued, whole) else { return 0 };

        let earlier = std::mem::take(&mut self.analyses);
        let runs = 0..continued.runs.len();
        self.analyses = runs.map(|run| Analysis::after(earlier.get(run), &continued, run, &settings)).collect();
        let expected: Vec<_> = (0..whole.runs.len()).map(|run| Analysis::new(&whole, run, &settings)).collect();
        let (found, expected) = (all_of(&continued, &self.analyses), all_of(&whole, &expected));
        assert_eq!(found.len(), expected.len(), "{place}");
        for (found, expected) in found.iter().zip(&expected) {
            assert_eq!(found, expected, "{place}");
        }

        let steps = earlier.iter().zip(&self.analyses).flat_map(|(a, b)| a.facts().steps.iter().zip(&b.facts().steps));
        steps.filter(|(before, now)| Arc::ptr_eq(&before.calls, &now.calls)).count()
    }
}

fn all_of(trace: &Trace, analyses: &[Analysis]) -> Vec<String> {
    let mut parts = vec![format!("{trace:?}")];
    for analysis in analyses {
        for (step, facts) in analysis.run().steps.iter().zip(&analysis.facts().steps) {
            let texts = step.texts().chain(facts.edits().flat_map(|edit| [&edit.old, &edit.new]));
            parts.push(format!("{facts:?} {:?}", Vec::from_iter(texts.map(|text| text.span()))));
        }
        parts.extend(analysis.facts().files.iter().map(|(key, file)| format!("{file:?} {:?}", analysis.history(key))));
        parts.push(format!("{:?} {:?}", analysis.findings(), analysis.diagnoses()));
    }
    parts
}

fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices('\n').map(|(at, _)| at + 1)
}

#[test]
fn every_fixture_is_the_same_after_each_line_and_each_half_of_one() {
    let mut logs = discover::traces(&fixture(""));
    logs.retain(|log| log.extension().is_some_and(|extension| extension == "jsonl"));
    assert!(logs.len() > 10);
    for log in logs {
        let (text, mut follower) = (std::fs::read_to_string(&log).unwrap(), Follower::new(&log));
        for end in line_ends(&text) {
            follower.read(&text[..text.floor_char_boundary(end.saturating_sub(20))]);
            follower.read(&text[..end]);
        }
        let mut follower = Follower::new(&log);
        for end in line_ends(&text) {
            follower.read(&text[..end - 1]);
            follower.read(&text[..end]);
        }
    }
}

#[test]
fn an_append_keeps_the_earlier_facts_and_histories_and_an_edit_keeps_none() {
    let log = fixture("session.jsonl");
    let (text, mut follower) = (std::fs::read_to_string(&log).unwrap(), Follower::new(&log));
    follower.read(text.trim_end().rsplit_once('\n').unwrap().0);
    let earlier = follower.analyses[0].clone();
    assert_eq!(follower.read(&text), earlier.run().steps.len() - 1);
    let file = earlier.facts().files.find("cart/cart.go").unwrap();
    assert!(std::ptr::eq(earlier.history(file), follower.analyses[0].history(file)));

    assert_eq!(follower.read(&text.replace("taxRate", "vatRate")), 0);
    assert_eq!(follower.read(&text[..line_ends(&text).nth(20).unwrap()]), 0);
}

#[test]
fn a_log_is_read_on_past_damage() {
    let log = fixture("session.jsonl");
    let clean = std::fs::read_to_string(&log).unwrap();
    let (middle, end) = (line_ends(&clean).nth(9).unwrap(), line_ends(&clean).nth(19).unwrap());
    for damage in ["A banner\n", "{\"cut\": [\n", "{\"cut\":\n", "{}", "\u{c}\n", "\0\0\0", "\u{feff}", "\r\n\n"] {
        let text = [&clean[..middle], damage, &clean[middle..end]].concat();
        let mut follower = Follower::new(&log);
        let kept: Vec<_> = line_ends(&text).map(|end| follower.read(&text[..end])).collect();
        assert!(kept[kept.len() - 1] > 0, "{damage:?}");
    }
}

#[test]
fn a_subagents_log_may_grow_while_its_parents_does_not() {
    let sandbox = Sandbox::new();
    copy_tree(&fixture("formats/claude-code"), &sandbox.project());
    let (log, subagent) = (sandbox.project().join("s1.jsonl"), "s1/subagents/agent-x1.jsonl");
    let text = std::fs::read_to_string(&log).unwrap();
    let its_text = std::fs::read_to_string(sandbox.project().join(subagent)).unwrap();
    let mut follower = Follower::new(&log);
    for end in line_ends(&its_text) {
        sandbox.write(subagent, &its_text[..end]);
        follower.read(&text);
    }
    assert!(follower.read(&text) > 0);
}

#[test]
fn a_saved_output_is_read_again_when_it_appears_or_changes() {
    let record = |kind: &str, block| {
        let details = json!({"persistedOutputPath": "/elsewhere/out.txt"});
        let message = json!({"id": kind, "content": [block]});
        json!({"type": kind, "uuid": kind, "parentUuid": null, "sessionId": "s", "message": message, "toolUseResult": details})
    };
    let call = record("assistant", json!({"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "ls"}}));
    let result = record("user", json!({"type": "tool_result", "tool_use_id": "a", "content": "A preview"}));
    let (sandbox, text) = (Sandbox::new(), format!("{call}\n{result}\n"));
    let mut follower = Follower::new(&sandbox.write("s.jsonl", &text));
    follower.read(&text);
    follower.read(&text);
    for output in ["All of it", "All of it, and more"] {
        sandbox.write("s/tool-results/out.txt", output);
        follower.read(&text);
        assert_eq!(follower.analyses[0].run().steps[0].calls[0].result.as_ref().unwrap().output.decode(), output);
    }
}

#[test]
fn peoples_sessions_are_the_same_at_several_lengths() {
    let Some(corpus) = corpus() else { return };
    let mut logs = discover::traces(&corpus.join("sessions"));
    logs.retain(|log| !log.ends_with("labels.jsonl"));
    let mut kept = 0;
    for log in logs.iter().step_by(12) {
        let (text, mut follower) = (read_file(log).unwrap(), Follower::new(log));
        let ends: Vec<_> = line_ends(&text).collect();
        kept += ends.iter().step_by(ends.len() / 4 + 1).map(|&end| follower.read(&text[..end])).sum::<usize>();
    }
    assert!(kept > 0);
}
