//! `trajlint mcp`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

/// Serve the investigator's tools to a coding agent, over the Model Context Protocol on stdio
#[derive(clap::Args)]
pub struct Args {
    /// Folders of logs that the agent may read, besides this project and its agent logs
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(trajlint_mcp::serve(&crate::input::project()?.root, &args.folders));
    // Nobody is left to read what a tool is still working on.
    runtime.shutdown_background();
    served.map(|()| ExitCode::SUCCESS)
}
