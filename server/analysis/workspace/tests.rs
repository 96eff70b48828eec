use proptest::prelude::*;
use serde_json::json;
use trajlint_model::{CallId, StepId};

use crate::Analysis;
use crate::testing::Script;
use crate::workspace::{History, Snapshot};

fn history<'a>(analysis: &'a Analysis, path: &str) -> &'a History {
    analysis.history(analysis.facts().files.find(path).unwrap())
}

fn call(step: usize) -> CallId {
    CallId { step: StepId(step - 1), index: 0 }
}

/// Each known line as `number:author:text`, with `?` for a number that is not known and `-` for no author.
fn blame(snapshot: &Snapshot) -> Vec<String> {
    let show = |value: Option<usize>, none: &str| value.map_or(none.to_owned(), |it| it.to_string());
    let lines = snapshot.known_lines();
    lines
        .map(|(at, line)| {
            format!("{}:{}:{}", show(at, "?"), show(line.author.map(|it| it.step.number()), "-"), line.text)
        })
        .collect()
}

fn final_blame(script: Script, path: &str) -> Vec<String> {
    blame(&history(&script.analyse(), path).at_end())
}

#[test]
fn an_edit_is_the_author_of_only_the_lines_that_it_changes() {
    let script = Script::new("Fix it")
        .shell("cat a.py", "a\nb\nc\n")
        .edit("a.py", "a\nb\nc", "a\nx\ny\nc")
        .edit("a.py", "y", "z");
    let analysis = script.analyse();
    let history = history(&analysis, "a.py");
    assert_eq!(blame(&history.at_end()), ["1:-:a", "2:2:x", "3:3:z", "4:-:c"]);
    assert_eq!(blame(&history.before(call(2))), ["1:-:a", "2:-:b", "3:-:c"]);
    assert!(history.at_end().is_exact());
}

#[test]
fn a_later_look_finds_the_place_of_an_edit_to_unseen_lines() {
    let edited = Script::new("Fix it").edit("a.py", "limit = 1", "limit = compute(rows)");
    assert_eq!(final_blame(edited.clone(), "a.py"), ["?:1:limit = compute(rows)"]);
    let read = edited.call(
        "Read",
        json!({"file_path": "a.py", "offset": 7, "limit": 2}),
        "7\tx = 0\n8\tlimit = compute(rows)",
    );
    assert_eq!(final_blame(read, "a.py"), ["7:-:x = 0", "8:1:limit = compute(rows)"]);
}

#[test]
fn a_formatter_makes_a_file_inexact_and_keeps_its_authors() {
    let formatted =
        Script::new("Fix it").write("a.go", "func a() {\nreturn compute(rows)\n}\n").shell("gofmt -w a.go", "");
    assert!(!history(&formatted.clone().analyse(), "a.go").at_end().is_exact());
    let read = formatted.shell("cat a.go", "// a\nfunc a() {\n\treturn compute(rows)\n}\n");
    assert_eq!(final_blame(read, "a.go"), ["1:-:// a", "2:1:func a() {", "3:1:\treturn compute(rows)", "4:1:}"]);
}

#[test]
fn a_subagent_whose_steps_are_not_in_the_log_makes_a_file_inexact() {
    let is_exact_after = |kind: &str| {
        let brief = json!({"subagent_type": kind, "prompt": "Add a limit"});
        let script = Script::new("Fix it").write("a.py", "x\n").call("Task", brief, "Done");
        history(&script.analyse(), "a.py").at_end().is_exact()
    };
    assert_eq!((is_exact_after("general-purpose"), is_exact_after("Explore")), (false, true));
}

#[test]
fn the_bytes_of_a_file_are_known_only_where_its_line_ends_are() {
    let bytes = |script: Script| history(&script.analyse(), "a.py").at_end().bytes();
    let start = || Script::new("Fix it");
    assert_eq!(bytes(start().write("a.py", "a\r\nb")).unwrap(), "a\r\nb");
    assert_eq!(bytes(start().shell("cat a.py", "a\nb\n").edit("a.py", "b", "c")).unwrap(), "a\nc\n");
    assert_eq!(bytes(start().shell("cat a.py", "a\nb")), None);
    assert_eq!(bytes(start().write("a.py", "a\r\nb\r\n").edit("a.py", "b", "c\nd")), None);
}

