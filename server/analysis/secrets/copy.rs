//! A copy of a run that holds no secret, for the views that show its text.
//!
//! The patterns name every field, so that one which is added later cannot be forgotten here.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;
use trajlint_model::{Arg, Call, CallResult, Run, Step, Text};

use super::{Redactor, printed};
use crate::parallel;

impl Redactor {
    /// Its records still stand where they did.
    pub fn run(&self, run: &Run) -> Run {
        let mut copy = run.clone();
        #[rustfmt::skip]
        let Run {
            id, task_id, producer, model, cwd, title, branch, system_prompt, tools, prompts, steps, events, ending,
            patch, verdict, span: _, inherited_steps: _, usage: _, duration_ms: _, fork: _,
        } = &mut copy;
        *steps = parallel::map(run.steps.len(), &run.steps, |step| self.step(step));

        let mut texts = vec![system_prompt, &mut ending.detail, &mut verdict.output, &mut verdict.expected_answer];
        texts.extend(prompts.iter_mut().map(|prompt| &mut prompt.text));
        texts.extend(events.iter_mut().map(|event| &mut event.text));
        texts.extend(tools.iter_mut().map(|tool| &mut tool.schema));
        texts.extend(patch);
        texts.extend(&mut verdict.expected_outputs);
        texts.extend(verdict.expected_calls.iter_mut().flatten().map(|call| &mut call.arguments));
        texts.into_iter().for_each(|text| self.text(text));

        let labels = [id, task_id, producer, model, cwd, title, branch].into_iter().flatten();
        labels.chain(verdict.tests.iter_mut().map(|test| &mut test.name)).for_each(|label| self.replace(label));
        copy
    }

    pub fn step(&self, step: &Step) -> Step {
        let mut copy = step.clone();
        #[rustfmt::skip]
        let Step {
            agent, addressee, cwd, thought, message, calls, reply,
            parent: _, records: _, usage: _, billing: _, time: _,
        } = &mut copy;
        self.text(cwd);
        self.text(thought);
        self.text(message);
        if let Some(reply) = reply {
            self.text(&mut reply.text);
        }
        for name in [agent, addressee].into_iter().flatten() {
            if let Cow::Owned(redacted) = self.redact(name) {
                *name = Arc::from(redacted);
            }
        }
        for (call, original) in calls.iter_mut().zip(&step.calls) {
            let Call { tool, args, input, result, id: _, record: _ } = call;
            self.replace(tool);
            self.arguments(args, input);
            if let Some(result) = result {
                self.result(result, original);
            }
        }
        copy
    }

    fn arguments(&self, args: &mut Vec<Arg>, input: &mut Text) {
        let original = Value::Object(args.iter().map(|arg| (arg.name.clone(), json_of(arg))).collect());
        let mut redacted = original.clone();
        self.json(&mut redacted);
        if redacted == original {
            // The input can hold more than the arguments that were read from it.
            return self.text(input);
        }
        let origin = input.span();
        *input = Text::derived(redacted.to_string(), origin);
        args.clear();
        for (name, value) in redacted.as_object().into_iter().flatten() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            args.push(Arg { name: name.clone(), value: Text::derived(text, origin), is_string: value.is_string() });
        }
    }

    fn result(&self, result: &mut CallResult, call: &Call) {
        let CallResult { output, changes, record: _, is_error: _, exit_code: _, denied: _ } = result;
        let original = output.clone();
        let decoded = original.decode();
        let printed = if printed::may_be_in(call) { printed::secrets(call, &decoded) } else { Vec::new() };
        if let Cow::Owned(redacted) = self.hide(&decoded, printed) {
            *output = Text::derived(redacted, original.span());
        }
        for change in changes {
            self.text(&mut change.path);
            change.before.iter_mut().for_each(|before| self.text(before));
        }
    }

    fn text(&self, text: &mut Text) {
        let original = text.clone();
        if let Cow::Owned(redacted) = self.redact(&original.decode()) {
            *text = Text::derived(redacted, original.span());
        }
    }
}

fn json_of(arg: &Arg) -> Value {
    let text = arg.value.decode();
    if arg.is_string {
        return text.into();
    }
    serde_json::from_str(&text).unwrap_or_else(|_| text.into())
}
