//! Bisecting runs whose every state is known.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::session::Session;
use super::{assert_has, checked, commit_all, read, snapshot};
use crate::support::{Output, Sandbox, assert_ends, wait_until};

const CHECK: &str = "python3 test_calc.py";
const TEST: &str = "import calc\n\nassert calc.add(2, 3) == 5\n";

/// A repository, and the log of what is done to it.
pub struct Work {
    pub sandbox: Sandbox,
    session: Session,
}

impl Work {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
        commit_all(&sandbox.project());
        Self { session: Session::new(sandbox.project(), "Tidy up"), sandbox }.log(|session| session)
    }

    /// `calc.py` has `add`, and the lines `V1 = 0` to `V30 = 0`.
    pub fn calculator() -> Self {
        let values: String = (1..=30).map(|number| format!("V{number} = 0\n")).collect();
        Self::new(&[("calc.py", &format!("def add(a, b):\n    return a + b\n\n{values}")), ("test_calc.py", TEST)])
    }

    pub fn log(mut self, step: impl FnOnce(Session) -> Session) -> Self {
        self.session = step(self.session);
        self.sandbox.write("../home/run.jsonl", self.session.text());
        self
    }

    pub fn text(&self, name: &str) -> String {
        read(self.sandbox.project().join(name))
    }

    /// What the user does, and no log shows.
    pub fn by_hand(self, name: &str, old: &str, new: &str) -> Self {
        assert_eq!(self.text(name).matches(old).count(), 1, "{old}");
        self.sandbox.write(name, self.text(name).replace(old, new));
        self
    }

    pub fn edit(self, name: &str, old: &str, new: &str) -> Self {
        self.by_hand(name, old, new).log(|session| session.edit(name, old, new))
    }

    pub fn write(self, name: &str, text: &str) -> Self {
        self.sandbox.write(name, text);
        self.log(|session| session.write(name, text))
    }

    pub fn look(self, name: &str) -> Self {
        let text = self.text(name);
        self.log(|session| session.read(name, &text))
    }

    pub fn shell(self, line: &str) -> Self {
        assert!(self.sandbox.shell(line).status().unwrap().success(), "{line}");
        self.log(|session| session.shell(line, ""))
    }

    pub fn harmless(self, numbers: std::ops::RangeInclusive<usize>) -> Self {
        numbers.fold(self, |work, n| work.edit("calc.py", &format!("V{n} = 0"), &format!("V{n} = 1")))
    }

    /// The file keeps its size, so a stale `.pyc` would hide it.
    pub fn broken(self) -> Self {
        self.edit("calc.py", "a + b", "a - b")
    }

    fn command(&self, check: &str, options: &str) -> Command {
        let mut command = self.sandbox.command();
        command.args(["bisect", "../home/run.jsonl", "--check", check, "--into", "../home"]);
        command.args(options.split_whitespace()).env_remove("PYTHONDONTWRITEBYTECODE");
        command
    }

    /// Also asserts that the checkout, with its `.git`, is untouched, and that the copy is gone.
    #[track_caller]
    fn run(&self, check: &str, options: &str) -> Output {
        let before = snapshot(&self.sandbox.project());
        let output = self.command(check, options).output().unwrap().into();
        assert!(snapshot(&self.sandbox.project()) == before, "the checkout has changed");
        assert!(!self.has_copy());
        output
    }

    pub fn has_copy(&self) -> bool {
        let mut entries = self.sandbox.home().read_dir().unwrap().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with("trajlint-bisect-"))
    }

    #[track_caller]
    fn bisect(&self, check: &str, options: &str) -> Value {
        let output = self.run(check, &format!("--yes --output-format jsonl {options}"));
        let [result] = &output.json_lines()[..] else { panic!("{}{}", output.stdout, output.stderr) };
        assert_eq!(output.status, 0);
        result.clone()
    }

    fn diagnoses(&self) -> Value {
        checked(&self.sandbox, &self.sandbox.home().join("run.jsonl"))["diagnoses"].take()
    }
}

#[track_caller]
fn assert_no_step(result: &Value, kind: &str) {
    assert!(result["step"].is_null() && result["result"] == kind, "{result}");
}

#[test]
fn any_of_thirty_edits_is_found_in_eight_runs_though_python_caches_its_code() {
    for step in [1, 2, 17, 30] {
        let work = Work::calculator().harmless(1..=step - 1).broken().harmless(step + 1..=30);
        work.sandbox.write(".gitignore", "__pycache__\n");
        let result = work.bisect(&format!("echo >> ~/runs; {CHECK}"), "");
        assert_eq!(result["step"], step, "{result}");
        let hunk =
            json!({"file": "calc.py", "line": 2, "removed": "    return a + b\n", "added": "    return a - b\n"});
        assert_eq!(result["hunk"], hunk);
        let runs = read(work.sandbox.home().join("runs")).len();
        assert!(runs <= 8 && result["runs"] == runs, "{runs} runs");
    }
}

