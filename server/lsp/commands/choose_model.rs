//! Which model to ask: the one in the user's settings, or on first use the one that they choose from what is there.

use std::sync::Arc;

use anyhow::{Error, Result, ensure};
use lsp_types::request::ShowMessageRequest;
use lsp_types::{MessageActionItem, MessageType, ShowMessageRequestParams};
use trajlint_llm::offer::{InstalledAgent, endpoint, what_is_sent};
use trajlint_llm::{Model, ModelConfig};
use trajlint_project::{Project, config};

use super::ask;
use crate::editor::inert;
use crate::editor_models::{self, Choice, ChooseModel, ChooseModelParams, Listed};
use crate::protocol::InputParams;
use crate::server::Server;

pub const CHOOSE: &str = "trajlint.server.chooseModel";

enum Offer {
    Editors(Listed),
    Agent(InstalledAgent),
    Endpoint,
}

/// `None` if the user chooses none.
pub async fn settled(server: &Arc<Server>, project: &Project, has_reference: bool) -> Result<Option<Model>> {
    if let Some(model) = from_settings(server, &project.config.model).await? {
        return Ok(Some(model));
    }
    if !offer(server, &what_is_sent("this run", has_reference)).await? {
        return Ok(None);
    }
    let model = from_settings(server, &Project::open(&project.root)?.config.model).await?;
    Ok(Some(model.ok_or(trajlint_llm::Error::NotSetUp)?))
}

/// Changes the choice, and sends nothing.
pub async fn choose(server: &Arc<Server>) -> Result<()> {
    offer(server, &what_is_sent("a run that you ask about", false)).await.map(drop)
}

async fn from_settings(server: &Arc<Server>, config: &ModelConfig) -> Result<Option<Model>> {
    if let Some(id) = &config.editor_model
        && server.editor.options().plugin.models
    {
        // One that is gone is not replaced by another without asking.
        let listed = editor_models::list(server).await.into_iter().find(|listed| listed.id == *id);
        return Ok(listed.map(|listed| Model::of_editor(config, editor_models::connect(server, listed))));
    }
    if config.provider().is_none() {
        return Ok(None);
    }
    match Model::new(config, None) {
        Err(trajlint_llm::Error::NoKey(variable)) => {
            Ok(Some(Model::new(config, editor_models::key(server, variable).await)?))
        }
        model => Ok(Some(model?)),
    }
}

/// Whether the user chose a model, which is then in their settings.
async fn offer(server: &Server, sent: &str) -> Result<bool> {
    let plugin = server.editor.options().plugin.clone();
    let mut offers: Vec<_> = editor_models::list(server).await.into_iter().map(Offer::Editors).collect();
    offers.extend(InstalledAgent::all().into_iter().map(Offer::Agent));
    if plugin.prompts {
        offers.push(Offer::Endpoint);
    }
    ensure!(!offers.is_empty(), trajlint_llm::Error::NotSetUp);
    let chosen = pick(server, sent, offers.iter().map(Offer::words).collect()).await?;
    let config = match chosen.and_then(|index| offers.get(index)) {
        None => None,
        Some(Offer::Editors(listed)) => return config::remember_editor_model(Some(&listed.id)).map(|_| true),
        Some(Offer::Agent(agent)) => Some(agent.config()),
        Some(Offer::Endpoint) => ask_for_endpoint(server).await?,
    };
    let Some(config) = config else { return Ok(false) };
    config::remember_model(&config)?;
    if plugin.models {
        config::remember_editor_model(None)?;
    }
    Ok(true)
}

async fn pick(server: &Server, sent: &str, choices: Vec<Choice>) -> Result<Option<usize>> {
    let message = format!("Sends {sent}.");
    if server.editor.options().plugin.models {
        return Ok(server.editor.ask::<ChooseModel>(ChooseModelParams { message, choices }).await?);
    }
    let titles: Vec<_> = choices.iter().map(|choice| format!("{}: to {}", choice.name, choice.recipient)).collect();
    let item = |title: &String| MessageActionItem { title: title.clone(), properties: Default::default() };
    let actions = Some(titles.iter().chain([&"Cancel".to_owned()]).map(item).collect());
    let message = inert(&format!("Which model? {message} The choice is remembered."));
    let answer =
        server.editor.ask::<ShowMessageRequest>(ShowMessageRequestParams { typ: MessageType::INFO, message, actions });
    Ok(answer.await?.and_then(|item| titles.iter().position(|title| *title == item.title)))
}

async fn ask_for_endpoint(server: &Server) -> Result<Option<ModelConfig>> {
    let input = |prompt: &str, value: &str| {
        ask::for_text(server, InputParams { prompt: prompt.to_owned(), value: value.to_owned() })
    };
    let Some(address) = input(endpoint::ADDRESS, endpoint::USUAL_ADDRESS).await? else { return Ok(None) };
    let Some(name) = input(endpoint::MODEL, "").await? else { return Ok(None) };
    let mut variable = ModelConfig::usual_key_variable(&address);
    if variable.is_empty() {
        let Some(named) = input(endpoint::VARIABLE, "").await? else { return Ok(None) };
        variable = named;
    }
    ModelConfig::at(&address, &name, &variable).map(Some).map_err(Error::msg)
}

impl Offer {
    fn words(&self) -> Choice {
        let (name, recipient) = match self {
            Self::Editors(listed) => (listed.name.as_str(), format!("{}, through the editor", listed.vendor)),
            Self::Agent(agent) => (agent.name, agent.recipient()),
            Self::Endpoint => (endpoint::NAME, endpoint::RECIPIENT.to_owned()),
        };
        Choice { name: name.to_owned(), recipient }
    }
}
