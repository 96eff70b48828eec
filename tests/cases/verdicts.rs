//! Confirming, and how a verdict sticks.

use serde_json::Value;

use super::{cases, confirmed_step, diagnosis, exported, log, refusal};
use crate::support::{DEMO, Sandbox, fixture};

const STEPS: [(&str, &str); 3] = [("ls", "app.py"), ("cat app.py", "print(1)"), ("python app.py", "1")];

#[test]
fn a_verdict_is_confirmed_then_moved_then_forgotten() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    let offline = diagnosis(&sandbox, &[DEMO]);
    assert!(!sandbox.home().join("trajlint").exists(), "checking stores nothing");

    cases(&sandbox, &["confirm", DEMO]);
    assert_eq!(confirmed_step(&sandbox, &[DEMO]), offline["candidates"][0]["step"].as_u64());

    cases(&sandbox, &["confirm", DEMO, "--step", "2", "--reason", "it searched too little", "--mode", "misread-task"]);
    assert_eq!(confirmed_step(&sandbox, &[DEMO]), Some(2));
    assert!(sandbox.run(&["check", DEMO]).stdout.contains("2 of 9: it searched too little (understanding, confirmed)"));
    let [case] = &exported(&sandbox)[..] else { panic!("one failure is one case") };
    assert_eq!(case["revision"], 2);

    cases(&sandbox, &["forget", &case["id"].as_str().unwrap()[..6]]);
    assert_eq!(diagnosis(&sandbox, &[DEMO]), offline);
}

#[test]
fn it_follows_a_log_that_grows_from_any_line() {
    let whole = std::fs::read_to_string(fixture(DEMO)).unwrap();
    for (end, _) in whole.match_indices('\n').skip(1) {
        let sandbox = Sandbox::new();
        sandbox.write("early.jsonl", &whole[..=end]);
        cases(&sandbox, &["confirm", "early.jsonl", "--step", "1"]);
        sandbox.write("elsewhere/later.jsonl", &whole);
        assert_eq!(confirmed_step(&sandbox, &["elsewhere/later.jsonl"]), Some(1), "cut at byte {end}");
    }
}

#[test]
fn it_survives_reformatting_and_sticks_to_no_other_run() {
    let sandbox = Sandbox::new();
    let original = log("Fix it", &STEPS);
    sandbox.write("a.json", &original);
    cases(&sandbox, &["confirm", "a.json", "--step", "2"]);
    let shows = |text: String| {
        sandbox.write("a.json", text);
        confirmed_step(&sandbox, &["a.json"])
    };
    assert_eq!(shows(format!("{:#}", original.parse::<Value>().unwrap())), Some(2));
    assert_eq!(shows(log("Fix that", &STEPS)), None);
    assert_eq!(shows(log("Fix it", &STEPS[..2])), None);
    assert_eq!(shows(original.replace("python app.py", "python3 app.py")), None);
    assert_eq!(shows(original.replace("print(1)", "print(2)")), None);
}

#[test]
fn a_fork_and_a_run_that_has_since_passed_show_no_verdict() {
    let sandbox = Sandbox::new();
    let original = log("Fix it", &STEPS);
    sandbox.write("a.json", &original);
    cases(&sandbox, &["confirm", "a.json", "--step", "2"]);
    assert_eq!(confirmed_step(&sandbox, &["a.json", "--outcome", "failed"]), Some(2));
    assert_eq!(diagnosis(&sandbox, &["a.json", "--outcome", "passed"]), Value::Null);
    let history = original.strip_suffix("]}").unwrap();
    sandbox.write("fork.json", history.to_owned() + r#",{"role":"user","content":"[trajlint fork] Go on."}]}"#);
    assert_eq!(sandbox.run(&["check", "fork.json", "--output-format", "jsonl"]).json_lines()[0]["steps"], 3);
    assert_eq!(confirmed_step(&sandbox, &["fork.json"]), None);
}

#[test]
fn each_episode_of_a_session_has_its_own_case() {
    let sandbox = Sandbox::new();
    let turn = |role, text| serde_json::json!({"role": role, "content": text});
    let chat = [turn("user", "One?"), turn("assistant", "2"), turn("user", "Three?"), turn("assistant", "4")];
    sandbox.write("chat.json", serde_json::json!({"messages": chat}).to_string());
    for step in ["1", "2", "2"] {
        cases(&sandbox, &["confirm", "chat.json", "--step", step]);
    }
    assert_eq!(exported(&sandbox).len(), 2);
    assert_eq!(sandbox.run(&["check", "chat.json"]).stdout.matches("confirmed)").count(), 2);
}

#[test]
fn blaming_the_verifier_blames_no_step() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    cases(&sandbox, &["confirm", DEMO, "--blame", "verifier", "--reason", "test_close is flaky"]);
    let shown = sandbox.run(&["check", DEMO]).stdout;
    assert!(shown.contains("no step is at fault: test_close is flaky (verifier fault, confirmed)"), "{shown}");
    assert!(!shown.contains("decisive step"), "{shown}");
}

