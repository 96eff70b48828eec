//! Showing, in place, the text that a transcript leaves out.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::{Command, Position};
use serde::{Deserialize, Serialize};
use trajlint_report::transcript::{BlockId, Expanded};

use super::command;
use crate::protocol::Target;
use crate::server::Server;
use crate::view::View;

pub const EXPAND: &str = "trajlint.server.expand";

#[derive(Serialize, Deserialize)]
pub struct Params {
    #[serde(flatten)]
    target: Target,
    /// Everything, or nothing, in place of the gap at the position.
    all: Option<bool>,
}

pub fn here(view: View, position: Position) -> Option<Command> {
    block_at(view, position)?;
    let target = Target { position: Some(position), ..view.as_target() };
    Some(command("Show what is left out here", EXPAND, Params { target, all: None }))
}

pub fn everywhere(view: View) -> Vec<Command> {
    let Some(transcript) = view.transcript() else { return Vec::new() };
    let set = |title, all| command(title, EXPAND, Params { target: view.as_target(), all: Some(all) });
    let mut commands = Vec::new();
    if !transcript.gaps.is_empty() {
        commands.push(set("Show all that is left out", true));
    }
    if view.snapshot().tabs.get(&view.index).is_some_and(|tab| tab.expanded != Expanded::default()) {
        commands.push(set("Shorten long text again", false));
    }
    commands
}

/// Does nothing on a line that is no gap, so a client can bind it to a key.
pub async fn expand(server: &Arc<Server>, Params { target, all }: Params) -> Result<()> {
    if let Some(all) = all {
        server.expand(&target.uri, |expanded| *expanded = Expanded { all, ..Expanded::default() });
        return Ok(());
    }
    let Some(position) = target.position else { return Ok(()) };
    if let Some(block) = server.with_run(&target, move |view| Ok(block_at(view, position))).await? {
        server.expand(&target.uri, |expanded| _ = expanded.blocks.insert(block));
    }
    Ok(())
}

fn block_at(view: View, position: Position) -> Option<BlockId> {
    let (gaps, offset) = (&view.transcript()?.gaps, view.positions().offset(position));
    gaps.iter().find(|(line, _)| (line.start..=line.end).contains(&offset)).map(|&(_, block)| block)
}
