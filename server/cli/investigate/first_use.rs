//! Offering the models that are there to a user at a terminal who has set up none.

use std::io::{self, IsTerminal, Write};

use anyhow::{Error, Result};
use trajlint_llm::ModelConfig;
use trajlint_llm::offer::{InstalledAgent, endpoint, what_is_sent};
use trajlint_project::config;

use crate::dialogue::note;

/// Whether anyone is there to be asked. Text that is piped in is no consent.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Whether the user chose a model, which is then in their settings. `subject` is such as "this run".
pub fn choose_model(subject: &str, has_reference: bool) -> Result<bool> {
    let agents = InstalledAgent::all();
    note(&format!("No model is set up. The one that you choose is sent {}.", what_is_sent(subject, has_reference)));
    note("`--dry-run` prints the request.");
    for (index, agent) in agents.iter().enumerate() {
        note(&format!("  {}  {}: to {}", index + 1, agent.name, agent.recipient()));
    }
    note(&format!("  {}  {}: to {}", agents.len() + 1, endpoint::NAME, endpoint::RECIPIENT));
    let chosen = match ask("Send it to which? Its number, or nothing to cancel")?.and_then(|it| it.parse().ok()) {
        Some(number) if (1..=agents.len()).contains(&number) => Some(agents[number - 1].config()),
        Some(number) if number == agents.len() + 1 => ask_for_endpoint()?,
        _ => None,
    };
    let Some(chosen) = chosen else { return Ok(false) };
    note(&format!("The choice is kept in {}.", config::remember_model(&chosen)?.display()));
    Ok(true)
}

fn ask_for_endpoint() -> Result<Option<ModelConfig>> {
    let Some(address) = ask(endpoint::ADDRESS)?.filter(|address| !address.is_empty()) else { return Ok(None) };
    let Some(name) = ask(endpoint::MODEL)? else { return Ok(None) };
    let mut variable = ModelConfig::usual_key_variable(&address);
    if variable.is_empty() {
        let Some(named) = ask(endpoint::VARIABLE)? else { return Ok(None) };
        variable = named;
    }
    ModelConfig::at(&address, &name, &variable).map(Some).map_err(Error::msg)
}

/// `None` at the end of the input.
fn ask(question: &str) -> Result<Option<String>> {
    write!(io::stderr(), "{question}: ")?;
    Ok(io::stdin().lines().next().transpose()?.map(|line| line.trim().to_owned()))
}
