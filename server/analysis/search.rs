//! Finding words, a file or an error in a run.

use std::ops::Range;

use memchr::memmem;
use trajlint_model::{CallId, PromptKind, Run, Span, StepId, Text, one_line};

use crate::facts::{CallFacts, Facts, FileKey};

/// A hit shows this many characters of its line, of which about so many bytes come before the word.
const WIDTH: usize = 200;
const LEAD: usize = 60;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// One line must hold them all. In lower case, the longest first.
    pub words: Vec<String>,
    /// Only the requests that read or changed a file whose path ends so.
    pub file: Option<String>,
    /// Where to look; everywhere if empty.
    pub kinds: Vec<Kind>,
    /// Milliseconds since the Unix epoch. `until` itself is too late.
    pub since: Option<i64>,
    pub until: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Prompt,
    Thought,
    Message,
    Call,
    Output,
    /// The output of a call that failed.
    Error,
}

impl Kind {
    pub const ALL: [Self; 6] = [Self::Prompt, Self::Thought, Self::Message, Self::Call, Self::Output, Self::Error];

    pub fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Thought => "thought",
            Self::Message => "message",
            Self::Call => "call",
            Self::Output => "output",
            Self::Error => "error",
        }
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let singular = name.strip_suffix('s').unwrap_or(name);
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == singular);
        kind.ok_or_else(|| format!("`{name}` is none of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// The first line that matches in one prompt, thought, message, call or output.
#[derive(Clone, Debug)]
pub struct Hit {
    /// `None` in a prompt.
    pub step: Option<StepId>,
    pub kind: Kind,
    pub span: Span,
    pub text: String,
}

impl Hit {
    /// Such as `step 12 output`.
    pub fn place(&self) -> String {
        self.step.map_or_else(|| self.kind.name().to_owned(), |step| format!("step {step} {}", self.kind.name()))
    }
}

/// The words of `text` for a [`Query`]. What stands between double quotes is one word.
pub fn words(text: &str) -> Vec<String> {
    let (text, mut words) = (lower_case(text), Vec::new());
    for (index, part) in text.split('"').enumerate() {
        if index % 2 == 0 {
            words.extend(part.split_whitespace().map(str::to_owned));
        } else {
            words.extend(part.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned));
        }
    }
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words
}

/// In order of time. `undated` is the time of a run that records none.
pub fn hits(run: &Run, query: &Query, undated: Option<i64>) -> Vec<Hit> {
    let needs_facts = query.file.is_some() || query.kinds.contains(&Kind::Error);
    let facts = needs_facts.then(|| Facts::new(run));
    let mut search = Search { run, query, facts: facts.as_ref(), files: Vec::new(), hits: Vec::new() };
    let mut is_wanted = vec![query.file.is_none(); run.steps.len() + 1];
    if let (Some(facts), Some(path)) = (&facts, &query.file) {
        search.files = facts.files.named(path).collect();
        for episode in &facts.episodes {
            let touches_it = facts.calls_in(episode.steps.clone()).any(|(_, call)| search.touches_the_file(call));
            is_wanted[episode.steps.clone()].fill(touches_it);
        }
    }
    let mut prompts = run.prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request).peekable();
    let mut time = run.steps.iter().find_map(|step| step.time).or(undated);
    for (index, is_wanted) in is_wanted.into_iter().enumerate() {
        // A prompt has the time of the step that answers it.
        time = run.steps.get(index).and_then(|step| step.time).or(time);
        let is_wanted = is_wanted && query.covers(time);
        while let Some(prompt) = prompts.next_if(|prompt| prompt.steps_before <= index) {
            if is_wanted {
                search.look(None, Kind::Prompt, [&prompt.text], prompt.record);
            }
        }
        if is_wanted && index < run.steps.len() {
            search.step(StepId(index));
        }
    }
    search.hits
}

impl Query {
    fn covers(&self, time: Option<i64>) -> bool {
        let Some(time) = time else { return self.since.is_none() && self.until.is_none() };
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }

    /// Without words there is a hit in every text, so fewer kinds are listed unasked.
    fn looks_in(&self, kind: Kind) -> bool {
        if !self.kinds.is_empty() {
            return self.kinds.contains(&kind);
        }
        if !self.words.is_empty() {
            return kind != Kind::Error;
        }
        kind == if self.file.is_some() { Kind::Call } else { Kind::Prompt }
    }

    /// The first line of `text` that holds every word, and where in it the longest is.
    fn find_in(&self, text: &str) -> Option<(Range<usize>, Range<usize>)> {
        let Some((longest, others)) = self.words.split_first() else { return Some((0..text.len(), 0..0)) };
        let text =
            if self.words.iter().all(|word| word.is_ascii()) { text.to_ascii_lowercase() } else { lower_case(text) };
        let mut from = 0;
        loop {
            let at = from + memmem::find(&text.as_bytes()[from..], longest.as_bytes())?;
            let start = text[..at].rfind('\n').map_or(0, |feed| feed + 1);
            let end = text[at..].find('\n').map_or(text.len(), |feed| at + feed);
            if others.iter().all(|word| text[start..end].contains(word)) {
                return Some((start..end, at..at + longest.len()));
            }
            from = end;
        }
    }
}

