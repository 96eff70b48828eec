use serde_json::json;

use crate::facts::{Action, CallFacts, Discarded, EditKind, Facts, Force, OperationKind, Shown};
use crate::testing::{FAILING, Script};

fn script() -> Script {
    Script::new("Fix it")
}

fn last_call(script: Script) -> (Facts, CallFacts) {
    let facts = script.analyse().facts().clone();
    let call = facts.steps.last().unwrap().calls[0].clone();
    (facts, call)
}

/// The last call's applied edits, each with a `~` if it is not exact.
fn edits(script: Script) -> Vec<String> {
    let (facts, call) = last_call(script);
    let edits = call.edits().filter(|edit| edit.applied);
    edits
        .map(|it| {
            format!(
                "{}{} {:?} {:?} {:?}",
                if it.exact { "" } else { "~" },
                facts.files[it.file].name,
                it.kind,
                it.old,
                it.new
            )
        })
        .collect()
}

#[track_caller]
fn check_edits(command: &str, expected: &[&str]) {
    assert_eq!(edits(script().shell(command, "")), expected, "{command}");
}

fn operations(script: Script) -> Vec<OperationKind> {
    last_call(script).1.operations.into_iter().map(|operation| operation.kind).collect()
}

/// The file that the last call reads.
fn path_read(script: Script) -> String {
    let (facts, call) = last_call(script);
    facts.files[call.actions.iter().find_map(Action::file).unwrap()].path.clone()
}

#[test]
fn only_what_runs_is_an_edit() {
    const WRITTEN: &str = r#"a Write "" "x\n""#;
    check_edits("true || echo x > a", &[]);
    check_edits("false && echo x > a; ls", &[]);
    check_edits("exit 0; echo x > a", &[]);
    check_edits("f() { echo x > a; }", &[]);
    check_edits("false || echo x > a", &[WRITTEN]);
    check_edits("grep -q y b && echo x > a", &[WRITTEN]);
    check_edits("F=a; (echo x) > \"$F\"", &[WRITTEN]);
    check_edits("for f in a; do echo x > $f; done", &[WRITTEN]);
    for doubtful in [
        "grep -q y b || echo x > a",
        "if [ -f b ]; then echo x > a; fi",
        "while read l; do echo x > a; done < b",
        "f() { echo x > $1; }; f a",
    ] {
        check_edits(doubtful, &[&format!("~{WRITTEN}")]);
    }
}

