//! The language server, driven over stdio as an editor drives it.

mod actions;
mod capabilities;
pub mod client;
mod disk;
mod explain;
mod hostile;
mod incidents;
mod lifecycle;
mod previews;
mod random_edits;
mod reading;
#[cfg(unix)]
mod replay;
mod transcript;
mod verdicts;
mod whole_logs;
