//! The user's machine: settings, logs on disk and stored results. All three front ends reach it through here.

pub mod answers;
mod apply;
mod archive;
pub mod cases;
pub mod config;
pub mod discover;
mod investigate;
pub mod links;
mod load;
pub mod mappings;
mod noting;
mod overrides;
mod parts;
mod project;
pub mod proofs;
mod references;
pub mod sessions;
mod stamps;
pub mod told;
mod workspace;
pub mod write;
mod writers;

pub use apply::apply;
pub use load::{LoadError, read_all, read_file};
pub use overrides::Overrides;
pub use project::Project;
pub use references::References;
pub use stamps::Stamps;
pub use writers::ensure_no_writer;
