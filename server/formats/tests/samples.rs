//! What each format's sample gives, however it is saved or converted.

use serde_json::Value;

use super::{fixture, outline, read_at, read_text, samples};
use crate::write;

#[test]
fn every_sample_reads_as_recorded() {
    let mut text = String::new();
    for (path, sample) in samples() {
        let trace = read_at(&path, &sample).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert!(trace.damage.is_empty(), "{path:?}: {:?}", trace.damage);
        let name = path.strip_prefix(fixture("formats")).unwrap().to_string_lossy().replace('\\', "/");
        text += &format!("# {name} ({})\n{}\n", trace.format, outline(&trace.runs));
    }
    insta::assert_snapshot!(text);
}

#[test]
fn every_built_in_format_has_a_sample() {
    let sampled: Vec<_> = samples().iter().map(|(path, text)| read_at(path, text).unwrap().format).collect();
    assert_eq!(crate::built_in().find(|id| !sampled.iter().any(|it| it == id)), None);
}

#[test]
fn labels_and_reference_solutions_never_reach_a_run() {
    let labelled: Vec<_> = samples().into_iter().filter(|(_, text)| text.contains("LABEL")).collect();
    assert_eq!(labelled.len(), 3);
    for (path, text) in labelled {
        assert!(!format!("{:?}", read_at(&path, &text).unwrap().runs).contains("LABEL"), "{path:?}");
    }
}

fn with_keys_reversed(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            members.iter().rev().map(|(key, value)| (key.clone(), with_keys_reversed(value))).collect()
        }
        Value::Array(items) => items.iter().map(with_keys_reversed).collect(),
        _ => value.clone(),
    }
}

#[test]
fn every_ordinary_way_of_saving_gives_the_same_runs() {
    for (path, text) in samples() {
        let records: Vec<Value> = serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect();
        let each = |save: fn(&Value) -> String| records.iter().map(save).collect::<Vec<_>>().join("\n");
        let ways = [
            ("a byte order mark", format!("\u{feff}{text}")),
            ("CRLF", text.replace('\n', "\r\n")),
            ("CR", text.replace('\n', "\r")),
            ("blank lines", format!("\n \n{}", text.replace('\n', "\n\n"))),
            ("compact", each(Value::to_string)),
            ("pretty", each(|record| format!("{record:#}"))),
            ("keys reversed", each(|record| with_keys_reversed(record).to_string())),
            ("escaped slashes", each(Value::to_string).replace('/', "\\/")),
            ("trailing commas", each(|record| format!("{record:#}")).replace("\n}", ",\n}")),
            ("whole numbers with a point", each(Value::to_string).replace("code\":1", "code\":1.0")),
            ("one array", format!("{:#}", Value::from(records.clone()))),
        ];
        let clean = read_at(&path, &text).unwrap();
        for (way, saved) in ways {
            let trace = read_at(&path, &saved).unwrap_or_else(|error| panic!("{path:?}, {way}: {error}"));
            assert_eq!((&trace.format, outline(&trace.runs)), (&clean.format, outline(&clean.runs)), "{path:?}, {way}");
            assert!(trace.damage.is_empty(), "{path:?}, {way}: {:?}", trace.damage);
        }
    }
}

#[test]
fn a_converted_run_reads_back_the_same() {
    for (path, text) in samples() {
        for run in read_at(&path, &text).unwrap().runs {
            let targets = [
                ("atif", write::atif(&run)),
                ("messages", write::messages(&run)),
                ("agentdebugx", write::agentdebugx(&run)),
            ];
            for (format, converted) in targets {
                let trace =
                    read_text(&converted.to_string()).unwrap_or_else(|error| panic!("{path:?}, {format}: {error}"));
                assert_eq!((&*trace.format, outline(&trace.runs)), (format, outline(&[&*run])), "{path:?}");
            }
        }
    }
}
