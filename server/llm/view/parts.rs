//! A step as labelled pieces of text.

use trajlint_analysis::facts::{CallFacts, Status, without_colours};
use trajlint_model::{Call, Step, one_line};

pub struct Part {
    pub role: Role,
    pub label: String,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Prose,
    /// A call; in a step without calls, the message.
    Action,
    Output,
    /// The output of a call that failed or ran tests.
    Signal,
}

/// A command is taken from the facts and not from `step`, so it goes through `redact`.
pub fn of(step: &Step, facts: &[CallFacts], redact: impl Fn(&str) -> String) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut add = |role, label: &str, text: &str| {
        if !text.trim().is_empty() || !matches!(label, "thought" | "says") {
            parts.push(Part {
                role,
                label: label.to_owned(),
                text: without_padding(without_colours(text.into()).trim()),
            });
        }
    };
    let role = |is_all_it_did: bool| if is_all_it_did && step.calls.is_empty() { Role::Action } else { Role::Prose };
    add(role(step.message.is_empty()), "thought", &step.thought.decode());
    add(role(true), "says", &step.message.decode());
    for (call, facts) in step.calls.iter().zip(facts) {
        add(Role::Action, &format!("call {}", name(&call.tool)), &input(call, facts, &redact));
        let Some(result) = &call.result else { continue };
        let (role, label) = match facts.status {
            Status::Failed => (Role::Signal, "failed"),
            Status::Rejected => (Role::Signal, "rejected"),
            _ if facts.tests.is_some() => (Role::Signal, "result"),
            _ => (Role::Output, "result"),
        };
        add(role, label, &result.output.decode());
    }
    if let Some(reply) = &step.reply {
        add(Role::Signal, "harness", &reply.text.decode());
    }
    parts
}

/// A model that has lost its way can write thousands of blank lines. Their number says as much.
fn without_padding(text: &str) -> String {
    const MOST_BLANK: usize = 8;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let stretches = lines.chunk_by(|a, b| a.trim().is_empty() && b.trim().is_empty());
    stretches.fold(String::with_capacity(text.len()), |mut kept, stretch| {
        match stretch.len() {
            ..=MOST_BLANK => kept.extend(stretch.iter().copied()),
            count => kept += &format!("[… {count} blank lines …]\n"),
        }
        kept
    })
}

fn input(call: &Call, facts: &CallFacts, redact: impl Fn(&str) -> String) -> String {
    match &facts.command {
        Some(command) if facts.garbled.is_none() => redact(&command.decode()),
        _ if call.args.is_empty() => call.input.decode().into_owned(),
        _ => {
            let lines = call.args.iter().map(|arg| match arg.value.decode() {
                value if value.contains('\n') => format!("{}:\n{value}", arg.name),
                value if arg.is_string => format!("{}: \"{value}\"", arg.name),
                value => format!("{}: {value}", arg.name),
            });
            lines.collect::<Vec<_>>().join("\n")
        }
    }
}

/// A tool's or an agent's name, fit to stand inside a tag or a label.
pub fn name(name: &str) -> String {
    one_line(name, 60).replace("->", "→").replace(['"', '<', '>', '[', ']'], "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_stretch_of_blank_lines_is_counted() {
        assert_eq!(without_padding(&format!("a\n\nb\n{}c", " \n\n".repeat(50))), "a\n\nb\n[… 100 blank lines …]\nc");
    }
}
