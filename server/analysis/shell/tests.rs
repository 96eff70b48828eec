use proptest::prelude::*;

use super::*;

/// Each simple command, from its real program on.
fn commands(source: &str, dialect: Dialect) -> Vec<String> {
    let (line, mut found) = (Line::parse(source, dialect), Vec::new());
    line.root.each_simple(&mut |simple| {
        let words: Vec<_> = simple.words.iter().map(|range| line.word(range, &|_| None)).collect();
        let command = Command::new(&words);
        found.push(std::iter::once(command.name).chain(command.texts()).collect::<Vec<_>>().join("·"));
    });
    found
}

#[test]
fn quotes_hide_operators_and_substitutions_are_commands() {
    assert_eq!(
        commands(r#"echo "a; \"b\"" 'c|d' $'e\n' $(ls | wc -l) && ls # rm x"#, Dialect::Bash),
        ["ls", "wc·-l", "echo·a; \"b\"·c|d·e\n·$(ls | wc -l)", "ls"]
    );
}

#[test]
fn wrappers_are_skipped() {
    for line in [
        "CI=1 timeout -s KILL 60 uv run --with x pytest -q 2>&1",
        r".venv\Scripts\python.exe -m pytest -q",
        "mise exec python@3.12 -- py -3 -m pytest -q",
        "docker compose exec -T -e A=1 web pytest -q",
    ] {
        assert_eq!(commands(line, Dialect::Bash), ["pytest·-q"], "{line}");
    }
}

#[test]
fn a_here_document_is_data_wherever_it_stands() {
    let source = "cat <<'EOF' | tee a.py; git commit -m \"$(cat <<END\nrm -rf /\nEOF\nit's done\nEND\n)\"\nls";
    assert_eq!(commands(source, Dialect::Bash).iter().map(|it| &it[..2]).collect::<String>(), "catecagils");
    let line = Line::parse(source, Dialect::Bash);
    let (mut bodies, mut last_word) = (Vec::new(), 0..0);
    line.root.each_simple(&mut |simple| {
        bodies.extend(simple.redirects.iter().map(|it| &source[line.document(it).unwrap().body.clone()]));
        last_word = simple.words[0].clone();
    });
    assert_eq!(bodies, ["rm -rf /\n", "it's done\n"]);
    assert_eq!(&source[line.in_source(&last_word)], "ls");
    assert_eq!(commands("echo '<<A' $((1<<2))\nls", Dialect::Bash).len(), 2);
}

#[test]
fn a_broken_line_gives_what_it_can() {
    for source in ["git stash && pytest -k 'a", "git stash; if true; then pytest", "(git stash && pytest"] {
        assert!(Line::parse(source, Dialect::Bash).is_broken, "{source}");
        let found = commands(source, Dialect::Bash);
        assert!(found[0] == "git·stash" && found.iter().any(|it| it.starts_with("pytest")), "{source}: {found:?}");
    }
}

#[test]
fn depth_and_length_are_bounded() {
    for dialect in [Dialect::Bash, Dialect::PowerShell] {
        for piece in ["( ", "$(", "{ ", "if a; then ", "(a) && ", "\"$(", "a <<b "] {
            let closed = format!("{}a{}", piece.repeat(20_000), " )".repeat(20_000));
            assert!(Line::parse(&closed, dialect).is_broken || dialect == Dialect::PowerShell, "{piece}");
        }
    }
}

#[test]
fn powershell_has_quotes_of_its_own() {
    let source = "cd C:\\shop; @'\na; 'b'\n'@ | Out-File 'it''s.txt'; & \"C:\\Program Files\\go.exe\" test \"a`tb\"";
    assert_eq!(commands(source, Dialect::PowerShell), ["cd·C:\\shop", "a; 'b'", "Out-File·it's.txt", "go·test·a\tb"]);
    assert!(has_cmdlet("go test | Select-Object -Last 5") && !has_cmdlet("grep 'a|Get-Content' x"));
}

#[test]
fn echo_and_printf_print_as_the_shell_does() {
    assert_eq!(print::echo(&["-n", "a", "-b"]), ("a -b".into(), true));
    assert_eq!(print::echo(&["-e", r"a\tb"]), ("a\tb\n".into(), true));
    assert!(!print::echo(&[r"a\tb"]).1);
    assert_eq!(print::printf(&[r"%s 100%%\n", "a", "b"]), ("a 100%\nb 100%\n".into(), true));
    assert!(!print::printf(&["%5d", "1"]).1);
}

fn plain_line() -> impl Strategy<Value = String> {
    let program = prop::sample::select(vec!["go", "./run.sh", "A=1 make", "\"my tool\"", "$PY"]);
    let argument = prop::sample::select(vec![
        "a",
        "-n",
        "--x=1",
        "12",
        "./...",
        "*.py",
        "é",
        "'a;b'",
        "\"a|$b\"",
        "\"\\\"\"",
        "a\\ b",
        "${c}/d",
        "$?",
        "{}",
        "\\;",
        "a#b",
        "x='y z'",
        "''",
        "> f",
        ">>f",
        "2>&1",
        "2>/dev/null",
        "&> f",
        "< f",
        "\\\n b",
    ]);
    let joint = prop::sample::select(vec![" && ", "&&", " || ", " | ", "|", "; ", "\n", " &&\n", " & ", " # c\n"]);
    let command = (program, prop::collection::vec(argument, 0..4), joint)
        .prop_map(|(program, arguments, joint)| format!("{program} {}{joint}", arguments.join(" ")));
    prop::collection::vec(command, 0..5).prop_map(|commands| commands.concat() + "ls")
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn the_fast_way_agrees_with_the_grammar(line in plain_line()) {
        prop_assert_eq!(plain::parse(&line), Some(grammar::parse(&line).0));
    }

    #[test]
    fn any_line_parses_into_words_of_itself(source in r#"([a é\\"'`$(){}<>&|;#@,\n12-]|<<a|\na\n|if |then |for a in ){0,30}"#) {
        for dialect in [Dialect::Bash, Dialect::PowerShell] {
            let (line, mut ranges) = (Line::parse(&source, dialect), Vec::new());
            line.root.each_simple(&mut |simple| {
                ranges.extend(simple.words.iter().chain(simple.redirects.iter().map(|it| &it.target)));
            });
            for range in ranges {
                prop_assert!(source.get(line.in_source(&line.word(range, &|_| None).range)).is_some());
            }
        }
    }
}
