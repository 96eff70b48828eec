//! Each kind of damage: what is kept, and which bytes are reported.

use serde_json::{Value, json};
use trajlint_model::DamageKind::{self, *};

use super::{fixture, read_text};

/// A Claude Code record whose parent is the one before it.
fn record(number: usize, role: &str, content: Value) -> String {
    let parent = (number > 1).then(|| format!("r{}", number - 1));
    let message = json!({"id": format!("m{number}"), "content": content});
    json!({"parentUuid": parent, "uuid": format!("r{number}"), "sessionId": "s", "type": role, "message": message})
        .to_string()
}

fn call(number: usize) -> String {
    record(number, "assistant", json!([{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}]))
}

fn result(number: usize, content: Value) -> String {
    record(number, "user", json!([{"type": "tool_result", "tool_use_id": "t", "content": content}]))
}

/// How Claude Code records a request that the API refused.
fn refusal(number: usize, words: &str) -> String {
    let text = json!([{"type": "text", "text": format!("API Error: 400 {words}")}]);
    record(number, "assistant", text).replace(r#""message":{"#, r#""message":{"model":"<synthetic>","#)
}

fn session() -> [String; 4] {
    [record(1, "user", json!("List")), call(2), result(3, json!("a.txt")), record(4, "assistant", json!("Done"))]
}

/// `expected` has each report's kind and how its bytes open.
#[track_caller]
fn check(lines: &[&str], steps: usize, expected: &[(DamageKind, &str)]) {
    let text = lines.join("\n");
    let trace = read_text(&text).unwrap();
    let found: Vec<_> = trace.damage.iter().map(|damage| (damage.kind, &text[damage.span.range()])).collect();
    let agrees = found.iter().zip(expected).all(|(found, wanted)| found.0 == wanted.0 && found.1.starts_with(wanted.1));
    assert!(agrees && found.len() == expected.len(), "{found:?}");
    assert_eq!(trace.runs[0].steps.len(), steps);
}

#[test]
fn a_call_without_a_result_is_damage_once_the_api_refuses_it() {
    let [prompt, call, ..] = &session();
    check(&[prompt, call], 1, &[]);
    let stop = &record(3, "user", json!("Stop"));
    check(&[prompt, call, stop], 1, &[]);
    check(&[prompt, call, stop, &refusal(4, "overloaded")], 1, &[]);
    let refused = &refusal(4, "`tool_use` ids were found without `tool_result` blocks");
    check(&[prompt, call, stop, refused], 1, &[(UnansweredCall, r#"{"type":"tool_use""#)]);
    check(&[prompt, call, stop, refused, &record(5, "assistant", json!("Fine now"))], 2, &[]);
}

#[test]
fn a_file_that_is_scanned_on_another_thread_loses_no_record_and_no_report() {
    let mut lines: Vec<_> = (1..=600).map(|number| record(number, "assistant", json!("x".repeat(3000)))).collect();
    lines.insert(400, "a banner".into());
    lines.push(r#"{"half"#.into());
    check(&Vec::from_iter(lines.iter().map(String::as_str)), 600, &[(StrayText, "a banner"), (CutEnd, r#"{"half"#)]);
}

#[test]
fn a_result_with_no_call() {
    let (prompt, orphan) = (&session()[0], &result(2, json!("denied")));
    check(&[prompt, orphan], 0, &[]);
    check(&[prompt, orphan, &refusal(3, "unexpected `tool_use_id`")], 0, &[(OrphanResult, r#"{"type":"tool_result""#)]);
}

#[test]
fn a_parent_that_is_not_there() {
    let [prompt, call, result, _] = &session();
    check(&[prompt, call, result, &record(9, "assistant", json!("Done"))], 2, &[(DanglingParent, "\"r8\"")]);
}

#[test]
fn half_of_an_emoji() {
    let [prompt, call, result, reply] = &session();
    let (call, result) =
        (call.replace("\"ls\"", r#""ls \ud83d""#), result.replace("a.txt", r"\ud83d\ude00 \\ud83d \ud83d"));
    check(&[prompt, &call, &result, reply], 2, &[(LoneSurrogate, r"\ud83d"), (LoneSurrogate, r"\ud83d")]);
}

#[test]
fn empty_text_is_damage_once_the_api_refuses_it_and_empty_thinking_never() {
    let (prompt, reply) = (&session()[0], |block| record(2, "assistant", json!([block])));
    let (blank, refused) =
        (&reply(json!({"type": "text", "text": "\n\n"})), &refusal(3, "text content blocks must be non-empty"));
    check(&[prompt, blank], 1, &[]);
    check(&[prompt, blank, refused], 1, &[(EmptyTextBlock, r#"{"type":"text""#)]);
    check(&[prompt, &reply(json!({"type": "thinking", "thinking": "", "signature": "c2ln"})), refused], 1, &[]);
}

#[test]
fn an_image_too_wide_among_many_or_too_heavy() {
    let [prompt, call, ..] = &session();
    let image = |data: &str| json!({"source": {"data": data}, "type": "image"});
    let among = |others: usize| {
        let mut images = vec![image("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAQAAAA="); others];
        images.push(image("iVBORw0KGgoAAAANSUhEUgAACHIAAAFCCAYAAAA="));
        result(3, images.into())
    };
    check(&[prompt, call, &among(19)], 1, &[]);
    check(&[prompt, call, &among(20)], 1, &[(OversizedImage, r#"{"source":{"data":"iVBORw0KGgoAAAANSUhEUgAACH"#)]);
    check(&[prompt, call, &among(20), r#"{"type":"system","subtype":"compact_boundary"}"#], 1, &[]);
    check(&[prompt, call, &result(3, json!([image(&"A".repeat(6 << 20))]))], 1, &[(OversizedImage, "{")]);
}

#[test]
fn a_shared_line_is_damage_only_if_a_resume_would_miss_it() {
    let [prompt, call, result, reply] = &session();
    let (note, spoiled) = (r#"{"type":"summary"}"#, &format!(r#"{call}{{"type":"summary"}}"#));
    check(&[prompt, &note.repeat(2), call, result, reply], 2, &[]);
    check(&[prompt, spoiled, call, result, reply], 2, &[]);
    check(&[prompt, spoiled, result, reply], 2, &[(JoinedRecords, note)]);
    let said = r#"{"type":"response_item","payload":{"type":"message","role":"assistant","content":"Done"}}"#;
    let count = r#"{"type":"event_msg","payload":{"type":"token_count"}}"#;
    check(&[said, &count.repeat(2)], 1, &[]);
    check(&[count, &format!("{count}{said}")], 1, &[(JoinedRecords, said)]);
}

#[test]
fn records_that_were_spliced() {
    let [prompt, call, result, reply] = &session();
    check(&[prompt, &format!("{}{call}", &reply[..40]), result, reply], 2, &[(BrokenRecord, &reply[..40])]);
    check(&[prompt, &format!("{call}{result}"), reply], 2, &[(JoinedRecords, result)]);
    check(&[prompt, &format!("\0\0\0{call}"), result, reply], 2, &[(StrayText, "\0\0\0")]);
}

#[test]
fn banners_and_a_half_written_last_line() {
    let [prompt, call, result, reply] = &session();
    check(
        &["[info] starting", "warning: {old}", prompt, call, result, reply],
        2,
        &[(StrayText, "[info] starting\nwarning")],
    );
    check(&[prompt, call, result, &reply[..50]], 1, &[(CutEnd, &reply[..50])]);
}

#[test]
fn odd_but_whole_records_are_no_damage() {
    let [prompt, call, result, reply] = &session();
    let (separated, not_a_number) =
        (result.replace("a.txt", "a\u{2028}b\u{2029}"), r#"{"type":"cost","usd":NaN,"low":-Infinity}"#);
    check(&[prompt, call, &separated, not_a_number, reply], 2, &[]);
}

#[test]
fn a_fork_that_repeats_records_under_other_ids_shows_each_step_once() {
    let [prompt, call, result, reply] = &session();
    let forked = |record: &str| record.replace(r#""sessionId":"s""#, r#""sessionId":"f""#);
    check(&[prompt, call, result, &forked(&call.replace("\"r1\"", "null")), &forked(result), &forked(reply)], 2, &[]);
}

#[test]
fn a_document_that_is_cut_short_keeps_its_whole_steps() {
    for (name, at, steps) in
        [("swe-agent.traj", "end_of_edit", 2), ("messages-openai.json", "All tests", 2), ("rootse.json", "<file>", 3)]
    {
        let text = std::fs::read_to_string(fixture(&format!("formats/{name}"))).unwrap();
        check(&[&text[..text.find(at).unwrap()]], steps, &[(CutEnd, "")]);
    }
}

#[test]
fn a_run_whose_other_part_is_missing() {
    let text = std::fs::read_to_string(fixture("formats/harbor/agent/trajectory.json")).unwrap();
    check(&[&text], 1, &[(MissingFile, "\"trajectory.cont-1.json\"")]);
    let fork = r#"{"type":"session_meta","payload":{"id":"b","history_base":{"thread_id":"a"}}}"#;
    let reply = r#"{"type":"response_item","payload":{"type":"message","role":"assistant","content":"Done"}}"#;
    check(&[fork, reply], 1, &[(MissingFile, r#"{"thread_id""#)]);
}
