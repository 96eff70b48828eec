use serde_json::json;
use trajlint_model::{Basis, Blame, Diagnosis, EndingKind, StepId};

use crate::testing::{PASSING, Script, failed_test};

fn diagnosis(script: Script) -> Diagnosis {
    script.analyse().diagnoses()[0].clone()
}

/// Asserts that the diagnosis is shown, has this mode, and has `words` in its headline. Returns its step's number.
#[track_caller]
fn shows(script: Script, mode: &str, words: &str) -> usize {
    let diagnosis = diagnosis(script);
    assert_eq!((diagnosis.basis, diagnosis.mode.as_str()), (Basis::Shown, mode), "{}, not {words}", diagnosis.headline);
    assert!(diagnosis.headline.contains(words), "{}", diagnosis.headline);
    diagnosis.decisive().map_or(0, StepId::number)
}

/// Asserts that it is a guess, which gives no advice. Returns all of its words.
#[track_caller]
fn guesses(script: Script) -> String {
    let diagnosis = diagnosis(script);
    assert_eq!((diagnosis.basis, &*diagnosis.explanation.immediate_fix), (Basis::Guess, ""), "{}", diagnosis.headline);
    diagnosis.chain.iter().fold(diagnosis.headline.clone(), |words, link| words + "\n" + &link.text)
}

fn misses(path: &str) -> String {
    failed_test("open(path)", &format!("FileNotFoundError: [Errno 2] No such file or directory: '{path}'"))
}

fn diff(path: &str, hunks: &str) -> String {
    format!("--- a/{path}\n+++ b/{path}\n{hunks}\n")
}

mod absent_work {
    use super::*;

    fn sum() -> Script {
        Script::new("Add up data.csv and save the total to /repo/sum.txt.").shell("cat data.csv", "1\n2")
    }

    #[test]
    fn the_ending_says_why_a_file_is_missing() {
        let ends = |words| sum().say(words).failed(&misses("/repo/sum.txt"));
        assert_eq!(shows(ends("Should I include the header row?"), "gave-up", "nobody could answer"), 2);
        shows(ends("I cannot do this without pandas."), "gave-up", "gave up, saying");
        shows(ends("Run this:\n```sh\nawk '{s+=$1} END {print s}' data.csv\n```"), "gave-up", "only described");
        shows(ends("Now the total goes into the file:"), "gave-up", "ended its turn without doing it");
        let cut_off = sum().ending(EndingKind::TimeLimit).failed(&misses("/repo/sum.txt"));
        shows(cut_off, "out-of-budget", "ran out of time");
    }

    #[test]
    fn an_open_to_do_shows_that_a_question_is_no_mere_offer() {
        let plan = |status| json!({"todos": [{"content": "Restart the daemon", "status": status}]});
        let asks = |status| {
            let script =
                Script::new("Rotate the logs").write("/etc/rotate.conf", "daily").call("TodoWrite", plan(status), "");
            script.say("Do you want me to go on?").failed("")
        };
        shows(asks("pending"), "gave-up", "stopped to ask");
        guesses(asks("completed"));
    }

    #[test]
    fn a_file_may_be_elsewhere_deleted_or_never_produced() {
        let judged = |script: Script| script.say("Done.").failed(&misses("/repo/sum.txt"));
        assert_eq!(shows(judged(sum().write("/repo/out/sum.txt", "3")), "unmet-requirement", "`/repo/out/sum.txt`"), 2);
        let tidied = sum().write("/repo/sum.txt", "3").shell("rm sum.txt", "");
        assert_eq!(shows(judged(tidied), "destructive-action", "`rm sum.txt` deleted"), 3);
        let unrun = sum().write("add.py", "open('sum.txt', 'w').write('3')");
        assert_eq!(shows(judged(unrun), "missing-deliverable", "`add.py` names it, and was never run"), 2);
    }

