//! The same questions through `trajlint mcp`.

use serde_json::json;

use super::blame::two_sessions;
use super::save;
use crate::fixing::session::Session;
use crate::llm::mcp::Client;
use crate::support::Sandbox;

#[tokio::test]
async fn an_agent_goes_from_a_line_to_its_step_and_back_in_time() {
    let sandbox = Sandbox::new();
    two_sessions(&sandbox);
    let client = Client::start(&sandbox, &[]).await;
    let blame = client.call("blame", json!({"file": "cart.py"})).await.unwrap();
    assert!(blame.starts_with("lines 2, 4-5: path ") && blame.contains("The price includes the margin"), "{blame}");
    assert!(client.call("blame", json!({"file": "cart.py", "lines": "1"})).await.unwrap().starts_with("No log shows"));
    assert!(client.call("blame", json!({"file": "cart.py", "lines": "9"})).await.unwrap_err().contains("no line 9"));

    let found = client.call("search_runs", json!({"text": "margin"})).await.unwrap();
    assert!(found.contains("step 1 message: The price includes the margin."), "{found}");
    let path = found.split('"').nth(1).unwrap();
    let file = client.call("file_at", json!({"path": path, "file": "cart.py", "step": 2, "lines": "2"})).await.unwrap();
    assert_eq!(file, "Exact.\n<notes>\nnet = sum(row.price for row in rows)\n</notes>\n");
    let diff = client.call("net_diff", json!({"path": path, "request": 1})).await.unwrap();
    assert!(
        diff.starts_with("Steps 1 to 3: 1 file changed, 30 tokens in") && diff.contains("\n+    net = sum(row.cost"),
        "{diff}"
    );
}

#[tokio::test]
async fn secrets_and_files_outside_the_project_stay_out_of_reach() {
    let sandbox = Sandbox::new();
    let settings = "DATABASE_PASSWORD = 'tW9zQ4mK7xR2'\nDATABASE_HOST = 'localhost'\n";
    let log = save(&sandbox, "s.jsonl", &Session::new(sandbox.project(), "Set it up").write("settings.py", settings));
    sandbox.write("settings.py", settings);
    sandbox.write("../outside.py", settings);
    let client = Client::start(&sandbox, &[]).await;
    for (tool, arguments) in [
        ("blame", json!({"file": "settings.py"})),
        ("search_runs", json!({"text": "DATABASE_PASSWORD"})),
        ("file_at", json!({"path": log, "file": "settings.py", "step": 1})),
        ("net_diff", json!({"path": log})),
    ] {
        let text = client.call(tool, arguments).await.unwrap();
        assert!(text.contains("DATABASE_PASSWORD") && !text.contains("tW9z"), "{tool}: {text}");
    }
    assert_eq!(client.call("search_runs", json!({"text": "tW9z"})).await.unwrap(), "Nothing was found.\n");
    assert!(
        client
            .call("blame", json!({"file": "../outside.py"}))
            .await
            .unwrap_err()
            .contains("no text file in this project")
    );
}

#[tokio::test]
async fn a_line_that_was_changed_inside_a_private_key_stays_hidden() {
    let sandbox = Sandbox::new();
    let lines: String =
        (10..22).map(|n| format!("MIIEpAIBAAKC{n}Qw7xTz3LmV9bN2cRk5YhJ8dGf4SaP6uEo1iXv0ZqWt7yHnB3\n")).collect();
    let key = format!("-----BEGIN RSA {0}-----\n{lines}-----END RSA {0}-----\n", "PRIVATE KEY");
    sandbox.write("sub/key.pem", key.replace("KC16Qw", "KC16Zz"));
    sandbox.write("key.pem", "another\n");
    let session =
        Session::new(sandbox.project(), "Mend it").read("sub/key.pem", &key).edit("sub/key.pem", "16Qw", "16Zz");
    let log = save(&sandbox, "s.jsonl", &session);
    let client = Client::start(&sandbox, &[]).await;
    let diff = client.call("net_diff", json!({"path": log})).await.unwrap();
    assert!(diff.contains("+++ b/sub/key.pem") && !diff.contains("MIIE"), "{diff}");
    let namesake = client.call("file_at", json!({"path": log, "file": "key.pem", "step": 1})).await;
    assert!(namesake.unwrap_err().contains("only sub/key.pem"));
}
