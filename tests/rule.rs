use crate::support::Sandbox;

#[test]
fn the_manual_of_rules_is_up_to_date() {
    let saved = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md")).unwrap();
    let is_current = saved.replace("\r\n", "\n") == Sandbox::new().run(&["rule", "--all"]).stdout;
    assert!(is_current, "run: cargo run -- rule --all > docs/rules.md");
}

#[test]
fn explains_one_rule_and_refuses_an_unknown_one() {
    assert!(Sandbox::new().run(&["rule", "loop"]).stdout.starts_with("# loop\n\nThe agent made three"));
    let unknown = Sandbox::new().run(&["rule", "lop"]);
    assert_eq!((unknown.status, unknown.stderr.contains("no rule `lop`")), (2, true));
}