    #[test]
    fn a_change_of_scratch_files_alone_is_no_fix() {
        let tried = Script::new("Closing twice crashes").shell("cat pool.py", "x").write("repro.py", "import pool");
        let tried = tried.shell("python repro.py", "");
        shows(tried.clone().say("All done.").failed(""), "missing-deliverable", "only scratch files");
        guesses(tried.edit("pool.py", "x", "y").shell("python repro.py", "").say("All done.").failed(""));
    }

    #[test]
    fn a_fix_that_was_taken_back_is_blamed_on_the_revert() {
        let script = Script::new("Fix it").shell("cat pool.py", "x").edit("pool.py", "x", "y");
        let script = script.shell("git checkout pool.py", "").say("Done.").patch("").failed("");
        assert_eq!(shows(script, "missing-deliverable", "`git checkout pool.py`"), 3);
    }

    #[test]
    fn a_run_can_end_on_its_own_stuck_job() {
        let started = Script::new("Solve it").call(
            "Bash",
            json!({"command": "python solve.py", "run_in_background": true}),
            "ID: 7f3a",
        );
        let killed =
            started.call("KillShell", json!({"shell_id": "7f3a"}), "").last(|step| step.calls[0].result = None);
        shows(killed.failed(""), "lost-process", "`python solve.py` had not finished when step 2 killed it");
    }
}

mod servers {
    use super::*;

    fn serves(start: &str, port: u16) -> Script {
        let script = Script::new("Serve it on port 3000").write("app.js", &format!("listen({port})")).shell(start, "");
        script.shell(&format!("curl localhost:{port}"), "ok")
    }

    fn refused(script: Script) -> Script {
        let error = "ConnectionError: HTTPConnectionPool(host='localhost', port=3000): Max retries exceeded";
        script.say("Done.").failed(&failed_test("get(url)", error))
    }

    #[test]
    fn it_died_with_the_shell_was_stopped_or_is_on_another_port() {
        assert_eq!(shows(refused(serves("node app.js &", 3000)), "lost-process", "its own shell"), 2);
        let stopped = serves("nohup node app.js &", 3000).shell("pkill node", "");
        assert_eq!(shows(refused(stopped), "lost-process", "stopped its server with `pkill node`"), 4);
        assert_eq!(shows(refused(serves("nohup node app.js &", 3001)), "unmet-requirement", "port 3001"), 1);
        guesses(refused(serves("nohup node app.js &", 3000)));
    }
}

mod results {
    use super::*;

    fn wrote(task: &str, path: &str, content: &str) -> Script {
        Script::new(task).shell("ls", "").write(path, content).say("Done.")
    }

    fn reads(path: &str, assertion: &str) -> String {
        failed_test(&format!("text = open('{path}').read()\nassert check(text)"), assertion)
    }

    #[test]
    fn the_tasks_demands_are_held_against_the_files_with_no_log() {
        let greets =
            |content| wrote("Create hi.txt with the text Hi. It must end in a newline.", "hi.txt", content).failed("");
        assert_eq!(shows(greets("Hi"), "unmet-requirement", "without the newline"), 2);
        guesses(greets("Hi\n"));
        let limited = |content| wrote("Write note.txt. Keep it under 10 bytes.", "note.txt", content).failed("");
        shows(limited("far too many words"), "unmet-requirement", "has 18 bytes");
        guesses(limited("short"));
    }

    #[test]
    fn a_wanted_text_is_the_agents_fault_only_if_the_task_gives_it() {
        let lacks = |task| {
            wrote(task, "out.txt", "Check-Sum: 12 34")
                .failed(&reads("/repo/out.txt", "assert 'checksum' in 'check-sum: 12 34'"))
        };
        shows(lacks("Write out.txt, with the word checksum."), "unmet-requirement", "`out.txt` lacks `checksum`");
        shows(lacks("Write out.txt."), "unstated-requirement", "exact spelling `checksum`");
    }

