//! Reading a huge file without holding all of it: a few runs at a time, or one run without its replayed history.
//!
//! Such traces are for reading only. Their text is not the file's, so no fix may be planned from them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trajlint_formats::{ReadError, SIZE_LIMIT, parts};
use trajlint_model::{FileId, Location, Part, Source, Trace};

use crate::{LoadError, Project};

/// How much more text each part takes in.
const WINDOW: usize = 4 << 20;
/// Smaller files are read whole.
const HUGE: u64 = 8 * WINDOW as u64;

type Traces<'a> = Box<dyn Iterator<Item = Result<Trace, LoadError>> + Send + 'a>;

impl Project {
    /// The file's runs, in one trace or several. [`Trace::run_number`] and locations count from the start of the file.
    pub fn load_in_parts(&self, path: &Path) -> Traces<'_> {
        let is_huge = path.metadata().is_ok_and(|file| file.len() > HUGE);
        let in_parts = is_huge.then(|| Parts::open(self, path, WINDOW)).flatten();
        in_parts.unwrap_or_else(|| Box::new(std::iter::once(self.load(path))))
    }
}

struct Parts<'a> {
    project: &'a Project,
    path: PathBuf,
    file: BufReader<File>,
    window: usize,
    /// What has been read and not yet given out, and where it starts.
    text: String,
    part: Part,
}

impl<'a> Parts<'a> {
    /// `None` for a file that has to be read whole.
    fn open(project: &'a Project, path: &Path, window: usize) -> Option<Traces<'a>> {
        let new = || {
            let file = BufReader::with_capacity(1 << 16, File::open(path).ok()?);
            Some(Self { project, path: path.to_owned(), file, window, text: String::new(), part: Part::default() })
        };
        let mut probe = new()?;
        probe.read_more(window).ok()?;
        let opening = probe.trace().ok()?;
        let mut parts = new()?;
        if parts::replays_history(&opening) {
            return Some(Box::new(std::iter::once_with(move || parts.abridged())));
        }
        parts::has_separate_runs(&opening)
            .then(|| Box::new(std::iter::from_fn(move || parts.next_runs().transpose())) as Traces)
    }

    /// Whether the file goes on after that.
    fn read_more(&mut self, size: usize) -> Result<bool, LoadError> {
        let mut bytes = Vec::with_capacity(size + 4);
        self.file.by_ref().take(size as u64).read_to_end(&mut bytes)?;
        while let Some(&inside_a_character @ 0x80..0xC0) = self.file.fill_buf()?.first() {
            bytes.push(inside_a_character);
            self.file.consume(1);
        }
        self.text.push_str(&String::from_utf8_lossy(&bytes));
        Ok(!self.file.fill_buf()?.is_empty())
    }

    fn trace(&mut self) -> Result<Trace, LoadError> {
        self.project.read(Source::part(&self.path, std::mem::take(&mut self.text), self.part.clone()))
    }

    fn next_runs(&mut self) -> Result<Option<Trace>, LoadError> {
        loop {
            // A run that outgrows the window doubles it, so that no byte is scanned more than a few times.
            let goes_on = self.read_more(self.window.max(self.text.len())).inspect_err(|_| self.text.clear())?;
            if self.text.is_empty() {
                return Ok(None);
            }
            let mut trace = self.trace()?;
            if !goes_on {
                return Ok(Some(trace));
            }
            let source = trace.source(FileId::MAIN).clone();
            let Some(parting) = parts::parting(&trace) else {
                self.text = source.text().to_owned();
                continue;
            };
            trace.runs.pop();
            trace.damage.retain(|damage| damage.run < trace.runs.len());
            let (opener, start) = (if parting.is_in_list { "[" } else { "" }, source.location(parting.offset));
            self.text = [opener, &source.text()[parting.offset..]].concat();
            let start = Location {
                offset: start.offset - opener.len(),
                column: start.column.saturating_sub(opener.len()),
                ..start
            };
            self.part = Part { start, runs_before: self.part.runs_before + trace.runs.len(), gaps: Vec::new() };
            return Ok(Some(trace));
        }
    }

    fn abridged(&mut self) -> Result<Trace, LoadError> {
        loop {
            let mut bytes = Vec::new();
            if self.file.by_ref().take(SIZE_LIMIT as u64).read_until(b'\n', &mut bytes)? == 0 {
                return self.trace();
            }
            let line =
                String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            let line: Arc<Source> = Source::new(FileId::MAIN, "", line);
            let left_out = parts::replayed_history(&line).unwrap_or_default();
            self.text.push_str(&line.text()[..left_out.start]);
            self.part.gaps.extend((!left_out.is_empty()).then_some((self.text.len(), left_out.len())));
            self.text.push_str(&line.text()[left_out.end..]);
            if self.text.len() > SIZE_LIMIT {
                return Err(ReadError::TooLarge.into());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Each run's number and the places of its steps and damage, and the most text that was held at once.
    fn read(text: &str, window: Option<usize>) -> (Vec<(usize, Vec<Location>)>, usize) {
        let folder = tempfile::tempdir().unwrap();
        let (project, path) = (Project::with_defaults(folder.path()), folder.path().join("log"));
        std::fs::write(&path, text).unwrap();
        let traces =
            window.map_or_else(|| project.load_in_parts(&path), |window| Parts::open(&project, &path, window).unwrap());
        let (mut runs, mut held) = (Vec::new(), 0);
        for trace in traces.map(Result::unwrap) {
            held = held.max(trace.source(FileId::MAIN).text().len());
            for (index, run) in trace.runs.iter().enumerate() {
                let damage = trace.damage.iter().filter(|damage| damage.run == index).map(|damage| damage.span);
                let spans = run.steps.iter().map(|step| step.span()).chain(damage);
                runs.push((trace.run_number(index), spans.map(|span| trace.location(span)).collect()));
            }
        }
        (runs, held)
    }

    #[test]
    fn many_runs_read_in_parts_as_they_do_whole() {
        let run = |n: usize| json!({"messages": [{"role": "user", "content": "é".repeat(n % 7 * 20 + 1)}, {"role": "assistant", "content": "ok"}]});
        let runs = Value::from_iter((0..60).map(run));
        let lines: String =
            (0..60).map(|n| format!("{}\r\n{}", run(n), if n == 30 { "a banner\n" } else { "" })).collect();
        for text in [format!("\u{feff}{lines}"), runs.to_string(), format!("{runs:#}")] {
            let (in_parts, held) = read(&text, Some(701));
            assert_eq!(in_parts, read(&text, None).0);
            assert!(held < text.len() / 4);
        }
    }

    #[test]
    fn replayed_history_is_not_held() {
        let reply =
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hello"}]});
        let turn = json!({"type": "response_item", "payload": reply});
        let compacted =
            json!({"type": "compacted", "payload": {"message": "", "replacement_history": vec![&reply; 100]}});
        let text = format!("{turn}\n{compacted}\n").repeat(5);
        let (abridged, held) = read(&text, Some(701));
        assert_eq!(abridged, read(&text, None).0);
        assert!(held < text.len() / 10);
    }
}
