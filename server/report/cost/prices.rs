//! What the makers of the usual coding models ask for their tokens, as LiteLLM 1.115 lists it.

use trajlint_model::Step;

/// Writing to the cache costs so many times the price of input: for five minutes, and for an hour.
const CACHE_WRITE: f64 = 1.25;
const LONG_CACHE_WRITE: f64 = 2.0;
const ANY: u64 = u64::MAX;

/// The model; dollars for a million tokens of input, of cached input and of output; and the longest input at that price.
const PRICES: &[(&str, f64, f64, f64, u64)] = &[
    ("claude-haiku-4-5", 1.0, 0.1, 5.0, ANY),
    ("claude-haiku-5-5", 0.1, 0.01, 0.5, 100_000),
    ("claude-sonnet-4-5", 3.0, 0.3, 15.0, 200_000),
    ("claude-sonnet-4-6", 3.0, 0.3, 15.0, ANY),
    ("claude-sonnet-5", 2.0, 0.2, 10.0, ANY),
    ("claude-sonnet-5-5", 2.0, 0.1, 10.0, ANY),
    ("claude-opus-4-5", 5.0, 0.5, 25.0, ANY),
    ("claude-opus-4-6", 5.0, 0.5, 25.0, ANY),
    ("claude-opus-4-7", 5.0, 0.5, 25.0, ANY),
    ("claude-opus-4-8", 5.0, 0.5, 25.0, ANY),
    ("claude-opus-5", 5.0, 0.5, 25.0, ANY),
    ("claude-opus-5-5", 4.0, 0.2, 20.0, ANY),
    ("claude-fable-5", 10.0, 1.0, 50.0, ANY),
    ("claude-fable-5-1", 10.0, 0.25, 50.0, ANY),
    ("claude-fable-5-2", 8.0, 0.2, 40.0, ANY),
    ("gpt-5", 1.25, 0.125, 10.0, ANY),
    ("gpt-5-mini", 0.25, 0.025, 2.0, ANY),
    ("gpt-5-codex", 1.25, 0.125, 10.0, ANY),
    ("gpt-5.1", 1.25, 0.125, 10.0, ANY),
    ("gpt-5.1-codex", 1.25, 0.125, 10.0, ANY),
    ("gpt-5.1-codex-max", 1.25, 0.125, 10.0, ANY),
    ("gpt-5.1-codex-mini", 0.25, 0.025, 2.0, ANY),
    ("gpt-5.2", 1.75, 0.175, 14.0, ANY),
    ("gpt-5.2-codex", 1.75, 0.175, 14.0, ANY),
    ("gpt-5.3-codex", 1.75, 0.175, 14.0, ANY),
    ("gpt-5.4", 2.5, 0.25, 15.0, 272_000),
    ("gpt-5.4-mini", 0.75, 0.075, 4.5, ANY),
    ("gpt-5.5", 5.0, 0.5, 30.0, 272_000),
    ("gpt-5.6", 5.0, 0.5, 30.0, 272_000),
    ("gpt-5.6-sol", 5.0, 0.5, 30.0, 272_000),
    ("gpt-5.6-terra", 2.0, 0.2, 12.0, 272_000),
    ("gpt-5.6-luna", 0.2, 0.02, 1.2, 272_000),
    ("gpt-6-astra", 10.0, 1.0, 50.0, 272_000),
    ("gpt-6-sol", 2.0, 0.2, 10.0, 272_000),
    ("gpt-6-luna", 0.1, 0.01, 0.5, 272_000),
    ("gpt-6.1-sol", 2.0, 0.1, 10.0, 272_000),
    ("gpt-6.1-terra", 1.0, 0.05, 5.0, 272_000),
    ("gpt-6.2-astra", 8.0, 0.4, 40.0, 272_000),
    ("gpt-6.2-sol", 2.0, 0.1, 10.0, 272_000),
    ("gpt-6.3-astra", 8.0, 0.4, 40.0, 272_000),
];

/// In dollars. `None` for a model that is not listed.
pub fn list_price(model: &str, step: &Step) -> Option<f64> {
    let (usage, billing) = (step.usage, &step.billing);
    let &(_, input, cached, output, longest) = PRICES.iter().find(|(name, ..)| *name == plain_name(model))?;
    if usage.input_tokens > longest {
        return None;
    }
    let short_writes = billing.cache_writes.saturating_sub(billing.long_cache_writes);
    let fresh = usage.input_tokens.saturating_sub(usage.cached_tokens).saturating_sub(billing.cache_writes);
    let priced = [
        (fresh, input),
        (short_writes, input * CACHE_WRITE),
        (billing.long_cache_writes, input * LONG_CACHE_WRITE),
        (usage.cached_tokens, cached),
        (usage.output_tokens, output),
    ];
    Some(priced.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6)
}

/// Without a provider before it, or a date after it.
fn plain_name(model: &str) -> &str {
    let name = model.rsplit('/').next().unwrap_or(model);
    name.split_once("-20").map_or(name, |(undated, _)| undated)
}
