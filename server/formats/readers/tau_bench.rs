//! What tau-bench and tau2 record around a run's messages.

use trajlint_model::{EndingKind, PromptKind};

use crate::builder::RunBuilder;
use crate::json::Node;

/// The error of a run that raised one. Its messages are lost.
pub fn crash(run: Node) -> Node {
    if run.has("reward") { run.at("info.error") } else { run.any(&[]) }
}

/// `results` is the file's object, which has the settings that its runs share.
pub fn add(builder: &mut RunBuilder, run: Node, results: Node) {
    let (stop, error, grading) = (run.get("termination_reason"), crash(run), run.at("info.reward_info"));
    let kind = match stop.word() {
        "user_stop" | "agent_stop" => Some(EndingKind::Finished),
        "max_steps" | "too_many_errors" => Some(EndingKind::BudgetLimit),
        "timeout" => Some(EndingKind::TimeLimit),
        "context_window_exceeded" => Some(EndingKind::ContextLimit),
        "infrastructure_error" => Some(EndingKind::ApiError),
        "user_error" | "unexpected_error" => Some(EndingKind::Crashed),
        _ => None,
    };
    if let Some(kind) = kind {
        builder.end(kind, stop.text(), stop.span());
    } else if error.is_string() {
        builder.prompt(PromptKind::Context, error.text(), error.span());
        builder.fail(error.text(), error.span());
    } else if grading.exists() && !grading.is_set() {
        // tau-bench grades a conversation when it ends, so this one ran out of steps.
        builder.end(EndingKind::BudgetLimit, "max_num_steps".into(), grading.span());
    }
    let facts = &mut builder.run;
    facts.model = facts.model.take().or(results.at("info.agent_info.llm").owned());
    facts.usage.cost_usd = run.get("agent_cost").number().or(facts.usage.cost_usd);
    if facts.system_prompt.is_empty() {
        facts.system_prompt = results.at("info.environment_info.policy").text();
    }
}
