//! The settings of `trajlint hook`.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct GuardConfig {
    /// Who hears of a finding. It is the user if either their own file or the project's says so.
    pub tell: Audience,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Audience {
    /// The agent is sent back, once for each request.
    #[default]
    Agent,
    /// The agent stops, and the user sees a message.
    User,
}
