use trajlint_model::{Arg, Basis, LinkRole, Outcome, Severity, Span, StepId, Text};

use crate::testing::{FAILING, PASSING, Script};

fn narrow_fix() -> Script {
    Script::new("Closing a pool twice crashes")
        .shell("cat pool.py", "def close(self):\n    self.socket.close()")
        .shell("grep -n close pool.py", "1:def close(self):")
        .thinking("The fix is to guard the call. I will use:\n```python\nif self.socket is not None: self.socket.shutdown(flags)\n```")
        .edit("pool.py", "self.socket.close()", "if self.socket is not None: self.socket.shutdown(flags)")
        .write("check.py", "import pool")
        .shell("pytest", PASSING)
        .say("Done.")
}

#[test]
fn the_step_that_proposed_the_surviving_code_comes_before_the_one_that_wrote_it() {
    let analysis = narrow_fix().verdict(Outcome::Failed, FAILING).analyse();
    let diagnosis = &analysis.diagnoses()[0];
    let chain: Vec<_> = diagnosis.chain.iter().map(|link| (link.role, link.step.map(StepId::number))).collect();
    assert_eq!(chain, [(LinkRole::Cause, Some(2)), (LinkRole::Effect, Some(3)), (LinkRole::Symptom, None)]);
    assert!(diagnosis.explanation.mechanism.contains("`test_close`"), "{:?}", diagnosis.explanation);
    assert_eq!(analysis.causes_of(StepId(2)), [StepId(1)]);
}

#[test]
fn a_run_that_passed_or_shows_no_failure_gets_no_diagnosis() {
    assert_eq!(narrow_fix().verdict(Outcome::Passed, "").analyse().diagnoses(), []);
    assert_eq!(narrow_fix().analyse().diagnoses(), []);
}

#[test]
fn what_only_the_ranker_says_is_a_guess_and_no_error() {
    let analysis = narrow_fix().verdict(Outcome::Failed, FAILING).analyse();
    let diagnosis = &analysis.diagnoses()[0];
    assert_eq!((diagnosis.basis, diagnosis.severity()), (Basis::Guess, Severity::Warning));
    let title = diagnosis.title(6);
    assert!(title.starts_with("the log does not show why this run failed; ") && !title.contains('%'), "{title}");
}

#[test]
fn a_finding_that_reaches_the_failure_is_shown_with_or_without_a_verdict() {
    let imagined = Script::new("Fix it").edit("pool.py", "a", "b").rejected().say("Done.");
    for script in [imagined.clone(), imagined.verdict(Outcome::Failed, "")] {
        let analysis = script.analyse();
        let diagnosis = &analysis.diagnoses()[0];
        assert_eq!((diagnosis.basis, diagnosis.severity()), (Basis::Shown, Severity::Error));
        assert_eq!(diagnosis.rule.as_deref(), Some("imagined-actions"));
    }
}

#[test]
fn no_guess_is_made_without_a_failing_verdict() {
    assert_eq!(narrow_fix().user("That doesn't work, it crashes.").say("Sorry.").analyse().diagnoses(), []);
}

#[test]
fn a_run_of_many_failing_episodes_gets_a_short_chain() {
    let fail = |script: Script| script.user("Go on").edit("pool.py", "a", "b").rejected().say("Done.");
    let analysis = (0..500).fold(narrow_fix(), |script, _| fail(script)).verdict(Outcome::Failed, "").analyse();
    assert_eq!(analysis.findings().iter().filter(|finding| finding.rule.id == "imagined-actions").count(), 500);
    let chain = &analysis.diagnoses()[0].chain;
    assert!(chain.len() < 16 && chain[chain.len() - 1].text == "the run was judged a failure", "{chain:?}");
}

#[test]
fn an_edit_is_quoted_by_its_first_line_of_substance() {
    let arguments =
        serde_json::json!({"all": false, "path": "a.py", "old_str": "x", "new_str": "import os\nos.sync()"});
    let place = |arg: &mut Arg| arg.value = Text::derived(arg.value.decode(), Some(Span::default()));
    let script = Script::new("Fix it").call("edit", arguments, "ok");
    let analysis = script.last(|step| step.calls[0].args.iter_mut().for_each(place)).analyse();
    let (call, edit) = analysis.facts().edits_in(0..1).next().unwrap();
    assert_eq!(analysis.context().change(edit), "put `os.sync()` in `a.py`");
    assert_eq!(analysis.context().did(call, "").quote, "a.py");
    assert_eq!(analysis.context().wrote(call, edit).quote, "os.sync()");
}

#[test]
fn a_failure_that_no_edit_caused_points_at_itself() {
    let changed =
        Script::new("Defer the redraw").shell("cat view.ts", "draw()").edit("view.ts", "draw()", "later(draw)");
    let fail = |script: Script, _| script.failing("npm publish", "lib.ts(5,1): error TS2305: no exported member");
    (0..3).fold(changed.shell("npm run build", ""), fail).say("I am stuck.").blames(4, "3 ");
}

#[test]
fn a_name_that_the_verifier_misses_goes_back_to_the_edit_that_removed_it() {
    let script = narrow_fix().edit("pool.py", "def drain(self):", "").say("Done.");
    let analysis = script.verdict(Outcome::Failed, "AttributeError: 'Pool' has no attribute 'drain'").analyse();
    assert_eq!(analysis.diagnoses()[0].headline, "an edit removed `drain` from `pool.py`, which the tests need");
}