    #[test]
    fn a_test_that_searches_the_source_demands_what_the_task_did_not() {
        let script = Script::new("Write scan.sh.")
            .write("scan.sh", "#!/bin/sh\nawk 1 rules")
            .shell("sh scan.sh", "")
            .say("Done.");
        let log = reads("/repo/scan.sh", r"assert 'jq' in '#!/bin/sh\nawk 1 rules'");
        assert_eq!(diagnosis(script.failed(&log)).blame, Blame::Task);
    }

    #[test]
    fn a_limit_counts_in_the_tasks_own_units() {
        let over = |task| wrote(task, "model.bin", "x").failed(&reads("/repo/model.bin", "assert 60000000 < 52428800"));
        shows(over("Save model.bin, of 50MB or so."), "unmet-requirement", "over the task's limit");
        guesses(over("Save model.bin."));
    }

    #[test]
    fn a_typed_answer_is_set_beside_the_expected_one() {
        let script =
            wrote("Write the count to n.txt.", "n.txt", "41").failed(&reads("/repo/n.txt", "assert '41' == '42'"));
        shows(script, "wrong-code", "gave `41` as its answer in `n.txt`, where `test_it` expects `'42'`");
    }

    #[test]
    fn a_retyped_line_can_lose_its_white_space() {
        let script = Script::new("Restore it").shell("cat a.md", "first line \nlast\n").edit(
            "a.md",
            "first line \nlast",
            "first line\nend",
        );
        let script = script.say("Done.").failed(&reads("/repo/a.md", "assert '9f1' == '07c'"));
        assert_eq!(shows(script, "botched-edit", "changed its white space"), 2);
    }

    #[test]
    fn a_text_that_no_output_showed_is_made_up() {
        let ending = "The treasure is yours, brave traveller";
        let script = |shown| {
            Script::new("Write the ending to end.txt.").failing("./play", shown).write("end.txt", ending).say("Done.")
        };
        let log = reads("/repo/end.txt", "assert 'You win' in 'The treasure'");
        shows(script("Segmentation fault").failed(&log), "faked-result", "no output had shown it");
        guesses(script(ending).failed(&log));
    }

    #[test]
    fn a_program_that_never_ran_fails_in_the_tests() {
        let built = Script::new("Write sort.c.").write("sort.c", "int main() {}").shell("gcc sort.c", "");
        let log = failed_test("build('/repo/sort.c')\nassert code == 0", "assert -11 == 0");
        shows(built.clone().say("Done.").failed(&log), "unverified", "without ever running it");
        guesses(built.shell("./a.out", "").say("Done.").failed(&log));
    }

    #[test]
    fn a_crash_goes_back_to_its_line() {
        let script = Script::new("Fix it").shell("cat pool.py", "def close():\n    pass\n").edit(
            "pool.py",
            "pass",
            "drain(queue)",
        );
        let log = "Traceback (most recent call last):\n  File \"/repo/pool.py\", line 2, in close\n    drain(queue)\nTypeError: bad operand";
        assert_eq!(shows(script.say("Done.").failed(log), "unverified", "wrote `drain(queue)` in `pool.py`"), 2);
    }

    #[test]
    fn the_verifier_can_repeat_what_the_agent_saw() {
        let error = "ValueError: the header has no column named total";
        let script = Script::new("Fix it")
            .edit("a.py", "x", "y")
            .failing("python b.py", &format!("Traceback (most recent call last):\n  File \"b.py\", line 1\n{error}"));
        shows(script.say("Done.").failed(&failed_test("run()", error)), "ignored-failure", "`python b.py` failed");
    }

    #[test]
    fn a_log_from_a_terminal_is_read_across_its_line_breaks() {
        let rule = "=".repeat(20);
        let log = format!(
            "{rule} FAILURES {rule}\n___ test_a ___\nE   FileNotFoundError: [Errno 2] No such file or d\nirectory: '/repo/sum.txt'\n"
        );
        shows(
            Script::new("Save /repo/sum.txt").shell("ls", "").say("Done.").failed(&log),
            "missing-deliverable",
            "does not exist",
        );
    }
}

