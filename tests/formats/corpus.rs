//! The samples that real agents wrote, against the counts in the corpus's `SOURCES.tsv`.

use trajlint_formats::mapping;
use trajlint_model::{Call, DamageKind, Run};

use super::load;
use crate::support::corpus;

const FORMATS: &[(&str, &str)] = &[
    ("chat-messages/", "messages"),
    ("claude-code-session/", "claude-code"),
    ("claude-code-stream-json/", "claude-code-stream"),
    ("codex-exec-json/", "codex-exec"),
    ("codex-rollout/", "codex"),
    ("mini-swe-agent/bare-list", "messages"),
    ("otel/", "opentelemetry"),
];

/// Where our runs and calls differ from the table, which counts the distinct call ids in one file.
const DIFFERENCES: &[(&str, usize, usize)] = &[
    // Ids repeat, and each use is a call of its own.
    ("anthropic-message-per-line.jsonl", 1, 59),
    ("openai-run-per-line.jsonl", 10, 58),
    ("openai-tau-bench-200-runs.json", 200, 1164),
    ("code-from-image.claude-code.txt", 1, 2),
    ("fix-git.claude-code.txt", 1, 59),
    ("hf-model-inference.claude-code.txt", 1, 60),
    ("mteb-leaderboard.claude-code.txt", 1, 36),
    ("polyglot-rust-c.claude-code.txt", 1, 2),
    ("train-fasttext.claude-code.txt", 1, 62),
    // The table has no count.
    ("openai-run-per-line-xml-actions.jsonl", 3, 103),
    ("openai-tracebench-swe-text-actions.json", 1, 78),
    ("langgraph-2025-08-22.json", 1, 1),
    ("agentdebugx/trajectory.json", 1, 1),
    ("agentdebugx/traces.jsonl", 1, 1),
    // Commands are JSON in the reply's text, and the first part goes on in the second.
    ("terminus-2-continuation/trajectory.cont-1.json", 1, 2),
    ("terminus-2-continuation/trajectory.json", 1, 5),
    // The actions of a reply that the harness refused are calls that never ran.
    ("harbor_terminus2_invalid_json.json", 1, 4),
    ("astropy-13033.traj.json", 1, 33),
    ("astropy-13977.traj.json", 1, 30),
    // Calls from a subagent's file, or from the rollout that was forked.
    ("11111111-1111-4111-8111-111111111111.jsonl", 1, 10),
    ("ae4a77f8-aedd-4bc1-888f-c94edc91af04.jsonl", 1, 254),
    ("d2997c36f3f8.jsonl", 1, 5),
    // Spliced from two sessions. Its calls to the provider's own tools have no `call_id`.
    ("v0.146-record-catalogue.jsonl", 2, 8),
    // `final_result` and `finish` are calls that nothing answers.
    ("pydantic-ai-tools-2025-12-04.json", 1, 4),
    ("v0-resolver-output-flat-events.jsonl", 2, 26),
];

const NO_TRACES: &[&str] = &["result.json", "report.json", "meta.json", "b7ywjsyjr.txt", "reports.jsonl"];

#[test]
fn every_sample_has_its_format_runs_and_calls() {
    let Some(folder) = corpus().map(|corpus| corpus.join("formats")) else { return };
    let table = std::fs::read_to_string(folder.join("SOURCES.tsv")).unwrap();
    let mut wrong = Vec::new();
    for row in table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        let (name, path) = (row[0], folder.join(row[0]));
        if NO_TRACES.iter().any(|ending| name.ends_with(ending)) {
            assert!(super::project().load(&path).unwrap_err().is_no_trace(), "{name}");
            continue;
        }
        let format = FORMATS
            .iter()
            .find(|(start, _)| name.starts_with(start))
            .map_or(name.split('/').next().unwrap(), |it| it.1);
        let (runs, calls) = match DIFFERENCES.iter().find(|(ending, ..)| name.ends_with(ending)) {
            Some(&(_, runs, calls)) => (runs, calls),
            // Each event's file opens the whole run.
            None if name.contains("/events/") => (1, 3),
            None => (row[6].parse().unwrap(), row[7].parse().unwrap()),
        };
        let trace = load(&path);
        let found = (&*trace.format, trace.runs.len(), trace.runs.iter().map(|run| run.tool_calls()).sum());
        let lost = trace.damage.iter().find(|it| matches!(it.kind, DamageKind::BrokenRecord | DamageKind::CutEnd));
        if found != (format, runs, calls) || lost.is_some() {
            wrong.push(format!("{name}: {found:?}, not {:?}; {lost:?}", (format, runs, calls)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Learning never asks a built-in reader, so what the reader finds can judge it.
#[test]
fn a_learned_mapping_recovers_nine_calls_in_ten() {
    let Some(folder) = corpus().map(|corpus| corpus.join("formats")) else { return };
    let names = [
        "atif/harbor_terminus2_summarization.json",
        "chat-messages/openai-run-per-line.jsonl",
        "claude-code-session/v2.0.5-api-errors.jsonl",
        "codex-rollout/v0.118.0-python-task.jsonl",
        "copilot-cli/v1.0.68-events.jsonl",
        "gemini-cli/session-2026-05.jsonl",
        "inspect-ai/2025-05-12T20-27-36-04-00_browser.json",
        "opencode/export.json",
        "pi/session-v1-large.jsonl",
        "swe-agent/v0-pydicom-1458.traj",
    ];
    let calls = |run: &Run| -> Vec<_> {
        let output = |call: &Call| call.result.as_ref().map(|result| result.output.decode().into_owned());
        let spelled = |call: &Call| (call.tool.clone(), call.input.decode().into_owned(), output(call));
        run.steps.iter().flat_map(|step| &step.calls).map(spelled).collect()
    };
    let mut poor = Vec::new();
    for name in names {
        let trace = load(&folder.join(name));
        let mut missed: Vec<_> = trace.runs.iter().flat_map(|run| calls(run)).collect();
        let learned: Vec<_> =
            mapping::learn(&trace.sources[0]).iter().flat_map(|it| &it.runs).flat_map(calls).collect();
        let (wanted, mut invented) = (missed.len(), 0);
        for call in &learned {
            // A mapping leaves the harness's wrapping around an output.
            let holds = |output: &Option<String>| match (&call.2, output) {
                (Some(learned), Some(output)) => learned.contains(output.lines().next().unwrap_or_default()),
                (learned, output) => learned == output,
            };
            match missed.iter().position(|it| (&it.0, &it.1) == (&call.0, &call.1) && holds(&it.2)) {
                Some(place) => _ = missed.remove(place),
                None => invented += 1,
            }
        }
        let line = format!("{name}: {} of {wanted} calls, {invented} others", wanted - missed.len());
        println!("{line}");
        poor.extend((missed.len().max(invented) * 10 > wanted).then_some(line));
    }
    assert!(poor.is_empty(), "{poor:#?}");
}
