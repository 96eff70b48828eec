//! One of the editor's own models, which the editor asks for us.

use std::pin::Pin;
use std::time::Duration;

use trajlint_model::one_line;

use super::{Error, Reply, Request, failure};

/// The model's text, or the editor's reason for having none. Dropping it cancels the request.
pub type Completion = Pin<Box<dyn Future<Output = Result<String, String>> + Send>>;

pub struct EditorModel {
    /// Tells it from the editor's other models.
    pub id: String,
    pub name: String,
    pub input_tokens: usize,
    /// Gets the whole prompt, since such a model has no system role.
    pub complete: Box<dyn Fn(String) -> Completion + Send + Sync>,
}

impl EditorModel {
    pub(super) async fn run(&self, request: &Request, timeout: Duration) -> Result<Reply, Error> {
        match tokio::time::timeout(timeout, (self.complete)(request.text())).await {
            Ok(Ok(text)) => Ok(Reply { text: Ok(text), input_tokens: None, output_tokens: None }),
            Ok(Err(reason)) if failure::is_overflow(&reason) => Err(Error::Overflow(one_line(&reason, 400))),
            Ok(Err(reason)) => Err(Error::Editor(one_line(&reason, 400))),
            Err(_) => Err(Error::TimedOut(timeout)),
        }
    }
}
