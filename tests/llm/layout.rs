//! `trajlint format learn --ask`

use serde_json::json;

use super::mock::*;

const LOG: &str = r#"{"z": "q", "w": "List the files."}
{"z": "x", "w": "DB_PASSWORD=hunter2x ls", "api_key": "Zq7Xw2Rt9Lm4"}
{"z": "y", "w": "a.txt \ud83d"}
"#;
const MAPPING: &str = "version = 1\nkeys = ['z']\n[[rule]]\nwhen = {z = 'q'}\nprompt = 'w'\n\
    [[rule]]\nwhen = {z = 'x'}\ncommand = 'w'\n[[rule]]\nwhen = {z = 'y'}\nresult = 'w'";
const ASK: [&str; 8] = ["format", "learn", "odd.jsonl", "--ask", "--provider", "openai", "--model", "mock"];

#[test]
fn a_models_mapping_is_checked_against_the_log_and_then_reads_it() {
    let bench = Bench::new(|asked| {
        says(json!({"mapping": if asked.index == 0 { MAPPING.replace("'x'", "'run'") } else { MAPPING.into() }}))
    });
    bench.sandbox.write("odd.jsonl", LOG);
    assert!(bench.run(&ASK[..3]).stderr.contains("--ask") && bench.requests().is_empty());

    let output = bench.run(&ASK);
    assert!(output.stdout.contains("1 tool call, 1 with a result"), "{}", output.stderr);
    let asked = bench.asked();
    assert!(asked[0].prompt.contains("List the files.") && asked[1].prompt.contains("gives a step"));
    assert!(!asked[0].prompt.contains("hunter2x") && !asked[0].prompt.contains("Zq7Xw2"));
    assert_eq!(bench.run(&["check", "odd.jsonl", "--output-format", "jsonl"]).json_lines()[0]["format"], "odd");
}

#[test]
fn a_mapping_that_does_not_parse_is_not_saved() {
    let bench = Bench::new(|_| says(json!({"mapping": "version = 1\n[[rule]]\ntoll = 'w'"})));
    bench.sandbox.write("odd.jsonl", LOG);
    let output = bench.run(&ASK);
    assert!(output.status == 2 && output.stderr.contains("toll"), "{}", output.stderr);
    assert!(!bench.sandbox.project().join(".trajlint").exists());
}
