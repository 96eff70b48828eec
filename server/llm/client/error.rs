//! Why there is no answer.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "no model is set up; add a [model] table to your own trajlint.toml (not the project's), \
         such as `command = [\"claude\"]`, or `provider = \"openai\"` and `name = \"…\"`"
    )]
    NotSetUp,
    #[error("{0}")]
    Settings(String),
    /// Holds the name of the variable.
    #[error("there is no API key; set {0}")]
    NoKey(String),
    /// A 4xx or 5xx, or an error inside a 200.
    #[error("the model's server answered {status}: {message}")]
    Api { status: u16, message: String, retry: Retry },
    #[error("cannot reach the model: {0}")]
    Unreachable(String),
    #[error("the model did not answer within {} s; `timeout-seconds` sets the limit", .0.as_secs())]
    TimedOut(Duration),
    #[error("the model's command failed: {0}")]
    Command(String),
    #[error("the editor's model gave no answer: {0}")]
    Editor(String),
    #[error("the prompt is too long for the model: {0}")]
    Overflow(String),
    #[error(
        "the model's answer was cut off at the output limit, which is `max-output-tokens` or a quarter of the window"
    )]
    CutOff,
    #[error("the model refused to answer ({0})")]
    Refused(String),
    #[error("the model's answer was dropped, since it failed its check twice: {0}")]
    Invalid(String),
    #[error("the next request would pass the `token-cap` of {0}")]
    OverCap(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Never,
    WithBackoff,
    After(Duration),
}

impl Error {
    /// Whether every other run of a batch would meet it too.
    pub fn is_fatal(&self) -> bool {
        match self {
            Self::NotSetUp | Self::Settings(_) | Self::NoKey(_) | Self::Unreachable(_) => true,
            Self::Api { status, retry, .. } => matches!((status, retry), (401..=404, _) | (429, Retry::Never)),
            _ => false,
        }
    }

    pub(super) fn retry(&self) -> Retry {
        match self {
            Self::Api { retry, .. } => *retry,
            Self::Unreachable(_) => Retry::WithBackoff,
            _ => Retry::Never,
        }
    }
}
