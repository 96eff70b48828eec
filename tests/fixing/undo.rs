//! Undo against a file in which every line is followed: after any edits by the agent and then by the user, it puts back
//! just the bytes that the step replaced, in their place, or it changes nothing.

use std::ops::Range;
use std::path::Path;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;
use trajlint_analysis::{Analysis, Settings};
use trajlint_fixes::{Fix, Fixer, Kind, Workspace};
use trajlint_model::{FileId, Source, StepId};

use super::session::Session;

const CASES: usize = 2000;
/// Lines that repeat, and that hold each other.
const COMMON: [&str; 8] = ["", "}", "  return None", "  pass", "n = 80", "n = 8080", "n = 8", "  return"];

struct OneFile(String);

impl Workspace for OneFile {
    fn root(&self) -> &Path {
        Path::new("/repo")
    }

    fn read(&self, _: &Path) -> Option<String> {
        Some(self.0.clone())
    }

    fn is_committed_with_crlf(&self, _: &Path) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Line {
    id: usize,
    text: String,
    end: &'static str,
}

#[derive(Clone, Debug)]
struct File {
    lines: Vec<Line>,
    has_final_end: bool,
}

impl File {
    fn bytes(&self) -> String {
        let mut bytes: String = self.lines.iter().flat_map(|line| [&line.text, line.end]).collect();
        if let Some(last) = self.lines.last().filter(|_| !self.has_final_end) {
            bytes.truncate(bytes.len() - last.end.len());
        }
        bytes
    }

