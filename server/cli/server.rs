use std::process::ExitCode;

/// Run the language server on stdin and stdout
#[derive(clap::Args)]
pub struct Args {
    /// Accepted because some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    Ok(trajlint_lsp::serve()?)
}
