use crate::support::Sandbox;

#[test]
fn prints_a_script_for_the_shell() {
    let output = Sandbox::new().run(&["completions", "bash"]);
    assert_eq!(output.status, 0);
    assert!(output.stdout.contains("_trajlint()"));
}
