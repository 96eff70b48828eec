//! The messages of `docs/protocol.md` that `lsp_types` does not have.

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use lsp_types::{Location, Position, Url};
use serde::{Deserialize, Serialize};
use trajlint_model::{IncidentKind, LinkRole, Outcome, Severity, StepId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UriParams {
    pub uri: Url,
}

/// A run, and perhaps a place in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub uri: Url,
    pub position: Option<Position>,
    pub run: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepParams {
    #[serde(flatten)]
    pub target: Target,
    pub step: Option<StepId>,
    pub view: Option<Form>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Form {
    Raw,
    Transcript,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub uri: Url,
    pub run: usize,
    pub transcript: Url,
    pub format: String,
    pub title: String,
    pub steps: usize,
    pub outcome: Outcome,
    pub verdict: String,
    pub severity: Option<Severity>,
    pub step: Option<StepId>,
    pub incidents: usize,
    pub branch: Option<String>,
    pub fork: bool,
    pub cost: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified: Option<u64>,
}

#[derive(Serialize)]
pub struct ChainLink {
    pub role: LinkRole,
    pub step: Option<StepId>,
    pub text: String,
    pub location: Location,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Incident {
    pub kind: IncidentKind,
    pub step: Option<StepId>,
    pub steps_before: usize,
    pub message: String,
    pub location: Location,
    pub causes: Vec<Cause>,
    pub repaired: Option<StepId>,
    pub fate: String,
}

#[derive(Serialize)]
pub struct Cause {
    pub step: StepId,
    pub why: String,
    pub shown: bool,
    pub location: Location,
}

#[derive(Serialize)]
pub struct FlowPage {
    pub run: Run,
    pub html: String,
}

#[derive(Serialize)]
pub struct Content {
    pub text: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub uri: Url,
    pub runs: Vec<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &str = "trajlint/status";
}

pub enum ChangedOnDisk {}

impl Notification for ChangedOnDisk {
    type Params = UriParams;
    const METHOD: &str = "trajlint/changedOnDisk";
}

pub enum Save {}

impl Notification for Save {
    type Params = UriParams;
    const METHOD: &str = "trajlint/save";
}

#[derive(Serialize, Deserialize)]
pub struct PreviewParams {
    pub title: String,
    pub diff: String,
    pub uris: Vec<Url>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Consent {
    Given,
    Refused,
    /// One of the files has unsaved changes.
    Unsaved,
}

pub enum Preview {}

impl Request for Preview {
    type Params = PreviewParams;
    type Result = Consent;
    const METHOD: &str = "trajlint/preview";
}

#[derive(Serialize, Deserialize)]
pub struct InputParams {
    pub prompt: String,
    pub value: String,
}

pub enum Input {}

impl Request for Input {
    type Params = InputParams;
    type Result = Option<String>;
    const METHOD: &str = "trajlint/input";
}

#[derive(Serialize, Deserialize)]
pub struct TerminalParams {
    pub command: Vec<String>,
    pub folder: String,
}

pub enum Terminal {}

impl Request for Terminal {
    type Params = TerminalParams;
    /// Whether the program has started.
    type Result = bool;
    const METHOD: &str = "trajlint/terminal";
}

pub enum RefreshContent {}

impl Request for RefreshContent {
    type Params = UriParams;
    type Result = serde_json::Value;
    const METHOD: &str = "workspace/textDocumentContent/refresh";
}
