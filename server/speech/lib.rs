//! What a sentence does, whatever its language: claims, admits, corrects, forbids, allows.
//!
//! Text is split into sentences, a sentence into tokens, and tokens become hashed features, which three linear models
//! score. The modules are public for the trainer in `train/`; see this crate's README.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

pub mod acts;
pub mod corrections;
mod cues;
pub mod directives;
pub mod features;
pub mod model;
pub mod sentences;
#[cfg(test)]
mod tests;
mod tokens;

pub use acts::{Act, Speech};
pub use corrections::correction;
pub use directives::{Directive, Topic, directives};
