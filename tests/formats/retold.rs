//! A run gets the same diagnosis whichever agent's log tells it.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use trajlint_model::{Call, EndingKind, Outcome, PromptKind, Run, Step, Trace};
use trajlint_project::discover;

use super::{load, project};
use crate::support::corpus;

/// The run as Claude Code would have logged it. Unlike `convert`, this keeps no notes of what the format cannot say:
/// there is no submitted patch, and a failure is a flag with its exit code in the text.
fn as_claude_code(run: &Run) -> String {
    let user = |content: Value, is_meta: bool| json!({"type": "user", "isMeta": is_meta, "message": {"role": "user", "content": content}});
    let mut records = Vec::new();
    for (index, step) in run.steps.iter().enumerate() {
        for prompt in run.prompts.iter().filter(|prompt| prompt.steps_before == index) {
            records.push(user(prompt.text.decode().into(), prompt.kind == PromptKind::Context));
        }
        let id = |call: usize| format!("toolu_{index}_{call}");
        let mut blocks = vec![
            json!({"type": "thinking", "thinking": step.thought.decode()}),
            json!({"type": "text", "text": step.message.decode()}),
        ];
        blocks.extend(step.calls.iter().enumerate().map(|(place, call)| {
            let input = call.args.iter().map(|arg| (arg.name.clone(), arg.value.decode().into()));
            let name = if call.tool == "bash" { "Bash" } else { &call.tool };
            json!({"type": "tool_use", "id": id(place), "name": name, "input": Value::Object(input.collect())})
        }));
        let message = json!({"id": format!("msg_{index}"), "role": "assistant", "content": blocks});
        records.push(json!({"type": "assistant", "message": message}));
        for (place, call) in step.calls.iter().enumerate() {
            let Some((content, is_error)) = result_of(step, call) else { continue };
            let block =
                json!({"type": "tool_result", "tool_use_id": id(place), "content": content, "is_error": is_error});
            let mut record = user(json!([block]), false);
            if call.result.as_ref().is_none_or(|result| result.denied) {
                record["toolDenialKind"] = "permission-rule".into();
            }
            records.push(record);
        }
        if let Some(reply) = step.reply.as_ref().filter(|_| step.calls.is_empty()) {
            records.push(user(reply.text.decode().into(), true));
        }
    }
    if run.ending.kind == EndingKind::BudgetLimit {
        records.push(json!({"type": "result", "subtype": "error_max_turns", "is_error": true}));
    }
    let line = |(index, mut record): (usize, Value)| {
        (record["sessionId"], record["cwd"]) = ("retold".into(), json!(run.cwd));
        record["uuid"] = index.to_string().into();
        record["parentUuid"] = json!(index.checked_sub(1).map(|parent| parent.to_string()));
        format!("{record}\n")
    };
    records.into_iter().enumerate().map(line).collect()
}

/// Its text, and whether it is an error.
fn result_of(step: &Step, call: &Call) -> Option<(String, bool)> {
    let Some(result) = &call.result else { return Some((step.reply.as_ref()?.text.decode().into(), true)) };
    Some(match result.exit_code {
        Some(code) if code != 0 => (format!("Exit code {code}\n{}", result.output.decode()), true),
        _ => (result.output.decode().into(), result.is_error || result.denied),
    })
}

fn diagnosis(trace: &Trace) -> Option<String> {
    let analysis = project().analyse(trace, 0);
    analysis.diagnoses().first().map(|it| format!("{:?} {:?}", it.decisive(), it.mode))
}

/// The diagnoses of both tellings, where they differ.
fn difference(original: &Trace) -> Option<String> {
    let run = &original.runs[0];
    let mut retold = project().load_text(Path::new("retold.jsonl"), as_claude_code(run)).unwrap();
    assert!(retold.format.starts_with("claude-code") && retold.runs[0].steps.len() == run.steps.len());
    // A verdict comes from files beside the log.
    Arc::make_mut(&mut retold.runs[0]).verdict = run.verdict.clone();
    let (before, after) = (diagnosis(original), diagnosis(&retold));
    (before != after).then(|| format!("{:?}: {before:?}, retold {after:?}", original.sources[0].path()))
}

#[test]
fn a_run_keeps_its_diagnosis_when_retold() {
    let submit = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git diff";
    let fix = "sed -i 's/return int(x)/return int(x) + 2/' tax.py";
    let diff = "diff --git a/tax.py b/tax.py\n--- a/tax.py\n+++ b/tax.py\n@@ -2 +2 @@\n-    return int(x)\n+    return int(x) + 2\n";
    let read = ("cat tax.py", 0, "def tax(x):\n    return int(x)\n");
    let failing = ("pytest -q", 1, "tax.py:2: in tax\nE   assert 21 == 20\n1 failed in 0.01s\n");
    let mut diagnoses = Vec::new();
    for (calls, patch) in [(vec![read, (fix, 0, ""), failing], diff), (vec![read, ("grep rate tax.py", 1, "")], "")] {
        let say = |command: &str| json!({"role": "assistant", "content": format!("Next.\n\n```bash\n{command}\n```")});
        let mut messages = vec![json!({"role": "user", "content": "Make test_tax.py pass"})];
        for (command, code, output) in calls {
            let result = format!("<returncode>{code}</returncode>\n<output>\n{output}</output>");
            messages.extend([say(command), json!({"role": "user", "content": result})]);
        }
        messages.extend([say(submit), json!({"role": "user", "content": patch})]);
        let info = json!({"exit_status": "Submitted", "submission": patch});
        let log = json!({"trajectory_format": "mini-swe-agent-1", "info": info, "messages": messages});
        let mut original = project().load_text(Path::new("run.traj.json"), log.to_string()).unwrap();
        Arc::make_mut(&mut original.runs[0]).verdict.outcome = Outcome::Failed;
        assert_eq!(difference(&original), None);
        diagnoses.push(diagnosis(&original).unwrap());
    }
    assert_ne!(diagnoses[0], diagnoses[1]);
}

#[test]
fn real_runs_keep_their_diagnosis_when_retold() {
    let Some(corpus) = corpus() else { return };
    let mut paths = discover::traces(&corpus.join("runs/swe-verified"));
    paths.retain(|path| path.to_string_lossy().ends_with(".traj.json"));
    assert!(paths.len() > 100);
    let differences: Vec<_> = paths.iter().filter_map(|path| difference(&load(path))).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
