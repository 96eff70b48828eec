//! A list of chat messages, which many formats hold in some wrapping.

pub mod actions;
pub mod commands;
pub mod content;
pub mod harness;
pub mod hosted;
pub mod items;
mod labelled;
pub mod outputs;
pub mod shapes;
pub mod speakers;
pub mod status;

use speakers::{Role, role};
use trajlint_model::{CallId, CallResult, PromptKind, Span, StepId, Text};

use crate::builder::RunBuilder;
use crate::json::Node;

/// Feeds messages to a builder.
pub struct Chat<'a> {
    pub builder: &'a mut RunBuilder,
    /// Actions are written in the model's text, and their results come as the user's messages.
    pub acts_in_text: bool,
    users_are_agents: bool,
    is_plain: bool,
    /// The last step, until something answers it.
    open: Option<StepId>,
}

impl<'a> Chat<'a> {
    /// Looks over `messages` to see how the chat is conducted; it reads none of them yet.
    pub fn new(builder: &'a mut RunBuilder, messages: &[Node]) -> Self {
        let messages = &messages.iter().copied().map(shapes::unwrapped).collect::<Vec<_>>();
        let users_are_agents = speakers::users_are_agents(messages, builder.run.task().is_some());
        let is_team = users_are_agents || messages.iter().any(|message| role(*message) == Role::Named);
        Self {
            builder,
            acts_in_text: !is_team && acts_in_text(messages),
            users_are_agents,
            is_plain: false,
            open: None,
        }
    }

    /// For messages that are known to mean what they say: calls are calls, and users are users.
    pub fn plain(builder: &'a mut RunBuilder) -> Self {
        Self { builder, acts_in_text: false, users_are_agents: false, is_plain: true, open: None }
    }

    pub fn read(builder: &'a mut RunBuilder, messages: &[Node]) {
        let mut chat = Self::new(builder, messages);
        messages.iter().for_each(|message| chat.add(*message));
    }

    pub fn add(&mut self, message: Node) {
        let (record, message) = (message.span(), shapes::unwrapped(message));
        self.builder.cover(record);
        match role(message) {
            // A simulated user can have tools of its own.
            Role::Tool if message.get("requestor").word() == "user" => {
                self.builder.prompt(PromptKind::Context, words(message), record)
            }
            Role::System if self.builder.run.steps.is_empty() => {
                self.builder.run.system_prompt.push_line(words(message))
            }
            Role::System => self.builder.prompt(PromptKind::Context, words(message), record),
            Role::User if self.users_are_agents && message.get("name").is_string() => {
                _ = self.add_step(message, record)
            }
            Role::User => self.add_user(message, record),
            Role::Model | Role::Named => {
                let step = self.add_step(message, record);
                if hosted::split_off_closing_words(self.builder, step, shapes::body(message)) {
                    self.open = None;
                }
            }
            Role::Tool => self.add_tool_message(message, record),
            Role::None => self.add_item(message),
        }
    }

    pub fn add_step(&mut self, message: Node, record: Span) -> StepId {
        // A Responses turn opens with its reasoning, which is an item of its own.
        let reasoned = self.open.filter(|_| message.get("type").word() == "message");
        let reasoned = reasoned.filter(|&id| self.builder.run.step(id).message.is_empty());
        let id = self.continue_or_begin(reasoned, record);
        let known = self.builder.run.step(id).calls.len();
        content::add_reply(self.builder, id, message, record);
        items::add_output(self.builder, id, message.get("output"), record);
        let step = self.builder.step(id);
        step.time = message.any(&["timestamp", "created_at"]).time();
        step.usage =
            content::usage(message.any(&["usage", "usage_metadata", "metrics"]).or(message.at("extra.response.usage")));
        let label = if role(message) == Role::Named { message.any(&["role", "from"]) } else { message.get("name") };
        if let Some(label) = label.string() {
            let speaker = speakers::speaker(&label);
            (step.agent, step.addressee) = (Some(speaker.name.into()), speaker.addressee.map(Into::into));
            if speaker.is_thinking {
                step.thought.push_line(std::mem::take(&mut step.message));
            }
        }
        if self.acts_in_text && step.calls.is_empty() {
            let calls;
            (step.message, calls) = actions::split(&step.message, record);
            calls.into_iter().for_each(|call| _ = self.builder.add_call(id, call));
        }
        for index in (known..self.builder.run.step(id).calls.len()).filter(|_| !self.is_plain) {
            harness::add_words_of_call(self.builder, CallId { step: id, index });
        }
        if self.builder.run.model.is_none() {
            self.builder.run.model = message.get("model").or(message.at("extra.response.model")).owned();
        }
        id
    }

