//! Learning mappings, and reading with them.

use trajlint_model::{FileId, Source};

use super::{fixture, outline};
use crate::mapping::{Learned, Mapping, learn};

fn learned(name: &str) -> Learned {
    learn(&Source::new(FileId::MAIN, name, std::fs::read_to_string(fixture(name)).unwrap())).unwrap()
}

#[test]
fn a_log_of_events_is_learned_with_results_paired_by_id() {
    let learned = learned("layouts/events.jsonl");
    assert_eq!((learned.explained, learned.entries), (9, 10));
    insta::assert_snapshot!(outline(&learned.runs), @"
    Request `Make test_tax.py pass`
    1 main thinks `See how it fails.`
      shell cmd=`pytest -q` -> exit 1 `E assert 19 == 20 1 failed in 0.01s`
      read path=`tax.py` -> exit 0 `return int(x)`
    2 main
      edit new_str=`return int(x) + 2` old_str=`return int(x)` path=`tax.py` -> exit 0 `Edited tax.py`
    3 main says `All tests pass.`
    Open, 0+0 tokens, unknown
    ");
}

#[test]
fn a_list_of_turns_is_learned_with_its_task_agents_and_outcome() {
    insta::assert_snapshot!(outline(&learned("layouts/turns.json").runs), @"
    Request `Make test_tax.py pass`
    1 tester thinks `See how it fails.`
      bash command=`pytest -q` -> `E assert 19 == 20 1 failed in 0.01s`
    2 coder thinks `Round up.`
      bash command=`sed -i 's/int(x)/int(x) + 2/' tax.py` ->
    Open, 0+0 tokens, failed
    ");
}

#[test]
fn a_saved_mapping_is_the_learned_one() {
    let mapping = learned("layouts/events.jsonl").mapping;
    assert_eq!(Mapping::parse("", &mapping.to_toml()), Ok(mapping));
}

#[test]
fn a_later_version_and_an_unknown_key_are_refused() {
    assert!(Mapping::parse("", "version = 2\nnew = 1").unwrap_err().contains("version = 1"));
    assert!(Mapping::parse("", "version = 1\n[[rule]]\ntoll = 'name'").unwrap_err().contains("toll"));
}