struct Search<'a> {
    run: &'a Run,
    query: &'a Query,
    facts: Option<&'a Facts>,
    /// Those that the query names.
    files: Vec<FileKey>,
    hits: Vec<Hit>,
}

impl Search<'_> {
    fn step(&mut self, id: StepId) {
        let step = self.run.step(id);
        self.look(Some(id), Kind::Thought, [&step.thought], step.span());
        self.look(Some(id), Kind::Message, [&step.message], step.span());
        for index in 0..step.calls.len() {
            self.call(CallId { step: id, index });
        }
        if let Some(reply) = &step.reply {
            self.look(Some(id), Kind::Output, [&reply.text], reply.record);
        }
    }

    fn call(&mut self, id: CallId) {
        let (call, facts, step) = (self.run.call(id), self.facts.map(|facts| facts.call(id)), Some(id.step));
        if !self.query.words.is_empty() {
            let inputs = call.args.iter().map(|arg| &arg.value).chain(call.args.is_empty().then_some(&call.input));
            self.look(step, Kind::Call, inputs, call.record);
        } else if self.query.file.is_none() || facts.is_some_and(|facts| self.touches_the_file(facts)) {
            let command = facts.and_then(|facts| facts.command.as_ref());
            let subject = command.or(call.args.first().map(|arg| &arg.value)).unwrap_or(&call.input);
            let text = Text::derived(format!("{} {}", call.tool, subject.head(4 * WIDTH)), None);
            self.look(step, Kind::Call, [&text], call.record);
        }
        let Some(result) = &call.result else { return };
        match facts.and_then(CallFacts::failure).filter(|_| self.query.looks_in(Kind::Error)) {
            Some(failure) if self.query.words.is_empty() => {
                self.look(step, Kind::Error, [&failure.line.as_str().into()], result.record);
            }
            Some(_) => self.look(step, Kind::Error, [&result.output], result.record),
            None => self.look(step, Kind::Output, [&result.output], result.record),
        }
    }

    fn touches_the_file(&self, call: &CallFacts) -> bool {
        call.actions.iter().filter_map(|action| action.file()).any(|file| self.files.contains(&file))
    }

    fn look<'t>(&mut self, step: Option<StepId>, kind: Kind, texts: impl IntoIterator<Item = &'t Text>, record: Span) {
        if !self.query.looks_in(kind) {
            return;
        }
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            let decoded = text.decode();
            let Some((line, word)) = self.query.find_in(&decoded) else { continue };
            let shown = excerpt(&decoded[line.clone()], word.start - line.start);
            let span = if word.is_empty() { record } else { text.locate(word).unwrap_or(record) };
            self.hits.push(Hit { step, kind, span, text: shown });
            return;
        }
    }
}

/// The part of `line` around the offset `word`.
fn excerpt(line: &str, word: usize) -> String {
    let start = if word + LEAD < WIDTH { 0 } else { line.floor_char_boundary(word - LEAD) };
    let text = one_line(&line[start..line.floor_char_boundary(start + 8 * WIDTH)], WIDTH);
    if start == 0 { text } else { format!("…{text}") }
}

/// Every character stays at its offset.
fn lower_case(text: &str) -> String {
    let lower = |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    text.chars().map(lower).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Script;

    fn found(query: Query) -> Vec<String> {
        let script = Script::new("Raise the pool's Timeout")
            .edit("db/pool.py", "timeout = 6", "timeout = 600")
            .thinking("Die GRÖSSE passt")
            .last(|step| step.time = Some(1000))
            .user("Now run it")
            .failing("pytest", "collected 1\nFAILED test_pool.py::test_timeout - assert 6 == 600\n1 failed in 0.1s")
            .last(|step| step.time = Some(2000));
        let hits = hits(script.analyse().run(), &query, None);
        hits.iter().map(|hit| format!("{} {}", hit.step.map_or(0, StepId::number), hit.kind.name())).collect()
    }

    fn query(text: &str) -> Query {
        Query { words: words(text), ..Query::default() }
    }

    #[test]
    fn words_match_in_any_case_and_order_on_one_line() {
        assert_eq!(found(query("timeout")), ["0 prompt", "1 call", "2 output"]);
        assert_eq!(found(query("600 failed")), ["2 output"]);
        assert_eq!(found(query("grösse")), ["1 thought"]);
        assert_eq!(found(query("collected 600")), [""; 0]);
        assert_eq!(found(query("\"600 failed\"")), [""; 0]);
    }

    #[test]
    fn a_file_an_error_and_a_date_narrow_the_search() {
        let file = Some("pool.py".to_owned());
        assert_eq!(found(Query { file: file.clone(), ..query("timeout") }), ["0 prompt", "1 call"]);
        assert_eq!(found(Query { file, ..query("") }), ["1 call"]);
        assert_eq!(found(Query { kinds: vec![Kind::Error], ..query("timeout") }), ["2 error"]);
        assert_eq!(found(Query { since: Some(2000), ..query("timeout") }), ["2 output"]);
        assert_eq!(found(Query { until: Some(2000), ..query("") }), ["0 prompt"]);
    }

    #[test]
    fn a_long_line_is_cut_around_the_word() {
        let line = format!("{} needle {}", "é".repeat(500), "x".repeat(500));
        let shown = excerpt(&line, 1001);
        assert!(shown.starts_with("…é") && shown.contains(" needle x") && shown.chars().count() <= WIDTH + 1);
    }
}
