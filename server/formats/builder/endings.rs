//! What the words of an error say of why a loop stopped.

use trajlint_model::EndingKind;

/// The first row with a match decides.
const KINDS: &[(EndingKind, &[&str])] = &[
    (EndingKind::ContextLimit, &["context", "too long"]),
    (EndingKind::ApiError, &["rate limit", "ratelimit", "rate_limit", "overloaded", "service_unavailable"]),
    (EndingKind::BudgetLimit, &["iteration", "budget", "cost", "limit", "turns", "stuck", "format"]),
    (EndingKind::ApiError, &["api", "litellm", "retry", "request", "stream", "status 4", "status 5"]),
    (EndingKind::TimeLimit, &["timeout", "timed out", "time exceeded", "timeexceeded", "execution_time"]),
    (EndingKind::Interrupted, &["interrupt", "abort", "cancel"]),
];

pub fn kind_of(error: &str) -> EndingKind {
    let error = error.to_lowercase();
    let row = KINDS.iter().find(|(_, words)| words.iter().any(|word| error.contains(word)));
    row.map_or(EndingKind::Crashed, |(kind, _)| *kind)
}
