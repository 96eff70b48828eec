//! `trajlint investigate` and `trajlint mcp`.

mod errors;
mod mcp;
pub mod mock;
mod pipeline;
mod real;
mod safety;
mod wire;
