//! `trajlint investigate` and `trajlint mcp`.

mod cost;
mod coverage;
pub mod direct;
mod errors;
pub mod first_use;
mod layout;
pub mod mcp;
pub mod mock;
mod narrative;
mod pipeline;
mod real;
mod safety;
mod wire;
