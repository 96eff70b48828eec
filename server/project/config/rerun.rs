//! The settings of `trajlint rerun`. They name commands, so only the user's own file may hold them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RerunConfig {
    /// The program and arguments that continue a fork, by the fork's format or by a name for `--agent`. `{fork}`, `{id}`,
    /// `{log}`, `{workspace}`, `{model}`, `{prompt}` and `{max-steps}` are filled in.
    pub agents: BTreeMap<String, Vec<String>>,
}
