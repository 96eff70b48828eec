//! Claude Code sessions, written a step to a line.

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Session {
    pub records: Vec<Value>,
    folder: String,
}

pub fn uuid(number: usize) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

impl Session {
    pub fn new(folder: impl AsRef<std::path::Path>, task: &str) -> Self {
        Self { records: Vec::new(), folder: folder.as_ref().to_str().unwrap().to_owned() }.user(json!(task))
    }

    fn record(mut self, role: &str, mut message: Value) -> Self {
        let number = self.records.len() + 1;
        message["role"] = role.into();
        self.records.push(json!({
            "parentUuid": (number > 1).then(|| uuid(number - 1)), "isSidechain": false, "cwd": self.folder,
            "sessionId": uuid(0), "type": role, "message": message, "uuid": uuid(number),
            "timestamp": format!("2026-01-01T00:{:02}:{:02}.000Z", number / 60, number % 60),
        }));
        self
    }

    /// The agent's shell has gone to another folder.
    #[cfg(unix)]
    pub fn moved_to(self, folder: impl AsRef<std::path::Path>) -> Self {
        Self { folder: folder.as_ref().to_str().unwrap().to_owned(), ..self }
    }

    pub fn user(self, content: Value) -> Self {
        self.record("user", json!({ "content": content }))
    }

    pub fn reply(self, blocks: Value) -> Self {
        let id = format!("msg_{}", self.records.len());
        self.record("assistant", json!({ "id": id, "type": "message", "model": "scripted", "content": blocks, "usage": { "input_tokens": 10, "output_tokens": 5 } }))
    }

    pub fn say(self, text: &str) -> Self {
        self.reply(json!([{ "type": "text", "text": text }]))
    }

    /// The API refuses the next request.
    pub fn refused(self, words: &str) -> Self {
        let mut session = self.say(&format!("API Error: 400 {words}"));
        session.records.last_mut().unwrap()["message"]["model"] = "<synthetic>".into();
        session
    }

    pub fn unanswered(self, tool: &str, input: Value) -> Self {
        let id = format!("toolu_{}", self.records.len());
        self.reply(json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]))
    }

    fn answered(self, tool: &str, input: Value, output: &str, is_error: bool) -> Self {
        let id = format!("toolu_{}", self.records.len());
        self.unanswered(tool, input)
            .user(json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error }]))
    }

    pub fn call(self, tool: &str, input: Value, output: &str) -> Self {
        self.answered(tool, input, output, false)
    }

    pub fn failing(self, tool: &str, input: Value, output: &str) -> Self {
        self.answered(tool, input, output, true)
    }

    pub fn shell(self, command: &str, output: &str) -> Self {
        self.call("Bash", json!({ "command": command }), output)
    }

    pub fn read(self, name: &str, text: &str) -> Self {
        let numbered: String = text.lines().zip(1..).map(|(line, number)| format!("{number:>6}\t{line}\n")).collect();
        let input = json!({ "file_path": format!("{}/{name}", self.folder) });
        self.call("Read", input, &numbered)
    }

    pub fn edit(self, name: &str, old: &str, new: &str) -> Self {
        let input = json!({ "file_path": format!("{}/{name}", self.folder), "old_string": old, "new_string": new });
        self.call("Edit", input, "The file has been updated successfully.")
    }

    pub fn write(self, name: &str, content: &str) -> Self {
        let input = json!({ "file_path": std::path::Path::new(&self.folder).join(name), "content": content });
        self.call("Write", input, "File created successfully.")
    }

    pub fn failing_tests(self) -> Self {
        let output = "Exit code 1\nE   assert 6 == 5\nFAILED tests/test_calc.py::test_add - assert 6 == 5\n1 failed, 2 passed in 0.1s";
        self.failing("Bash", json!({ "command": "pytest -q" }), output)
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }
}
