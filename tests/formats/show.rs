//! `trajlint show`

use serde_json::json;

use crate::support::Sandbox;

const LOG: &str = "formats/claude-code-stream.jsonl";

#[test]
fn a_step_is_its_action_and_observation() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(LOG);
    let shown = sandbox.run(&["show", LOG, "--step", "2"]).stdout;
    assert!(shown.starts_with("step 2, tester, under step 1"), "{shown}");
    assert!(
        shown.contains("\n  action       Bash\n               pytest -q\n  observation  (exit code 1)\n"),
        "{shown}"
    );
    for number in ["0", "4"] {
        assert!(sandbox.run(&["show", LOG, "--step", number]).stderr.contains("the run has 3 steps"));
    }
}

#[test]
fn the_tree_has_each_subagent_under_its_call() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(LOG);
    let tree = sandbox.run(&["show", LOG, "--tree"]).stdout;
    let depth = |label: &str| tree.lines().find_map(|line| Some(line[..line.find(label)?].chars().count())).unwrap();
    assert!(depth("─ 1 ") < depth("─ tester") && depth("─ tester") < depth("─ 2 "), "{tree}");
}

#[test]
fn long_text_is_shortened_and_none_can_steer_the_terminal() {
    let sandbox = Sandbox::new();
    let lines: String =
        (1..=50).map(|number| format!("\u{1b}[31mline {number}\u{1b}[0m\u{1b}]0;title\u{7}\n")).collect();
    sandbox.write(
        "run.json",
        json!([{"role": "user", "content": lines}, {"role": "assistant", "content": "step 9\nstep 9"}]).to_string(),
    );
    let (short, full) =
        (sandbox.run(&["show", "run.json"]).stdout, sandbox.run(&["show", "run.json", "--full"]).stdout);
    assert!(short.contains("[… 42 more lines]") && short.contains("line 50") && !short.contains("line 25"), "{short}");
    assert!(
        full.contains("line 25")
            && !full.contains(['\u{1b}', '\u{7}'])
            && !full.contains("[31m")
            && !full.contains("\nstep 9")
    );
}

#[test]
fn escape_codes_leave_no_trace() {
    let sandbox = crate::support::Sandbox::new();
    let words = r"\u001b[33mSee\u001b[0m \u001b]8;;file:///x\u001b\\this\u001b]8;;\u001b\\";
    sandbox.write(
        "chat.json",
        format!(r#"[{{"role": "user", "content": "{words}"}}, {{"role": "assistant", "content": "No"}}]"#),
    );
    for command in [&["show"][..], &["show", "--tree"], &["check", "--output-format", "jsonl"]] {
        let output = sandbox.run(&[command, &["chat.json"]].concat()).stdout;
        assert!(output.contains("See this") && !output.contains("33m"), "{output}");
    }
}
