//! `trajlint investigate` and `trajlint mcp`.

mod cost;
mod coverage;
mod errors;
mod layout;
pub mod mcp;
pub mod mock;
mod narrative;
mod pipeline;
mod real;
mod safety;
mod wire;
