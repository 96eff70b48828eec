//! An agent's to-do list, which its tools take as JSON.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Todo {
    #[serde(alias = "step", alias = "description", alias = "title")]
    pub content: String,
    pub status: String,
}

impl Todo {
    pub fn mark(&self) -> char {
        match self.status.as_str() {
            "completed" => '☑',
            "in_progress" => '▸',
            "cancelled" => '☒',
            _ => '☐',
        }
    }
}

/// `None` unless `json` is a list of items that each have a text and a status.
pub fn parse(json: &str) -> Option<Vec<Todo>> {
    let items: Vec<Todo> = serde_json::from_str(json).ok()?;
    (!items.is_empty()).then_some(items)
}
