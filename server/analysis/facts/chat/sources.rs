//! What the user and the tools gave a run to go on, and which of its answer's values came from neither.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::{Call, CallId, Run, StepId};

use super::attempts::LONGEST_VALUE;
use super::figures::{Figure, figures};
use super::{Known, TurnKind, Vocabulary, outside_code, said};
use crate::facts::{Action, Answer, Facts, gives_the_answer, holds_answer};
use crate::phrases::{find_word, sentence_around, words};

/// So many figures of one text are followed, and so many are tried as operands.
const MOST_FIGURES: usize = 32;
/// An episode is held against so many prompts from before it.
const MOST_EARLIER_PROMPTS: usize = 16;
/// So many figures in all are followed back from an answer.
const MOST_FOLLOWED: usize = 128;

/// What a tool, a run of code or a reporting agent brought in.
pub struct Source<'a> {
    /// The step that holds it.
    pub step: StepId,
    pub call: Option<CallId>,
    pub text: Cow<'a, str>,
    /// The step that made the call or posted the code.
    pub asked_at: StepId,
    /// The call's arguments, or the code.
    input: Cow<'a, str>,
}

pub struct Sources<'a> {
    run: &'a Run,
    steps: Range<usize>,
    /// In order of time.
    pub all: Vec<Source<'a>>,
    /// The system prompt, the requests and the brief.
    given: Vec<Cow<'a, str>>,
    /// Each figure that they show, in order of value, with its index in `all`; `None` for one that was given.
    shown: Vec<(f64, Option<usize>)>,
    /// The step whose own words first had each figure, by the bits of its value.
    stated: FxHashMap<u64, StepId>,
}

/// A value that an agent brought in on its own authority, and that the answer holds or was computed from.
#[derive(Clone, Debug)]
pub struct Unsourced {
    pub step: StepId,
    pub value: String,
    /// Empty if the value is only in a call's arguments.
    pub sentence: String,
    /// The step whose code or call turned it into the answer.
    pub computed_at: Option<StepId>,
    /// How many more such values the step has.
    pub others: usize,
    /// The step calculates, so the value may follow from others in a way that was not recognised.
    pub may_be_derived: bool,
}

impl<'a> Sources<'a> {
    pub fn new(run: &'a Run, facts: &Facts, steps: Range<usize>, answer: Option<&Answer>) -> Self {
        let prompts_before = |step: usize| run.prompts.partition_point(|prompt| prompt.steps_before < step);
        let first = prompts_before(steps.start).saturating_sub(MOST_EARLIER_PROMPTS);
        let prompts = run.prompts[first..prompts_before(steps.end)].iter();
        let mut given: Vec<_> = prompts.map(|prompt| prompt.text.decode()).collect();
        given.push(run.system_prompt.decode());
        let mut sources = Self { run, steps, all: Vec::new(), given, shown: Vec::new(), stated: FxHashMap::default() };
        sources.read_steps(facts, answer);
        sources.index_figures();
        sources
    }

    fn read_steps(&mut self, facts: &Facts, answer: Option<&Answer>) {
        let run = self.run;
        // What a subagent hands back is its own word, where the log has its steps.
        let delegated: FxHashSet<_> = run.steps[self.steps.clone()].iter().filter_map(|step| step.parent).collect();
        let mut code_posted = None;
        for id in self.steps.clone().map(StepId) {
            let (step, turn) = (run.step(id), facts.chat.as_ref().map(|chat| chat.turn(id)));
            match turn.map(|turn| turn.kind) {
                Some(TurnKind::Brief) => self.given.push(step.message.decode()),
                Some(TurnKind::Output | TurnKind::Report) => self.add_message(id, code_posted.take(), answer),
                _ => self.note_statements(id),
            }
            if turn.is_some_and(|turn| turn.attempt.as_ref().is_some_and(|it| it.shown_at > id)) {
                code_posted = Some(id);
            }
            for (call, facts) in facts.calls_in(id.0..id.0 + 1) {
                let made = run.call(call);
                let is_own_word =
                    gives_the_answer(made) || delegated.contains(&call) || matches!(facts.actions[..], [Action::Plan]);
                if let Some(result) = made.result.as_ref().filter(|_| !is_own_word) {
                    let (text, input) = (result.output.decode(), made.input.decode());
                    self.all.push(Source { step: id, call: Some(call), text, asked_at: id, input });
                }
            }
        }
    }

