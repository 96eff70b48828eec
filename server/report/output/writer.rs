//! Writes records as they come, so that memory does not grow with the number of runs.

use std::io::{self, Write};
use std::path::Path;

use super::github;
use super::sarif::Sarif;
use super::tally::Tally;
use super::text::{self, Options};
use crate::record::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Jsonl,
    Sarif,
    Github,
}

pub struct Writer<W> {
    out: W,
    options: Options,
    state: State,
}

enum State {
    Text(Tally),
    Jsonl,
    Sarif(Sarif),
    Github,
}

impl<W: Write> Writer<W> {
    /// `folder` is the absolute path that the records' paths are relative to.
    pub fn new(mut out: W, format: Format, options: Options, folder: &Path) -> io::Result<Self> {
        let state = match format {
            Format::Text => State::Text(Tally::default()),
            Format::Jsonl => State::Jsonl,
            Format::Sarif => State::Sarif(Sarif::start(&mut out, folder)?),
            Format::Github => State::Github,
        };
        Ok(Self { out, options, state })
    }

    pub fn record(&mut self, record: &Record) -> io::Result<()> {
        match &mut self.state {
            State::Text(tally) => {
                tally.add(record);
                self.out.write_all(text::render(record, self.options).as_bytes())?;
            }
            State::Jsonl => writeln!(self.out, "{}", serde_json::to_string(record)?)?,
            State::Sarif(sarif) => sarif.record(&mut self.out, record, self.options.hints)?,
            State::Github => self.out.write_all(github::render(record, self.options.hints).as_bytes())?,
        }
        self.out.flush()
    }

    /// Notes a file that could not be checked, in the formats that have a place for it.
    pub fn trouble(&mut self, message: &str) -> io::Result<()> {
        match &mut self.state {
            State::Sarif(sarif) => sarif.trouble(message),
            State::Github => self.out.write_all(github::trouble(message).as_bytes())?,
            State::Text(_) | State::Jsonl => {}
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.state {
            State::Text(tally) => self.out.write_all(tally.render(self.options).as_bytes())?,
            State::Sarif(sarif) => sarif.finish(&mut self.out)?,
            State::Jsonl | State::Github => {}
        }
        self.out.flush()
    }
}
