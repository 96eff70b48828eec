//! Asking a language model. Nothing here sends anything until a caller that acts for the user asks it to.
//!
//! For one question: `Model::new(&project.config.model, None)?.ask(&prompt, |answer: T| check(answer)).await`.
//! For a diagnosis: an [`Investigation`] shows the model a run through an [`Inspector`] and ends in an [`Answer`],
//! or in a [`Reply`] if it is a [`Question`] about one step.

mod answer;
mod client;
mod investigation;
mod layout;
pub mod narrative;
pub mod tokens;
mod view;

pub use answer::{Answer, Question, Reply, Report};
pub use client::{EditorModel, Error, Model, ModelConfig, Prompt, Provider, Spent};
pub use client::{offer, process_tree};
pub use investigation::{Investigation, MOST_TOKENS, Method, Progress, Stage};
pub use layout::propose_mapping;
pub use view::{Inspector, Redacted, Scope, as_notes};