    fn add_message(&mut self, step: StepId, code_posted: Option<StepId>, answer: Option<&Answer>) {
        let mut text = self.run.step(step).message.decode();
        // A harness may put the answer under the last report.
        if let Some(answer) = answer.filter(|answer| answer.step == step)
            && let Some(start) = text.rfind(&answer.text)
        {
            text.to_mut().truncate(start);
        }
        let message = code_posted.map(|author| said(self.run.step(author))).unwrap_or_default();
        let input = message.split("```").skip(1).step_by(2).collect();
        self.all.push(Source { step, call: None, text, asked_at: code_posted.unwrap_or(step), input });
    }

    fn note_statements(&mut self, step: StepId) {
        let text = self.own_words(step);
        for figure in figures(&text).filter(|figure| is_stated(&text, figure)) {
            self.stated.entry(figure.value.to_bits()).or_insert(step);
        }
    }

    /// What the step thought, said and handed in, without its code.
    fn own_words(&self, id: StepId) -> String {
        let step = self.run.step(id);
        let answers = step.calls.iter().filter(|call| gives_the_answer(call)).flat_map(|call| &call.args);
        let texts = [&step.thought, &step.message].into_iter().chain(answers.map(|answer| &answer.value));
        let prose: Vec<_> = texts.map(|text| outside_code(&text.decode()).collect::<String>()).collect();
        prose.join("\n")
    }

    fn index_figures(&mut self) {
        for text in &self.given {
            self.shown.extend(figures(text).map(|figure| (figure.value, None)));
        }
        for (index, source) in self.all.iter().enumerate() {
            // A result that repeats its own input is no source for that.
            let echoes: FxHashSet<_> = figures(&source.input).map(|figure| figure.value.to_bits()).collect();
            let news = figures(&source.text).filter(|figure| !echoes.contains(&figure.value.to_bits()));
            self.shown.extend(news.map(|figure| (figure.value, Some(index))));
        }
        self.shown.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.shown.dedup_by_key(|(value, _)| *value);
    }

    /// The first to show the figure, as in `shown`.
    fn origin_of(&self, figure: &Figure) -> Option<Option<usize>> {
        let within = |range: std::ops::RangeInclusive<f64>| {
            let start = self.shown.partition_point(|(value, _)| value < range.start());
            self.shown[start..].iter().take_while(move |(value, _)| value <= range.end()).map(|(_, origin)| *origin)
        };
        figure.stands_for().flat_map(within).min()
    }

    /// The earliest value behind the answer that nothing had shown.
    pub fn unsourced(&self, answer: &Answer) -> Option<Unsourced> {
        self.unsourced_figure(answer).or_else(|| self.unsourced_name(answer))
    }

