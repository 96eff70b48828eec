//! Trace text stays text, in whatever the editor renders.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use super::client::*;
use crate::support::Sandbox;

const PIECES: [&str; 22] = [
    "[a](command:b)",
    "![a](b.png)",
    "<img src=a>",
    "<https://a.invalid>",
    "https://a.invalid",
    "www.a.invalid",
    "[a]: b",
    "`",
    "``",
    "```",
    "~~~",
    "\n",
    "\n\n",
    "\r",
    "    ",
    "\\",
    "\u{1b}[31m",
    "\u{1b}]8;;a\u{7}",
    "\u{2028}",
    "\u{202e}",
    "\u{9b}",
    "a",
];

/// A failed run with `planted` wherever a trace holds free text.
fn run_with(planted: &str) -> String {
    let step = |tool: &str, input: Value, output: String| {
        let call = json!({"type": "tool_use", "id": "1", "name": tool, "input": input});
        let said = json!([{"type": "thinking", "thinking": planted}, {"type": "text", "text": planted}, call]);
        let result = json!([{"type": "tool_result", "tool_use_id": "1", "content": output}]);
        format!("{}\n{}\n", json!({"role": "assistant", "content": said}), json!({"role": "user", "content": result}))
    };
    let edit = json!({"file_path": format!("{planted}.py"), "old_string": planted, "new_string": format!("{planted}\n{planted}")});
    [
        format!("{}\n", json!({"role": "user", "content": format!("Fix it. {planted}")})),
        step("Bash", json!({"command": "pytest"}), "1 passed in 0.1s".to_owned()),
        step(planted, json!({planted: planted}), planted.to_owned()),
        step("Edit", edit, planted.to_owned()),
        step(
            "Bash",
            json!({"command": format!("pytest # {planted}")}),
            format!("E   KeyError: {planted}\n1 failed in 0.1s"),
        ),
        format!("{}\n", json!({"role": "assistant", "name": planted, "content": format!("All tests pass {planted}")})),
    ]
    .concat()
}

#[track_caller]
pub fn assert_inert(markdown: &str) {
    let is_invisible = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{2028}' | '\u{202e}');
    assert!(!markdown.contains(is_invisible), "{markdown:?}");
    let mut is_in_code = false;
    for (event, range) in Parser::new_ext(markdown, Options::all()).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_) => {
                panic!("{event:?} in\n{markdown}")
            }
            Event::Start(tag) => is_in_code = matches!(tag, Tag::CodeBlock(_)),
            // Editors make links of bare addresses, which this parser does not.
            Event::Text(_) if !is_in_code => {
                let source = &markdown[markdown.floor_char_boundary(range.start.saturating_sub(1))..range.end];
                assert!(
                    !source.replace("\\://", "").contains("://") && !source.contains("www."),
                    "{source} in\n{markdown}"
                );
            }
            _ => {}
        }
    }
}

/// A transcript is no Markdown, so only control characters could act in it.
pub fn assert_plain(text: &str) {
    assert!(!text.contains(|it: char| it.is_control() && !matches!(it, '\n' | '\t')), "{text}");
}

#[test]
fn no_mix_of_markup_becomes_a_link_an_image_or_html() {
    let sandbox = Sandbox::new();
    let client = std::cell::RefCell::new(Client::new(&sandbox));
    let config = Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let mixes = prop::collection::vec(prop::sample::select(&PIECES[..]), 1..8);
    let outcome = TestRunner::new(config).run(&mixes, |pieces| {
        let client = &mut *client.borrow_mut();
        let log = client.open_text(&uri(&sandbox.project().join("[a](b) <c>.jsonl")), &run_with(&pieces.concat()));
        assert_plain(&client.open_transcript(&log).text);
        for line in 0..log.text.lines().count() {
            assert_inert(text(&client.at("hover", &log, &json!({"line": line, "character": 0}))["contents"]["value"]));
        }
        let plain = [
            client.whole("diagnostic", &log),
            client.whole("inlayHint", &log),
            client.whole("codeLens", &log),
            client.whole("documentSymbol", &log),
        ];
        assert!(!json!(plain).to_string().contains("\\u001b"));
        client.unread.clear();
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_notice_holds_no_link() {
    let (sandbox, mut client, _) = demo();
    let message = client.failure("trajlint/runs", json!({"uri": uri(&sandbox.project().join("[a](command:b)"))}));
    assert!(message.starts_with("[a] (command:b)"), "{message}");
}

#[test]
fn a_path_in_the_trace_is_no_link_if_it_leaves_the_project() {
    let sandbox = Sandbox::new();
    let outside = sandbox.home().join("notes.py");
    std::fs::write(&outside, "").unwrap();
    let mut client = Client::new(&sandbox);
    for path in [outside.to_str().unwrap().replace('\\', "/"), "../home/notes.py".to_owned()] {
        let log = client.open_text(
            &uri(&sandbox.project().join("run.jsonl")),
            &demo_text().replace("/home/dev/dbpool/src/pool.py", &path),
        );
        assert_eq!(client.whole("documentLink", &log), json!([]));
    }
}
