//! What tracing tools record: a tree of timed operations, some of which are model requests and tool runs.

mod assemble;
pub mod said;
mod tree;

use rustc_hash::FxHashMap;
use said::Said;
use trajlint_model::{Call, Run, Span, Text, Usage};

use crate::chat::speakers::Role;

#[derive(Default)]
pub struct Operation {
    pub trace: String,
    pub id: String,
    pub parent: String,
    pub record: Span,
    /// Milliseconds since the Unix epoch, and the same more finely where the log tells, for ordering.
    pub start: (Option<i64>, u128),
    /// Not empty if it failed.
    pub error: Text,
    pub work: Work,
}

#[derive(Default)]
pub enum Work {
    Model(Box<Request>),
    /// A call with its result.
    Tool(Box<Call>),
    Agent(String),
    #[default]
    Other,
}

#[derive(Default)]
pub struct Request {
    system: Text,
    /// What is new to the model. Each request repeats the history before that.
    news: Vec<Said>,
    first_prompt: Text,
    reply: Vec<Said>,
    model: Option<String>,
    usage: Usage,
}

impl Work {
    pub fn model(mut input: Vec<Said>, reply: Vec<Said>, model: Option<String>, usage: Usage) -> Self {
        let of_role = |role: Role| input.iter().filter(move |said| said.role == role).map(|said| said.text.clone());
        let (system, first_prompt) =
            (Text::lines(of_role(Role::System)), of_role(Role::User).next().unwrap_or_default());
        let news = input.split_off(input.iter().rposition(|said| said.role == Role::Model).map_or(0, |last| last + 1));
        Self::Model(Box::new(Request { system, news, first_prompt, reply, model, usage }))
    }
}

/// A run for each trace, in the order in which they first appear.
pub fn runs(operations: impl IntoIterator<Item = Operation>) -> Vec<Run> {
    let (mut traces, mut places) = (Vec::<Vec<Operation>>::new(), FxHashMap::default());
    for operation in operations {
        let place = *places.entry(operation.trace.clone()).or_insert(traces.len());
        traces.resize_with(traces.len().max(place + 1), Vec::new);
        traces[place].push(operation);
    }
    traces.into_iter().map(assemble::run).collect()
}