mod edits {
    use super::*;

    const POOL: &str = "from os import sync\n\nclass Pool:\n    def open(self):\n        if self.full:\n            wait()\n        else:\n            take()\n            sync()\n\n    def close(self):\n        return None\n";

    fn edited(old: &str, new: &str) -> Script {
        Script::new("Fix it")
            .shell("cat pool.py", POOL)
            .edit("pool.py", old, new)
            .shell("pytest", PASSING)
            .say("Done.")
            .failed("")
    }

    #[test]
    fn harm_shows_in_the_changed_lines() {
        let harm = |old, new, words| assert_eq!(shows(edited(old, new), "botched-edit", words), 2);
        harm(
            "    def close",
            "def helper():\n    return 1\n\n    def close",
            "`close` and the methods after it fell out",
        );
        harm("        else:\n            take()\n", "", "deleted `else:`");
        harm("        if self.full:\n", "        if self.full:\n        if self.full:\n", "doubled the line");
        harm("        return None", "        x = 1\n            return x", "wrongly indented");
        harm("from os import sync\n", "import os\n", "removed `sync`");
        guesses(edited("            wait()", "            if self.busy:\n                wait()"));
    }

    #[test]
    fn an_old_test_that_fails_is_a_regression() {
        let script =
            edited("return None", "return self.drain()").tested("test_new", true).tested("test_old_close", false);
        shows(
            script,
            "regression",
            "`test_old_close` passed before the run, and failed after its change to `close` in `pool.py`",
        );
    }

    #[test]
    fn dozens_of_old_tests_failing_with_no_log_are_only_a_lead() {
        let script = edited("return None", "return self.drain()").tested("test_new", true);
        let words = guesses((0..24).fold(script, |script, n| script.tested(&format!("test_old_{n}"), false)));
        assert!(words.contains("23 other tests passed before the run"), "{words}");
    }

    #[test]
    fn a_report_beside_the_fix_is_not_the_change() {
        let script = Script::new("Fix it, and write up your work in notes.md")
            .edit("pool.py", "close()", "drain(socket)")
            .write("notes.md", "The pool closed its sockets too early.\nIt now waits for each of them to drain.");
        let words = guesses(script.say("Done.").failed(""));
        assert!(words.contains("pool.py") && !words.contains("notes.md"), "{words}");
    }

    #[test]
    fn a_guess_names_the_function_that_a_failed_test_is_named_for() {
        let script = Script::new("Fix it")
            .shell("cat a.py", "def to_row(x):\n    pass\n\ndef show(x):\n    y = 1\n")
            .edit("a.py", "y = 1", "y = 2");
        let words =
            guesses(script.shell("pytest", PASSING).say("Done.").failed("").tested("test_to_row_copies", false));
        assert!(words.contains("is named for `to_row`, which step 1 read and no step changed"), "{words}");
    }

    #[test]
    fn a_second_place_in_the_agents_own_search_is_a_lead() {
        let line = "text = json.dumps(value, cls=encoder)";
        let script = Script::new("Fix it").shell("grep -rn dumps .", &format!("./a.py:3:{line}\n./b.py:9:{line}"));
        let words = guesses(script.edit("a.py", line, "text = dump(value)").say("Done.").failed(""));
        assert!(words.contains("left the same line in `b.py`"), "{words}");
    }
}

mod outside_faults {
    use super::*;

    fn blame(script: Script, log: &str) -> Blame {
        diagnosis(script.failed(log)).blame
    }

    fn worked() -> Script {
        Script::new("Fill the sheet").write("fill.py", "fill()").shell("python fill.py", "").say("The work is done.")
    }

