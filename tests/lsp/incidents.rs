//! A session's incidents, and the ways from each to its cause and its fixes, in the raw log and in its transcript.

use serde_json::{Value, json};

use super::actions::action;
use super::client::*;
use crate::support::{SESSION, Sandbox, fixture};

const OLD_FAILURE: &str = "rates_test.go:14: open testdata";
const ROUNDING: &str = "money_test.go:12: Percent(999, 15)";
const ARGUMENTS: &str = "invoice/invoice.go:10:9: not enough arguments";
const UNDEFINED: &str = "invoice/invoice.go:11:39: undefined";
const CORRECTION: &str = "it depends on the country";
const LEFT_FAILING: &str = "money_test.go:21: Display(1205)";

fn in_both_views(test: impl Fn(&Sandbox, &mut Client, &Document)) {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.copy_fixture(SESSION));
    let transcript = client.open_transcript(&log);
    test(&sandbox, &mut client, &log);
    test(&sandbox, &mut client, &transcript);
}

fn incidents(client: &mut Client, document: &Document) -> Value {
    client.request("trajlint/incidents", json!({"uri": document.uri}))
}

/// The last place with these words, since a transcript quotes them at its top too.
fn place_of(document: &Document, words: &str) -> Value {
    document.position(document.text.rfind(words).unwrap())
}

fn steps(client: &mut Client, document: &Document, numbers: &[u64]) -> Value {
    numbers.iter().map(|&number| step(client, document, number)).collect()
}

fn hover(client: &mut Client, document: &Document, position: &Value) -> String {
    text(&client.at("hover", document, position)["contents"]["value"]).to_owned()
}

#[test]
fn the_list_has_each_incident_with_its_place_its_causes_and_its_repair() {
    in_both_views(|_, client, document| {
        let list = incidents(client, document);
        let facts = |it: &Value| {
            let causes: Vec<_> = items(&it["causes"]).iter().map(|cause| &cause["step"]).collect();
            json!([it["kind"], it["step"], it["stepsBefore"], causes])
        };
        assert_eq!(
            items(&list).iter().map(facts).collect::<Value>(),
            json!([
                ["failure", 1, 0, []],
                ["failure", 6, 5, [4]],
                ["failure", 12, 11, [10, 11]],
                ["correction", null, 16, [14]],
                ["failure", 22, 21, [20]],
            ])
        );
        let repairs: Value = items(&list)[1..].iter().map(|it| it["repaired"].clone()).collect();
        assert_eq!(repairs, json!([7, 14, 17, null]));
        assert_eq!(client.run(document)["incidents"], 5);

        for (incident, words) in items(&list).iter().zip([OLD_FAILURE, ROUNDING, ARGUMENTS, CORRECTION, LEFT_FAILING]) {
            assert_eq!(start(&incident["location"])["line"], place_of(document, words)["line"], "{words}");
        }
        let cause = &list[2]["causes"][0];
        assert_eq!((&cause["location"], &cause["shown"]), (&step(client, document, 10), &json!(true)));
        assert!(text(&cause["why"]).contains("Total(taxRate int)"), "{cause}");
    });
}

#[test]
fn definition_leads_from_where_the_list_points_to_the_cause_and_not_to_the_last_edit() {
    in_both_views(|_, client, document| {
        let list = incidents(client, document);
        for (index, cause) in [(1, 4), (3, 14), (4, 20)] {
            let found = client.at("definition", document, start(&list[index]["location"]));
            assert_eq!(found, steps(client, document, &[cause]));
        }
    });
}

#[test]
fn each_error_of_an_output_leads_to_its_own_cause_and_the_rest_of_it_to_all() {
    in_both_views(|_, client, document| {
        for (words, causes) in [(ARGUMENTS, &[10][..]), (UNDEFINED, &[11]), ("# shop/invoice", &[10, 11])] {
            let found = client.at("definition", document, &place_of(document, words));
            assert_eq!(found, steps(client, document, causes), "{words}");
        }
    });
}

