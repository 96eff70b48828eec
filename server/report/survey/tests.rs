use serde_json::{Value, json};

use super::*;

fn run(file: &str, task: &str, outcome: &str, more: Value) -> Record {
    let mut record = json!({"schema": 1, "file": file, "task": task, "outcome": outcome});
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    serde_json::from_value(record).unwrap()
}

fn did(activities: &[(&str, &str)]) -> Value {
    activities.iter().map(|(kind, subject)| json!({"kind": kind, "subject": subject, "step": 1})).collect()
}

/// A run with a `loop` warning, which is also its cause if it has a `confidence`.
fn looping(file: &str, outcome: &str, confidence: Option<f64>) -> Record {
    let location = json!({"line": 1, "column": 1, "offset": 0});
    let finding = json!({"rule": "loop", "severity": "warning", "step": 1, "message": "it looped; often", "causes": [], "location": location});
    let diagnoses = confidence.map(|confidence| {
        json!({"basis": if confidence < 0.25 { "guess" } else { "shown" }, "blame": "agent", "category": "iteration", "confidence": confidence, "explanation": "", "candidates": [],
            "title": "", "headline": "it looped", "severity": "warning", "unclear": confidence < 0.25, "mode": "loop",
            "episode": null, "location": location, "chain": [], "cause": "", "counterfactual": "", "immediate_fix": "",
            "long_term_fix": "", "origin": {"kind": "offline"}})
    });
    run(file, file, outcome, json!({"findings": [finding, finding], "diagnoses": Vec::from_iter(diagnoses)}))
}

#[test]
fn a_pattern_counts_each_run_once_and_no_guess_as_a_cause() {
    let runs =
        [("a", "failed", Some(0.5)), ("b", "failed", Some(0.9)), ("c", "failed", Some(0.1)), ("d", "passed", None)];
    let survey = Survey::new(runs.map(|(file, outcome, confidence)| looping(file, outcome, confidence)).to_vec());
    let [pattern] = &survey.patterns()[..] else { panic!("expected one pattern") };
    assert_eq!((pattern.examples.len(), pattern.caused(), pattern.in_passed_runs()), (4, 2, 1));
    assert_eq!((pattern.examples[0].run.name.as_str(), survey.runs[2].standing()), ("b", Standing::Unexplained));
}

#[test]
fn the_tests_tell_wrong_approaches_apart() {
    let pattern = |passed, checked, regressions: &[&str]| {
        let mut record = looping("a", "failed", Some(0.5));
        record.findings.clear();
        record.diagnoses[0].mode = "wrong-approach".to_owned();
        (record.details.targets, record.details.targets_passed, record.details.checked) = (2, passed, checked);
        record.details.regressions = regressions.iter().map(|&name| name.to_owned()).collect();
        Survey::new(vec![record]).patterns()[0].id.to_owned()
    };
    assert_eq!(
        [pattern(1, true, &["old"]), pattern(1, true, &[]), pattern(0, true, &[]), pattern(0, false, &[])],
        ["broke-old-tests", "partly-solved", "passed-own-check", "never-seen-working"]
    );
}

#[test]
fn repeats_and_waiting_forks_are_left_out() {
    let (one, fork) = (run("a", "t", "passed", json!({})), run("b", "t", "unknown", json!({"waiting_fork": true})));
    let survey = Survey::new(vec![one.clone(), fork, one]);
    assert_eq!((survey.runs.len(), survey.waiting_forks), (1, 1));
}

#[test]
fn a_test_is_unreliable_only_after_unrelated_changes() {
    let broke = |file: &str, task, edited| {
        run(file, task, "failed", json!({"regressions": ["test_dns"], "deeds": did(&[("edited", edited)])}))
    };
    let unreliable = |other| Survey::new(vec![broke("a", "one", "x.py"), other]).unreliable_tests().len();
    assert_eq!(
        [broke("b", "two", "y.py"), broke("b", "two", "x.py"), broke("b", "one", "y.py")].map(unreliable),
        [1, 0, 0]
    );
}

