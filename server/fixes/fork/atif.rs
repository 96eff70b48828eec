//! A fork of any run, written anew as ATIF.

use std::path::Path;

use trajlint_model::{Prompt, PromptKind, Run};

use super::{Cut, ForkedLog, ORIGIN, quoted};

pub fn fork(cut: &Cut) -> ForkedLog {
    let (run, kept) = (cut.run, cut.step.0);
    let directive =
        Prompt { kind: PromptKind::Request, text: cut.directive.into(), record: run.span, steps_before: kept };
    let steps = run.steps[..kept].to_vec();
    let fork = Run {
        id: Some(cut.id.clone()),
        task_id: run.task_id.clone(),
        producer: run.producer.clone(),
        model: run.model.clone(),
        cwd: run.cwd.clone(),
        system_prompt: run.system_prompt.clone(),
        tools: run.tools.clone(),
        prompts: run.prompts.iter().filter(|prompt| prompt.steps_before <= kept).cloned().chain([directive]).collect(),
        events: run.events.iter().filter(|event| event.steps_before < kept).cloned().collect(),
        usage: steps.iter().map(|step| step.usage).sum(),
        steps,
        ..Run::default()
    };
    let mut trajectory = trajlint_formats::write::atif(&fork);
    trajectory["extra"][ORIGIN] = cut.original().file_name().map(|name| name.to_string_lossy()).into();
    let path = cut.path_beside("json");
    cut.log("atif", path.clone(), format!("{trajectory:#}\n"), note(&path))
}

pub fn note(path: &Path) -> String {
    format!(
        "Harbor can hand it to Claude Code or Codex: harbor run -p TASK --agent AGENT --load-trajectory {}",
        quoted(path)
    )
}
