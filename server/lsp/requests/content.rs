//! The text of virtual documents: transcripts, comparisons and rules' pages.

use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::Url;
use trajlint_analysis::rules;
use trajlint_project::{config, write};

use crate::options::Options;
use crate::protocol::{Content, Form, Target};
use crate::server::Server;
use crate::uri;

pub async fn content(server: &Arc<Server>, uri: Url) -> Result<Content> {
    if let Some(transcripts) = uri::compared(&uri) {
        return Ok(Content { text: super::comparison::text(server, transcripts).await? });
    }
    let text = match uri::rule(&uri) {
        Some(id) => rule_text(id).context("there is no such rule")?,
        None => {
            let target = Target { uri, position: None, run: None };
            server.with_run(&target, |view| Ok(view.with_form(Form::Transcript).text().to_owned())).await?
        }
    };
    Ok(Content { text })
}

/// Where the client can read about a rule. One without virtual documents gets a file.
pub fn rule_page(options: &Options, id: &str) -> Option<Url> {
    let declared =
        ["/textDocument/publishDiagnostics/codeDescriptionSupport", "/textDocument/diagnostic/codeDescriptionSupport"];
    if !declared.iter().any(|pointer| options.has(pointer)) {
        return None;
    }
    if options.plugin.virtual_documents {
        return uri::of_rule(id);
    }
    let path = config::user_folder().ok()?.join("rules").join(env!("CARGO_PKG_VERSION")).join(format!("{id}.md"));
    if !path.exists() {
        write::replace(&path, rule_text(id)?.as_bytes(), write::Access::Private).ok()?;
    }
    uri::of_file(&path)
}

fn rule_text(id: &str) -> Option<String> {
    rules::rule(id).map(rules::manual::page)
}
