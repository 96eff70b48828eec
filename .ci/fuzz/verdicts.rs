//! Any task, verifier's log, patch, real fix and hidden tests, and then commands and outputs, with form feeds between them.
#![no_main]

use std::sync::Arc;

use trajlint_model::{Prompt, PromptKind, Reference, Span};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let parts: Vec<_> = text.split('\u{c}').collect();
    let [task, log, patch, fix, tests, ref steps @ ..] = parts[..] else { return };
    let mut trace = trajlint_fuzz::session(steps.chunks_exact(2).map(|step| (step[0], step[1])));
    let run = Arc::make_mut(&mut trace.runs[0]);
    run.prompts.push(Prompt { kind: PromptKind::Request, text: task.into(), record: Span::default(), steps_before: 0 });
    run.patch = (!patch.is_empty()).then(|| patch.into());
    run.verdict.output = log.into();
    let new_tests = tests.split_whitespace().filter(|word| word.starts_with("test_"));
    let new_tests = new_tests.map(|name| name.split('(').next().unwrap_or(name).to_owned()).collect();
    let reference = Reference { fix: fix.into(), test_patch: tests.into(), new_tests, ..Reference::default() };
    run.verdict.reference = Some(Arc::new(reference));
    trajlint_fuzz::analyse(trace);
});