    /// Follows the answer's figures back through the calculations and the code that gave them.
    fn unsourced_figure(&self, answer: &Answer) -> Option<Unsourced> {
        let expected = self.run.verdict.expected_answer.head(1024);
        let mut followed: FxHashSet<_> = figures(&expected).map(|it| (it.value.to_bits(), false)).collect();
        let mut open: VecDeque<_> = figures(&answer.text).take(MOST_FIGURES).map(|figure| (figure, None)).collect();
        let mut found = Vec::new();
        for _ in 0..MOST_FOLLOWED {
            let Some((figure, computed_at)) = open.pop_front() else { break };
            // A figure that the answer repeats may also have gone into its calculation.
            if !figure.is_telling() || !followed.insert((figure.value.to_bits(), computed_at.is_some())) {
                continue;
            }
            match self.origin_of(&figure) {
                Some(None) => {}
                Some(Some(index)) => {
                    let source = &self.all[index];
                    let computed_at = computed_at.or(Some(source.asked_at));
                    open.extend(self.inputs_of(source).into_iter().map(|input| (input, computed_at)));
                }
                None => match self.statement_of(&figure, computed_at) {
                    Some(Stated::From(operands)) => open.extend(operands.into_iter().map(|it| (it, computed_at))),
                    Some(Stated::Outright(unsourced)) => found.push(unsourced),
                    None => {}
                },
            }
        }
        let first = found.iter().min_by_key(|it| (it.computed_at.is_none(), it.step, Reverse(it.value.len())))?;
        let is_alike = |it: &&Unsourced| it.step == first.step && it.computed_at == first.computed_at;
        Some(Unsourced { others: found.iter().filter(is_alike).count() - 1, ..first.clone() })
    }

    /// The data that a short result was computed from. Code also has sizes and limits, which nobody states as facts.
    fn inputs_of(&self, source: &Source) -> Vec<Figure> {
        if source.text.len() > 2 * LONGEST_VALUE {
            return Vec::new();
        }
        let is_data = |figure: &Figure| match source.call {
            Some(call) => only_calculates(self.run.call(call)) && figure.is_precise(),
            None => self.stated.get(&figure.value.to_bits()).is_some_and(|&step| step <= source.asked_at),
        };
        figures(&source.input).filter(is_data).take(MOST_FIGURES).collect()
    }

    fn statement_of(&self, figure: &Figure, computed_at: Option<StepId>) -> Option<Stated> {
        let unsourced = |step, value: String, sentence: &str, may_be_derived| {
            let sentence = sentence.to_owned();
            Stated::Outright(Unsourced { step, value, sentence, computed_at, others: 0, may_be_derived })
        };
        let stated = self.stated.get(&figure.value.to_bits()).copied();
        let Some(step) = stated.filter(|&step| computed_at.is_none_or(|computed| step <= computed)) else {
            // It may be a constant that the agent knows.
            return Some(unsourced(computed_at?, figure.value.to_string(), "", true));
        };
        let text = self.own_words(step);
        let written = figures(&text).find(|it| it.value == figure.value && is_stated(&text, it))?;
        let sentence = sentence_around(&text, written.range.clone());
        if is_calculation(sentence) {
            return Some(Stated::From(figures(sentence).take(MOST_FIGURES).collect()));
        }
        if let Some(operands) = written.operands(&self.figures_at_hand(step, sentence)) {
            return Some(Stated::From(operands.into_iter().cloned().collect()));
        }
        let calculates = text.lines().any(is_calculation);
        Some(unsourced(step, text[written.range].to_owned(), sentence, calculates))
    }

    /// What a step may have calculated with in its head: the rest of its sentence, the request and the latest short results.
    fn figures_at_hand(&self, step: StepId, sentence: &str) -> Vec<Figure> {
        let earlier = &self.all[..self.all.partition_point(|source| source.step < step)];
        let results = earlier.iter().rev().take(MOST_FIGURES).filter(|source| source.text.len() <= LONGEST_VALUE);
        let request = self.run.task().map(|task| task.text.head(LONGEST_VALUE)).unwrap_or_default();
        let texts = [sentence, &request].into_iter().chain(results.map(|source| &*source.text));
        texts.flat_map(figures).take(MOST_FIGURES).collect()
    }

