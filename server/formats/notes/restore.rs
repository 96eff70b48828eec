//! Notes, back onto the run that was read from the file that holds them.

use rustc_hash::FxHashMap;
use trajlint_model::{
    Call, CallId, Ending, Event, ExpectedCall, Prompt, PromptKind, Reply, Run, Span, Step, StepId, TestResult, Verdict,
};

use super::{ENDINGS, EVENTS, OUTCOMES, PROMPTS, VERSION, named};
use crate::chat::content;
use crate::json::Node;

/// `entries` has each record with its note, which may be missing. Nothing happens unless `note`, the run's, is there.
pub fn restore<'a>(run: &mut Run, note: Node, entries: impl Iterator<Item = (Span, Node<'a>)>) {
    if note.get("version").number() != Some(VERSION) {
        return;
    }
    let notes: FxHashMap<Span, Node> = entries.collect();
    for index in 0..run.steps.len() {
        let (earlier, rest) = run.steps.split_at_mut(index);
        notes.get(&rest[0].span()).into_iter().for_each(|note| restore_step(&mut rest[0], *note, earlier));
    }
    for prompt in std::mem::take(&mut run.prompts) {
        let kind = notes.get(&prompt.record).map(|note| note.get("kind").word());
        match (kind, prompt.steps_before.checked_sub(1)) {
            (Some("reply"), Some(step)) => {
                run.steps[step].reply = Some(Reply { text: prompt.text, record: prompt.record })
            }
            (Some(kind), _) => {
                run.prompts.push(Prompt { kind: named(PROMPTS, kind).unwrap_or(PromptKind::Request), ..prompt })
            }
            (None, _) => run.prompts.push(prompt),
        }
    }
    restore_run(run, note);
}

fn restore_run(run: &mut Run, note: Node) {
    [run.id, run.task_id, run.producer, run.model, run.cwd] =
        ["id", "task_id", "producer", "model", "cwd"].map(|key| note.get(key).owned());
    let events = note.get("events").items().filter_map(|event| {
        let steps_before = event.get("steps_before").number().filter(|&count| count <= run.steps.len())?;
        let kind = named(EVENTS, event.get("kind").word())?;
        Some(Event { kind, text: event.get("text").text(), record: event.span(), steps_before })
    });
    run.events = events.collect();
    let ending =
        |kind| Ending { kind, detail: note.get("ending_detail").text(), record: Some(note.get("ending").span()) };
    run.ending = named(ENDINGS, note.get("ending").word()).map(ending).unwrap_or_default();
    run.patch = note.has("patch").then(|| note.get("patch").text());
    run.verdict = verdict(note.get("verdict"));
    run.usage = content::usage(note.get("usage"));
    run.duration_ms = note.get("duration_ms").number();
}

fn verdict(note: Node) -> Verdict {
    let test = |test: Node| TestResult {
        name: test.get("name").owned().unwrap_or_default(),
        passed: test.get("passed").is_true(),
        passed_before: test.get("passed_before").is_true(),
        record: Some(test.span()),
    };
    let call = |call: Node| ExpectedCall {
        tool: call.get("tool").owned().unwrap_or_default(),
        arguments: call.get("arguments").text(),
    };
    Verdict {
        outcome: named(OUTCOMES, note.get("outcome").word()).unwrap_or_default(),
        record: note.has("outcome").then(|| note.get("outcome").span()),
        score: note.get("score").number(),
        tests: note.get("tests").items().map(test).collect(),
        output: note.get("output").text(),
        expected_answer: note.get("expected_answer").text(),
        expected_calls: note.has("checks_calls").then(|| note.get("expected_calls").items().map(call).collect()),
        expected_outputs: note.get("expected_outputs").items().map(Node::text).collect(),
        reference: None,
    }
}

fn restore_step(step: &mut Step, note: Node, earlier: &[Step]) {
    [step.agent, step.addressee] = ["agent", "addressee"].map(|key| note.get(key).string().map(Into::into));
    step.cwd = note.get("cwd").text();
    let number = note.at("parent.step").number::<usize>().and_then(|number| StepId::try_from(number).ok());
    let parent = number.zip(note.at("parent.call").number()).map(|(step, index)| CallId { step, index });
    step.parent = parent.filter(|call| earlier.get(call.step.0).is_some_and(|step| call.index < step.calls.len()));
    let calls = note.get("calls");
    for (call, note) in step.calls.iter_mut().zip(calls.items().chain(std::iter::repeat(calls))) {
        restore_call(call, note);
    }
}

fn restore_call(call: &mut Call, note: Node) {
    if note.get("free_text").is_true() {
        call.input = call.args.pop().map(|arg| arg.value).unwrap_or_default();
    }
    // ATIF names a subagent in its call's result, so there is one even for a call that is still running.
    call.result.take_if(|result| note.get("unanswered").is_true() && result.output.is_empty());
    if let Some(result) = &mut call.result {
        result.exit_code = note.get("exit_code").number();
        (result.is_error, result.denied) = (note.get("is_error").is_true(), note.get("denied").is_true());
    }
}