#[test]
fn a_contrast_holds_what_one_side_always_did_and_the_other_never() {
    let tried = |file, outcome, activities: &[_]| run(file, "t", outcome, json!({"deeds": did(activities)}));
    let survey = Survey::new(vec![
        tried("a", "failed", &[("edited", "both"), ("edited", "wrong"), ("edited", "once"), ("read", "harmless")]),
        tried("b", "failed", &[("edited", "both"), ("edited", "wrong"), ("read", "harmless")]),
        tried("c", "passed", &[("edited", "both"), ("edited", "by one run alone")]),
    ]);
    let [contrast] = &survey.contrasts()[..] else { panic!("expected one contrast") };
    assert_eq!(contrast.only_failed.iter().map(|activity| &activity.subject).collect::<Vec<_>>(), ["wrong"]);
    assert!(contrast.only_passed.is_empty());
}

#[test]
fn groups_are_also_compared_on_the_tasks_that_they_share() {
    let runs = [
        ("r/x/1.json", "1", "passed"),
        ("r/x/2.json", "2", "failed"),
        ("r/x/3.json", "3", "failed"),
        ("r/y/1.json", "1", "failed"),
        ("r/y/2.json", "2", "failed"),
    ];
    let survey = Survey::new(runs.map(|(file, task, outcome)| run(file, task, outcome, json!({}))).to_vec());
    assert_eq!(survey.runs.iter().map(|run| &run.name).collect::<Vec<_>>(), ["1 · x", "2 · x", "3", "1 · y", "2 · y"]);
    let best = &survey.groups(|run| run.setup.as_deref())[0];
    assert_eq!((best.name, best.passed, best.judged, best.on_shared_tasks), ("x", 1, 3, Some((0.5, 2))));
    let (low, high) = best.interval();
    assert_eq!(format!("{low:.3} {high:.3}"), "0.061 0.792");
}

#[test]
fn a_run_counts_once_even_if_its_saved_cost_differs() {
    let costing = |file, cost| {
        let record = run(file, "task", "failed", json!({}));
        Record { usage: trajlint_model::Usage { cost_usd: Some(cost), ..record.usage }, ..record }
    };
    assert_eq!(Survey::new(vec![costing("a", 0.1 + 0.2), costing("b", 0.3), costing("a", 0.3)]).runs.len(), 2);
}

#[test]
fn a_guess_is_no_cause_however_sure_it_is() {
    let mut record = looping("a", "failed", Some(0.9));
    record.diagnoses[0].basis = Basis::Guess;
    let survey = Survey::new(vec![record]);
    assert_eq!((survey.patterns()[0].caused(), survey.runs[0].standing()), (0, Standing::Unexplained));
}

#[test]
fn the_best_on_the_shared_tasks_comes_first() {
    let runs =
        [("x", "1", "failed"), ("x", "2", "passed"), ("x", "3", "passed"), ("y", "1", "passed"), ("y", "4", "failed")];
    let runs =
        runs.map(|(model, task, outcome)| run(&format!("{model}{task}"), task, outcome, json!({"model": model})));
    assert_eq!(Survey::new(runs.to_vec()).groups(|run| run.record.model.as_deref())[0].name, "y");
}

#[test]
fn a_median_needs_most_runs_to_count_their_tokens() {
    let median = |counted: usize, is_partial: bool| {
        let usage =
            |at| json!({"input_tokens": if at < counted { 100 } else { 0 }, "cached_tokens": 0, "output_tokens": 0});
        let more =
            |at| json!({"model": if at < 5 { "x" } else { "y" }, "usage": usage(at), "partial_usage": is_partial});
        let survey = Survey::new((0..6).map(|at| run(&at.to_string(), "t", "failed", more(at))).collect());
        let groups = survey.groups(|run| run.record.model.as_deref());
        groups[0].median(|effort| (effort.tokens > 0).then_some(effort.tokens as f64))
    };
    assert_eq!([median(4, false), median(2, false), median(5, true)], [Some(100.0), None, None]);
}

#[test]
fn one_model_under_two_spellings_is_one_and_two_releases_are_two() {
    let count = |models: &[&str]| {
        let runs = models.iter().map(|model| run(model, "t", "failed", json!({"model": model})));
        Survey::new(runs.collect()).by(|run| run.record.model.as_ref()).len()
    };
    assert_eq!(count(&["acme/Swift-4.5", "swift-4-5", "swift-4-5-20250929"]), 1);
    assert_eq!(count(&["swift-2024-05-13", "acme/swift-20240513", "swift-2024-08-06", "swift", "swift-mini"]), 4);
}