    /// A name in a short answer that nothing had shown.
    fn unsourced_name(&self, answer: &Answer) -> Option<Unsourced> {
        if !answer.is_bare {
            return None;
        }
        let mut known = Known::default();
        known.learn(&self.run.verdict.expected_answer.head(1024));
        for text in self.given.iter().chain(self.all.iter().map(|source| &source.text)) {
            known.learn(text);
        }
        let is_name = |word: &&str| word.len() >= 4 && word.starts_with(char::is_uppercase);
        let name = words(&answer.text).filter(is_name).find(|word| !known.has(word))?;
        let is_a_source = |step: StepId| {
            let there = &self.all[self.all.partition_point(|source| source.step < step)..];
            there.first().is_some_and(|source| source.step == step && source.call.is_none())
        };
        (self.steps.start..=answer.step.0).map(StepId).filter(|&step| !is_a_source(step)).find_map(|step| {
            let text = self.own_words(step);
            let at = find_word(&text, name)?;
            let (value, sentence) = (name.to_owned(), sentence_around(&text, at..at + name.len()).to_owned());
            Some(Unsourced { step, value, sentence, computed_at: None, others: 0, may_be_derived: false })
        })
    }

    /// The line of an earlier result that gives another figure for the same thing, where only one does.
    pub fn contradiction(&self, unsourced: &Unsourced) -> Option<(&Source<'a>, &str)> {
        let sentence = &unsourced.sentence;
        let stated = figures(sentence).find(|figure| sentence[figure.range.clone()] == unsourced.value)?;
        let (unit, subject) = (stated.unit(sentence)?, Vocabulary::of(sentence));
        let repeated: Vec<_> = figures(sentence).take(MOST_FIGURES).map(|figure| figure.value).collect();
        let mut rivals = Vec::new();
        for source in self.all.iter().take_while(|source| source.step < unsourced.step) {
            for figure in figures(&source.text).filter(|figure| figure.unit(&source.text) == Some(unit)) {
                let line = sentence_around(&source.text, figure.range.clone());
                let is_on_subject =
                    source.text.len() <= LONGEST_VALUE || subject.share_in(&Vocabulary::of(line)) >= 0.5;
                if is_on_subject && !repeated.contains(&figure.value) {
                    rivals.push((source, line));
                }
            }
        }
        if let [only] = rivals[..] { Some(only) } else { None }
    }

    /// The first result that shows the reference answer, with its sentence, if the answer is another.
    pub fn with_reference(&self, answer: &Answer) -> Option<(&Source<'a>, &str)> {
        // Anything shorter turns up in a page by chance.
        const SHORTEST: usize = 4;
        let expected = self.run.verdict.expected_answer.head(200);
        let expected = expected.trim();
        let is_known = holds_answer(&answer.text, expected) || self.given.iter().any(|it| holds_answer(it, expected));
        if expected.len() < SHORTEST || is_known {
            return None;
        }
        let earlier = self.all.iter().take_while(|source| source.step < answer.step);
        earlier.filter(|source| !source.input.contains(expected)).find_map(|source| {
            let at = find_word(&source.text, expected)?;
            Some((source, sentence_around(&source.text, at..at + expected.len())))
        })
    }

    /// Whether some result has all the words of `text`.
    pub fn hold(&self, text: &str) -> bool {
        self.all.iter().any(|source| holds_answer(&source.text, text))
    }
}

enum Stated {
    /// It was worked out from these.
    From(Vec<Figure>),
    Outright(Unsourced),
}

/// The digits in an address and the number of a point in a list state nothing.
fn is_stated(text: &str, figure: &Figure) -> bool {
    let (before, after) = (&text[..figure.range.start], &text[figure.range.end..]);
    let opens_a_line = before.trim_end_matches([' ', '*', '#']).ends_with('\n');
    !before.ends_with('/') && !(opens_a_line && (after.starts_with(". ") || after.starts_with(") ")))
}

pub fn is_calculation(sentence: &str) -> bool {
    sentence.contains(['=', '≈']) && figures(sentence).nth(1).is_some()
}

fn only_calculates(call: &Call) -> bool {
    call.args.iter().all(|arg| !arg.value.head(LONGEST_VALUE).contains(char::is_alphabetic))
}
