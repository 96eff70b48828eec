//! Rewinding the user's own files. Nothing of theirs may be lost, and all can be put back.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use super::bisect::Work;
use super::{assert_has, checked, path_after, read, snapshot};
use crate::support::Output;

impl Work {
    fn rewind(&self, options: &str) -> Output {
        self.sandbox.run(&["rewind", "../home/run.jsonl"].into_iter().chain(options.split(' ')).collect::<Vec<_>>())
    }

    fn undo(&self, options: &str) -> Output {
        self.sandbox
            .run(&["rewind", "--yes", "--undo"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
    }

    fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        snapshot(&self.sandbox.project())
    }

    #[track_caller]
    fn assert_rewinds(&self, options: &str) -> Output {
        let output = self.rewind(&format!("--yes {options}"));
        assert_eq!(output.status, 0, "{}", output.stderr);
        output
    }

    /// Neither a file, a fork nor a backup is written.
    #[track_caller]
    fn assert_refuses(&self, options: &str, reason: &str) {
        let before = (self.files(), snapshot(&self.sandbox.home()));
        let output = self.rewind(&format!("--yes {options}"));
        assert_eq!(output.status, 2, "{}", output.stdout);
        assert_has(&output.stderr, reason);
        assert!((self.files(), snapshot(&self.sandbox.home())) == before);
    }

    /// What the user does in a shell, and no log shows.
    fn unlogged(self, line: &str) -> Self {
        assert!(self.sandbox.shell(line).status().unwrap().success(), "{line}");
        self
    }

    /// The log's records are a second apart, from the start of 2026.
    fn commit_at(self, time: &str, options: &str) -> Self {
        let git = format!("GIT_COMMITTER_DATE={time}Z git -c user.name=t -c user.email=t@t");
        self.unlogged(&format!("git add -A && {git} commit -qm mine {options}"))
    }

    fn backdated(self) -> Self {
        self.commit_at("2025-01-01T00:00:00", "--amend")
    }

    /// The user commits `text` between two requests, a second after the log's last record. That takes one step.
    fn commit_between_requests(self, name: &str, text: &str) -> Self {
        self.sandbox.write(name, text);
        let records = read(self.sandbox.home().join("run.jsonl")).lines().count();
        let work = self.commit_at(&format!("2026-01-01T00:00:{:02}", records + 1), "");
        work.log(|log| log.say("Done.").user("Go on".into()))
    }

    fn has(&self, name: &str) -> bool {
        self.sandbox.project().join(name).exists()
    }
}

/// From step 3 on it edits, creates and deletes a file. Also returns the files as they were before that step.
fn busy() -> (Work, Vec<(PathBuf, Vec<u8>)>) {
    let work = Work::new(&[("calc.py", "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n"), ("old/gone.txt", "old\n")]);
    let work = work.look("calc.py").edit("calc.py", "a = 1", "a = 10");
    let before = work.files();
    (work.edit("calc.py", "c = 3", "c = 30").write("new/made.py", "x = 1\n").shell("rm old/gone.txt"), before)
}

#[test]
fn the_files_go_back_the_fork_has_the_users_words_and_an_undo_puts_all_back() {
    let (work, before) = busy();
    let made = work.sandbox.project().join("new/made.py");
    std::fs::set_permissions(&made, Permissions::from_mode(0o750)).unwrap();
    let end = work.files();
    let output = work.assert_rewinds("--step 3 --correction Leave-c-alone");
    assert!(work.files() == before);
    assert_has(&output.stdout, "-c = 30\n+c = 3\n");
    assert_has(&output.stdout, "Resume it with: claude --resume /");
    let fork = work.sandbox.project().join(path_after(&output, "Created "));
    assert_has(&read(&fork), "[trajlint fork] Leave-c-alone");
    assert_eq!(checked(&work.sandbox, &fork)["steps"], 2);
    assert_eq!(read(path_after(&output, "Rewound 3 files. What was there is kept in ").join("new/made.py")), "x = 1\n");
    assert_eq!(work.sandbox.home().join("trajlint/rewinds").metadata().unwrap().permissions().mode() & 0o077, 0);

    let id = path_after(&output, "To put it back: trajlint rewind --undo ");
    assert_eq!(work.undo(id.to_str().unwrap()).status, 0);
    assert!(work.files() == end);
    assert_eq!(made.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_has(&work.undo(id.to_str().unwrap()).stdout, "No file has to change");
    assert_eq!(work.undo("").status, 0);
    assert!(work.files() == before, "an undo can itself be undone");
}

#[test]
fn nothing_is_written_without_consent() {
    let (work, _) = busy();
    let before = (work.files(), snapshot(&work.sandbox.home()));
    assert_has(&work.rewind("--step 3 --dry-run").stdout, "  delete   new/made.py\n");
    assert_eq!(work.rewind("--step 3").status, 2);
    let declined = work.sandbox.shell(r#"echo n | "$0" rewind ../home/run.jsonl --step 3"#).output().unwrap();
    assert_eq!(declined.status.code(), Some(1));
    assert!((work.files(), snapshot(&work.sandbox.home())) == before);
    work.assert_refuses("--step 9", "there is no step 9");
    assert_has(&work.undo("").stderr, "has no rewind of");
}

#[test]
fn the_users_changes_stay_where_they_can_and_otherwise_nothing_is_done() {
    let work = busy().0.by_hand("calc.py", "e = 5\n", "e = 5\nmine = 1\n");
    work.sandbox.write("notes.txt", "mine\n");
    work.assert_rewinds("--step 3");
    assert_eq!(work.text("calc.py") + &work.text("notes.txt"), "a = 10\nb = 2\nc = 3\nd = 4\ne = 5\nmine = 1\nmine\n");

    let work = busy().0.by_hand("calc.py", "c = 30", "c = 31");
    work.assert_refuses("--step 3", "calc.py has changes that the log does not show the run making");
    let work = busy().0.by_hand("new/made.py", "x = 1\n", "x = 1\nmine = 1\n");
    work.assert_refuses("--step 3", "new/made.py has changes");
    let (work, _) = busy();
    work.sandbox.write("old/gone.txt", "mine\n");
    work.assert_refuses("--step 3", "old/gone.txt has changes");
}

#[test]
fn a_change_of_the_users_that_the_agent_then_carried_along_is_not_the_runs() {
    let edited = |work: Work| work.by_hand("new/made.py", "x = 1\n", "x = 1\nmine = 1\n").look("new/made.py");
    edited(busy().0).edit("new/made.py", "x = 1", "x = 2").assert_refuses("--step 3", "new/made.py has changes");
    let work = edited(busy().0).write("new/made.py", "x = 2\nmine = 1\n");
    work.assert_refuses("--step 3", "new/made.py has changes");
    work.assert_rewinds("--step 7");
    assert_eq!(work.text("new/made.py"), "x = 1\nmine = 1\n");
}

#[test]
fn a_file_can_be_kept_or_given_up_and_is_then_in_the_backup() {
    let work = busy().0.by_hand("calc.py", "c = 30", "c = 31");
    assert_has(&work.assert_rewinds("--step 3 --keep calc.py").stdout, "calc.py, which you keep as it is");
    assert!(work.text("calc.py").contains("c = 31") && !work.has("new/made.py"));
    work.assert_refuses("--step 3 --overwrite new", "calc.py has changes");
    work.assert_refuses("--step 3 --overwrite ../home", "is not in");
    work.assert_rewinds("--step 3 --overwrite calc.py");
    assert_has(&work.text("calc.py"), "c = 3\n");
    assert_eq!(work.undo("").status, 0);
    assert_has(&work.text("calc.py"), "c = 31\n");
}

#[test]
fn an_undo_spares_work_since_the_rewind_and_mends_one_that_stopped_halfway() {
    let (work, _) = busy();
    let end = work.files();
    let output = work.assert_rewinds("--step 3");
    let work = work.by_hand("calc.py", "e = 5", "e = 6");
    let later = work.files();
    assert_has(&work.undo("").stderr, "calc.py has changed since the rewind");
    assert!(work.files() == later);

    // As if the kill had come after the first file.
    let work = work.by_hand("calc.py", "e = 6", "e = 5");
    work.sandbox.write("new/made.py", "x = 1\n");
    std::fs::remove_file(work.sandbox.project().join("old/gone.txt")).unwrap();
    let copy = path_after(&output, "Rewound 3 files. What was there is kept in ").join("calc.py");
    std::fs::rename(&copy, copy.with_extension("away")).unwrap();
    assert_has(&work.undo("").stderr, "calc.py has lost its copy");
    std::fs::rename(copy.with_extension("away"), &copy).unwrap();
    assert_eq!(work.undo("").status, 0);
    assert!(work.files() == end);
}

#[test]
fn what_cannot_be_rebuilt_or_written_stops_all_of_it() {
    let pattern = "sed -i -E 's/(b) = [0-9]/\\1 = 7/' calc.py";
    busy().0.shell(pattern).shell(&pattern.replace('7', "8")).assert_refuses("--step 7", "exactly what step 6 did");
    let (work, _) = busy();
    work.sandbox.write("new/made.py", b"\xff\xfe");
    work.assert_refuses("--step 3", "not a text file");
    let (work, _) = busy();
    std::fs::set_permissions(work.sandbox.project().join("calc.py"), Permissions::from_mode(0o444)).unwrap();
    work.assert_refuses("--step 3", "read-only");
    let (work, _) = busy();
    work.sandbox.write("../home/trajlint/rewinds", "no folder");
    work.assert_refuses("--step 3", "cannot make a backup");
}

#[test]
fn a_write_that_fails_halfway_takes_the_others_back() {
    let (work, _) = busy();
    std::fs::remove_dir(work.sandbox.project().join("old")).unwrap();
    let before = work.files();
    // Between the preview and the answer, a file takes the place of the folder.
    let script = r#"mkfifo ~/answer; "$0" rewind ../home/run.jsonl --step 3 <>~/answer >~/said & until grep -qs tells ~/said; do sleep 0.1; done"#;
    let output: Output =
        work.sandbox.shell(&format!("{script}; touch old; echo y >~/answer; wait $!; rm old")).output().unwrap().into();
    assert_has(&output.stderr, "nothing was changed");
    assert!(work.files() == before);

    // Here the limit lets the backup and the first file be written, and not the second.
    let large = "a line of the large file\n".repeat(4000);
    let work = Work::new(&[("a.py", "a = 1\n"), ("z.txt", &large)]).edit("a.py", "a = 1", "a = 2").shell("rm z.txt");
    let before = (work.files(), snapshot(&work.sandbox.home()));
    let script = r#"trap '' XFSZ; ulimit -f 40; "$0" rewind ../home/run.jsonl --step 1 --yes"#;
    let output: Output = work.sandbox.shell(script).output().unwrap().into();
    assert_has(&output.stderr, "nothing was changed: cannot write z.txt");
    assert!((work.files(), snapshot(&work.sandbox.home())) == before);
}

#[test]
fn a_renaming_is_taken_back_only_if_the_text_survives() {
    let work = || Work::new(&[("a.py", "a = 1\nb = 2\n")]);
    let moved = work().shell("mv a.py b.py");
    moved.assert_rewinds("--step 1");
    assert!(moved.text("a.py") == "a = 1\nb = 2\n" && !moved.has("b.py"));
    work().shell("mv a.py b.py").assert_refuses("--step 1 --keep a.py", "b.py has changes");
    work().by_hand("a.py", "b = 2", "mine").shell("mv a.py b.py").assert_refuses("--step 1", "b.py has changes");
    let untracked = work();
    untracked.sandbox.write("mine.txt", "the only copy\n");
    untracked.shell("mv mine.txt other.txt").assert_refuses("--step 1", "other.txt has changes");
}

#[test]
fn line_ends_survive_an_overwrite() {
    let work = Work::new(&[("a.py", "a = 1\r\nb = 2\r\n")]).write("a.py", "a = 2\nb = 2\n");
    work.assert_rewinds("--step 1");
    assert_eq!(work.text("a.py"), "a = 1\r\nb = 2\r\n");
}

#[test]
fn no_path_of_the_log_leads_out_and_no_link_costs_its_target() {
    let (work, _) = busy();
    let outside = work.sandbox.write("../outside/file.txt", "a\n");
    symlink(outside.parent().unwrap(), work.sandbox.project().join("out")).unwrap();
    let work = work.log(|log| log.write("../outside/file.txt", "a\n").write("out/file.txt", "a\n"));
    let work = work.write(".git/hooks/mine", "a\n");
    assert_has(
        &work.assert_rewinds("--step 3").stdout,
        ".git/hooks/mine, which is outside the project or holds settings",
    );
    assert!(outside.exists() && work.has(".git/hooks/mine"));

    let (work, _) = busy();
    std::fs::rename(work.sandbox.project().join("new/made.py"), work.sandbox.project().join("mine.py")).unwrap();
    symlink("../mine.py", work.sandbox.project().join("new/made.py")).unwrap();
    work.assert_refuses("--step 3", "mine.py cannot go back");
}

#[test]
fn the_run_of_another_checkout_is_refused() {
    let ((work, _), (other, _)) = (busy(), busy());
    other.sandbox.write("../home/run.jsonl", read(work.sandbox.home().join("run.jsonl")));
    other.assert_refuses("--step 3", "rewind it from there");
    work.assert_rewinds("--step 3");
    let mut undo = other.sandbox.command();
    let output: Output = undo
        .env("TRAJLINT_HOME", work.sandbox.home().join("trajlint"))
        .args(["rewind", "--undo", "--yes"])
        .output()
        .unwrap()
        .into();
    assert_has(&output.stderr, "has no rewind of");
}

#[test]
fn what_the_user_committed_between_requests_comes_back() {
    let start = || Work::new(&[("a.py", "a = 1\nb = 2\n")]).backdated();
    for line in
        ["rm a.py", "echo 'c = 3' > a.py", "git rm -q a.py && git -c user.name=t -c user.email=t@t commit -qm x"]
    {
        let work = start().look("a.py").commit_between_requests("a.py", "a = 1\nb = 2\nmine = 1\n").shell(line);
        work.assert_rewinds("--step 3");
        assert_eq!(work.text("a.py"), "a = 1\nb = 2\nmine = 1\n", "{line}");
    }
    for (step, expected) in [("3", "a = 10\nb = 2\nmine = 1\n"), ("1", "a = 1\nb = 2\nmine = 1\n")] {
        let work = start().edit("a.py", "a = 1", "a = 10").commit_between_requests("a.py", "a = 10\nb = 2\nmine = 1\n");
        let work = work.shell("rm a.py");
        work.assert_rewinds(&format!("--step {step}"));
        assert_eq!(work.text("a.py"), expected);
    }
    let work = start().commit_between_requests("new.py", "mine = 1\n").shell("echo 'c = 3' > new.py");
    assert_has(&work.assert_rewinds("--step 2").stdout, "new.py is rebuilt from Git");
    assert_eq!(work.text("new.py"), "mine = 1\n");
}

#[test]
fn a_file_that_a_shell_overwrote_is_deleted_only_if_nothing_shows_that_it_was_there() {
    let start = || Work::new(&[("a.py", "a = 1\n")]).unlogged("echo mine > notes.txt");
    let listed = start().log(|log| log.shell("ls -a", "a.py\nnotes.txt\n")).shell("echo new > notes.txt");
    listed.assert_refuses("--step 2", "notes.txt was there before step 2");
    listed.assert_rewinds("--step 2 --overwrite notes.txt");
    assert!(!listed.has("notes.txt"));

    let unknown = start().log(|log| log.shell("ls docs", "notes.txt\n")).shell("echo new > notes.txt");
    let log = unknown.sandbox.home().join("run.jsonl");
    let text = read(&log);
    if unknown.sandbox.project().join("notes.txt").metadata().unwrap().created().is_ok() {
        // The file is older than a step in the future.
        std::fs::write(&log, text.replace("\"2026-01-01T", "\"2126-01-01T")).unwrap();
        unknown.assert_refuses("--step 2", "notes.txt was there before step 2");
        std::fs::write(&log, text).unwrap();
    }
    assert_has(&unknown.assert_rewinds("--step 2").stdout, "notes.txt may have been there before step 2");
    assert_eq!(unknown.undo("").status, 0);
    assert_eq!(unknown.text("notes.txt"), "new\n");
}

#[test]
fn uncommitted_work_that_the_agent_read_and_destroyed_comes_back() {
    for line in ["git checkout -q lib/a.py", "git reset -q --hard", "rm lib/a.py", "rm -r lib", "echo x > lib/a.py"] {
        for line_end in ["\n", "\r\n"] {
            let work = Work::new(&[("lib/a.py", &format!("a = 1{line_end}"))]);
            let mine = format!("a = 1{line_end}mine = 2{line_end}");
            work.sandbox.write("lib/a.py", &mine);
            let work = work.look("lib/a.py").shell(line);
            assert_has(&work.assert_rewinds("--step 2").stdout, "gets the text that the agent last saw");
            assert_eq!(work.text("lib/a.py"), mine, "{line}");
        }
    }
    let read = || Work::new(&[("a.py", "a = 1\nb = 2\nc = 3\n")]).unlogged("echo 'mine = 4' >> a.py").look("a.py");
    let work = read().edit("a.py", "b = 2", "b = 20").shell("git reset -q --hard");
    work.assert_rewinds("--step 2");
    assert_eq!(work.text("a.py"), "a = 1\nb = 2\nc = 3\nmine = 4\n");
    let work = read().shell("git checkout -q a.py");
    assert_has(&work.sandbox.run(&["show", "../home/run.jsonl", "--diff"]).stdout, "what step 2 did to it");
    work.by_hand("a.py", "c = 3", "c = 30").assert_refuses("--step 2", "a.py has changes");

    let clean = Work::new(&[("a.py", "a = 1\n")]).look("a.py").shell("git reset -q --hard").by_hand("a.py", "1", "2");
    assert_has(&clean.assert_rewinds("--step 2").stdout, "No file has to change");
}

fn with_a_folder() -> Work {
    let work = Work::new(&[("lib/a.py", "a = 1\nb = 2\nc = 3\n"), ("lib/deep/b.py", "b = 1\n"), ("docs/x", "x\n")]);
    work.sandbox.write("lib/logo.png", b"\x89PNG\xff\x00");
    work.backdated()
}

#[test]
fn folders_and_binaries_come_back_and_an_undo_takes_them_away_again() {
    let works: [fn(Work) -> Work; 13] = [
        |work| work.shell("rm -rf lib").write("lib/a.py", "x = 1\n").write("lib/new.py", "n = 1\n"),
        |work| work.shell("mv lib src/"),
        |work| work.shell("mv lib src").shell("mv src/a.py src/z.py"),
        |work| work.shell("mv lib/a.py lib/z.py").shell("mv lib src"),
        |work| work.shell("rm -rf lib"),
        |work| work.shell("rm lib/logo.png"),
        |work| work.shell("mv lib/logo.png mark.png"),
        |work| work.edit("lib/a.py", "b = 2", "b = 20").shell("rm -rf lib"),
        |work| work.shell("mv lib docs"),
        |work| work.shell("mv lib src").shell("rm -rf src"),
        |work| work.shell("mv lib src").edit("src/a.py", "c = 3", "c = 30").shell("rm -rf src"),
        |work| work.shell("mv lib src").shell("rm src/deep/b.py").write("src/new.py", "n = 1\n"),
        |work| work.edit("lib/a.py", "a = 1", "a = 10").shell("mv lib src").edit("src/a.py", "c = 3", "c = 30"),
    ];
    for (index, run) in works.into_iter().enumerate() {
        let work = with_a_folder();
        let before = work.files();
        let work = run(work);
        let end = work.files();
        work.assert_rewinds("--step 1");
        assert!(work.files() == before && !work.has("src"), "{index}");
        assert_eq!(work.undo("").status, 0);
        assert!(work.files() == end, "{index}");
    }
}

#[test]
fn a_renamed_folder_takes_back_what_was_never_committed() {
    let work = with_a_folder().unlogged("echo mine > lib/notes.txt").shell("mv lib src");
    let work = work.by_hand("src/a.py", "c = 3", "c = 4");
    work.assert_rewinds("--step 1");
    assert_eq!(work.text("lib/notes.txt") + &work.text("lib/a.py"), "mine\na = 1\nb = 2\nc = 4\n");

    for kept in ["src", "lib"] {
        let work = with_a_folder().shell("mv lib src");
        work.assert_rewinds(&format!("--step 1 --keep {kept}"));
        assert!(work.has("src/a.py") && work.has("lib/a.py") == (kept == "src"));
    }
    let deleted = with_a_folder().shell("mv lib src").shell("rm -rf src");
    assert_has(&deleted.assert_rewinds("--step 1").stdout, "whatever lib held that is neither in Git nor in the log");
    with_a_folder().shell("mv lib src").shell("mv src app").assert_refuses("--step 1", "lib was renamed to src");
}

#[test]
fn a_link_is_left_to_the_git_command_that_the_refusal_gives() {
    let work = Work::new(&[("a.md", "a\n")]).unlogged("ln -s a.md 'b c.md'").backdated().shell("rm 'b c.md'");
    let refusal = work.rewind("--step 1 --yes").stderr;
    let work = work.unlogged(refusal.split_once("run: ").unwrap().1.lines().next().unwrap());
    assert!(work.sandbox.project().join("b c.md").is_symlink());
    assert_has(&work.assert_rewinds("--step 1").stdout, "No file has to change");
}

#[test]
fn a_file_comes_back_as_a_checkout_writes_it_and_no_filter_program_runs() {
    let files = [(".gitattributes", "*.bat eol=crlf\n*.dat filter=x\n"), ("a.bat", "a\r\nb\r\n"), ("a.dat", "a\n")];
    let work = Work::new(&files).unlogged("git config filter.x.smudge 'touch ran; cat'").shell("rm a.bat a.dat");
    work.assert_refuses("--step 1", "a.dat has to be brought back by Git");
    work.assert_rewinds("--step 1 --keep a.dat");
    assert!(work.text("a.bat") == "a\r\nb\r\n" && !work.has("ran"));
}
