//! Reads records as a mapping says.

use rustc_hash::FxHashMap;
use trajlint_model::{Call, CallId, CallResult, Run, Span, StepId, Text, Verdict};

use super::{Mapping, Path, Rule, path};
use crate::builder::{self, RunBuilder};
use crate::json::{Document, Node};
use crate::verdicts;

/// What a mapping made of some records.
#[derive(Default)]
pub struct Reading {
    pub runs: Vec<Run>,
    pub entries: usize,
    /// The entries from which a rule took something.
    pub explained: usize,
}

impl Mapping {
    pub(crate) fn recognises(&self, record: &Document) -> bool {
        let needs_call = self.rules.iter().any(Rule::makes_call);
        let shows = |run: &Run| if needs_call { run.tool_calls() > 0 } else { !run.steps.is_empty() };
        self.keys.iter().all(|key| record.root().has(key)) && self.read([record]).runs.iter().any(shows)
    }

    pub(crate) fn read(&self, documents: impl IntoIterator<Item = impl std::borrow::Borrow<Document>>) -> Reading {
        let (mut reading, mut reader) = (Reading::default(), Reader::default());
        for document in documents {
            for record in path::items(document.borrow().root(), self.runs.as_deref().unwrap_or_default()) {
                reader.builder.cover(record.span());
                reader.add_facts(self, record);
                for entry in path::items(record, self.entries.as_deref().unwrap_or_default()) {
                    reading.entries += 1;
                    reading.explained += usize::from(reader.add_entry(self, entry));
                }
                reading.runs.extend(self.entries.is_some().then(|| std::mem::take(&mut reader).finish()));
            }
        }
        reading.runs.extend(self.entries.is_none().then(|| reader.finish()));
        reading
    }
}

/// An item of an entry, with a rule that applies to it.
struct Match<'a> {
    rule: &'a Rule,
    item: Node<'a>,
    entry: Node<'a>,
}

impl<'a> Match<'a> {
    fn at(&self, path: &str) -> Node<'a> {
        path.strip_prefix('/').map_or_else(|| path::first(self.item, path), |path| path::first(self.entry, path))
    }

    fn value(&self, path: &Path) -> Node<'a> {
        path.as_deref().map_or(self.item.any(&[]), |path| self.at(path))
    }

    fn words(&self, path: &Path) -> Option<Text> {
        Some(path::words(self.value(path))).filter(|words| !words.is_empty())
    }

    fn call(&self, record: Span) -> Option<Call> {
        let (id, tool) = (self.value(&self.rule.id), self.value(&self.rule.tool));
        let named = tool.string().map(|_| builder::call(id, tool, self.value(&self.rule.arguments), record));
        named.or_else(|| {
            Some(Call { id: id.text(), ..crate::chat::commands::call(&self.words(&self.rule.command)?, record) })
        })
    }

    fn result(&self, record: Span) -> Option<CallResult> {
        let (output, error) = (self.value(&self.rule.result), self.value(&self.rule.error));
        let (is_flag, has_failed) =
            (matches!(error.raw(), "true" | "false"), self.value(&self.rule.status).raw().trim_matches('"'));
        let complaint = if is_flag { Text::default() } else { path::words(error) };
        let mut result = builder::printed_or_failed(path::words(output), complaint, record);
        result.is_error |= error.is_true() || matches!(has_failed, "false" | "error" | "failed");
        result.exit_code = self.value(&self.rule.exit_code).number();
        (output.exists() || result.is_error).then_some(result)
    }
}

#[derive(Default)]
struct Reader {
    builder: RunBuilder,
    /// The latest call of each id. Some logs write a call again as it progresses.
    calls: FxHashMap<String, CallId>,
    task: Option<(Text, Span)>,
}

impl Reader {
    fn add_facts(&mut self, mapping: &Mapping, record: Node) {
        let at = |path: &Path| Some(path::first(record, path.as_deref()?)).filter(|value| value.exists());
        self.task = self.task.take().or(at(&mapping.task).map(|task| (path::words(task), task.span())));
        at(&mapping.outcome).and_then(verdict).into_iter().for_each(|verdict| self.builder.run.verdict = verdict);
    }

