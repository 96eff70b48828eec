//! Starting and stopping, odd frames, and what each kind of client gets.

use serde_json::{Value, json};

use super::client::*;
use crate::support::{DEMO, Sandbox};

#[test]
fn exit_ends_the_process_while_stdin_is_open_and_the_status_says_whether_shutdown_came_first() {
    for (is_shut_down, status) in [(true, 0), (false, 1)] {
        let (_sandbox, mut client, _) = demo();
        if is_shut_down {
            assert_eq!(client.request("shutdown", Value::Null), Value::Null);
        }
        client.notify("exit", Value::Null);
        // `wait` would close it.
        let _stdin = client.server.stdin.take();
        assert_eq!(client.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn shutdown_may_come_with_empty_parameters_and_later_requests_are_refused() {
    let (_sandbox, mut client, log) = demo();
    assert_eq!(client.request("shutdown", json!({})), Value::Null);
    assert_eq!(client.error_code("trajlint/runs", json!({"uri": log.uri})), -32600);
}

#[test]
fn an_error_code_says_whose_fault_it_is() {
    let (_sandbox, mut client, log) = demo();
    assert_eq!(client.error_code("$/noSuch", json!({})), -32601);
    let mut code = |command: &str, argument: Value| {
        client.error_code("workspace/executeCommand", json!({"command": command, "arguments": [argument]}))
    };
    assert_eq!(code("no.such", json!({})), -32602);
    assert_eq!(code("trajlint.server.showStep", json!(1)), -32602);
    assert_eq!(code("trajlint.server.showStep", json!({"uri": log.uri, "run": 9})), -32803);
}

#[test]
fn the_server_goes_when_the_client_does() {
    let (_sandbox, mut client, _) = demo();
    assert_eq!(client.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_frame_that_is_no_json_gets_an_error_and_the_server_goes_on() {
    let (_sandbox, mut client, log) = demo();
    for (body, code) in [(&b"{\"jsonrpc\": "[..], -32700), (b"", -32700), (b"[1]", -32600)] {
        client.send_body(body);
        assert_eq!(client.response(Value::Null)["error"]["code"], code);
    }
    assert!(client.failure("no/such", json!({})).contains("not found"));
    assert_eq!(client.run(&log)["steps"], 9);
}

#[test]
fn text_that_is_no_unicode_is_still_diagnosed() {
    for odd in [&br"\ud83d"[..], b"\xED\xA0\xBD"] {
        let sandbox = Sandbox::new();
        let (mut client, uri) = (Client::new(&sandbox), uri(&sandbox.project().join(DEMO)));
        let document = json!({"uri": uri, "languageId": "jsonl", "version": 1, "text": demo_text()});
        let body = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}})
            .to_string();
        let (before, after) = body.split_once("for ever").unwrap();
        client.send_body(&[before.as_bytes(), odd, after.as_bytes()].concat());
        with(&client.published(&uri)["diagnostics"], "/code", "decisive-step");
    }
}

#[test]
fn ordinary_json_gets_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("trajlint.toml", "nonsense");
    let mut client = Client::new(&sandbox);
    let texts = [
        "",
        "{\"name\": \"a\",\n \"messages\": [1]}",
        "{\"level\": \"info\", \"message\": \"up\"}\n{\"level\": ",
        "[[[",
    ];
    for (index, text) in texts.into_iter().enumerate() {
        let document = client.open(&sandbox.write(format!("{index}.json"), text));
        assert_eq!(client.diagnostics(&document), json!([]));
        assert_eq!(client.told("trajlint/status"), json!({"uri": document.uri, "runs": []}));
        let methods = "hover definition references prepareCallHierarchy codeAction codeLens inlayHint documentSymbol foldingRange documentLink";
        for method in methods.split(' ') {
            assert_eq!(client.at(method, &document, &document.position(0)), Value::Null, "{method} in {text:?}");
        }
    }
    assert_eq!(client.unread, [] as [Value; 0]);
}

#[test]
fn a_plugin_is_told_why_a_file_has_no_runs() {
    let (sandbox, mut client, _) = demo();
    let message = client.failure("trajlint/runs", json!({"uri": uri(&sandbox.project().join("gone.jsonl"))}));
    assert_eq!(message, "gone.jsonl: there is no such file");
}

#[test]
fn uris_are_echoed_as_spelled_and_matched_by_path() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let folder = uri(&sandbox.project());
    let log = client.open_text(&format!("{folder}/[a]%c3%a9%3a.jsonl"), &demo_text());
    with(&client.diagnostics(&log), "/code", "decisive-step");
    let respelled = Document { uri: format!("{folder}/%5Ba%5Dé:.jsonl"), ..log.clone() };
    let run = client.run(&respelled);
    assert_eq!(run["uri"], log.uri);
    let transcript = Document { uri: text(&run["transcript"]).replace(":.jsonl", "%3A.jsonl"), ..log };
    assert_ne!(transcript.uri, run["transcript"]);
    assert_eq!(client.run(&transcript), run);
}

#[test]
fn pasted_text_with_no_file_has_diagnostics_and_a_transcript() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open_text("untitled:Untitled-1", &demo_text());
    with(&client.diagnostics(&log), "/code", "decisive-step");
    assert!(client.open_transcript(&log).text.contains("Step 9"));
}

