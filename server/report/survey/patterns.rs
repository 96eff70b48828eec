//! What goes wrong again and again.

use std::collections::BTreeSet;

use trajlint_analysis::rules::{self, Rule};
use trajlint_analysis::taxonomy;
use trajlint_model::{Blame, Severity, StepId};

use super::shortfall::{SHORTFALLS, shortfall};
use super::{Run, Survey, gathered, largest_first};
use crate::record::{Diagnosis, Finding};
use crate::words::{code_spans, sentence};

/// The runs that one rule warns of or, where a diagnosis rests on no rule, that share a shortfall or a mode.
pub struct Pattern<'a> {
    /// The rule's, the shortfall's or the mode's.
    pub id: &'a str,
    pub title: String,
    pub remedy: String,
    pub blame: Blame,
    /// One for each run: those that it made fail first, the surest at their head.
    pub examples: Vec<Example<'a>>,
}

#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub run: &'a Run,
    pub step: Option<StepId>,
    pub text: &'a str,
    /// Present where the pattern is the run's cause.
    pub diagnosis: Option<&'a Diagnosis>,
}

impl Survey {
    /// The one that explains most failures first.
    pub fn patterns(&self) -> Vec<Pattern<'_>> {
        let groups = gathered(self.runs.iter().flat_map(examples)).into_iter();
        let mut patterns: Vec<_> = groups.filter_map(|(id, examples)| Pattern::new(id, examples)).collect();
        patterns.sort_by(|a, b| b.weight().total_cmp(&a.weight()).then(b.examples.len().cmp(&a.examples.len())));
        patterns
    }

    /// For each rule, the runs in which it warns.
    pub fn warnings(&self) -> Vec<(&str, Vec<&Run>)> {
        let rules = |run| warnings(run).map(|finding| finding.rule.as_str()).collect::<BTreeSet<_>>();
        largest_first(gathered(self.runs.iter().flat_map(|run| rules(run).into_iter().map(move |rule| (rule, run)))))
    }
}

impl<'a> Pattern<'a> {
    fn new(id: &'a str, mut examples: Vec<Example<'a>>) -> Option<Self> {
        examples.sort_by(|a, b| b.confidence().total_cmp(&a.confidence()).then(b.run.failed().cmp(&a.run.failed())));
        let (rule, diagnosis) = (rules::rule(id), examples[0].diagnosis);
        let mode = rule.map(|rule| rule.mode).or_else(|| taxonomy::mode(id));
        let shortfall = SHORTFALLS.iter().find(|shortfall| shortfall.id == id);
        let titles = [rule.map(|it| it.summary), shortfall.map(|it| it.title), mode.map(|it| it.description)];
        let remedies =
            [shortfall.map(|it| it.remedy), diagnosis.map(|it| it.long_term_fix.as_str()), mode.map(|it| it.remedy)];
        let title = titles.into_iter().flatten().next().unwrap_or(id).to_owned();
        let remedy = sentence(remedies.into_iter().flatten().find(|remedy| !remedy.is_empty()).unwrap_or_default());
        let blame = diagnosis.map(|diagnosis| diagnosis.blame).or(mode.map(|mode| mode.blame))?;
        Some(Self { id, title, remedy, blame, examples })
    }

    pub fn caused(&self) -> usize {
        self.examples.iter().filter(|example| example.diagnosis.is_some()).count()
    }

    pub fn in_passed_runs(&self) -> usize {
        self.examples.iter().filter(|example| example.run.passed()).count()
    }

    /// How many failures it can be expected to explain.
    fn weight(&self) -> f64 {
        self.examples.iter().map(Example::confidence).sum()
    }

    /// The examples that are worded alike, the commonest wording first.
    pub fn variants(&self) -> Vec<Vec<Example<'a>>> {
        let groups = gathered(self.examples.iter().map(|example| (wording(example.text), *example)));
        largest_first(groups).into_iter().map(|(_, examples)| examples).collect()
    }
}

impl Run {
    /// The ids of the patterns that it shows, its cause first.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        examples(self).into_iter().map(|(id, _)| id)
    }
}

impl Example<'_> {
    fn confidence(&self) -> f64 {
        self.diagnosis.map_or(0.0, |diagnosis| diagnosis.confidence)
    }
}

fn warnings(run: &Run) -> impl Iterator<Item = &Finding> {
    run.record.findings.iter().filter(|finding| finding.severity > Severity::Hint)
}

/// Each pattern that the run shows, once.
fn examples(run: &Run) -> Vec<(&str, Example<'_>)> {
    let cause = run.cause().map(|diagnosis| {
        let example =
            Example { run, step: diagnosis.decisive(), text: &diagnosis.headline, diagnosis: Some(diagnosis) };
        let by_tests = || shortfall(diagnosis, &run.record.details).map(|shortfall| shortfall.id);
        (rule_behind(run, diagnosis).map(|rule| rule.id).or_else(by_tests).unwrap_or(&diagnosis.mode), example)
    });
    let seen =
        warnings(run).map(|it| (it.rule.as_str(), Example { run, step: it.step, text: &it.message, diagnosis: None }));
    let mut ids = BTreeSet::new();
    cause.into_iter().chain(seen).filter(|(id, _)| ids.insert(*id)).collect()
}

fn rule_behind(run: &Run, diagnosis: &Diagnosis) -> Option<&'static Rule> {
    let of_its_mode =
        || warnings(run).filter_map(|it| rules::rule(&it.rule)).find(|rule| rule.mode.id == diagnosis.mode);
    diagnosis.rule.as_deref().and_then(rules::rule).or_else(of_its_mode)
}

/// A sentence's first clause without what is particular to its run: code, quotations, numbers and plurals.
fn wording(text: &str) -> Vec<&str> {
    let prose = code_spans(text).filter(|(_, is_code)| !is_code).map(|(part, _)| part);
    let pieces = prose.flat_map(|part| part.split_inclusive([' ', ';', '"', '“']));
    let opening = pieces.take_while(|piece| !piece.ends_with([';', '"', '“']));
    let words = opening.map(|word| word.trim_matches(|c: char| !c.is_alphabetic()).trim_end_matches('s'));
    words.filter(|word| !word.is_empty()).take(5).collect()
}