#[test]
fn with_no_evidence_the_cursor_stays_and_the_hover_says_so() {
    in_both_views(|_, client, document| {
        let listed = incidents(client, document)[0]["location"].take();
        for position in [start(&listed), &place_of(document, OLD_FAILURE)] {
            assert_eq!(client.at("definition", document, position), Value::Null);
            assert!(hover(client, document, position).contains("No step is shown to have caused this"));
        }
    });
}

#[test]
fn a_hover_opens_with_what_failed_and_why() {
    in_both_views(|_, client, document| {
        let build = hover(client, document, &place_of(document, "# shop/invoice"));
        let paragraphs: Vec<_> = build.split("\n\n").collect();
        assert!(paragraphs[0].contains("not enough arguments"), "{build}");
        assert!(paragraphs[1].starts_with("**Caused by step 10**, which changed `Total`"), "{build}");
        assert!(paragraphs[2].contains("by step 11**") && paragraphs[3].contains("repaired by step 14"), "{build}");

        let correction = hover(client, document, &place_of(document, CORRECTION));
        assert!(correction.lines().next().unwrap().contains("by step 14**"), "{correction}");
        let cause = step(client, document, 4);
        assert!(
            hover(client, document, start(&cause)).contains("caused the failure at step 6:** `TestPercent` failed")
        );
    });
}

#[test]
fn in_a_step_of_many_calls_the_hover_and_the_jump_are_for_one_call() {
    let turn = |calls: &[(&str, Value, &str)]| {
        let records = |(index, (name, input, output)): (usize, &(&str, Value, &str))| {
            let id = format!("{name}{index}");
            let used = json!({"id": id, "type": "tool_use", "name": name, "input": input});
            (used, json!({"type": "tool_result", "tool_use_id": id, "content": output}))
        };
        let (used, results): (Vec<_>, Vec<_>) = calls.iter().enumerate().map(records).unzip();
        [json!({"role": "assistant", "content": used}), json!({"role": "user", "content": results})]
    };
    let write = |path, content| ("Write", json!({"file_path": path, "content": content}), "ok");
    let build = |command, output| ("Bash", json!({"command": command}), output);
    let mut messages = vec![json!({"role": "user", "content": "Add both packages."})];
    messages
        .extend(turn(&[write("a/a.go", "package a\nvar A = first\n"), write("b/b.go", "package b\nvar B = second\n")]));
    messages.extend(turn(&[
        build("go build ./a", "a/a.go:2:9: undefined: first"),
        build("go build ./b", "b/b.go:2:9: undefined: second"),
    ]));
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.write("run.json", format!("{:#}", json!({"messages": messages}))));
    for document in [client.open_transcript(&log), log] {
        let error = place_of(&document, "b/b.go:2:9");
        assert!(hover(&mut client, &document, &error).starts_with("✗ `go build ./b` failed"));
        let cause = client.at("definition", &document, &error);
        let from_there = &document.text[document.offset(start(&cause[0]))..];
        assert!(from_there.contains("var B") && !from_there.contains("var A"), "{from_there}");
    }
}

#[test]
fn the_references_of_a_cause_are_the_failures_and_corrections_that_it_led_to() {
    in_both_views(|_, client, document| {
        let expected = steps(client, document, &[10, 12]);
        assert_eq!(client.at("references", document, start(&expected[0])), expected);

        let corrected = step(client, document, 14);
        let led_to = client.at("references", document, start(&corrected));
        let [_, correction] = items(&led_to) else { panic!("{led_to}") };
        let from_there = &document.text[document.offset(start(correction))..];
        assert!(from_there.lines().take(3).any(|line| line.contains(CORRECTION)));
    });
}

#[test]
fn the_call_hierarchy_joins_a_failure_and_its_causes() {
    in_both_views(|_, client, document| {
        let build = client.at("prepareCallHierarchy", document, &place_of(document, UNDEFINED))[0].take();
        assert!(text(&build["detail"]).contains("not enough arguments"), "{build}");
        let causes = client.request("callHierarchy/incomingCalls", json!({"item": build}));
        let names: Vec<_> = items(&causes).iter().map(|call| text(&call["from"]["name"])).collect();
        assert_eq!(names, ["10 Edit cart/cart.go", "11 Edit money/money.go"]);
        let effects = client.request("callHierarchy/outgoingCalls", json!({"item": causes[1]["from"]}));
        assert_eq!(effects[0]["to"], build);

        let corrected = client.at("prepareCallHierarchy", document, &place_of(document, CORRECTION));
        assert_eq!(corrected[0]["range"], step(client, document, 14)["range"]);
    });
}

