//! Unified diffs and `*** Begin Patch` envelopes, as replacements.

/// One change with its context: `old` becomes `new`.
#[derive(Debug, Default, PartialEq)]
pub struct Hunk {
    pub path: String,
    pub old: String,
    pub new: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub creates_file: bool,
    pub deletes_file: bool,
    /// The line of the earlier text at which `old` starts, or after which `new` goes if `old` is empty.
    pub line: Option<usize>,
    /// The path that the file has afterwards, if that is another.
    pub moved_to: Option<String>,
    /// What follows its `@@`: mostly the line that opens the definition above it.
    pub heading: String,
    /// One for each of its lines.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Kept,
    Removed,
    Added,
}

impl Hunk {
    /// In the order of the diff.
    pub fn lines(&self) -> impl Iterator<Item = (Mark, &str)> {
        let (mut old, mut added) = (self.old.lines(), self.added.iter());
        self.marks.iter().map(move |&mark| {
            let text = if mark == Mark::Added { added.next().map(String::as_str) } else { old.next() };
            (mark, text.unwrap_or_default())
        })
    }
}

pub fn hunks(patch: &str) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut lines = patch.lines().peekable();
    let (mut is_open, mut last_mark) = (false, "");
    while let Some(line) = lines.next() {
        let header = if let Some((verb, path)) = line.strip_prefix("*** ").and_then(|rest| rest.split_once(" File: ")) {
            Some((path.trim(), verb == "Add", verb == "Delete"))
        } else if let Some(old) = line.strip_prefix("--- ") {
            lines.next_if(|next| next.starts_with("+++ ")).map(|next| {
                let (old, new) = (diff_path(old, "a/"), diff_path(&next[4..], "b/"));
                (if new == "/dev/null" { old } else { new }, old == "/dev/null", new == "/dev/null")
            })
        } else {
            None
        };
        if let Some((path, creates_file, deletes_file)) = header {
            hunks.push(Hunk { path: path.to_owned(), creates_file, deletes_file, ..Hunk::default() });
            is_open = true;
            continue;
        }
        let Some(hunk) = hunks.last_mut().filter(|_| is_open) else { continue };
        let (mark, text) = line.split_at_checked(1).unwrap_or((if line.is_empty() { " " } else { "?" }, ""));
        match mark {
            "@" if hunk.old.is_empty() && hunk.new.is_empty() => {
                (hunk.line, hunk.heading) = (old_start(line), heading(line))
            }
            "@" => {
                let (path, moved_to) = (hunk.path.clone(), hunk.moved_to.clone());
                hunks.push(Hunk { path, moved_to, line: old_start(line), heading: heading(line), ..Hunk::default() });
            }
            "+" => {
                hunk.new.extend([text, "\n"]);
                hunk.added.push(text.to_owned());
                hunk.marks.push(Mark::Added);
            }
            "-" => {
                hunk.old.extend([text, "\n"]);
                hunk.removed.push(text.to_owned());
                hunk.marks.push(Mark::Removed);
            }
            " " => {
                hunk.old.extend([text, "\n"]);
                hunk.new.extend([text, "\n"]);
                hunk.marks.push(Mark::Kept);
            }
            // The line before is the file's last, and has no line feed.
            "\\" => {
                if matches!(last_mark, " " | "-") {
                    hunk.old.pop();
                }
                if matches!(last_mark, " " | "+") {
                    hunk.new.pop();
                }
            }
            _ => match line.strip_prefix("*** Move to: ") {
                Some(path) => hunk.moved_to = Some(path.trim().to_owned()),
                None => is_open = line.starts_with("*** End of File"),
            },
        }
        last_mark = mark;
    }
    hunks
}

/// The 12 in `@@ -12,5 +12,6 @@`.
fn old_start(header: &str) -> Option<usize> {
    header.strip_prefix("@@ -")?.split([',', ' ']).next()?.parse().ok()
}

fn heading(header: &str) -> String {
    let rest = header.trim_start_matches('@');
    rest.split_once("@@").map_or(rest, |(_, heading)| heading).trim().to_owned()
}

fn diff_path<'a>(header: &'a str, side: &str) -> &'a str {
    let path = header.split('\t').next().unwrap_or(header).trim();
    path.strip_prefix(side).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_dialects_give_the_same_hunks() {
        let body = "@@ -1 +1 @@\n a\n-b\n+c\n@@ -9 +9 @@\n+d\n";
        let unified = hunks(&format!("diff --git a/x.py b/x.py\n--- a/x.py\n+++ b/x.py\n{body}"));
        assert_eq!(unified, hunks(&format!("*** Begin Patch\n*** Update File: x.py\n{body}*** End Patch\n")));
        let sides: Vec<_> = unified.iter().map(|hunk| (&*hunk.path, &*hunk.old, &*hunk.new)).collect();
        assert_eq!(sides, [("x.py", "a\nb\n", "a\nc\n"), ("x.py", "", "d\n")]);
    }
}
