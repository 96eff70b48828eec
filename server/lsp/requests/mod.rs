//! One file for each request. Each works on a [`crate::view::View`], and so in both the raw log and its transcript.

pub mod blame;
pub mod call_hierarchy;
pub mod code_actions;
pub mod code_lens;
pub mod comparison;
pub mod content;
pub mod definition;
pub mod diagnostics;
pub mod folding;
pub mod hover;
pub mod incidents;
pub mod inlay_hints;
pub mod links;
pub mod outline;
pub mod past;
pub mod places;
pub mod references;
pub mod runs;
pub mod search;
pub mod styles;
pub mod verifier;
pub mod workspace_symbols;