#[test]
fn a_revert_goes_back_to_the_last_commit_and_a_stash_comes_back() {
    let script = Script::new("Fix it")
        .shell("cat a.py", "a\nb\n")
        .edit("a.py", "a", "x")
        .shell("git commit -am x", "")
        .edit("a.py", "b", "y");
    assert_eq!(final_blame(script.clone().shell("git reset --hard", ""), "a.py"), ["1:2:x", "2:-:b"]);
    assert_eq!(final_blame(script.shell("git stash", "").shell("git stash pop", ""), "a.py"), ["1:2:x", "2:4:y"]);
}

#[test]
fn lines_keep_their_author_when_the_file_is_renamed() {
    let script = Script::new("Fix it").write("a.py", "x\n").shell("mv a.py b.py", "");
    assert_eq!(final_blame(script.clone(), "b.py"), ["1:1:x"]);
    assert_eq!(final_blame(script, "a.py"), [""; 0]);
}

#[test]
fn a_file_that_is_deleted_and_added_again_keeps_its_authors() {
    let script = Script::new("Fix it").shell("cat a.py", "a\nb\n").shell("rm a.py", "").write("a.py", "a\nx\n");
    assert_eq!(final_blame(script, "a.py"), ["1:-:a", "2:3:x"]);
}

#[test]
fn a_cut_look_is_not_the_whole_file_and_a_note_is_no_line() {
    let analysis = Script::new("Look").shell("cat a.py", "a\nb\n... [40 lines truncated] ...\nz\n").analyse();
    let snapshot = history(&analysis, "a.py").at_end();
    assert_eq!((blame(&snapshot), snapshot.is_exact()), (vec!["1:-:a".to_owned()], false));
}

#[test]
fn a_line_is_followed_from_the_number_that_the_agent_saw() {
    let analysis =
        Script::new("Fix it").shell("cat a.py", "a\nb\n").edit("a.py", "a", "x\ny\na").shell("ls", "").analyse();
    assert_eq!(history(&analysis, "a.py").renumbered(call(3), 2), Some((call(1), 4)));
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    /// Whatever is shown and edited, each numbered line that is not stale is the file's real line.
    #[test]
    fn known_lines_agree_with_the_real_file(moves in prop::collection::vec((0..5u8, 0..40usize, 0..4usize, 0..4usize), 1..45)) {
        let mut real: Vec<String> = (0..12).map(|number| format!("old {number};")).collect();
        let (mut script, mut states) = (Script::new("Fix it"), Vec::new());
        for (step, (kind, at, removed, added)) in moves.into_iter().enumerate() {
            let start = at % real.len();
            let range = start..real.len().min(start + removed + 1);
            let new: Vec<_> = (0..=added).map(|line| format!("new {step} {line};")).collect();
            let (old, text) = (real[range.clone()].join("\n"), new.join("\n"));
            script = match kind {
                0 => script.shell("cat a.py", &real.join("\n")),
                1 => script.shell(&format!("sed -n '{},{}p' a.py", start + 1, range.end), &old),
                2 => script.call("edit", json!({"path": "a.py", "start_line": start + 1, "end_line": range.end, "text": text}), "ok"),
                _ => script.edit("a.py", &old, &text),
            };
            if kind >= 2 {
                real.splice(range, new);
            }
            states.push(real.clone());
        }
        let analysis = script.analyse();
        for (index, real) in states.iter().enumerate() {
            let snapshot = history(&analysis, "a.py").after(call(index + 1));
            if snapshot.is_exact() {
                prop_assert_eq!(snapshot.text_with_gaps(), real.join("\n") + "\n");
            }
            for (number, line) in snapshot.known_lines().filter(|_| !snapshot.is_stale()) {
                if let Some(number) = number {
                    prop_assert_eq!(&*line.text, &real[number - 1]);
                }
            }
        }
    }
}
