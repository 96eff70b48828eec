//! Commands that went on in the background. Their own result says only that they started.

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, Text};

use crate::builder::RunBuilder;

/// The call that started each, by its task id.
#[derive(Clone, Default)]
pub struct Background(FxHashMap<String, CallId>);

impl Background {
    pub fn note_start(&mut self, call: CallId, task: String) {
        self.0.insert(task, call);
    }

    /// A saved session has a notification as the model read it, in tags.
    pub fn note_tagged(&self, builder: &mut RunBuilder, notification: &Text) {
        let text = notification.head(4096);
        let inside = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
        if let Some((task, summary)) = inside("task-id").zip(inside("summary")) {
            self.note_summary(builder, task, Text::derived(summary, notification.span()));
        }
    }

    pub fn note_summary(&self, builder: &mut RunBuilder, task: &str, summary: Text) {
        let code = summary.tail(40).rsplit_once("failed with exit code ").and_then(|(_, code)| code.parse().ok());
        if let Some(&command) = self.0.get(task).filter(|_| code.is_some()) {
            builder.follow(command, summary, code);
        }
    }
}
