//! What a sentence does, whatever its language: claims, admits, corrects, forbids, allows.

pub use trajlint_speech::{Act, Directive, Speech, Topic, correction, directives};