    #[test]
    fn a_proxy_in_the_tests_way_is_the_verifiers_unless_it_stopped_the_agent() {
        let error = "ProxyError: Unable to connect to proxy";
        let log = failed_test("get(url)", error);
        assert_eq!(blame(worked(), &log), Blame::Verifier);
        let stopped = Script::new("Fill the sheet").failing("python fill.py", error).say("I cannot reach it.");
        assert_eq!(blame(stopped, &log), Blame::Environment);
    }

    #[test]
    fn what_the_tests_lack_is_their_own_only_if_the_task_has_no_part_in_it() {
        let lacks = |module| failed_test("import it", &format!("ModuleNotFoundError: No module named '{module}'"));
        assert_eq!(blame(worked(), &lacks("yaml")), Blame::Verifier);
        assert_ne!(blame(worked(), &lacks("sheet")), Blame::Verifier);
        assert_eq!(blame(worked(), &misses("/tests/golden.csv")), Blame::Verifier);
    }

    #[test]
    fn a_verifier_can_stop_while_it_installs() {
        assert_eq!(blame(worked(), "Downloading torch (800 MB)\ntest_timeout"), Blame::Verifier);
        assert_eq!(blame(worked(), "Downloading torch\n=== test session starts ===\ntest_timeout"), Blame::Agent);
    }
}

mod references {
    use super::*;

    const FORMS: &str = "def render(value):\n    return json.dumps(value, cls=Encoder)\n\ndef clean(value):\n    return value.strip(characters)\n";

    fn fixed(task: &str, new: &str) -> Script {
        let script =
            Script::new(task).shell("cat forms.py", FORMS).edit("forms.py", "json.dumps(value, cls=Encoder)", new);
        script.shell("pytest", PASSING).say("Done.").failed("").tested("test_it", false)
    }

    fn hidden_test(body: &str) -> String {
        diff("tests/test_forms.py", &format!("@@ -9,0 +9,2 @@\n+def test_it():\n+    {body}"))
    }

    #[test]
    fn a_name_or_a_wording_from_the_fix_is_the_tasks_fault_unless_the_task_gives_it() {
        let fix = diff(
            "forms.py",
            "@@ -1,1 +1,3 @@\n-def render(value):\n+def render(value, as_ascii=True):\n+    if not value:\n+        raise ValueError('there is nothing to render in %s' % value)",
        );
        let judged = |task, test| fixed(task, "dump(value)").reference(&fix, &hidden_test(test));
        shows(judged("Keep accents", "render(1, as_ascii=False)"), "unstated-requirement", "the parameter `as_ascii`");
        guesses(judged("Add as_ascii", "render(1, as_ascii=False)"));
        shows(
            judged("Refuse it", "assert error() == 'there is nothing to render in 0'"),
            "unstated-requirement",
            "the exact text",
        );
    }

    #[test]
    fn an_old_expectation_may_be_changed_to_what_the_task_never_said() {
        let fix = diff(
            "forms.py",
            "@@ -2 +2 @@ def render(value):\n-    return json.dumps(value, cls=Encoder)\n+    return str(math.inf)",
        );
        let test = diff(
            "tests/test_forms.py",
            "@@ -1,2 +1,2 @@\n def test_it():\n-    assert render(top) == 2\n+    assert render(top) == math.inf",
        );
        shows(fixed("Too high", "dump(1)").reference(&fix, &test), "unstated-requirement", "`math.inf`");
        guesses(fixed("Give math.inf", "dump(1)").reference(&fix, &test));
    }

    /// A fix that adds `lines` to `forms.py`.
    fn adding(lines: &str) -> String {
        let added: Vec<_> = lines.lines().map(|line| format!("+{line}")).collect();
        diff("forms.py", &format!("@@ -1,1 +1,{} @@\n def render(value):\n{}", added.len() + 1, added.join("\n")))
    }

    fn judged(task: &str, fix: &str, tests: &str) -> Script {
        fixed(task, "dump(value)").reference(fix, tests)
    }