#[test]
fn the_proof_becomes_the_diagnosis_until_the_run_mends_it_or_it_is_forgotten() {
    let work = Work::calculator().harmless(1..=2).broken().harmless(4..=5);
    assert_eq!(work.diagnoses(), json!([]));
    let said = work.run(CHECK, "--yes").stdout;
    assert_has(&said, "Step 3 broke `python3 test_calc.py`, in calc.py:2.");
    assert_has(&said, "  -     return a + b\n  +     return a - b\n");
    let is_proved = |work: &Work| work.diagnoses()[0]["basis"] == "replayed";
    assert!(is_proved(&work));
    assert_has(
        &work.sandbox.run(&["check", "../home/run.jsonl"]).stdout,
        "step 3 of 5: changing `return a + b` to `return a - b` in `calc.py` broke `python3 test_calc.py`",
    );

    assert_eq!(work.sandbox.run(&["bisect", "../home/run.jsonl", "--forget"]).stdout, "Removed 1 proof.\n");
    assert!(!is_proved(&work));
    work.bisect(CHECK, "");
    let grown = work.harmless(6..=6);
    assert!(is_proved(&grown));
    let mended = grown.edit("calc.py", "a - b", "b + a");
    assert!(!is_proved(&mended));
    assert_no_step(&mended.bisect(CHECK, ""), "passes");
    assert_eq!(mended.bisect(CHECK, "--until 6")["step"], 3);
}

#[test]
fn the_incident_with_the_same_failure_gets_the_proved_cause_also_when_it_was_repaired() {
    let failing = |work: Work| {
        let output: Output = work.sandbox.shell("python3 -B test_calc.py").output().unwrap().into();
        work.log(|log| log.failing("Bash", json!({"command": CHECK}), &format!("Exit code 1\n{}", output.stderr)))
    };
    let cause = |work: &Work| {
        checked(&work.sandbox, &work.sandbox.home().join("run.jsonl"))["incidents"][0]["cause"]["step"].take()
    };
    let work = failing(Work::calculator().harmless(1..=1).broken().harmless(3..=5));
    assert_ne!(cause(&work), 2, "the log alone does not show it");
    work.bisect("! grep -q 'V3 = 1' calc.py", "");
    assert_ne!(cause(&work), 3, "that is another failure");
    work.sandbox.run(&["bisect", "../home/run.jsonl", "--forget"]);
    work.bisect(CHECK, "");
    assert_eq!((cause(&work), &work.diagnoses()[0]["basis"]), (json!(2), &json!("replayed")));
    let mended = work.edit("calc.py", "a - b", "b + a").log(|log| log.shell(CHECK, ""));
    assert_eq!((cause(&mended), mended.diagnoses()), (json!(2), json!([])));
}

#[test]
fn another_run_that_starts_alike_does_not_get_the_proof() {
    let work = Work::calculator().harmless(1..=2);
    let start = work.session.clone();
    let work = work.broken();
    assert_eq!(work.bisect(CHECK, "")["step"], 3);
    assert_eq!(work.log(|_| start.edit("calc.py", "a + b", "b + a")).diagnoses(), json!([]));
}

#[test]
fn states_that_do_not_build_are_skipped_and_a_step_among_them_is_tried_alone() {
    let unparsable = || Work::calculator().harmless(1..=2).edit("calc.py", "V20 = 0", "V20 = (");
    let after = unparsable().harmless(4..=6).edit("calc.py", "V20 = (", "V20 = 2").broken().harmless(9..=9);
    assert_eq!(after.bisect(CHECK, "")["step"], 8);
    let among = unparsable().harmless(4..=4).broken().edit("calc.py", "V20 = (", "V20 = 2").harmless(7..=9);
    assert_eq!(among.bisect(CHECK, "")["step"], 5);

    let tangled = Work::calculator().harmless(1..=1).edit("calc.py", "a + b", "a +").edit("calc.py", "a +", "a + a");
    let result = tangled.bisect(CHECK, "");
    assert_no_step(&result, "undecided");
    assert_eq!(result["candidates"], json!([2, 3]));
}

#[test]
fn a_script_skips_a_state_as_under_git_and_a_hang_is_a_failure() {
    let work = Work::calculator().harmless(1..=3).broken().harmless(5..=5);
    let skipping = format!("grep -q 'V2 = 1' calc.py && grep -q 'V3 = 0' calc.py && exit 125; {CHECK}");
    assert_eq!(work.bisect(&skipping, "")["step"], 4);
    assert_has(&work.run("exit 125", "--yes").stderr, "cannot judge");
    let hanging = Work::calculator().broken().bisect("grep -q 'a + b' calc.py || sleep 600", "--timeout 3");
    assert_has(hanging["message"].as_str().unwrap(), "Step 1 broke");
}

