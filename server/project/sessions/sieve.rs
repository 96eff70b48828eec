//! Telling from a log's raw bytes that it cannot hold what is looked for. When in doubt, it can.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_analysis::authorship::{LONG_LINE, MOVED_LINES, SourceFile};
use trajlint_analysis::search::Query;
use trajlint_formats::skim::{self, Layout};

use crate::discover::opening_field;
use crate::load::list;

/// So much is read at a time, which stays in the processor's cache.
const CHUNK: usize = 128 << 10;

pub enum Sieve {
    /// One record has all of these, in any case.
    Words(Vec<Finder<'static>>),
    /// A call names the file, or writes some of its lines elsewhere.
    Writes { name: Box<Finder<'static>>, endings: Endings },
}

impl Sieve {
    /// `None` where any log may match.
    pub fn for_query(query: &Query) -> Option<Self> {
        let name = query.file.as_ref().and_then(|path| path.rsplit(['/', '\\']).next()).map(str::to_ascii_lowercase);
        let words = if query.words.is_empty() { name.as_slice() } else { &query.words };
        let parts = words.iter().map(|word| skim::never_escaped(word)).filter(|part| !part.is_empty());
        let finders: Vec<_> = parts.map(|part| Finder::new(part).into_owned()).collect();
        if finders.is_empty() { None } else { Some(Self::Words(finders)) }
    }

    pub fn for_file(file: &SourceFile) -> Self {
        let name = Finder::new(skim::never_escaped(file.base_name())).into_owned();
        Self::Writes { name: Box::new(name), endings: Endings::of(&file.lines) }
    }

    pub fn may_pass(&self, log: &Path, companions: &Companions) -> bool {
        let mut layout = None;
        let in_log = any_lines(log, |lines| {
            layout = layout.or_else(|| Layout::of(lines));
            layout.is_none_or(|layout| layout.may_lead_elsewhere(lines) || self.passes(layout, lines))
        });
        let (Ok(false), Some(layout)) = (in_log, layout) else { return true };
        companions.beside(log).any(|path| any_lines(&path, |lines| self.passes(layout, lines)).unwrap_or(true))
    }

    fn passes(&self, layout: Layout, lines: &mut [u8]) -> bool {
        match self {
            Self::Words(words) => {
                lines.make_ascii_lowercase();
                has_line_with(words, lines)
            }
            Self::Writes { name, endings } => {
                layout.writing_calls(lines).iter().any(|call| name.find(call).is_some() || endings.are_in(call))
            }
        }
    }
}

fn has_line_with(words: &[Finder], mut lines: &[u8]) -> bool {
    while let Some(at) = words[0].find(lines) {
        let line = skim::line_around(lines, at);
        if words[1..].iter().all(|word| word.find(&lines[line.clone()]).is_some()) {
            return true;
        }
        lines = &lines[line.end..];
    }
    false
}

/// The last bytes of a file's lines, as JSON spells them. They follow a line to wherever it was first written.
pub struct Endings {
    width: usize,
    all: FxHashSet<Vec<u8>>,
    /// So many in one call are a sign.
    enough: usize,
}

impl Endings {
    fn of(lines: &[&str]) -> Self {
        /// For a file so small that half of it may have no long lines.
        const NARROW: usize = 8;
        let of_width = |width: usize| -> FxHashSet<Vec<u8>> {
            let long = lines.iter().map(|line| line.trim()).filter(|line| line.len() >= width);
            let spelled = long.map(|line| serde_json::Value::from(line).to_string().into_bytes());
            spelled.map(|string| string[string.len() - 1 - width..string.len() - 1].to_vec()).collect()
        };
        let all = of_width(LONG_LINE);
        if all.len() >= 2 * MOVED_LINES {
            // The last line of an edit has no line feed after it.
            return Self { width: LONG_LINE, all, enough: MOVED_LINES - 1 };
        }
        let all = of_width(NARROW);
        Self { width: NARROW, enough: (all.len() / 2).clamp(1, MOVED_LINES - 1), all }
    }

    fn are_in(&self, call: &[u8]) -> bool {
        let endings = skim::line_ends(call).map(|line| &line[line.len().saturating_sub(self.width)..]);
        let found: FxHashSet<_> = endings.filter(|&ending| self.all.contains(ending)).collect();
        found.len() >= self.enough
    }
}

/// The other files of Claude Code sessions: subagents' logs and long outputs.
pub struct Companions {
    /// Early releases keep a subagent's log beside its session's.
    by_session: FxHashMap<PathBuf, Vec<PathBuf>>,
}

impl Companions {
    pub fn of<'a>(logs: impl Iterator<Item = &'a Path>) -> Self {
        let mut by_session = FxHashMap::<_, Vec<_>>::default();
        for folder in logs.filter_map(Path::parent).collect::<FxHashSet<_>>() {
            for path in list(&Path::new(".").join(folder)) {
                let is_subagent = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"));
                if is_subagent && let Some(session) = opening_field(&path, "sessionId") {
                    by_session.entry(folder.join(format!("{session}.jsonl"))).or_default().push(path);
                }
            }
        }
        Self { by_session }
    }

    fn beside(&self, log: &Path) -> impl Iterator<Item = PathBuf> {
        let folder = Some(log.with_extension("")).filter(|folder| folder.is_dir());
        let walks =
            folder.into_iter().flat_map(|folder| ignore::WalkBuilder::new(folder).standard_filters(false).build());
        let in_folder = walks.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        in_folder.map(ignore::DirEntry::into_path).chain(self.by_session.get(log).into_iter().flatten().cloned())
    }
}

/// Whether `test` holds for any of the file's chunks of whole lines.
fn any_lines(path: &Path, mut test: impl FnMut(&mut [u8]) -> bool) -> io::Result<bool> {
    /// A longer line is left to the parser, which has a limit of its own.
    const LONGEST_LINE: usize = 64 << 20;
    // What is read from a pipe is gone.
    if !path.is_file() {
        return Ok(true);
    }
    let (mut file, mut buffer, mut filled) = (File::open(path)?, vec![0; CHUNK], 0);
    while filled < LONGEST_LINE {
        if filled == buffer.len() {
            buffer.resize(2 * filled, 0);
        }
        let end = buffer.len().min(filled + CHUNK);
        let count = file.read(&mut buffer[filled..end])?;
        if count == 0 {
            return Ok(test(&mut buffer[..filled]));
        }
        let last_feed = memchr::memrchr(b'\n', &buffer[filled..filled + count]).map(|at| filled + at);
        filled += count;
        if let Some(feed) = last_feed {
            if test(&mut buffer[..=feed]) {
                return Ok(true);
            }
            buffer.copy_within(feed + 1..filled, 0);
            filled -= feed + 1;
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_hold_whole_lines_and_all_of_them() {
        let text = format!("a\n{}\n{}last", "b".repeat(3 * CHUNK), "line\n".repeat(CHUNK));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &text).unwrap();
        let mut chunks = Vec::new();
        let keep = |lines: &mut [u8]| {
            chunks.push(String::from_utf8(lines.to_vec()).unwrap());
            false
        };
        assert!(!any_lines(file.path(), keep).unwrap());
        assert!(chunks.concat() == text && chunks.len() > 3);
        assert!(chunks.iter().rev().skip(1).all(|chunk| chunk.ends_with('\n')));
    }
}