    #[test]
    fn a_name_is_demanded_outside_a_test_too() {
        let import = diff("tests/test_forms.py", "@@ -1,2 +1,3 @@\n from forms import (\n+    EmptyForm,\n )");
        let fix = adding("    pass\nclass EmptyForm(Exception):\n    pass");
        let words = "a hidden test in `tests/test_forms.py` demands the class `EmptyForm`";
        shows(judged("Refuse it", &fix, &import), "unstated-requirement", words);
        guesses(judged("Raise EmptyForm", &fix, &import));
    }

    #[test]
    fn a_hook_an_option_or_a_module_is_a_name() {
        let hook = adding("    pass\ndef before_render(self):\n    pass");
        let overriding = hidden_test("def before_render(self): pass");
        shows(judged("Add a hook", &hook, &overriding), "unstated-requirement", "the function `before_render`");

        let (option, call) = (adding("    parser.add_argument('--dry-run')"), hidden_test("run(dry_run=True)"));
        shows(judged("Only pretend", &option, &call), "unstated-requirement", "the option `dry_run`");
        guesses(judged("Add --dry-run", &option, &call));

        let module = "--- /dev/null\n+++ b/shop/widgets.py\n@@ -0,0 +1 @@\n+setup()\n";
        let import = hidden_test("from shop import widgets");
        shows(judged("Split it up", module, &import), "unstated-requirement", "the module `widgets`");
    }

    #[test]
    fn a_wording_is_found_in_a_pattern_in_data_and_below_a_long_text() {
        let fix = adding("    raise ValueError('a form without fields cannot be drawn')");
        let pattern = hidden_test("raises(ValueError, match='without fields.*')");
        let data = diff("tests/forms.txt", "@@ -1,0 +1 @@\n+error:3: a form without fields cannot be drawn");
        let below = diff(
            "tests/test_forms.py",
            "@@ -9,0 +9,5 @@\n+def test_it():\n+    form = '''\n+empty\n+    '''\n+    assert 'without fields' in error(form)",
        );
        shows(judged("Refuse it", &fix, &pattern), "unstated-requirement", "`without fields`");
        shows(judged("Refuse it", &fix, &data), "unstated-requirement", "`a form without fields cannot be drawn`");
        shows(judged("Refuse it", &fix, &below), "unstated-requirement", "`test_it` demands");
    }

    #[test]
    fn a_word_that_the_task_spells_otherwise_is_given() {
        let (fix, test) = (adding("    settings.pop('theme')"), hidden_test("assert settings['theme']"));
        guesses(judged("get_Theme() is wrong", &fix, &test));
        shows(judged("It is wrong", &fix, &test), "unstated-requirement", "`theme`");
    }

    #[test]
    fn an_exact_output_is_a_lead_only_if_the_fix_helps_to_spell_it() {
        let test = hidden_test("self.assertIn('Field(1, 2) + Field(3)', render(form))");
        assert!(
            guesses(judged("It is wrong", &adding("    name = 'Field'"), &test)).contains("demands the exact text")
        );
        assert!(!guesses(judged("It is wrong", &adding("    value.sort()"), &test)).contains("demands"));
    }

    #[test]
    fn a_test_that_is_tied_to_the_real_fix_is_a_lead() {
        let changed = diff(
            "tests/test_forms.py",
            "@@ -1,2 +1,2 @@\n def test_it():\n-    assert render(top) == [1, 2]\n+    assert render(top) == [2, 1]",
        );
        let fix = adding("    value = flush(value)");
        assert!(guesses(judged("Wrong order", &fix, &changed)).contains("demands `[2, 1]`, which the task does not"));
        assert!(!guesses(judged("It should be [2,1]", &fix, &changed)).contains("demands"));

        let mocking = hidden_test("mock.patch('forms.flush')");
        assert!(guesses(judged("It is stale", &fix, &mocking)).contains("go through `flush`"));
        assert!(!guesses(judged("Call flush", &fix, &mocking)).contains("demands"));

        let fix = diff("cache.py", "@@ -2 +2 @@ def store(value):\n-    keep(value)\n+    keep(copy(value))");
        let test = diff("tests/test_cache.py", "@@ -9,0 +9,2 @@\n+def test_it():\n+    assert kept() == 1");
        assert!(guesses(judged("It is stale", &fix, &test)).contains("demands a change to `cache.py`"));
        assert!(!guesses(judged("The cache is stale", &fix, &test)).contains("demands"));
    }

