//! The similar-case figures in `docs/accuracy-of-features.md`: how often another model's failure on the same task is in the top three.

use std::collections::BTreeSet;
use std::path::Path;

use trajlint_analysis::secrets::Redactor;
use trajlint_cases::{Case, Sketch, similar};
use trajlint_project::{Project, discover};

use crate::support::corpus;

struct Failure {
    /// Only for scoring: a case has neither.
    task: Option<String>,
    model: Option<String>,
    case: Case,
}

fn failures(folder: &Path) -> Vec<Failure> {
    let project = Project::open(folder).unwrap();
    let traces = discover::traces(folder).into_iter().filter_map(|path| project.load(&path).ok());
    let failures =
        traces.filter(|trace| trace.runs[0].verdict.outcome == trajlint_model::Outcome::Failed).map(|trace| {
            let (analysis, run) = (project.analyse_offline(&trace, 0), &trace.runs[0]);
            let case = Case::new(&analysis, analysis.diagnoses().first()?, &Redactor::of(analysis.run()));
            Some(Failure { task: run.task_id.clone(), model: run.model.clone(), case })
        });
    failures.flatten().collect()
}

fn by_similarity(case: &Case, others: Vec<Case>) -> Vec<Case> {
    similar(&case.verdict, &case.sketch, &others).into_iter().map(|similar| similar.case).collect()
}

/// The share of distinct words that two texts have in common.
fn by_overlap(text: fn(&Case) -> String) -> impl Fn(&Case, Vec<Case>) -> Vec<Case> {
    move |case, mut others| {
        let words = |case: &Case| -> BTreeSet<String> {
            text(case)
                .split(|c: char| !c.is_alphanumeric())
                .filter(|it| !it.is_empty())
                .map(str::to_lowercase)
                .collect()
        };
        let own = words(case);
        others.sort_by_cached_key(|other| {
            let other = words(other);
            std::cmp::Reverse(own.intersection(&other).count() * 1_000_000 / own.union(&other).count().max(1))
        });
        others
    }
}

fn all_text(case: &Case) -> String {
    let Sketch { task, thought, action, result, symptoms, rules } = &case.sketch;
    let (headline, mode) = (&case.verdict.headline, &case.verdict.mode);
    format!("{task} {thought} {action} {result} {} {} {headline} {mode}", symptoms.join(" "), rules.join(" "))
}

/// Of the failures that have a twin, how many have one in their top three, and how many there are.
fn hits(failures: &[Failure], rank: impl Fn(&Case, Vec<Case>) -> Vec<Case> + Sync) -> (usize, usize) {
    use rayon::prelude::*;
    let found = failures.par_iter().filter(|it| it.task.is_some()).filter_map(|query| {
        let twins = failures.iter().filter(|other| other.task == query.task && other.model != query.model);
        let twins: BTreeSet<_> = twins.map(|twin| &twin.case.id).collect();
        let others = failures.iter().filter(|other| other.case.id != query.case.id).map(|other| other.case.clone());
        (!twins.is_empty()).then(|| rank(&query.case, others.collect()).iter().take(3).any(|it| twins.contains(&it.id)))
    });
    let found: Vec<_> = found.collect();
    (found.iter().filter(|&&hit| hit).count(), found.len())
}

#[test]
#[ignore = "a measurement that takes minutes"]
fn similarity_is_no_worse_than_word_overlap() {
    let Some(corpus) = corpus() else { return };
    let mut failures = failures(&corpus.join("runs"));
    println!(
        "{} failures; overlap of the task alone {:?}",
        failures.len(),
        hits(&failures, by_overlap(|it| it.sketch.task.clone()))
    );
    for setting in ["whole cases", "without the task"] {
        let (ours, overlap) = (hits(&failures, by_similarity), hits(&failures, by_overlap(all_text)));
        println!("{setting}: similarity {ours:?}, word overlap {overlap:?}");
        assert!(ours >= overlap);
        failures.iter_mut().for_each(|failure| failure.case.sketch.task.clear());
    }
}