#[test]
fn columns_are_in_the_unit_that_the_client_offers() {
    let text = demo_text().replace("Exit code 1", "😀é\u{2028} Exit code 1");
    let line = text.lines().find(|line| line.contains('😀')).unwrap();
    let before = &line[..line.find("AttributeError").unwrap()];
    for (offered, column) in [("utf-8", before.len()), ("utf-16", before.encode_utf16().count())] {
        let sandbox = Sandbox::new();
        let mut client =
            Client::start(sandbox.command(), json!({"capabilities": {"general": {"positionEncodings": [offered]}}}));
        assert_eq!(client.offered["positionEncoding"], offered);
        let log = client.open(&sandbox.write(DEMO, &text));
        let diagnostics = client.diagnostics(&log);
        let evidence =
            with(&with(&diagnostics, "/code", "dismissed-failure")["relatedInformation"], "/message", "AttributeError");
        assert_eq!(
            evidence["location"]["range"]["start"],
            json!({"line": log.find("😀")["line"], "character": column})
        );
    }
}

#[test]
fn each_version_is_published_once_and_closing_clears_it() {
    let (_sandbox, mut client, log) = demo();
    let first = client.published(&log.uri);
    assert_eq!(first["version"], 1);
    client.change(&log, 7, json!({"range": {"start": log.position(0), "end": log.position(0)}, "text": "\n"}));
    let second = client.published(&log.uri);
    let line = |published: &Value| published["diagnostics"][0]["range"]["start"]["line"].as_u64().unwrap();
    assert_eq!((&second["version"], line(&second)), (&json!(7), line(&first) + 1));
    client.open_transcript(&log);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": log.uri}}));
    assert_eq!(client.diagnostics(&log), json!([]));
}

#[test]
fn each_edit_of_a_change_applies_to_the_text_that_the_one_before_left() {
    let (_sandbox, mut client, log) = demo();
    let before = client.cause(&log);
    let edit = |line: u32, character: u32, end: u32, text: &str| json!({"range": {"start": {"line": line, "character": character}, "end": {"line": end, "character": 0}}, "text": text});
    let changes = [json!({"text": format!("a\nb\n{}", log.text)}), edit(0, 99, 1, ""), edit(0, 0, 1, "")];
    let document = json!({"uri": log.uri, "version": 2});
    client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    assert_eq!(client.cause(&log), before);
}

#[test]
fn a_client_that_only_pulls_gets_the_same_diagnostics_and_no_pushes() {
    let (sandbox, mut pushed, log) = demo();
    let mut client = Client::start(sandbox.command(), json!({"capabilities": {"textDocument": {"diagnostic": {}}}}));
    assert!(client.offered["diagnosticProvider"].is_object() && pushed.offered["diagnosticProvider"].is_null());
    client.open_text(&log.uri, &log.text);
    let messages = |list: &Value| items(list).iter().map(|it| it["message"].clone()).collect::<Vec<_>>();
    assert_eq!(messages(&client.whole("diagnostic", &log)["items"]), messages(&pushed.diagnostics(&log)));
    client.request("shutdown", Value::Null);
    assert_eq!(client.unread, [] as [Value; 0]);
}

#[test]
fn settings_apply_at_once() {
    let (_sandbox, mut client, log) = demo();
    let settings = json!({"inlayHints": false, "codeLens": false, "outputLines": 4});
    assert!(!client.open_transcript(&log).text.contains("left out"));
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"trajlint": settings}}));
    client.told("workspace/codeLens/refresh");
    assert_eq!([client.whole("inlayHint", &log), client.whole("codeLens", &log)], [Value::Null, Value::Null]);
    assert!(client.open_transcript(&log).text.contains("⋯ 23 lines left out"));
}

#[test]
fn settings_that_are_sent_again_change_nothing() {
    let (_sandbox, mut client, log) = demo();
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"trajlint": {"codeLens": true}}}));
    client.whole("codeLens", &log);
    client.request("shutdown", Value::Null);
    assert!(client.unread.iter().all(|message| message["method"] != "workspace/codeLens/refresh"));
}

#[test]
fn an_invalid_setting_is_reported_and_the_plugin_keeps_its_features() {
    let (sandbox, mut initialize) = (Sandbox::new(), plugin());
    initialize["initializationOptions"]["settings"] = json!({"outputLines": -1});
    let mut client = Client::start(sandbox.command(), initialize);
    assert!(text(&client.told("window/showMessage")["message"]).starts_with("Invalid trajlint settings"));
    let log = client.open(&sandbox.copy_fixture(DEMO));
    assert_eq!(client.told("trajlint/status")["uri"], log.uri);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_returned_on_close() {
    let (sandbox, mut client, _) = demo();
    let status = format!("/proc/{}/status", client.server.id());
    let kilobytes = || -> usize {
        let status = std::fs::read_to_string(&status).unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    let large = demo_text().replacen("import queue", &"# padding\\n".repeat(2_000_000), 1);
    let before = kilobytes();
    let log = client.open_text(&uri(&sandbox.project().join("large.jsonl")), &large);
    client.diagnostics(&log);
    let taken = kilobytes() - before;
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": log.uri}}));
    let is_returned = (0..300).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        kilobytes() < before + taken / 3
    });
    assert!(is_returned, "{before} kB at first, {taken} kB more with the log, {} kB now", kilobytes());
}

#[test]
fn the_flags_that_editors_add_are_accepted() {
    let sandbox = crate::support::Sandbox::new();
    let plain = sandbox.run(&["server"]);
    for flags in [&["server", "--stdio", "--clientProcessId=1"][..], &["server", "--clientProcessId", "1"]] {
        let output = sandbox.run(flags);
        assert_eq!((output.status, &output.stderr), (plain.status, &plain.stderr));
    }
}