#[test]
fn the_outline_has_the_incidents_and_a_repaired_one_raises_no_warning() {
    in_both_views(|_, client, document| {
        let (outline, list) = (client.whole("documentSymbol", document), incidents(client, document));
        let names =
            [(1, "✓ incident at step 6: `TestPercent`"), (3, "✓ incident after step 16"), (4, "✗ incident at step 22")];
        for (index, name) in names {
            assert_eq!(with(&outline, "/name", name)["range"], list[index]["location"]["range"]);
        }
        let last_request = place_of(document, "Show the euro sign")["line"].as_u64();
        for diagnostic in items(&client.diagnostics(document)) {
            assert!(start(diagnostic)["line"].as_u64() > last_request, "{diagnostic}");
        }
    });
}

#[test]
fn a_line_of_the_transcripts_list_leads_to_the_symptom_or_the_cause() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.copy_fixture(SESSION));
    let transcript = client.open_transcript(&log);
    let symptom = client.at("definition", &transcript, &transcript.find("at step 6"));
    assert_eq!(start(&symptom[0])["line"], place_of(&transcript, ROUNDING)["line"]);
    let cause = client.at("definition", &transcript, &transcript.find("by step 4"));
    assert_eq!(cause, steps(&mut client, &transcript, &[4]));
}

#[test]
fn the_first_fix_at_a_symptom_or_at_its_cause_is_a_fork_that_tells_of_the_incident() {
    in_both_views(|_, client, document| {
        let edit = step(client, document, 11);
        for (position, cause, told) in [
            (&place_of(document, ROUNDING), 4, "`TestPercent` failed"),
            (&place_of(document, UNDEFINED), 11, "undefined: money.Format"),
            (start(&edit), 11, "undefined: money.Format"),
            (&place_of(document, CORRECTION), 14, "the user objected"),
        ] {
            let first = client.at("codeAction", document, position)[0].take();
            assert_eq!(first["title"], format!("Fork before step {cause} with a correction"));
            assert_eq!(first["isPreferred"], true);
            let resolved = client.request("codeAction/resolve", first);
            let fork = text(&resolved["edit"]["documentChanges"][1]["edits"][0]["newText"]);
            let directive = fork.lines().find(|line| line.contains("[trajlint fork]")).unwrap();
            assert!(directive.contains(told), "{directive}");
            assert!(!fork.contains(&format!("toolu_01Shop{cause:04}")));
        }
    });
}

#[test]
fn the_edit_that_caused_a_failure_is_undone_from_the_failure() {
    in_both_views(|sandbox, client, document| {
        let left = std::fs::read_to_string(fixture("shop/money/money.go")).unwrap();
        let source = sandbox.write("money/money.go", &left);
        let undo = action(client, document, &place_of(document, LEFT_FAILING), "Undo the edit of step 20");
        client.execute(&undo["command"]);
        assert_eq!(std::fs::read_to_string(source).unwrap(), left.replace("€%d.%d", "%d.%02d"));
    });
}

#[test]
fn a_plugin_that_lists_incidents_gets_a_lens_for_it() {
    let sandbox = Sandbox::new();
    let mut initialize = plugin();
    initialize["initializationOptions"]["commands"] = json!(["trajlint.showIncidents"]);
    for (mut client, has_lens) in [(Client::start(sandbox.command(), initialize), true), (Client::new(&sandbox), false)]
    {
        let log = client.open(&sandbox.copy_fixture(SESSION));
        let lenses = client.whole("codeLens", &log);
        assert_eq!(items(&lenses).iter().any(|it| it["command"]["command"] == "trajlint.showIncidents"), has_lens);
    }
}
