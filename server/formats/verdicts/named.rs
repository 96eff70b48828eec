//! A verdict from several scores that have names, such as `{"runtime_sec": 12.5, "accuracy": 0}`.

use trajlint_model::Verdict;

use crate::json::Node;

/// Names that stand for the whole result, the plainest first.
const OVERALL: &[&str] =
    &["reward", "resolved", "passed", "pass", "success", "correct", "correctness", "accuracy", "score"];

/// `reward_of` reads one score as a number from 0 to 1. There is no verdict where scores of equal standing disagree.
pub fn of_named_scores(scores: Node, reward_of: fn(Node) -> Option<f64>) -> Option<Verdict> {
    let verdict = |score: Node| Some(super::rewarded(reward_of(score)?, score.span()));
    if let Some(overall) = OVERALL.iter().find_map(|name| verdict(scores.get(name))) {
        return Some(overall);
    }
    let mut verdicts = scores.members().filter_map(|(_, score)| verdict(score));
    let first = verdicts.next()?;
    verdicts.all(|other| other.outcome == first.outcome).then_some(first)
}

/// Other numbers are times, counts or marks on an unknown scale.
pub fn share(score: Node) -> Option<f64> {
    score.number().filter(|share| (0.0..=1.0).contains(share))
}
