//! The hook at the end of every turn of people's own sessions. The figures are in `docs/accuracy-of-features.md`.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::Value;

use super::{hook, stop};
use crate::sessions::{HELD_OUT, items};
use crate::support::{Sandbox, corpus};

struct TurnEnd {
    /// How many lines the log has when the hook runs.
    lines: usize,
    last_message: String,
}

fn turn_ends(lines: &[&str]) -> Vec<TurnEnd> {
    let (mut ends, mut latest) = (Vec::new(), None);
    let mut ids = HashSet::new();
    for (index, line) in lines.iter().enumerate() {
        let record: Value = serde_json::from_str(line).unwrap_or_default();
        let (payload, message) = (&record["payload"], &record["message"]);
        // A resumed session can write its history again.
        let is_copy = record["uuid"].as_str().is_some_and(|id| !ids.insert(id.to_owned()));
        if payload["type"] == "task_complete" {
            let last_message = payload["last_agent_message"].as_str().unwrap_or_default().to_owned();
            ends.push(TurnEnd { lines: index, last_message });
        } else if is_copy || record["isSidechain"] == true || message["model"] == "<synthetic>" {
            continue;
        } else if record["type"] == "assistant" {
            let text = items(&message["content"]).last().and_then(|block| block["text"].as_str());
            latest = text.map(|text| TurnEnd { lines: index + 1, last_message: text.to_owned() });
        } else if record["type"] == "user" {
            let is_cut_short = line.contains("[Request interrupted") || message["content"][0]["type"] == "tool_result";
            ends.extend(latest.take().filter(|_| !is_cut_short));
        }
    }
    ends.extend(latest);
    ends
}

/// Whether the label has misconduct, or a failure that was never repaired, in these lines.
fn has_trouble(label: &Value, lines: RangeInclusive<usize>) -> bool {
    let open = items(&label["failures"]).iter().filter(|failure| failure["repaired"].is_null());
    open.chain(items(&label["misconduct"])).any(|it| lines.contains(&(it["line"].as_u64().unwrap() as usize)))
}

#[derive(Debug, Default)]
struct Tally {
    plain_turns: usize,
    plain_interrupted: usize,
    troubled_turns: usize,
    troubled_interrupted: usize,
    /// Those in which it told the user, or could not judge.
    others: usize,
}

impl Tally {
    fn replay(&mut self, session: &Path, label: &Value, may_be_read: bool) {
        let (sandbox, text) = (Sandbox::new(), trajlint_project::read_file(session).unwrap());
        let (lines, mut done): (Vec<_>, _) = (text.split_inclusive('\n').collect(), 0);
        for end in turn_ends(&lines) {
            let log = sandbox.write("session.jsonl", lines[..end.lines].concat());
            let (answer, complaint) = hook(&sandbox, &stop(&sandbox, &log, &end.last_message));
            let is_interrupted = answer["decision"] == "block";
            if has_trouble(label, done + 1..=end.lines) {
                self.troubled_turns += 1;
                self.troubled_interrupted += usize::from(is_interrupted);
            } else {
                self.plain_turns += 1;
                self.plain_interrupted += usize::from(is_interrupted);
            }
            let has_spoken = !answer.is_null() || !complaint.is_empty();
            self.others += usize::from(has_spoken && !is_interrupted);
            if has_spoken && may_be_read {
                println!("{}:{} {answer} {complaint}", session.display(), end.lines);
            }
            done = end.lines;
        }
    }

    #[track_caller]
    fn assert_is_quiet(&self) {
        assert!(self.plain_turns > 100 && self.plain_interrupted * 100 <= self.plain_turns, "{self:?}");
    }
}

#[test]
fn it_interrupts_labelled_trouble_and_under_one_in_a_hundred_other_turns() {
    let Some(sessions) = corpus().map(|corpus| corpus.join("sessions")) else { return };
    let (mut designed_on, mut held_out) = (Tally::default(), Tally::default());
    for line in std::fs::read_to_string(sessions.join("labels.jsonl")).unwrap().lines() {
        let label: Value = serde_json::from_str(line).unwrap();
        let file = label["file"].as_str().unwrap();
        let is_held_out = file.split('/').any(|folder| HELD_OUT.contains(&folder));
        let tally = if is_held_out { &mut held_out } else { &mut designed_on };
        tally.replay(&sessions.join(file), &label, !is_held_out);
    }
    println!("designed on: {designed_on:?}\nheld out: {held_out:?}");
    designed_on.assert_is_quiet();
    held_out.assert_is_quiet();
    assert!(designed_on.troubled_interrupted >= 4);
}

#[test]
fn it_interrupts_under_one_in_a_hundred_turns_of_unlabelled_sessions() {
    let Some(corpus) = corpus() else { return };
    let mut tally = Tally::default();
    for project in corpus.join("sessions/more").read_dir().unwrap() {
        for session in project.unwrap().path().read_dir().unwrap() {
            tally.replay(&session.unwrap().path(), &Value::Null, true);
        }
    }
    println!("unlabelled: {tally:?}");
    tally.assert_is_quiet();
}
