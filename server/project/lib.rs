//! The user's machine: settings, logs on disk and stored results. All three front ends reach it through here.

pub mod config;
mod overrides;
mod project;
mod workspace;
pub mod write;

pub use overrides::Overrides;
pub use project::Project;