    fn continue_or_begin(&mut self, step: Option<StepId>, record: Span) -> StepId {
        step.inspect(|&id| self.builder.step(id).records.push(record));
        *self.open.insert(step.unwrap_or_else(|| self.builder.begin_step(record)))
    }

    /// An item of the Responses API that is no message.
    fn add_item(&mut self, item: Node) {
        if item.get("type").word().ends_with("_output") {
            self.answer(&content::answered_id(item), content::result(item, item.span()));
        } else if let Some(step) = items::add(self.builder, item, item.span()) {
            self.open = Some(step);
        }
    }

    /// Answers calls with those parts of `message` that are results, and tells whether there were any.
    fn add_results_in(&mut self, message: Node, record: Span) -> bool {
        let mut has_results = false;
        for (block, result) in shapes::body(message).items().filter_map(|part| shapes::result_in(part, record)) {
            self.answer(&content::answered_id(block), result);
            has_results = true;
        }
        has_results
    }

    fn add_tool_message(&mut self, message: Node, record: Span) {
        if self.add_results_in(message, record) {
            return;
        }
        let mut result = content::result(message, record);
        if self.acts_in_text && actions::is_result(&result.output) {
            result = actions::result(&result.output, record);
        }
        self.answer(&content::answered_id(message), result);
    }

    fn add_user(&mut self, message: Node, record: Span) {
        let (text, has_results) = (words(message), self.add_results_in(message, record));
        match self.open.filter(|_| self.acts_in_text) {
            Some(_) if actions::is_complaint(&text) => self.refuse(text, record),
            Some(step) if !self.builder.run.step(step).calls.is_empty() || actions::is_result(&text) => {
                self.answer("", actions::result(&text, record));
            }
            _ if self.is_plain => self.builder.prompt(PromptKind::Request, text, record),
            _ if has_results && text.head(20).starts_with('<') || harness::is_nudge(&text) => {
                self.builder.prompt(PromptKind::Context, text, record)
            }
            _ if text.is_empty() => {}
            _ => self.builder.request(harness::without_wrapping(text), record),
        }
        self.open = None;
    }

    /// The harness answered the last step without running its calls.
    pub fn refuse(&mut self, text: Text, record: Span) {
        self.open = None;
        self.builder.refuse(text, record);
    }

    /// A result with no id answers the last step's first open call. One that answers nothing is kept as a reply.
    pub fn answer(&mut self, id: &str, result: CallResult) {
        self.open = None;
        if let Some(call) = self.builder.answer_or_keep(id, result).filter(|_| !self.is_plain) {
            status::read(self.builder.call(call));
        }
    }
}

pub fn words(message: Node) -> Text {
    content::text(shapes::body(message))
}

/// A helpful answer can show commands too, so the messages around them must show that they were run.
fn acts_in_text(messages: &[Node]) -> bool {
    let of_role = |wanted: Role| messages.iter().filter(move |message| role(**message) == wanted);
    if of_role(Role::Model).any(|reply| shapes::has_calls(*reply)) {
        return false;
    }
    let replies = of_role(Role::Model).map(|reply| words(*reply));
    let acting = replies.filter(actions::ends_in_action).count();
    let answered = of_role(Role::User)
        .skip(1)
        .chain(of_role(Role::Tool))
        .map(|it| words(*it))
        // People paste this label too.
        .filter(|it| acting > 0 || !it.head(16).contains(actions::API_LABEL))
        .any(|it| actions::is_result(&it) || actions::is_complaint(&it) && it.stored().contains("action"));
    answered || acting >= 3 && acting * 5 >= of_role(Role::Model).count() * 4
}