#[test]
fn the_hunk_is_named_only_where_one_does_it() {
    let start = Work::calculator().text("calc.py");
    let rewritten =
        start.replace("def add", "import os\ndef add").replace("V9 = 0", "V9 = 7").replace("V20 = 0", "V20 = 7");
    let work = Work::calculator().harmless(1..=1).write("calc.py", &rewritten.replace("V1 = 0", "V1 = 1"));
    let result = work.bisect("! grep -q 'V9 = 7' calc.py", "");
    assert_eq!((&result["step"], &result["hunk"]["line"]), (&json!(2), &json!(13)), "{result}");
    let result = work.bisect("! grep -q '= 7' calc.py", "");
    assert_eq!((&result["step"], &result["hunk"]), (&json!(2), &Value::Null), "{result}");
}

#[test]
fn a_check_that_fails_from_the_start_names_no_step_unless_it_passed_on_the_way() {
    let buggy = || Work::new(&[("calc.py", "def add(a, b):\n    return 0\n"), ("test_calc.py", TEST)]);
    let notes = |work: Work| (1..=8).fold(work, |work, number| work.write("notes.md", &format!("{number}\n")));
    let work = notes(buggy());
    assert_no_step(&work.bisect(CHECK, ""), "fails-from-the-start");
    assert_eq!(work.diagnoses(), json!([]));
    let work = work.edit("calc.py", "return 0", "return a + b").shell(CHECK).broken();
    assert_eq!(work.bisect(CHECK, "")["step"], 11);
}

#[test]
fn a_test_that_the_run_wrote_can_be_kept_in_every_state() {
    let work = Work::calculator().harmless(1..=1).broken().harmless(3..=3).write("test_new.py", TEST);
    assert_no_step(&work.bisect("python3 test_new.py", ""), "never-passes");
    assert_eq!(work.bisect("python3 test_new.py", "--keep test_new.py")["step"], 2);
}

#[test]
fn a_flaky_check_proves_nothing() {
    for edits in 1..=6 {
        for first in ["touch ~/flip", "true"] {
            let work = Work::calculator().harmless(1..=edits);
            assert!(work.sandbox.shell(first).status().unwrap().success());
            assert_no_step(&work.bisect("rm ~/flip || { touch ~/flip; false; }", ""), "flaky");
            assert_eq!(work.diagnoses(), json!([]));
        }
    }
}

#[test]
fn what_the_log_does_not_show_is_not_blamed_on_a_step() {
    let by_hand = Work::calculator().harmless(1..=4).by_hand("calc.py", "a + b", "a - b");
    assert_no_step(&by_hand.bisect(CHECK, ""), "not-rebuilt");
    let new = Work::calculator().write("limit.py", "LIMIT = 1\n").by_hand("limit.py", "= 1", "= 2");
    assert_no_step(&new.bisect("! grep -qs 2 limit.py", ""), "passes");

    let pattern = |from: &str, to: &str| format!("sed -i -E 's/{from}/{to}/' calc.py");
    let once = Work::calculator().harmless(1..=2).shell(&pattern("a [+] (b)", "a - \\1"));
    assert_eq!(once.bisect(CHECK, "")["step"], 3);
    let result = once.shell(&pattern("(V9) = [0-9]", "\\1 = 5")).bisect(CHECK, "");
    assert_no_step(&result, "undecided");
    assert_eq!(result["candidates"], json!([3, 4]));
    assert_has(&result["warnings"].to_string(), "calc.py cannot be rebuilt as it was after step 3");
}

#[test]
fn a_step_that_adds_a_test_is_not_blamed_for_a_later_edit_of_the_code() {
    const IF_THERE: &str = "test ! -e test_calc.py || python3 test_calc.py";
    let code = "def add(a, b):\n    return a + b\n\nV1 = 0\nV2 = 0\nV3 = 0\n";
    let written = || Work::new(&[("README", "A calculator\n")]).write("calc.py", code);
    let work = written().write("test_calc.py", TEST).by_hand("calc.py", "a + b", "a - b");
    let result = work.bisect(IF_THERE, "");
    assert_no_step(&result, "passes");
    assert_has(&result["warnings"].to_string(), "calc.py has changed since the run left it");

    let work = written().harmless(2..=2).write("test_calc.py", TEST).by_hand("calc.py", "a + b", "a - b");
    assert_no_step(&work.bisect(IF_THERE, ""), "undecided");
    assert_eq!(work.diagnoses(), json!([]));

    // The same where the run never touched the code.
    let untouched = || Work::new(&[("calc.py", code), ("README", "A calculator\n")]);
    let result = untouched().write("test_calc.py", TEST).by_hand("calc.py", "a + b", "a - b").bisect(IF_THERE, "");
    assert_no_step(&result, "undecided");
    assert_has(&result["warnings"].to_string(), "with calc.py as committed before the run");

    let wrong_test = untouched().write("test_calc.py", &TEST.replace('5', "6")).by_hand("README", "A ", "The ");
    assert_eq!(wrong_test.bisect(IF_THERE, "")["step"], 1);
}

