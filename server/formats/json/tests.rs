use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use trajlint_model::DamageKind::{self, *};

use super::*;

fn records(text: &str) -> (Vec<String>, Vec<(DamageKind, &str)>) {
    let mut records = Records::new(&Source::new(FileId::MAIN, "", text.to_owned()));
    let found = records.by_ref().map(|document| rebuilt(document.root()).to_string()).collect();
    (found, records.damage.iter().map(|damage| (damage.kind, &text[damage.span.range()])).collect())
}

fn rebuilt(node: Node) -> Value {
    if node.is_object() {
        node.members().map(|(key, value)| (trajlint_model::unescape(key), rebuilt(value))).collect()
    } else if node.is_array() {
        node.items().map(rebuilt).collect()
    } else if node.is_string() {
        node.text().decode().into()
    } else {
        serde_json::from_str(node.raw()).unwrap_or_default()
    }
}

#[test]
fn every_framing_gives_the_same_records() {
    for text in ["{\"a\":1}\n{\"a\":2}", "\u{feff}{\"a\":1}\r\n\r\n{\n \"a\": 2\n}\r\n", "[{\"a\":1},\n {\"a\":2}]"] {
        assert_eq!(records(text), (vec![r#"{"a":1}"#.to_owned(), r#"{"a":2}"#.to_owned()], vec![]), "{text}");
    }
}

#[test]
fn whole_records_survive_damage() {
    let cases = [
        ("[INFO] hi\nthere\n{\"a\":1}\n{\"a\":2}", StrayText, "[INFO] hi\nthere"),
        ("{\"a\":1}\n\0\0{\"a\":2}", StrayText, "\0\0"),
        ("{\"a\":1}{\"a\":2}", JoinedRecords, "{\"a\":2}"),
        ("{\"a\":1}\n{\"b\":\"cu{\"a\":2}\n", BrokenRecord, "{\"b\":\"cu"),
        ("{\"a\":1}\n{\"a\":{\"a\":2}\n", BrokenRecord, "{\"a\":"),
        ("{\"b\":[\n{\"a\":1}\n{\"a\":2}", BrokenRecord, "{\"b\":["),
        ("{\"a\":1}\n{\"a\":2}\n{\"b\":{\"c\":3}", CutEnd, "{\"b\":{\"c\":3}"),
        ("[\n {\"a\":1},\n {\"b\":oops},\n {\"a\":2}\n]", BrokenRecord, "{\"b\":oops},"),
    ];
    for (text, kind, skipped) in cases {
        assert_eq!(records(text), (vec![r#"{"a":1}"#.to_owned(), r#"{"a":2}"#.to_owned()], vec![(kind, skipped)]));
    }
}

#[test]
fn a_cut_document_keeps_its_whole_items() {
    let (found, damage) = records(r#"{"runs":[{"steps":[{"a":NaN},{"a":2,"b":["x","y"#);
    assert_eq!((&*found[0], damage[0].0), (r#"{"runs":[{"steps":[{"a":null}]}]}"#, CutEnd));
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth: usize| format!("{{\"a\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert_eq!((records(&nested(DEPTH_LIMIT)).0.len(), records(&nested(DEPTH_LIMIT + 1)).0.len()), (1, 0));
}

#[test]
fn times_come_in_any_unit() {
    let text = r#"["2026-01-01T01:00:00+01:00", "2026-01-01T00:00:00.000", 1767225600.0, "1767225600000000000"]"#;
    let document = Document::embedded(&text.into()).unwrap();
    assert_eq!(document.root().items().map(Node::time).collect::<Vec<_>>(), [Some(1_767_225_600_000); 4]);
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = || r#"[a\\"\n{}\[,:é😀]{0,50}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map_into(),
        any::<i64>().prop_map_into(),
        text().prop_map_into()
    ];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        let object = prop::collection::vec((text(), inner.clone()), 0..5).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..5).prop_map_into(), object]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn agrees_with_serde_json(value in any_value(), is_pretty: bool, cut in 0usize..400) {
        let value = serde_json::json!({ "value": value });
        let text = if is_pretty { format!("{value:#}") } else { value.to_string() };
        prop_assert_eq!(records(&text), (vec![value.to_string()], vec![]));
        let cut = &text[..text.floor_char_boundary(cut + 1)];
        prop_assert_eq!(records(cut).1.is_empty(), cut == text);
    }
}
