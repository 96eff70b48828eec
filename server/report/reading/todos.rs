//! An agent's to-do list.

use askama::Template;
use trajlint_model::one_line;

use super::listing::printable;
use crate::todos::{self, Todo};

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<ul class="todos">{% for item in items %}<li data-status="{{ item.status }}" title="{{ item.status }}">{{ self::printable(item.content) }}</li>{% endfor %}</ul>"#
)]
pub struct Todos {
    items: Vec<Todo>,
}

impl Todos {
    pub fn parse(json: &str) -> Option<Self> {
        Some(Self { items: todos::parse(json)? })
    }

    /// Such as "2 of 5 done: Run the tests".
    pub fn progress(&self) -> String {
        let done = self.items.iter().filter(|item| item.status == "completed").count();
        let current = self.items.iter().find(|item| item.status == "in_progress");
        let current = current.map(|item| format!(": {}", one_line(&item.content, 120))).unwrap_or_default();
        format!("{done} of {} done{current}", self.items.len())
    }
}
