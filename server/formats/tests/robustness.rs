//! Whatever is done to a log, reading it ends in an error or in runs that hold together.

use std::path::PathBuf;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use trajlint_model::{FileId, Source, Span};

use super::{read_at, samples};
use crate::{mapping, write};

static SAMPLES: LazyLock<Vec<(PathBuf, String)>> = LazyLock::new(samples);

fn holds_together(sample: Index, text: &str) {
    mapping::learn(&Source::new(FileId::MAIN, "", text.to_owned()));
    let Ok(trace) = read_at(&sample.get(&SAMPLES).0, text) else { return };
    let is_inside = |span: Span| trace.source(span.file).text().get(span.range()).is_some();
    assert!(trace.damage.iter().all(|damage| is_inside(damage.span) && damage.run < trace.runs.len()));
    for run in &trace.runs {
        assert!(run.prompts.is_sorted_by_key(|prompt| prompt.steps_before));
        assert!(run.prompts.iter().all(|prompt| prompt.steps_before <= run.steps.len() && is_inside(prompt.record)));
        for (id, step) in run.numbered_steps() {
            assert!(
                !step.records.is_empty() && step.records.iter().copied().chain(step.result_records()).all(is_inside)
            );
            assert!(step.parent.is_none_or(|call| call.step < id && call.index < run.step(call.step).calls.len()));
        }
        _ = (write::atif(run), write::messages(run), write::agentdebugx(run));
    }
}

fn cut(text: &str, at: Index) -> (&str, &str) {
    text.split_at(text.floor_char_boundary(at.index(text.len())))
}

/// Puts `odd` in the place of the value that `count` values come before.
fn replace(value: &mut Value, count: &mut usize, odd: &Value) {
    *count = count.wrapping_sub(1);
    match value {
        _ if *count == usize::MAX => *value = odd.clone(),
        Value::Array(items) => items.iter_mut().for_each(|item| replace(item, count, odd)),
        Value::Object(members) => members.values_mut().for_each(|member| replace(member, count, odd)),
        _ => {}
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cut_anywhere(sample: Index, at: Index) {
        let (head, tail) = cut(&sample.get(&SAMPLES).1, at);
        holds_together(sample, head);
        holds_together(sample, tail);
    }

    #[test]
    fn spliced(sample: Index, other: Index, end: Index, start: Index) {
        let head = cut(&sample.get(&SAMPLES).1, end).0;
        for rest in [sample, other] {
            holds_together(sample, &format!("{head}{}", cut(&rest.get(&SAMPLES).1, start).1));
        }
    }

    #[test]
    fn lines_shuffled_dropped_and_repeated(sample: Index, picks in prop::collection::vec(any::<Index>(), 1..40)) {
        let lines: Vec<_> = sample.get(&SAMPLES).1.lines().collect();
        holds_together(sample, &picks.iter().map(|pick| *pick.get(&lines)).collect::<Vec<_>>().join("\n"));
    }

    #[test]
    fn values_of_the_wrong_kind(sample: Index, changes in prop::collection::vec((1usize..150, any::<Index>()), 1..6)) {
        let odd = [json!(null), json!(""), json!("é\n"), json!(-1), json!(u64::MAX), json!([]), json!({}), json!([[{}]]), json!("{}")];
        let records = serde_json::Deserializer::from_str(&sample.get(&SAMPLES).1).into_iter::<Value>();
        let mut records: Value = records.map(Result::unwrap).collect();
        changes.into_iter().for_each(|(mut count, pick)| replace(&mut records, &mut count, pick.get(&odd)));
        holds_together(sample, &records.as_array().unwrap().iter().map(|record| format!("{record}\n")).collect::<String>());
    }
}
