//! Reading a server's complaint: whether to wait, to shrink the prompt or to give up.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;
use trajlint_analysis::secrets::redact;
use trajlint_model::one_line;

use super::Error;
use super::error::Retry;

/// Overflow has no common code, so these are the words of each server.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceeds the context window",
    "prompt is too long",
    "request_too_large",
    "maximum context length",
    "input token count",
    "exceed_context_size_error",
    "context size has been exceeded",
    "exceeded max context length",
    "exceeds the context length",
    "maximum model length",
    "max_model_len",
    "out of room in the model's context",
];

/// A 429 that waiting does not cure.
const OUT_OF_MONEY: [&str; 2] = ["insufficient_quota", "enforced_spend_limit_reached"];

/// Gemini's wrong key and Anthropic's empty account come as a 400, like a fault of one request.
const LOCKED_OUT: [&str; 3] = ["valid API key", "API_KEY_INVALID", "credit balance is too low"];

const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub fn is_overflow(text: &str) -> bool {
    let text = text.to_lowercase();
    OVERFLOW.iter().any(|words| text.contains(words))
}

/// Gemini wraps its errors in an array, and OpenRouter can put one in a choice.
pub fn error_in(body: &Value) -> Option<&Value> {
    ["/error", "/0/error", "/choices/0/error"]
        .iter()
        .filter_map(|path| body.pointer(path))
        .find(|error| !error.is_null())
}

/// OpenRouter says only "Provider returned error", and keeps the provider's own words in `raw`.
pub fn message(error: &Value) -> Option<String> {
    let own = error["message"].as_str().or(error.as_str())?;
    let Some(raw) = error["metadata"]["raw"].as_str() else { return Some(own.to_owned()) };
    let inner = serde_json::from_str(raw).ok().and_then(|body| message(error_in(&body)?));
    Some(format!("{own}: {}", inner.as_deref().unwrap_or(raw)))
}

pub fn classify(status: u16, headers: &HeaderMap, error: Option<&Value>, message: &str) -> Error {
    let all = error.map_or(message.to_owned(), Value::to_string);
    let message = one_line(&redact(message), 400);
    let inner_status = error.and_then(|error| u16::try_from(error["code"].as_u64()?).ok());
    let status = inner_status.filter(|_| status == 200).unwrap_or(status);
    // A request that alone exceeds the tokens allowed in a minute gets a 429, and no wait lets it through.
    let is_too_long = if status == 429 { all.contains("Request too large") } else { is_overflow(&all) };
    if status == 413 || is_too_long {
        return Error::Overflow(message);
    }
    if status == 400 && LOCKED_OUT.iter().any(|words| all.contains(words)) {
        return Error::Settings(format!("the model's server answered {status}: {message}"));
    }
    // OpenRouter's moderation answers 403, which otherwise says that no run will get through.
    if error.is_some_and(|error| error["metadata"].get("flagged_input").is_some()) {
        return Error::Refused(message);
    }
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let is_passing = match header("x-should-retry") {
        Some(advice) => advice == "true",
        None => matches!(status, 408 | 409 | 429 | 500..) && !OUT_OF_MONEY.iter().any(|code| all.contains(code)),
    };
    let seconds = header("retry-after-ms")
        .and_then(|milliseconds| Some(milliseconds.parse::<f64>().ok()? / 1000.0))
        .or_else(|| seconds_until(header("retry-after")?))
        .or_else(|| retry_delay(error?));
    let retry = match seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
        _ if !is_passing => Retry::Never,
        Some(wait) if wait > LONGEST_WAIT => Retry::Never,
        Some(wait) => Retry::After(wait),
        None => Retry::WithBackoff,
    };
    let message = if status == 200 && error.is_none() { format!("not a model's reply: {message}") } else { message };
    Error::Api { status, message, retry }
}

/// Gemini names the wait among the error's details, as `"13s"`.
fn retry_delay(error: &Value) -> Option<f64> {
    error["details"]
        .as_array()?
        .iter()
        .find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())
}

/// `Retry-After` holds seconds or a date.
fn seconds_until(value: &str) -> Option<f64> {
    value.parse().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64())
    })
}
