use std::process::ExitCode;

/// Run the language server on stdin and stdout
#[derive(clap::Args)]
pub struct Args {
    /// Accepted because some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
    /// Likewise. The server ends with its client anyway, whose end closes the input
    #[arg(long = "clientProcessId", hide = true, value_name = "ID")]
    client_process_id: Option<String>,
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    Ok(trajlint_lsp::serve()?)
}
