//! `trajlint investigate` and `trajlint mcp`.

mod errors;
mod mcp;
mod mock;
mod pipeline;
mod real;
mod safety;
mod wire;
