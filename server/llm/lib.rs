//! Asking a language model. Nothing here sends anything until a caller that acts for the user asks it to.
//!
//! For one question: `Model::new(&project.config.model, None)?.ask(&prompt, |answer: T| check(answer)).await`.

mod client;
pub mod tokens;

pub use client::{Error, Model, ModelConfig, Prompt, Provider, Spent};
