use serde_json::json;

use crate::support::{DEMO, Output, Sandbox, corpus};

const CODING_SETS: &[&str] = &["swe-verified", "tracebench", "terminal-bench", "harbor"];

/// The hits and the total in the last row of this name.
fn row(output: &Output, name: &str) -> (f64, f64) {
    let row = output
        .stdout
        .lines()
        .rfind(|line| line.trim_start().starts_with(name))
        .unwrap_or_else(|| panic!("{}", output.stderr));
    let (hits, total) = row.split_whitespace().find_map(|word| word.split_once('/')).unwrap();
    (hits.parse().unwrap(), total.parse().unwrap())
}

#[test]
fn scores_the_users_labels_beside_baselines() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    sandbox
        .write("labels.jsonl", format!("{}\n{}\n", json!({"file": DEMO, "step": 5}), json!({"file": DEMO, "step": 4})));
    let output = sandbox.run(&["eval", "labels.jsonl", "--misses"]);
    assert_eq!([row(&output, "exact"), row(&output, "baseline: last step")], [(1.0, 2.0), (0.0, 2.0)]);
    assert!(output.stdout.contains("label: step 4"));
}

#[test]
fn published_labels_are_read_and_never_reach_the_analysis() {
    let sandbox = Sandbox::new();
    let history = ["Planner", "Coder", "Checker"]
        .map(|name| json!({"role": "user", "name": name, "content": "The answer is 4."}));
    let results = ["0", "1", "2"].map(|step| {
        sandbox.write(
            "set/1.json",
            json!({"question": "2+3?", "history": history, "mistake_step": step, "mistake_reason": step}).to_string(),
        );
        (
            row(&sandbox.run(&["eval", "set"]), "exact").0,
            sandbox.run(&["check", "set/1.json", "--outcome", "failed"]).stdout,
        )
    });
    assert_eq!(results.iter().map(|(hits, _)| hits).sum::<f64>(), 1.0);
    assert!(results.iter().all(|(_, verdict)| *verdict == results[0].1));
}

#[test]
fn trained_weights_move_the_verdict() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    sandbox.write(
        "labels.jsonl",
        (0..60)
            .map(|task| format!("{}\n", json!({"file": DEMO, "step": 8, "task": task.to_string()})))
            .collect::<String>(),
    );
    assert_eq!(row(&sandbox.run(&["eval", "labels.jsonl"]), "exact").0, 0.0);
    assert_eq!(sandbox.run(&["eval", "labels.jsonl", "--train", "weights.tsv"]).status, 0);
    sandbox.write("trajlint.toml", "weights = \"weights.tsv\"");
    assert_eq!(row(&sandbox.run(&["eval", "labels.jsonl"]), "exact").0, 60.0);
}

#[test]
fn cross_validated_accuracy_on_the_corpus_holds() {
    let Some(corpus) = corpus() else { return };
    for (sets, exact, top_three) in [(CODING_SETS, 0.50, 0.77), (&["who-and-when"], 0.48, 0.77)] {
        let labels = sets.iter().map(|set| corpus.join(format!("labels/{set}.jsonl")));
        let output: Output =
            Sandbox::new().command().args(["eval", "--cross-validate"]).args(labels).output().unwrap().into();
        for (name, floor) in [("exact", exact), ("top three", top_three)] {
            let (hits, total) = row(&output, name);
            assert!(hits / total >= floor, "{}", output.stdout);
        }
    }
}

#[test]
fn diagnoses_on_the_corpus_say_what_was_wrong() {
    let Some(corpus) = corpus() else { return };
    let labels = CODING_SETS.iter().map(|set| corpus.join(format!("labels/{set}.jsonl")));
    let sandbox = Sandbox::new();
    let mut command = sandbox.command();
    command.arg("eval").args(labels).arg("--reference").arg(corpus.join("tasks/swe-bench-verified.jsonl"));
    let output: Output = command.output().unwrap().into();
    for (name, floor) in [("named", 0.50), ("shown", 0.53), ("right when shown", 0.90)] {
        let (hits, total) = row(&output, name);
        assert!(hits / total >= floor, "{}", output.stdout);
    }
}