#[test]
fn a_checkout_that_was_reset_or_committed_gives_the_same_step() {
    for git in
        ["git checkout -q . && git clean -fq", "git add -A && git -c user.name=t -c user.email=t@t commit -qm end"]
    {
        let work = Work::calculator();
        let backdate =
            "GIT_COMMITTER_DATE=2025-01-01T00:00:00Z git -c user.name=t -c user.email=t@t commit -q --amend -m a";
        assert!(work.sandbox.shell(backdate).status().unwrap().success());
        let work = work.write("new.py", "x = 1\n").harmless(2..=3).broken().harmless(5..=7);
        assert!(work.sandbox.shell(git).status().unwrap().success());
        assert_eq!(work.bisect(CHECK, "")["step"], 4, "{git}");
    }
}

#[test]
fn a_project_without_git_is_bisected_from_its_files_alone() {
    let work = Work::calculator().harmless(1..=4).broken().harmless(6..=9);
    std::fs::remove_dir_all(work.sandbox.project().join(".git")).unwrap();
    assert_eq!(work.bisect(CHECK, "")["step"], 5);
}

#[test]
fn a_deletion_and_a_renaming_are_found() {
    let work = || {
        Work::new(&[("a.sh", "exit 0\n"), ("calc.py", "V1 = 0\nV2 = 0\n")])
            .shell("chmod +x a.sh && git add a.sh && git -c user.name=t -c user.email=t@t commit -qm x")
    };
    for line in ["rm a.sh", "mv a.sh b.sh"] {
        assert_eq!(work().harmless(1..=1).shell(line).harmless(2..=2).bisect("./a.sh", "")["step"], 3, "{line}");
    }
}

#[test]
fn each_run_has_the_installed_packages_and_nothing_that_the_last_one_left() {
    let work = Work::calculator().harmless(1..=2).broken().harmless(4..=6);
    work.sandbox.write(".gitignore", "packages\ntarget\n");
    work.sandbox.write("packages/needed", "");
    work.sandbox.write("target/CACHEDIR.TAG", "");
    let check = format!(
        "cd {} && test -e packages/needed && ! test -e target -o -e left && touch left && {CHECK} && echo 'assert 0' >> test_calc.py",
        work.sandbox.project().display()
    );
    assert_eq!(work.bisect(&check, "")["step"], 3);
}

#[test]
fn nothing_runs_unasked_and_no_path_of_the_log_leads_out() {
    let work = Work::calculator().log(|session| session.shell("touch ~/from-log", "")).broken();
    let outside = work.sandbox.write("../home/outside.txt", "mine\n");
    std::os::unix::fs::symlink(work.sandbox.home(), work.sandbox.project().join("out")).unwrap();
    let work = work.log(|session| session.write("../home/outside.txt", "a\n").write("out/outside.txt", "b\n"));
    assert_eq!(work.run("touch ~/ran", "").status, 2);
    assert_has(&work.run("touch ~/ran", "--dry-run").stdout, "outside.txt, which is outside the project");
    assert!(!work.sandbox.home().join("ran").exists());
    assert_eq!(work.bisect(CHECK, "")["step"], 2);
    assert!(!work.sandbox.home().join("from-log").exists() && read(outside) == "mine\n");

    assert_has(&work.run(CHECK, "--yes --until 9").stderr, "there is no step 9");
    assert_has(&work.run(CHECK, "--yes --until 1").stderr, "nothing to bisect");
}

#[test]
fn an_interrupt_stops_the_check_and_removes_the_copy() {
    let work = Work::calculator().broken();
    let mut bisect = work.command("echo $$ > ~/id; sleep 600", "--yes").stdout(Stdio::null()).spawn().unwrap();
    let id = work.sandbox.home().join("id");
    wait_until(|| std::fs::read_to_string(&id).is_ok_and(|id| id.ends_with('\n')));
    Command::new("kill").args(["-INT", &bisect.id().to_string()]).status().unwrap();
    assert_eq!(bisect.wait().unwrap().code(), Some(130));
    assert_ends(&read(id));
    assert!(!work.has_copy());
}
