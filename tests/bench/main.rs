//! Times the release binary from the outside, with its peers beside it. `docs/performance.md` explains the figures.
//!
//! `cargo bench -- check scaling` runs only those sections.

mod commands;
mod hook;
mod inputs;
mod measure;
mod rpc;
mod server;
mod sessions;

use std::path::PathBuf;

use inputs::Inputs;

type Section = (&'static str, fn(&Inputs));

/// Those that measure memory come first: a child's peak starts from its parent's.
const SECTIONS: [Section; 7] = [
    ("scaling", commands::scaling),
    ("sessions", sessions::blame_and_search),
    ("check", commands::against_peers),
    ("commands", commands::others),
    ("hook", hook::at_a_turns_end),
    ("lsp", server::lsp),
    ("mcp", server::mcp),
];

fn main() {
    let Some(corpus) = std::env::var_os("TRAJLINT_CORPUS").map(PathBuf::from) else {
        return eprintln!("skipped the benchmark: TRAJLINT_CORPUS is not set");
    };
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let inputs = Inputs::new(corpus);
    for (name, section) in SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        println!("\n## {name}\n");
        section(&inputs);
    }
}