#[test]
fn bad_requests_are_explained_and_store_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", log("Fix it", &STEPS));
    assert!(refusal(&sandbox, &["confirm", "a.json"]).contains("no verdict to confirm"));
    assert!(refusal(&sandbox, &["confirm", "a.json", "--step", "4"]).contains("no step 4: the run has 3"));
    assert!(refusal(&sandbox, &["confirm", "a.json", "--step", "0"]).contains("numbered from 1"));
    assert!(refusal(&sandbox, &["confirm", "a.json", "--step", "1", "--mode", "odd"]).contains("no mode \"odd\""));
    assert!(refusal(&sandbox, &["forget", ""]).contains("no case"));
    assert_eq!(cases(&sandbox, &["list"]), "");
}

#[test]
fn no_secret_is_stored_whole_cut_or_unnamed() {
    let sandbox = Sandbox::new();
    let (key, password) = (format!("ghp_{}", "Zq7".repeat(12)), "Tr0ub4dor-and-3");
    let command = format!("deploy --target production-cluster-in-the-west {key}");
    let steps = [("cat .env", &*format!("DB_PASSWORD={password}")), (&command, &format!("refused {password}"))];
    sandbox.write("a.json", log(&format!("Deploy with {key}"), &steps));
    cases(&sandbox, &["confirm", "a.json", "--step", "2", "--fix", &format!("Do not use {key}")]);
    let stored = std::fs::read_to_string(stored_file(&sandbox)).unwrap();
    assert!(stored.contains("production-cluster") && !stored.contains("Zq7Z") && !stored.contains("Tr0ub"), "{stored}");
}

#[test]
fn a_damaged_case_is_named_and_neither_stops_a_check_nor_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    cases(&sandbox, &["confirm", DEMO]);
    let file = stored_file(&sandbox);
    std::fs::write(&file, r#"{"version":2}"#).unwrap();
    assert_eq!(diagnosis(&sandbox, &[DEMO])["origin"]["kind"], "offline");
    for command in [&["list"][..], &["export"], &["confirm", DEMO]] {
        assert!(refusal(&sandbox, command).contains(".json: it has format version 2"));
    }
    assert_eq!(std::fs::read_to_string(file).unwrap(), r#"{"version":2}"#);
}

#[test]
fn processes_that_write_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    std::thread::scope(|scope| {
        for index in 0..8 {
            let (sandbox, own) = (&sandbox, format!("{index}.json"));
            sandbox.write(&own, log(&own, &STEPS));
            scope.spawn(move || {
                cases(sandbox, &["confirm", DEMO]);
                cases(sandbox, &["confirm", &own, "--step", "1"]);
                cases(sandbox, &["export", "team.jsonl"]);
            });
        }
    });
    let bundle = std::fs::read_to_string(sandbox.project().join("team.jsonl")).unwrap();
    assert_eq!((bundle.lines().count(), bundle.matches(r#""revision":8"#).count()), (9, 1));
}

#[test]
fn cases_are_labels_for_eval_wherever_their_logs_are() {
    let sandbox = Sandbox::new();
    let path = sandbox.copy_fixture(DEMO);
    cases(&sandbox, &["confirm", DEMO, "--step", "2"]);
    sandbox.write("labels.jsonl", cases(&sandbox, &["labels"]));
    let table = sandbox.run(&["eval", "labels.jsonl"]).stdout;
    // The ranker is scored, not the stored verdict.
    assert!(table.lines().any(|row| row.contains("exact") && row.contains("0/1")), "{table}");

    sandbox.write("archive/moved.jsonl", std::fs::read(&path).unwrap());
    sandbox.write("archive/other.json", log("Fix it", &STEPS));
    std::fs::remove_file(path).unwrap();
    assert!(sandbox.run(&["cases", "labels"]).stderr.contains("was not found"));
    let [label] = &sandbox.run(&["cases", "labels", "archive"]).json_lines()[..] else { panic!("one is confirmed") };
    assert!(label["file"].as_str().unwrap().ends_with("moved.jsonl") && label["step"] == 2);
}

#[test]
fn weights_trained_on_cases_change_the_verdict_of_a_new_run() {
    let sandbox = Sandbox::new();
    let write = |name: &str| sandbox.write(name, log(name, &STEPS));
    let verdict = || diagnosis(&sandbox, &["new.json", "--outcome", "failed"])["candidates"][0]["step"].clone();
    write("new.json");
    let taught = if verdict() == 1 { 3 } else { 1 };
    for name in (0..30).map(|index| format!("{index}.json")) {
        write(&name);
        cases(&sandbox, &["confirm", &name, "--step", &taught.to_string()]);
    }
    sandbox.write("labels.jsonl", cases(&sandbox, &["labels"]));
    assert_eq!(sandbox.run(&["eval", "labels.jsonl", "--train", "weights.tsv"]).status, 0);
    sandbox.write("trajlint.toml", "weights = 'weights.tsv'");
    assert_eq!(verdict(), taught);
    sandbox.write("trajlint.toml", "weights = 'labels.jsonl'");
    assert!(refusal(&sandbox, &["list"]).contains("cannot use the weights in"));
}

fn stored_file(sandbox: &Sandbox) -> std::path::PathBuf {
    let children = |folder: &std::path::Path| folder.read_dir().into_iter().flatten().map(|it| it.unwrap().path());
    children(&sandbox.home().join("trajlint/cases")).flat_map(|folder| children(&folder)).next().unwrap()
}