    /// Returns whether any rule took something. The order of an entry's keys does not matter.
    fn add_entry(&mut self, mapping: &Mapping, entry: Node) -> bool {
        let items = |rule: &Rule| path::items(entry, rule.each.as_deref().unwrap_or_default());
        let all =
            mapping.rules.iter().flat_map(|rule| items(rule).into_iter().map(move |item| Match { rule, item, entry }));
        let matches: Vec<_> = all
            .filter(|it| it.rule.when.iter().all(|(path, value)| it.at(path).raw().trim_matches('"') == value))
            .collect();
        let (record, builder) = (entry.span(), &mut self.builder);
        let words = |path: fn(&Rule) -> &Path| Text::lines(matches.iter().filter_map(|it| it.words(path(it.rule))));
        let [prompt, thought, message] =
            [words(|rule| &rule.prompt), words(|rule| &rule.thought), words(|rule| &rule.message)];
        let mut is_explained = [&prompt, &thought, &message].iter().any(|words| !words.is_empty());
        builder.time = mapping.time.as_deref().and_then(|path| path::first(entry, path).time());
        let agent = mapping.agent.as_deref().and_then(|path| path::first(entry, path).string());
        builder.agent = agent.map(Into::into).or(builder.agent.take());
        let last_prompt = builder.run.prompts.last().filter(|last| last.steps_before == builder.run.steps.len());
        if !prompt.is_empty() && last_prompt.is_none_or(|last| last.text.decode() != prompt.decode()) {
            builder.request(prompt, record);
        }
        let mut step = self.add_words(thought, message, record);
        let (calling, answering): (Vec<_>, Vec<_>) = matches.iter().partition(|it| it.rule.makes_call());
        for (found, call) in calling.into_iter().filter_map(|found| Some((found, found.call(record)?))) {
            is_explained = true;
            self.add_call(Call { result: found.result(record), ..call }, &mut step);
        }
        for (found, result) in answering.into_iter().filter_map(|found| Some((found, found.result(record)?))) {
            is_explained |= self
                .builder
                .answer_or_keep(&found.value(&found.rule.id).string().unwrap_or_default(), result)
                .is_some();
        }
        is_explained
    }

    /// Logs repeat what was said, so words that the last step already ends with are left out.
    fn add_words(&mut self, thought: Text, message: Text, record: Span) -> Option<StepId> {
        let last = self.builder.run.steps.last().filter(|step| step.calls.is_empty());
        let is_new = |words: &Text, known: Option<&Text>| {
            !words.is_empty()
                && known.is_none_or(|known| known.size() > 2 * words.size() || known.decode() != words.decode())
        };
        let (thinks, says) =
            (is_new(&thought, last.map(|it| &it.thought)), is_new(&message, last.map(|it| &it.message)));
        let thought = thinks.then(|| self.builder.think(thought, record));
        says.then(|| self.builder.say(message, record)).or(thought)
    }

    /// One entry's calls share a `step`.
    fn add_call(&mut self, call: Call, step: &mut Option<StepId>) {
        let name = call.id.decode().into_owned();
        let is_same = |known: &Call| known.tool == call.tool && known.input.decode() == call.input.decode();
        let is_rewritten = |known: &Call| is_same(known) && (known.result.is_none() || call.result.is_some());
        if let Some(&known) =
            self.calls.get(&name).filter(|&&id| !name.is_empty() && is_rewritten(self.builder.run.call(id)))
        {
            self.builder.call(known).result = call.result;
            return;
        }
        let id = match *step {
            Some(step) => self.builder.add_call(step, call),
            None => self.builder.act(call),
        };
        *step = Some(id.step);
        self.calls.insert(name, id);
    }

    fn finish(mut self) -> Run {
        verdicts::add_task(&mut self.builder.run, || self.task);
        self.builder.finish()
    }
}

pub fn verdict(value: Node) -> Option<Verdict> {
    let reward = match &*value.raw().trim_matches('"').to_ascii_lowercase() {
        "true" | "pass" | "passed" | "resolved" | "correct" => 1.0,
        "false" | "fail" | "failed" | "failure" | "unresolved" | "incorrect" => 0.0,
        _ => value.number().filter(|reward| (0.0..=1.0).contains(reward))?,
    };
    Some(verdicts::rewarded(reward, value.span()))
}