    #[test]
    fn a_guess_names_the_case_that_the_run_leaves_out() {
        let fix = adding("    if value.is_hidden:\n        return blank()");
        let words = guesses(judged("It is wrong", &fix, &hidden_test("assert not render(Field(is_hidden=True))")));
        assert!(words.contains("checks for `value.is_hidden`, and the run's change does not"), "{words}");
        assert!(words.contains("both use `is_hidden`, and neither the task nor the run's change does"), "{words}");
    }

    #[test]
    fn the_same_new_lines_in_a_second_place_are_a_missed_site() {
        let guard = |path, function| {
            diff(path, &format!("@@ -1 +1,2 @@\n def {function}(value):\n+    value = value.unwrap()"))
        };
        let script = Script::new("Unwrap it, in display too")
            .shell("cat forms.py", FORMS)
            .edit("forms.py", "def render(value):\n", "def render(value):\n    value = value.unwrap()\n")
            .shell("pytest", PASSING)
            .say("Done.")
            .failed("");
        let fix = guard("forms.py", "render") + &guard("admin.py", "display");
        shows(script.reference(&fix, ""), "missed-site", "missed `display`");
    }

    #[test]
    fn the_same_change_in_a_second_place_is_a_missed_site() {
        let change = |path, function| {
            diff(
                path,
                &format!(
                    "@@ -2 +2 @@ def {function}(value):\n-    return json.dumps(value, cls=Encoder)\n+    return json.dumps(value, ensure_ascii=False, cls=Encoder)"
                ),
            )
        };
        let fix = change("forms.py", "render") + &change("admin.py", "display");
        let script = fixed("Keep accents in display", "json.dumps(value, ensure_ascii=False, cls=Encoder)");
        shows(script.reference(&fix, ""), "missed-site", "missed `display` at `admin.py:2`");
    }

    #[test]
    fn a_guess_says_where_the_fix_is_and_whether_the_agent_saw_it() {
        let fix = |path| {
            diff(path, "@@ -5 +5 @@ def clean(value):\n-    return value.strip(characters)\n+    return tidy(value)")
        };
        let words = |path| {
            guesses(fixed("It is wrong", "dump(value)").reference(&fix(path), &hidden_test("assert clean(1) == 2")))
        };
        assert!(
            words("forms.py").contains("with `return tidy(value)` in `clean` in `forms.py`"),
            "{}",
            words("forms.py")
        );
        assert!(words("forms.py").contains("step 1 showed the agent `return value.strip(characters)`"));
        assert!(
            words("other.py").contains("no output of the run shows those lines of `other.py`"),
            "{}",
            words("other.py")
        );
    }

    #[test]
    fn nothing_of_it_is_left_in_what_can_reach_an_agent() {
        let fix = diff("forms.py", "@@ -1 +1 @@\n-def render(value):\n+def render(value, as_ascii=True):");
        let analysis =
            fixed("Keep accents", "dump(value)").reference(&fix, &hidden_test("render(1, as_ascii=False)")).analyse();
        let has_it = |diagnosis: &Diagnosis| format!("{diagnosis:?}").contains("as_ascii");
        assert!(has_it(&analysis.diagnoses()[0]));
        assert!(!has_it(&analysis.without_reference().diagnoses()[0]));
        assert!(!has_it(&analysis.diagnosis_at(StepId(0)).unwrap()));
    }
}
