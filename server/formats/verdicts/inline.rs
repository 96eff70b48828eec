//! A verdict that stands in the run's own object, under the names that harnesses give it.

use trajlint_model::{ExpectedCall, TestResult, Verdict};

use crate::chat::content;
use crate::json::Node;

/// `success` is not among the names: it mostly says that the loop ended.
pub fn inline(run: Node) -> Verdict {
    let flag = run.any(&["resolved", "is_resolved", "is_correct", "is_corrected", "passed"]);
    let reward = run.any(&["reward", "gold_score"]).or(run.at("reward_info.reward"));
    let mut verdict = match (flag.raw(), reward.number::<f64>().filter(|score| score.is_finite())) {
        ("true" | "false", _) => {
            Verdict { outcome: super::outcome(flag.is_true()), record: Some(flag.span()), ..Verdict::default() }
        }
        (_, Some(score)) => super::rewarded(score, reward.span()),
        _ => Verdict::default(),
    };
    verdict.output = content::text(run.any(&["gold_judge", "test_output"]));
    verdict.expected_answer = run.any(&["ground_truth", "gold_answer", "expected_answer", "reference_answer"]).text();
    let (actions, checks) = (run.at("info.task.actions"), run.at("reward_info.action_checks"));
    if actions.is_array() || checks.is_array() {
        let actions = actions.items().chain(checks.items().map(|check| check.get("action")));
        let calls = actions.filter(|action| action.get("requestor").word() != "user").filter_map(|action| {
            Some(ExpectedCall {
                tool: action.get("name").owned()?,
                arguments: action.any(&["kwargs", "arguments"]).text(),
            })
        });
        verdict.expected_calls = Some(calls.collect());
    }
    let told = run.at("reward_info.communicate_checks").items().map(|check| check.get("info"));
    verdict.expected_outputs = run.at("info.task.outputs").items().chain(told).map(Node::text).collect();
    add_assertions(&mut verdict, run.get("reward_info"));
    verdict
}

/// tau2 checks the environment's state, and has a model judge statements about the conversation.
fn add_assertions(verdict: &mut Verdict, grading: Node) {
    for check in grading.get("env_assertions").items().chain(grading.get("nl_assertions").items()) {
        let Some(name) = check.at("env_assertion.func_name").or(check.get("nl_assertion")).owned() else { continue };
        let passed = check.get("met").is_true();
        verdict.tests.push(TestResult { name, passed, passed_before: false, record: Some(check.span()) });
        if !passed {
            verdict.output.push_line(check.get("justification").text());
        }
    }
}