    /// As tools show it.
    fn shown(&self) -> String {
        self.bytes().replace("\r\n", "\n")
    }
}

struct World {
    random: TestRng,
    ids: usize,
    line_end: &'static str,
    file: File,
    session: Session,
    /// The file before each step.
    versions: Vec<File>,
}

impl World {
    fn new(seed: usize) -> Self {
        let mut bytes = [0; 32];
        bytes[..8].copy_from_slice(&(seed as u64).to_le_bytes());
        let (random, file) =
            (TestRng::from_seed(RngAlgorithm::ChaCha, &bytes), File { lines: vec![], has_final_end: true });
        let session = Session::new("/repo", "Go");
        let mut world = Self { random, ids: 0, line_end: "\n", file, session, versions: Vec::new() };
        world.line_end = if world.below(4) == 0 { "\r\n" } else { "\n" };
        let count = 10 + world.below(15);
        world.file.lines = world.fresh(count, world.line_end);
        world.file.has_final_end = world.below(4) > 0 || world.file.lines[count - 1].text.is_empty();
        world.call("Bash", json!({ "command": "wc -l a.py" }), &format!("{count} a.py"));
        world
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn fresh(&mut self, count: usize, end: &'static str) -> Vec<Line> {
        let line = |_| {
            self.ids += 1;
            let text =
                COMMON.get(self.below(COMMON.len() * 2)).map_or(format!("v{} = 80", self.ids), |it| (*it).into());
            Line { id: self.ids, text, end }
        };
        (0..count).map(line).collect()
    }

    fn range(&mut self, longest: usize) -> Range<usize> {
        let start = self.below(self.file.lines.len());
        start..self.file.lines.len().min(start + 1 + self.below(longest))
    }

    /// Logs a call. The file is changed afterwards.
    fn call(&mut self, tool: &str, input: serde_json::Value, output: &str) {
        self.versions.push(self.file.clone());
        self.session = self.session.clone().call(tool, input, output);
    }

    fn shell(&mut self, command: String) {
        self.call("Bash", json!({ "command": command }), "");
    }

    fn texts(lines: &[Line]) -> Vec<&str> {
        lines.iter().map(|line| &*line.text).collect()
    }

    fn look(&mut self) {
        let range = if self.below(3) == 0 { self.range(12) } else { 0..self.file.lines.len() };
        let numbered: String =
            range.clone().map(|index| format!("{:>6}\t{}\n", index + 1, self.file.lines[index].text)).collect();
        if range.len() < self.file.lines.len() {
            let input = json!({ "file_path": "/repo/a.py", "offset": range.start + 1, "limit": range.len() });
            return self.call("Read", input, &numbered);
        }
        match self.below(3) {
            0 => self.call("Read", json!({ "file_path": "/repo/a.py" }), &numbered),
            1 => self.call("Bash", json!({ "command": "cat a.py" }), &self.file.bytes()),
            _ => self.call("Bash", json!({ "command": "cat a.py" }), self.file.bytes().trim_end()),
        }
    }

    /// Makes an edit, unless the tool would turn it down.
    fn edit(&mut self) {
        let (range, count) = (self.range(3), self.below(4));
        let (mut new, shown) = (self.fresh(count, "\n"), self.file.shown());
        let (old_texts, new_texts) =
            (Self::texts(&self.file.lines[range.clone()]).join("\n"), Self::texts(&new).join("\n"));
        let is_unique =
            |text: &str| !text.is_empty() && shown.find(text).is_some() && shown.find(text) == shown.rfind(text);
        let can_add_at = |index: usize| index < self.file.lines.len() || self.file.has_final_end;
        let (can_end, can_append) = (can_add_at(range.end), can_add_at(usize::MAX));
        match self.below(9) {
            0 | 1 if count > 0 && is_unique(&old_texts) && !new_texts.is_empty() => {
                self.call(
                    "Edit",
                    json!({ "file_path": "/repo/a.py", "old_string": old_texts, "new_string": new_texts }),
                    "ok",
                );
                new.iter_mut().for_each(|line| line.end = self.line_end);
                self.file.lines.splice(range, new);
            }
            2 => {
                let text = self.file.lines[range.start].text.clone();
                let part = text[self.below(text.len() + 1)..].to_owned();
                let (other, all) = (["80", "8", "None"][self.below(3)], self.below(3) == 0);
                if is_unique(&part) || (all && !part.is_empty()) {
                    let input = json!({ "file_path": "/repo/a.py", "old_string": part, "new_string": other, "replace_all": all });
                    self.call("Edit", input, "ok");
                    self.substitute(&part, other, usize::MAX);
                }
            }
            3 => {
                let around = range.start.saturating_sub(3)..self.file.lines.len().min(range.end + 3);
                let marked = |mark: &str, lines: &[Line]| {
                    String::from_iter(lines.iter().map(|it| format!("{mark}{}\n", it.text)))
                };
                let lines = &self.file.lines;
                if self.line_end == "\n" && is_unique(&marked("", &lines[around.clone()])) {
                    let above = marked(" ", &lines[around.start..range.start]);
                    let hunk = above
                        + &marked("-", &lines[range.clone()])
                        + &marked("+", &new)
                        + &marked(" ", &lines[range.end..around.end]);
                    self.shell(format!(
                        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.py\n@@\n{hunk}*** End Patch\nEOF"
                    ));
                    self.file.lines.splice(range, new);
                }
            }
            4 => {
                self.shell(format!("sed -i '{},{}d' a.py", range.start + 1, range.end));
                self.file.has_final_end |= range.end == self.file.lines.len();
                self.file.lines.drain(range);
            }
            5 => {
                let (old, other) = [("80", "8"), ("None", "0"), ("pass", "return")][self.below(3)];
                let all = self.below(2) == 0;
                self.shell(format!("sed -i 's/{old}/{other}/{}' a.py", if all { "g" } else { "" }));
                self.substitute(old, other, if all { usize::MAX } else { 1 });
            }
            6 if count > 0 && can_append => {
                self.shell(format!("cat >> a.py <<'EOF'\n{new_texts}\nEOF"));
                self.file.lines.extend(new);
            }
            7 if can_end => {
                let mut written = File { has_final_end: true, ..self.file.clone() };
                written.lines.splice(range, new);
                written.lines.iter_mut().for_each(|line| line.end = "\n");
                if self.below(2) == 0 {
                    self.shell(format!("cat > a.py <<'EOF'\n{}EOF", written.bytes()));
                } else {
                    self.call("Write", json!({ "file_path": "/repo/a.py", "content": written.bytes() }), "ok");
                    self.perhaps_record_original();
                }
                (self.file, self.line_end) = (written, "\n");
            }
            _ => self.look(),
        }
    }

    fn perhaps_record_original(&mut self) {
        if self.below(2) == 0 {
            self.session.records.last_mut().unwrap()["toolUseResult"] =
                json!({ "filePath": "/repo/a.py", "originalFile": self.file.bytes(), "structuredPatch": [] });
        }
    }

    fn substitute(&mut self, old: &str, new: &str, most: usize) {
        for line in self.file.lines.iter_mut() {
            line.text = line.text.replacen(old, new, most);
        }
    }

    /// Changes some lines, adds some, or copies some from elsewhere.
    fn let_the_user_edit(&mut self) {
        let (range, count) = (self.range(2), self.below(3));
        let mut new = self.fresh(count, self.line_end);
        if self.below(3) == 0 {
            let from = self.range(2);
            new.iter_mut().zip(&self.file.lines[from]).for_each(|(copy, line)| copy.text.clone_from(&line.text));
        }
        let range = if self.below(2) == 0 { range.start..range.start } else { range };
        self.file.lines.splice(range, new);
    }
}

/// Whether `undone` is `now` without the change from `before` to `after`. This goes by the lines' ids. Where two edits
/// of the text cannot be told apart, such as deleting the first or the second of two equal lines, it takes either.
fn is_right(before: &File, after: &File, now: &File, undone: &str) -> bool {
    if now.bytes() == after.bytes() {
        return undone == before.bytes();
    }
    // Where the whole file has been given other line ends since, the restored lines take them too.
    let has_crlf = |file: &File| file.lines.iter().any(|line| line.end == "\r\n");
    if has_crlf(after) && !has_crlf(now) {
        let with_line_feeds = |file: &File| File {
            lines: file.lines.iter().map(|line| Line { end: "\n", ..line.clone() }).collect(),
            ..*file
        };
        return is_right(&with_line_feeds(before), &with_line_feeds(after), now, undone);
    }
    let same = |(a, b): &(&Line, &Line)| (&a.text, a.end) == (&b.text, b.end);
    let kept = |line: &&Line| before.lines.iter().any(|old| old.id == line.id);
    // Each stretch between two lines that the step kept is replaced as a whole.
    let (mut stretches, mut from, mut to) = (Vec::new(), 0, 0);
    for id in after.lines.iter().filter(kept).map(|line| Some(line.id)).chain([None]) {
        let index = |file: &File| file.lines.iter().position(|it| Some(it.id) == id).unwrap_or(file.lines.len());
        let (old, new) = (&before.lines[from..index(before)], &after.lines[to..index(after)]);
        let start = old.iter().zip(new).take_while(same).count();
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
        if old.len() + new.len() > 2 * (start + end) {
            stretches.push((&old[start..old.len() - end], to + start..to + new.len() - end));
        }
        (from, to) = (index(before) + 1, index(after) + 1);
        // A substitution changes a line in its place.
        if id.is_some() && before.lines[from - 1].text != after.lines[to - 1].text {
            stretches.push((&before.lines[from - 1..from], to - 1..to));
        }
    }
    let mut candidates = vec![now.clone()];
    for (old, range) in stretches.into_iter().rev() {
        let mut next = Vec::new();
        for file in candidates {
            // The place lies between the nearest lines on either side that are still there.
            let index = |line: &Line| file.lines.iter().position(|it| it.id == line.id);
            let mut first = after.lines[..range.start].iter().rev().find_map(index).map_or(0, |at| at + 1);
            let mut last = after.lines[range.end..].iter().find_map(index).unwrap_or(file.lines.len());
            // A neighbour that has an equal nearby may as well be that other line.
            let has_equal = |at: usize| file.lines.iter().filter(|it| it.text == file.lines[at].text).count() > 1;
            first -= usize::from(first > 0 && has_equal(first - 1));
            last += usize::from(last < file.lines.len() && has_equal(last));
            for start in (first..=last).filter(|start| start + range.len() <= last) {
                if file.lines[start..].iter().zip(&after.lines[range.clone()]).all(|pair| same(&pair)) {
                    let mut undone = file.clone();
                    undone.lines.splice(start..start + range.len(), old.iter().cloned());
                    next.push(undone);
                }
            }
        }
        candidates = next;
    }
    candidates.iter().any(|file| file.bytes() == undone)
}

#[test]
fn undo_restores_exactly_what_the_step_replaced_or_changes_nothing() {
    let (mut tried, mut undone, mut wrong) = (0, 0, Vec::new());
    for seed in 0..CASES {
        let mut world = World::new(seed);
        if world.below(4) > 0 {
            world.look();
        }
        for _ in 0..=world.below(3) {
            world.edit();
        }
        world.versions.push(world.file.clone());
        for _ in 0..world.below(3) {
            if !world.file.lines.is_empty() {
                world.let_the_user_edit();
            }
        }
        // Without a line end, an empty last line is no line.
        let is_ambiguous = |file: &File| !file.has_final_end && file.lines.last().is_none_or(|it| it.text.is_empty());
        if world.versions.iter().chain([&world.file]).any(is_ambiguous) {
            continue;
        }

        let source = Source::new(FileId::MAIN, "", world.session.text());
        let trace = trajlint_formats::read(source, &trajlint_formats::NoFiles).unwrap();
        let analysis = Analysis::new(&trace, 0, &Settings::default());
        let undo = |step: usize, now: &str| {
            let fixer = Fixer { trace: &trace, analysis: &analysis, workspace: &OneFile(now.to_owned()) };
            let plan = fixer.plan(&Fix { kind: Kind::Undo, title: String::new(), step: Some(StepId(step)) });
            Some(plan.ok()?.changes[0].new_text())
        };
        for (step, pair) in world.versions.windows(2).enumerate().filter(|(_, it)| it[0].bytes() != it[1].bytes()) {
            tried += 1;
            let Some(text) = undo(step, &world.file.bytes()) else { continue };
            undone += 1;
            let again = undo(step, &text);
            if !is_right(&pair[0], &pair[1], &world.file, &text) || again.is_some() {
                let [before, after, now] = [&pair[0], &pair[1], &world.file].map(File::bytes);
                let call = &world.session.records[1 + 2 * step]["message"]["content"][0]["input"];
                wrong.push(format!(
                    "seed {seed}, step {}: {call}\nbefore {before:?}\nafter  {after:?}\nnow    {now:?}\nundone {text:?}\nagain  {again:?}",
                    step + 1
                ));
            }
        }
    }
    println!("{undone} of {tried} edits were undone");
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong[..wrong.len().min(12)].join("\n\n"));
    assert!(undone * 5 > tried * 2, "only {undone} of {tried} edits were undone");
}
