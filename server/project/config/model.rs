//! Remembering the model that the user has chosen in their own settings, leaving the rest of the file as it was written.

use std::path::PathBuf;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, TableLike, value};
use trajlint_llm::{ModelConfig, Provider};

use super::{Config, FILE_NAME, user_folder};
use crate::write::{self, Access};

const EDITOR_MODEL: &str = "editor-model";

/// Puts `chosen` in the place of an earlier choice, and returns the path of the settings. Limits stay as they are.
pub fn remember_model(chosen: &ModelConfig) -> Result<PathBuf> {
    change(|table| {
        for key in ["provider", "name", "base-url", "api-key-env", "command"] {
            table.remove(key);
        }
        if chosen.provider == Some(Provider::Anthropic) {
            table.insert("provider", value("anthropic"));
        }
        for (key, text) in
            [("base-url", &chosen.base_url), ("name", &chosen.name), ("api-key-env", &chosen.api_key_env)]
        {
            if let Some(text) = text {
                table.insert(key, value(text));
            }
        }
        if !chosen.command.is_empty() {
            table.insert("command", value(Array::from_iter(&chosen.command)));
        }
    })
}

/// With `None`, an editor asks the same model as the command line.
pub fn remember_editor_model(id: Option<&str>) -> Result<PathBuf> {
    change(|table| match id {
        Some(id) => _ = table.insert(EDITOR_MODEL, value(id)),
        None => _ = table.remove(EDITOR_MODEL),
    })
}

fn change(edit: impl FnOnce(&mut dyn TableLike)) -> Result<PathBuf> {
    let path = user_folder()?.join(FILE_NAME);
    // Only what reads as our settings is changed.
    super::read::<Config>(&path)?;
    let text = if path.exists() { crate::read_file(&path)? } else { String::new() };
    let mut settings: DocumentMut = text.parse()?;
    edit(settings.entry("model").or_insert_with(toml_edit::table).as_table_like_mut().context("`model` is no table")?);
    write::replace(&path, write::with_line_ends_of(&text, settings.to_string()).as_bytes(), Access::Private)
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
