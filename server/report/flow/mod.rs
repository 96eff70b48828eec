//! The flow picture: a run's steps by kind and result, with the causal chain drawn through them.
//!
//! It is plain SVG with no script. Each step is one focusable element with `data-step="N"`, numbered from 1. A host
//! themes it with the `--flow-*` variables that [`STYLE`] lists.

mod build;
mod draw;
mod layout;
mod measure;
mod outline;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_model::{LinkRole, StepId};

/// The picture's style sheet, for a page that holds the output of [`Flow::draw`].
pub const STYLE: &str = include_str!("flow.css");
/// For a page that may run scripts: Enter and Space click the focused step, and the arrow keys, Home and End move the focus.
pub const SCRIPT: &str = include_str!("flow.js");
/// The width in pixels that suits a page or an editor's panel.
pub const WIDE: u32 = 760;
/// The width that suits a phone or a side bar.
pub const NARROW: u32 = 360;

/// What the picture shows. A run's record holds it, so that a report can draw it without the log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    steps: Vec<Step>,
    requests: Vec<Request>,
    /// In order of time.
    links: Vec<Link>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Step {
    /// What it chiefly does; in a chat of several agents, who speaks.
    kind: String,
    #[serde(skip_serializing_if = "is_default")]
    result: Mark,
    label: String,
    /// Its stage, or the name of its subagent.
    stage: String,
    #[serde(skip_serializing_if = "is_default")]
    in_subagent: bool,
    #[serde(skip_serializing_if = "is_default")]
    in_loop: bool,
    /// The rules that warn of it.
    #[serde(skip_serializing_if = "is_default")]
    rules: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mark {
    #[default]
    None,
    Passed,
    Failed,
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Request {
    steps_before: usize,
    text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Link {
    /// The index of its diagnosis.
    chain: usize,
    role: LinkRole,
    /// Such as "likely cause".
    caption: String,
    text: String,
    step: Option<StepId>,
    steps_before: usize,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Flow {
    /// The `<svg>` element, laid out for `width` pixels. It needs [`STYLE`] somewhere in the page.
    pub fn draw(&self, width: u32) -> String {
        draw::svg(self, width, "")
    }
}

/// The picture as one `<svg>` element that carries its own style sheet.
pub fn svg(analysis: &Analysis) -> String {
    draw::svg(&Flow::new(analysis), WIDE, STYLE)
}
