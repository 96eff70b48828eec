//! The tokens and the cost of a step, a request or a run.

mod prices;

use std::ops::Range;

use trajlint_analysis::Analysis;
use trajlint_model::{Prompt, Run, Step, Usage};

use crate::words::{compact, dollars};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spending {
    /// It has a cost only if each of its steps has one.
    pub usage: Usage,
    /// The cost is not the log's own figure.
    pub is_estimate: bool,
}

impl Spending {
    /// Of the steps with these indices.
    pub fn of(run: &Run, steps: Range<usize>) -> Self {
        let steps = || run.steps[steps.clone()].iter().filter(|step| tokens(step.usage) > 0);
        let cost_usd = steps().map(|step| recorded(step.usage).or_else(|| estimate(run, step))).sum();
        let usage = Usage { cost_usd, ..steps().map(|step| step.usage).sum() };
        Self { usage, is_estimate: steps().any(|step| recorded(step.usage).is_none()) }
    }

    /// Of the steps that answer `prompt`. `None` if it starts no episode.
    pub fn of_request(analysis: &Analysis, prompt: &Prompt) -> Option<Self> {
        let (run, episodes) = (analysis.run(), &analysis.facts().episodes);
        let episode = episodes.get(episodes.partition_point(|episode| episode.steps.start < prompt.steps_before))?;
        let request = &run.prompts[episode.request?];
        (request.record == prompt.record && request.kind == prompt.kind).then(|| Self::of(run, episode.steps.clone()))
    }

    /// The log's own totals where it has them, since they include what was spent beside the steps.
    pub fn of_run(run: &Run) -> Self {
        let by_steps = Self::of(run, 0..run.steps.len());
        match recorded(run.usage) {
            Some(_) => Self { usage: run.usage, is_estimate: false },
            None if tokens(by_steps.usage) == 0 => Self { usage: Usage { cost_usd: None, ..run.usage }, ..by_steps },
            None => Self { usage: Usage { cost_usd: by_steps.usage.cost_usd, ..run.usage }, ..by_steps },
        }
    }

    /// Such as `127.1k tokens in (126.9k cached), 25 out, about $0.07`. `None` if the log counts no tokens.
    pub fn label(self) -> Option<String> {
        let Usage { input_tokens, cached_tokens, output_tokens, .. } = self.usage;
        if tokens(self.usage) == 0 {
            return None;
        }
        let mut label = format!("{} tokens in", compact(input_tokens));
        if cached_tokens > 0 {
            label += &format!(" ({} cached)", compact(cached_tokens));
        }
        label += &format!(", {} out", compact(output_tokens));
        Some(self.price().map_or_else(|| label.clone(), |price| format!("{label}, {price}")))
    }

    /// Such as `about $0.07`.
    pub fn price(self) -> Option<String> {
        let price = dollars(recorded(self.usage)?);
        Some(if self.is_estimate && !price.starts_with('<') { format!("about {price}") } else { price })
    }
}

/// At list price, or else as the step's share of the run's recorded cost.
fn estimate(run: &Run, step: &Step) -> Option<f64> {
    let model = step.billing.model.as_deref().or(run.model.as_deref());
    let share = tokens(step.usage) as f64 / tokens(run.usage).max(tokens(step.usage)) as f64;
    model.and_then(|model| prices::list_price(model, step)).or_else(|| Some(recorded(run.usage)? * share))
}

/// Harnesses write zero for a model whose price they do not know.
pub(crate) fn recorded(usage: Usage) -> Option<f64> {
    usage.cost_usd.filter(|&cost| cost > 0.0)
}

pub(crate) fn tokens(usage: Usage) -> u64 {
    usage.input_tokens.saturating_add(usage.output_tokens)
}

#[cfg(test)]
mod tests {
    use trajlint_model::Billing;

    use super::*;

    fn run_on(models: &[&str]) -> Run {
        let usage = Usage { input_tokens: 130_000, cached_tokens: 100_000, output_tokens: 2000, cost_usd: None };
        let billing =
            |model: &str| Billing { model: Some(model.into()), cache_writes: 20_000, long_cache_writes: 10_000 };
        let steps: Vec<_> =
            models.iter().map(|model| Step { usage, billing: billing(model), ..Step::default() }).collect();
        Run { usage: steps.iter().map(|step| step.usage).sum(), steps, ..Run::default() }
    }

    #[test]
    fn each_kind_of_token_has_its_price() {
        // 10k fresh at $5, 10k at $6.25, 10k at $10, 100k at $0.50 and 2k at $25 a million.
        let spending = Spending::of(&run_on(&["anthropic/claude-opus-4-5-20251101"]), 0..1);
        assert_eq!(spending.label().unwrap(), "130.0k tokens in (100.0k cached), 2.0k out, about $0.31");
    }

    #[test]
    fn an_unknown_model_has_no_price_unless_the_log_gives_one() {
        let mut run = run_on(&["claude-opus-4-5", "homemade"]);
        assert_eq!(Spending::of_run(&run).price(), None);
        run.usage.cost_usd = Some(3.0);
        assert_eq!(Spending::of(&run, 1..2).price().unwrap(), "about $1.50");
        assert_eq!(Spending::of_run(&run).price().unwrap(), "$3.00");
    }
}
