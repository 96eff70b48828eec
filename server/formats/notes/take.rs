//! Notes, from a run.

use serde_json::{Value, json};
use trajlint_model::{Call, Prompt, PromptKind, Run, Step, Text, Verdict};

use super::{ENDINGS, EVENTS, OUTCOMES, PROMPTS, VERSION, name};
use crate::write::{free_text, sparse, words};

pub fn of_run(run: &Run) -> Value {
    let events = run.events.iter().map(|event| {
        sparse(
            json!({"kind": name(EVENTS, event.kind), "text": words(&event.text), "steps_before": event.steps_before}),
        )
    });
    sparse(json!({
        "version": VERSION,
        "id": run.id,
        "task_id": run.task_id,
        "producer": run.producer,
        "model": run.model,
        "cwd": run.cwd,
        "events": events.collect::<Value>(),
        "ending": name(ENDINGS, run.ending.kind),
        "ending_detail": words(&run.ending.detail),
        "patch": run.patch.as_ref().map(Text::decode),
        "verdict": of_verdict(&run.verdict),
        "usage": run.usage,
        "duration_ms": run.duration_ms,
    }))
}

fn of_verdict(verdict: &Verdict) -> Value {
    let tests =
        verdict.tests.iter().map(|it| json!({"name": it.name, "passed": it.passed, "passed_before": it.passed_before}));
    let calls =
        verdict.expected_calls.iter().flatten().map(|it| json!({"tool": it.tool, "arguments": it.arguments.decode()}));
    sparse(json!({
        "outcome": name(OUTCOMES, verdict.outcome),
        "score": verdict.score,
        "tests": tests.collect::<Value>(),
        "output": words(&verdict.output),
        "expected_answer": words(&verdict.expected_answer),
        "checks_calls": verdict.expected_calls.is_some(),
        "expected_calls": calls.collect::<Value>(),
        "expected_outputs": verdict.expected_outputs.iter().map(Text::decode).collect::<Value>(),
    }))
}

pub fn of_prompt(prompt: &Prompt) -> Value {
    sparse(json!({"kind": name(PROMPTS, prompt.kind).filter(|_| prompt.kind != PromptKind::Request)}))
}

/// For the harness's answer to a step, where a format can give it only as a user's message.
pub fn of_reply() -> Value {
    json!({"kind": "reply"})
}

/// `is_flat` where the format has no way of its own to put a subagent under its call.
pub fn of_step(step: &Step, is_flat: bool) -> Value {
    let calls: Vec<_> = step.calls.iter().map(of_call).collect();
    sparse(json!({
        "agent": step.agent,
        "addressee": step.addressee,
        "cwd": words(&step.cwd),
        "parent": step.parent.filter(|_| is_flat).map(|call| json!({"step": call.step, "call": call.index})),
        "calls": calls.iter().any(|call| *call != json!({})).then_some(&calls),
    }))
}

fn of_call(call: &Call) -> Value {
    let result = call.result.as_ref();
    sparse(json!({
        "free_text": free_text(call).is_some(),
        "unanswered": result.is_none(),
        "exit_code": result.and_then(|result| result.exit_code),
        "is_error": result.map(|result| result.is_error),
        "denied": result.map(|result| result.denied),
    }))
}
