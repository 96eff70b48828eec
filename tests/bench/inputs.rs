//! Logs of any size, made by repeating real records under fresh ids.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use trajlint_formats::skim::Layout;
use trajlint_project::{discover, read_file};

use crate::measure::size_name;

pub const KB: usize = 1000;
pub const MB: usize = 1000 * KB;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// One Claude Code session of many requests.
    Session,
    /// One Claude Code stream that is a single episode, so that all of it is ranked.
    Stream,
    /// A session of a few steps, one of which has a huge result.
    LongLine,
    /// A Codex rollout that is mostly replayed history.
    Replayed,
    Atif,
    MiniSweAgent,
    /// A run of chat messages on each line.
    ManyRuns,
    /// A folder of streams.
    Folder,
    /// A person's Claude Code session, with many edits and checks.
    Worked,
    /// The same of Codex.
    WorkedCodex,
    /// Made up: each request writes a new file, edits it and an old one, and fails a test there.
    Incidents,
}

pub struct Inputs {
    corpus: PathBuf,
    folder: tempfile::TempDir,
}

impl Inputs {
    pub fn new(corpus: PathBuf) -> Self {
        Self { corpus, folder: tempfile::tempdir().unwrap() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The corpus's median and largest Claude Code session, each with a name for its row.
    pub fn real_sessions(&self) -> [(String, PathBuf); 2] {
        let sessions = discover::traces(&self.corpus().join("sessions"));
        let mut texts: Vec<_> = sessions.iter().map(|path| read_file(path).unwrap()).collect();
        texts.retain(|text| Layout::of(text.as_bytes()) == Some(Layout::ClaudeCode));
        texts.sort_by_key(String::len);
        [("median", &texts[texts.len() / 2]), ("largest", &texts[texts.len() - 1])].map(|(name, text)| {
            let path = self.folder().join(format!("{name}.jsonl"));
            std::fs::write(&path, text).unwrap();
            (format!("The {name} real session, {}", size_name(text.len())), path)
        })
    }

    pub fn corpus(&self) -> &Path {
        &self.corpus
    }

    pub fn get(&self, kind: Kind, size: usize) -> PathBuf {
        let path = self.folder().join(format!("{kind:?}-{size}.jsonl"));
        if !path.exists() {
            self.write(kind, size, &path);
        }
        path
    }

    fn sample(&self, name: &str) -> String {
        trajlint_project::read_file(&self.corpus.join(name)).unwrap()
    }

    fn write(&self, kind: Kind, size: usize, path: &Path) {
        let session = || self.sample("formats/claude-code-session/v2.0.5-api-errors.jsonl");
        let stream = || self.sample("runs/terminal-bench/c4/swe-bench-astropy-1/sessions/claude_code.jsonl");
        let rollout = || self.sample("formats/codex-rollout/v0.118.0-python-task.jsonl");
        match kind {
            Kind::Session => write_lines(path, size, renewed(session())),
            Kind::Stream => write_lines(path, size, renewed(stream())),
            Kind::Worked => {
                write_lines(path, size, renewed(self.sample("sessions/labelled/code-insights/f9275d33.jsonl")))
            }
            Kind::WorkedCodex => {
                write_lines(path, size, renewed(self.sample("sessions/labelled/git-sync/ecc40f82.jsonl")))
            }
            Kind::Incidents => write_lines(path, size, (0..).map(troubled_request)),
            Kind::ManyRuns => {
                write_lines(path, size, renewed(self.sample("formats/chat-messages/openai-run-per-line.jsonl")))
            }
            Kind::Replayed => {
                let records =
                    rollout().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect::<Vec<_>>();
                let items =
                    records.iter().filter(|record| record["type"] == "response_item").map(|record| &record["payload"]);
                let history: Vec<_> = items.cycle().take(4000).collect();
                let compacted =
                    json!({"type": "compacted", "payload": {"message": "", "replacement_history": history}});
                write_lines(path, size, renewed(format!("{}{compacted}\n", rollout())));
            }
            Kind::LongLine => {
                let text = session();
                let mut lines = text.lines().take(40).collect::<Vec<_>>();
                let last = lines.iter().rposition(|line| line.contains(r#""type":"tool_result","content":""#)).unwrap();
                let (head, tail) = lines[last].split_once(r#""content":""#).unwrap();
                lines.truncate(last);
                let filler = Value::from(stream()).to_string();
                let filler = std::iter::repeat_n(&filler[1..filler.len() - 1], size / filler.len());
                let mut file = BufWriter::new(File::create(path).unwrap());
                let pieces = [&lines.join("\n"), "\n", head, r#""content":""#];
                pieces
                    .into_iter()
                    .chain(filler)
                    .chain([tail, "\n"])
                    .for_each(|piece| file.write_all(piece.as_bytes()).unwrap());
            }
            Kind::Atif => self.lengthen("formats/atif/fix-git__cCozJVA/agent/trajectory.json", "steps", size, path),
            Kind::MiniSweAgent => {
                self.lengthen("formats/mini-swe-agent/v1.15.0-astropy__astropy-13033.traj.json", "messages", size, path)
            }
            Kind::Folder => {
                let text = stream();
                std::fs::create_dir(path).unwrap();
                (0..size / text.len()).for_each(|n| std::fs::write(path.join(format!("{n}.jsonl")), &text).unwrap());
            }
        }
    }

    /// Repeats the middle of a document's list.
    fn lengthen(&self, sample: &str, list: &str, size: usize, path: &Path) {
        let mut document: Value = serde_json::from_str(&self.sample(sample)).unwrap();
        let Value::Array(items) = document[list].take() else { panic!("{sample} has no {list}") };
        let (mut total, middle) = (0, &items[2..items.len() - 2]);
        let repeated = middle.chunks_exact(2).cycle().take_while(|pair| {
            total += pair.iter().map(|item| item.to_string().len()).sum::<usize>();
            total < size
        });
        document[list] =
            items[..2].iter().chain(repeated.flatten()).chain(&items[items.len() - 2..]).cloned().collect();
        serde_json::to_writer(BufWriter::new(File::create(path).unwrap()), &document).unwrap();
    }
}

fn troubled_request(n: usize) -> String {
    let count = std::cell::Cell::new(0);
    let record = |role: &str, content: Value| {
        let (id, message) =
            (format!("{n}-{}", count.replace(count.get() + 1)), json!({"role": role, "content": content}));
        let record =
            json!({"type": role, "cwd": "/shop", "sessionId": "s", "uuid": id, "parentUuid": null, "message": message});
        format!("{record}\n")
    };
    let (new, old) = (format!("/shop/part{n}.py"), format!("/shop/part{}.py", n / 2));
    let source: String = (0..20).map(|line| format!("def step{line}(rows):\n    return rows[{line}]\n")).collect();
    let edit = |path: &str, line: usize| json!({"file_path": path, "old_string": format!("rows[{line}]"), "new_string": format!("rows[{line}].cost{n}")});
    let failure =
        format!("{new}:2: AttributeError\nFAILED test_shop.py::test_{n} - AttributeError: cost{n}\n1 failed in 0.1s");
    let calls = [
        ("Write", json!({"file_path": new, "content": source}), "ok"),
        ("Edit", edit(&new, 0), "ok"),
        ("Edit", edit(&old, 1 + n % 2), "ok"),
        ("Bash", json!({"command": "pytest"}), &failure),
    ];
    let mut lines = record("user", json!(format!("No, that is wrong. Take the cost from part {n}.")));
    for (index, (name, input, output)) in calls.into_iter().enumerate() {
        let (id, is_error) = (format!("{n}-{index}"), name == "Bash");
        lines += &record("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]));
        lines += &record(
            "user",
            json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]),
        );
    }
    lines
}

/// The sample's lines without end, each round with ids of its own, and only the first with the lines that open a run.
fn renewed(sample: String) -> impl Iterator<Item = String> {
    (0..).flat_map(move |round| {
        let ids = ["uuid", "parentUuid", "id", "tool_use_id", "call_id", "tool_call_id"];
        let lines = sample.lines().filter(|line| round == 0 || !line.contains(r#""type":"session_meta""#));
        let renew = |line: String, key| line.replace(&format!(r#""{key}":""#), &format!(r#""{key}":"{round}-"#));
        lines.map(|line| ids.into_iter().fold(line.to_owned(), renew) + "\n").collect::<Vec<_>>()
    })
}

fn write_lines(path: &Path, size: usize, lines: impl Iterator<Item = String>) {
    let (mut file, mut written) = (BufWriter::new(File::create(path).unwrap()), 0);
    for line in lines {
        file.write_all(line.as_bytes()).unwrap();
        written += line.len();
        if written >= size {
            return;
        }
    }
}
