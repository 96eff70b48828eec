//! The investigator's tools over the Model Context Protocol, so that a coding agent can debug a run.

mod opened;
mod reach;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use trajlint_analysis::secrets::redact;

use opened::LastOpened;
use reach::Reach;
use tools::{Caller, TOOLS};

/// Serves on stdin and stdout until the client hangs up. It sees the project at `root`, its agent logs, and `folders`.
pub async fn serve(root: &Path, folders: &[PathBuf]) -> Result<()> {
    let server = Server { reach: Arc::new(Reach::new(root, folders)?), last: Arc::default() };
    match server.serve(rmcp::transport::stdio()).await {
        // A client may ask only what the server can do, and leave.
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        service => _ = service?.waiting().await?,
    }
    Ok(())
}

struct Server {
    reach: Arc<Reach>,
    last: Arc<LastOpened>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("trajlint", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.md"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(|tool| (tool.describe)()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None);
        let tool = TOOLS.iter().find(|tool| tool.name == request.name).ok_or_else(unknown)?;
        let name = context.client_info().map_or("an agent".to_owned(), |client| client.name);
        let is_cancelled = Box::new(move || context.ct.is_cancelled());
        let caller = Caller { reach: self.reach.clone(), last: self.last.clone(), name, is_cancelled };
        let arguments = request.arguments.unwrap_or_default();
        let result = tokio::task::spawn_blocking(move || (tool.call)(&caller, arguments.into())).await;
        let content = |text: &str| vec![ContentBlock::text(redact(text))];
        // The agent sees a tool's error and can correct its call; it would not see the protocol's.
        Ok(match result.map_err(|error| ErrorData::internal_error(error.to_string(), None))? {
            Ok(text) => CallToolResult::success(content(&text)).into(),
            Err(error) => CallToolResult::error(content(&trajlint_model::one_line(&format!("{error:#}"), 1000))).into(),
        })
    }
}