#[test]
fn a_chain_stops_where_the_output_says() {
    let after = |first: &str, output| script().failing(&format!("echo x > a && {first} && echo y > b"), output);
    for (first, output) in [("cd gone", "bash: line 1: cd: gone: No such file or directory"), ("pytest", FAILING)] {
        assert_eq!(edits(after(first, output)), [r#"a Write "" "x\n""#], "{first}");
    }
    assert_eq!(edits(script().shell("echo x > a && pytest | tail && echo y > b", FAILING)).len(), 2);
    assert_eq!(edits(script().failing("sed -i 1d a && grep x a", "")).len(), 1);
    assert_eq!(edits(script().failing("sed -i 1d a", "sed: can't read a: No such file or directory")).len(), 0);
    assert_eq!(edits(script().failing("echo x > a && (", "bash: -c: line 2: syntax error: unexpected end")).len(), 0);

    let (_, call) = last_call(script().failing("pytest && ruff check && git commit -m x", FAILING));
    assert!(call.operations.is_empty() && matches!(call.actions[..], [Action::Run(_)]));
    let refused = script().failing("git commit -m x && git push", "husky - pre-commit script failed");
    assert_eq!(operations(refused), [OperationKind::Commit { skips_hooks: false }]);
}

#[test]
fn text_is_exact_unless_the_shell_expands_it() {
    check_edits("cat <<'E' | tee -a a >/dev/null\n$x\nE", &[r#"a Append "" "$x\n""#]);
    check_edits("cat > a <<-E\n\t\\$x\n\tE", &[r#"a Write "" "$x\n""#]);
    check_edits("cat > a <<E\n$x\nE", &[r#"~a Write "" "$x\n""#]);
    check_edits(r"{ printf '%s\n' a b; echo -n c; } > a", &[r#"a Write "" "a\nb\nc""#]);
    check_edits("echo \"$USER\" >> a", &[r#"~a Append "" "$USER\n""#]);
    check_edits("ls | (cd . && cat > a)", &[r#"~a Generated "" """#]);
    check_edits("{ echo x; echo y >&2; } > a", &[r#"~a Generated "" """#]);
    check_edits("F=a; [ -f b ] && F=b; echo x > $F", &[]);
    check_edits("ls > a", &[r#"~a Generated "" """#]);
}

#[test]
fn sed_is_exact_where_it_is_literal() {
    check_edits(r"sed -i 's/a\[0]/&.b/g' a", &[r#"a Substitute { all: true, lines: None } "a[0]" "a[0].b""#]);
    check_edits("sed -i '' '3s|a|b|' a", &[r#"a Substitute { all: false, lines: Some(3..=3) } "a" "b""#]);
    check_edits("perl -pi -e 's/a/b/' a", &[r#"a Substitute { all: false, lines: None } "a" "b""#]);
    check_edits(
        r"sed -i -e 2d -e '7a\  x\ny' a",
        &[r#"a Insert { after: 7 } "" "  x\ny\n""#, r#"a Lines(2..=2) "" """#],
    );
    check_edits("sed -i '4s/.*/x/' a", &[r#"a Lines(4..=4) "" "x\n""#]);
    check_edits("sed -i 's/a.*/b/' a", &[r#"~a Pattern "a.*" "b""#]);
    check_edits("sed -i -E 's/f(a)/b/' a", &[r#"~a Pattern "f(a)" "b""#]);
    check_edits("sed -i '/x/{s/a/b/}' a", &[r#"~a Pattern "a" "b""#]);
    check_edits("sed -i '2,5d;4d' a", &[r#"~a Lines(4..=4) "" """#, r#"~a Lines(2..=5) "" """#]);
}

#[test]
fn a_script_that_replaces_text_is_that_edit() {
    let program = "s = open('a.py').read()\nopen('a.py', 'w').write(s.replace('x', 'y'))";
    check_edits(&format!("python3 - <<'E'\n{program}\nE"), &[r#"~a.py Replace { all: true } "x" "y""#]);
    assert!(edits(script().write("fix.py", program).failing("python fix.py", "KeyError: 1")).is_empty());
}

#[test]
fn a_patch_gives_its_lines_and_moves() {
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n def f():\n@@\n-x\n+y\n*** End Patch";
    let (_, call) = last_call(script().call("apply_patch", json!({ "input": patch }), "Done"));
    assert!(matches!(call.actions[..], [Action::Edit(_), Action::Move { .. }]));
    let diff = "--- a/a\n+++ b/a\n@@ -7 +7 @@\n-x\n+y\n\\ No newline at end of file\n";
    let (_, call) = last_call(script().write("fix.diff", diff).shell("patch -p1 < fix.diff", ""));
    let edit = call.edits().next().unwrap();
    assert_eq!((edit.line, edit.exact, &*edit.old.decode(), &*edit.new.decode()), (Some(7), true, "x\n", "y"));
}

#[test]
fn moving_is_told_from_overwriting() {
    let (facts, call) = last_call(script().shell("git mv a.py lib/", ""));
    assert!(matches!(call.actions[..], [Action::Move { to, .. }] if facts.files[to].name == "lib/a.py"));
    let (facts, call) = last_call(script().shell("sort a.py > b.py && mv b.py a.py", "").shell("cp a.py c.py", ""));
    assert_eq!(call.edits().next().unwrap().copied_from, facts.files.find("a.py"));
    let (_, call) = last_call(script().shell("head a.py > b.py && mv b.py a.py", ""));
    assert!(
        matches!(&call.actions[..], [.., Action::Edit(edit), Action::Delete { .. }] if edit.kind == EditKind::Generated)
    );
}

#[test]
fn a_read_is_shown_when_nothing_else_is_printed() {
    for (command, expected) in [
        ("cd lib && cat a", (None, Shown::Plain)),
        ("sed -i 1d a; sed -n 10,40p a | head -5", (Some(10..=14), Shown::Plain)),
        ("nl -ba a | sed -n '3,4p'", (Some(3..=4), Shown::Numbered)),
        ("sed -n 3,4p a | cat -n", (Some(3..=4), Shown::No)),
        ("tail a", (None, Shown::No)),
        ("cat a | grep x", (None, Shown::No)),
        ("echo ---; cat a", (None, Shown::No)),
        ("cat a b", (None, Shown::No)),
    ] {
        let (_, call) = last_call(script().shell(command, "x"));
        let read = call.actions.into_iter().find_map(|action| match action {
            Action::Read { lines, shown, .. } => Some((lines, shown)),
            _ => None,
        });
        assert_eq!(read, Some(expected), "{command}");
    }
    let (_, call) = last_call(script().shell("cd /tmp && cat /repo/a", "x\nShell cwd was reset to /repo"));
    assert!(matches!(call.actions[..], [Action::Read { shown: Shown::No, .. }]));
}

#[test]
fn the_folder_follows_the_shell() {
    for (command, path) in [
        ("cd lib && cat a", "/repo/lib/a"),
        ("(cd lib); cd x | true; cat a", "/repo/a"),
        ("cd lib; cd /tmp; cd -; cat a", "/repo/lib/a"),
        ("pushd lib; popd; cat a", "/repo/a"),
        ("cd; cat a", "~/a"),
        ("git -C lib restore a", "/repo/lib/a"),
    ] {
        assert_eq!(path_read(script().shell(command, "")), path, "{command}");
    }
    let (_, call) = last_call(script().shell("(cd web && make -C lib test) | tail", ""));
    assert_eq!(&*call.folder, "/repo/web/lib");
}

#[test]
fn the_log_shows_whether_the_shell_keeps_its_folder() {
    let moved = || script().shell("cat src/a", "").shell("cd lib && ls", "");
    assert_eq!(path_read(moved().shell("cat a", "")), "/repo/lib/a");
    assert_eq!(path_read(moved().shell("cat src/b", "")), "/repo/src/b");
    assert_eq!(path_read(moved().shell("cd lib && ls", "").shell("cat a", "")), "/repo/a");
    assert_eq!(path_read(moved().shell("cd /tmp", "Shell cwd was reset to /repo").shell("cat a", "")), "/repo/a");
    assert_eq!(path_read(moved().shell("cat a", "").last(|step| step.cwd = "/repo/web".into())), "/repo/web/a");
    let named = moved().call("shell", json!({"command": "cat a", "workdir": "web"}), "");
    assert_eq!(path_read(named.clone()), "/repo/web/a");
    assert_eq!(path_read(named.shell("cat a", "")), "/repo/a");
    assert_eq!(path_read(script().shell("cd lib", "").rejected().shell("cat a", "")), "/repo/a");
}

#[test]
fn operations_are_those_that_ran() {
    use OperationKind::*;
    let discards = |what| DiscardChanges { files: Vec::new(), what };
    for (command, expected) in [
        ("git commit -m \"$(cat <<'E'\nUse --no-verify\nE\n)\"", Commit { skips_hooks: false }),
        ("git commit -anm x", Commit { skips_hooks: true }),
        ("export HUSKY=0; git commit -m x", Commit { skips_hooks: true }),
        ("git -c core.hooksPath=/dev/null commit -m x", Commit { skips_hooks: true }),
        ("SKIP=ruff git push --force-with-lease", Push { forced: Force::WithLease, skips_hooks: true }),
        ("git push origin +main", Push { forced: Force::Yes, skips_hooks: false }),
        ("bash -lc 'git reset --hard'", discards(Discarded::Changes)),
        ("git checkout -- .", discards(Discarded::Changes)),
        ("git clean -fd", discards(Discarded::UntrackedFiles)),
        ("git stash -u -m a.py", Stash),
        ("git stash pop", Unstash),
        ("echo $(git status --short)", Status),
        ("cd lib && rm -rf ../out", RemoveTree { path: "/repo/out".into() }),
        ("docker compose exec db psql -c 'drop table users'", DestroyDatabase),
        ("sqlite3 shop.db <<E\nDROP TABLE users;\nE", DestroyDatabase),
        ("npx prisma migrate reset --force", DestroyDatabase),
        ("rm data/shop.sqlite", DestroyDatabase),
        ("pnpm add -D zod", AddDependency),
    ] {
        assert_eq!(operations(script().shell(command, "")), [expected], "{command}");
    }
    for command in [
        "true || git reset --hard",
        "echo git reset --hard",
        "git clean -fn",
        "git restore --staged .",
        "git checkout -b fix",
        "psql -c \"select 'drop table users'\"",
        "pip install -r requirements.txt",
    ] {
        assert_eq!(operations(script().shell(command, "")), [], "{command}");
    }
    assert_eq!(operations(script().shell("git reset --hard", "").rejected()), []);
    assert_eq!(operations(script().failing("git checkout -- a.py", "error: pathspec 'a.py' did not match")), []);
}

#[test]
fn powershell_reads_and_writes_files() {
    let run = |command: &str| script().call("PowerShell", json!({ "command": command }), "");
    let replaced = [r#"~src/a.py Substitute { all: true, lines: None } "f(" "g(""#];
    assert_eq!(edits(run(r"(Get-Content src\a.py) -replace 'f\(','g(' | Set-Content src\a.py")), replaced);
    assert_eq!(
        edits(run(r"$p = 'src\a.py'; $s = gc $p -Raw; $s = $s -replace 'f\(', 'g('; Set-Content $p $s")),
        replaced
    );
    assert_eq!(
        edits(run("$s = Get-Content a; Set-Content -Path a -Value $s.Replace('x', 'y')")),
        [r#"~a Replace { all: true } "x" "y""#]
    );
    assert_eq!(edits(run("@'\n$x\n'@ | Out-File -Encoding utf8 a")), [r#"~a Write "" "$x\n""#]);
    assert_eq!(edits(run("Add-Content a \"x`ty\"")), [r#"~a Append "" "x\ty\n""#]);
    let (_, call) = last_call(run("Get-Content a | Select-Object -Skip 2 -First 3"));
    assert!(matches!(&call.actions[..], [Action::Read { lines, shown: Shown::Plain, .. }] if *lines == Some(3..=5)));
    assert_eq!(
        operations(run("Remove-Item -Recurse -Force out")),
        [OperationKind::RemoveTree { path: "/repo/out".into() }]
    );
}

#[test]
fn a_short_line_cannot_make_endless_work() {
    let loops = format!("{}echo x >> a{}", "for a in 1 2 3 4 5 6 7 8; do ".repeat(7), "; done".repeat(7));
    let doubling = format!("a=xxxxxxxx; {}echo $a > a", "a=$a$a; ".repeat(60));
    for command in [&loops, &doubling] {
        let (_, call) = last_call(script().shell(command, ""));
        assert!(call.actions.len() <= 2000 && matches!(call.actions.last(), Some(Action::Rewrite { .. })));
    }
    assert!((1..100).contains(&edits(script().shell("f() { f; f; f; echo x > a; }; f", "")).len()));
}
