//! What well-known programs are for.

use super::task_runners::{is_task_runner, task_words};
use super::{Action, Purpose, formatters};
use crate::shell::Command;

pub(super) enum Use {
    Does(Action),
    Runs(Purpose),
    /// Runs the script or the inline code that it is given.
    Interprets,
    Nothing,
}

#[rustfmt::skip]
const TEST_RUNNERS: &[&str] = &[
    "pytest", "py.test", "unittest", "doctest", "tox", "nox", "nosetests", "nose", "nose2", "trial", "behave",
    "jest", "vitest", "mocha", "ava", "karma", "jasmine", "tap", "cypress", "gotestsum", "ginkgo", "rspec", "cucumber",
    "phpunit", "pest", "ctest", "bats", "Invoke-Pester",
];

/// Compilers, type checkers, linters and the runners of commit hooks.
#[rustfmt::skip]
const CHECKERS: &[&str] = &[
    "gcc", "g++", "cc", "c++", "clang", "clang++", "cl", "cmake", "ninja", "meson", "clang-tidy", "cppcheck",
    "rustc", "javac", "kotlinc", "checkstyle", "msbuild", "csc", "elixirc", "gfortran", "cobc", "coqc", "ghc", "luac",
    "tsc", "tsgo", "vue-tsc", "svelte-check", "eslint", "oxlint", "biome", "stylelint", "knip", "webpack", "esbuild",
    "mypy", "pyright", "basedpyright", "ty", "pyrefly", "flake8", "pylint", "pyflakes", "bandit", "py_compile",
    "compileall", "golangci-lint", "staticcheck", "revive", "govulncheck", "modernize", "fieldalignment",
    "rubocop", "standardrb", "srb", "brakeman", "phpstan", "shellcheck", "actionlint", "hadolint", "yamllint",
    "markdownlint", "markdownlint-cli2", "vale", "pre-commit", "prek", "lefthook", "lint-staged", "pdflatex",
];

/// Each is a check when it only reports.
const FORMATTERS: &[&str] =
    &["ruff", "black", "isort", "gofmt", "gofumpt", "goimports", "prettier", "rustfmt", "clang-format", "shfmt"];

pub(super) fn use_of(command: &Command) -> Use {
    use Use::{Does, Interprets, Nothing, Runs};
    let verb = command.texts().find(|word| !word.starts_with('-')).unwrap_or_default();
    let is_local = |word: &str| word.contains("localhost") || word.contains("127.0.0.1");
    match command.name {
        "source" | "." | "return" | "break" | "continue" | "trap" | "clear" | "yes" | "disown" | "shift" => Nothing,
        "ls" | "ll" | "tree" | "grep" | "egrep" | "rg" | "ag" | "pwd" | "which" | "whereis" | "type" | "command"
        | "file" | "stat" | "wc" | "du" | "df" | "ps" | "pgrep" | "lsof" | "ss" | "netstat" | "printenv" | "env"
        | "uname" | "whoami" | "id" | "date" | "diff" | "cmp" | "comm" | "sort" | "uniq" | "cut" | "tr" | "awk"
        | "jq" | "test" | "[" | "[[" | "strings" | "xxd" | "od" | "hexdump" | "objdump" | "readelf" | "nm" | "ldd"
        | "md5sum" | "sha256sum" | "shasum" | "free" | "nproc" | "basename" | "dirname" | "realpath" | "readlink"
        | "seq" | "column" | "man" | "search_dir" | "search_file" | "find_file" | "scroll_down" | "scroll_up"
        | "goto" => Does(Action::Explore),
        "mkdir" | "touch" | "chmod" | "chown" | "ln" | "rmdir" | "tar" | "unzip" | "gunzip" => Does(Action::Change),
        "sleep" | "wait" | "watch" => Does(Action::Wait),
        "kill" | "pkill" | "killall" => Does(Action::Kill),
        "submit" => Does(Action::Submit),
        "curl" | "wget" | "nc" | "Invoke-WebRequest" | "Invoke-RestMethod" if command.texts().any(is_local) => {
            Runs(Purpose::Probe)
        }
        "curl" | "wget" | "yt-dlp" | "huggingface-cli" | "Invoke-WebRequest" | "Invoke-RestMethod" => {
            Does(Action::Fetch)
        }
        "node" | "tsx" if command.has(&["--test"]) => Runs(Purpose::Test),
        "node" | "ruby" if matches!(command.texts().next(), Some("--check" | "-c")) => Runs(Purpose::Build),
        "python" | "pypy" | "node" | "tsx" | "ts-node" | "ruby" | "perl" | "php" | "Rscript" | "julia" | "lua"
        | "java" | "elixir" | "bash" | "sh" | "zsh" | "pwsh" | "powershell" => Interprets,
        "pip" | "apt" | "apt-get" | "apk" | "yum" | "dnf" | "brew" | "conda" | "mamba" | "gem" | "uv" | "poetry"
        | "bundle" => match verb {
            "list" | "show" | "search" | "freeze" | "info" | "index" | "check" | "" => Does(Action::Explore),
            "pip" | "env" if command.texts().any(|word| word == "list") => Does(Action::Explore),
            "activate" | "deactivate" => Nothing,
            _ => Does(Action::Install),
        },
        name if is_task_runner(name) => task(command),
        name if TEST_RUNNERS.contains(&name) => Runs(Purpose::Test),
        name if CHECKERS.contains(&name) || name == "ruff" && verb != "format" => Runs(Purpose::Build),
        name if FORMATTERS.contains(&name) && !formatters::rewrites(command) => Runs(Purpose::Build),
        // As in `bazel test`, `playwright test` and `django-admin test`.
        _ if verb == "test" => Runs(Purpose::Test),
        "next" | "vite" | "astro" | "nuxt" | "ng" | "bazel" | "zig" if matches!(verb, "build" | "lint" | "check") => {
            Runs(Purpose::Build)
        }
        _ => Runs(Purpose::Other),
    }
}

fn task(command: &Command) -> Use {
    #[rustfmt::skip]
    const BUILDS: &[&str] = &[
        "build", "check", "clippy", "vet", "lint", "typecheck", "types", "compile", "package", "assemble", "credo",
        "dialyzer", "compileJava",
    ];
    const TESTS: &[&str] = &["test", "tests", "spec", "e2e", "nextest", "verify", "precommit"];
    let words: Vec<_> = task_words(command).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let is_make = matches!(command.name, "make" | "gmake");
    let formats = has(&["fmt", "format"]);
    let purpose = match words[..] {
        ["install" | "i" | "ci" | "add" | "get" | "restore", ..] | ["deps", "get"] if !is_make => {
            return Use::Does(Action::Install);
        }
        ["view" | "info" | "ls" | "list" | "why" | "outdated" | "version" | "env" | "tree" | "tasks", ..] => {
            return Use::Does(Action::Explore);
        }
        ["doc"] if command.name == "go" => return Use::Does(Action::Explore),
        ["check"] if is_make => Purpose::Test,
        _ if has(TESTS) || has(TEST_RUNNERS) => Purpose::Test,
        _ if has(&["install"]) => return Use::Does(Action::Install),
        _ if has(BUILDS) || has(CHECKERS) || formats && !formatters::rewrites(command) => Purpose::Build,
        _ if formats => Purpose::Other,
        _ if is_make => Purpose::Build,
        _ if has(&["run", "start", "dev"]) => Purpose::Program,
        _ => Purpose::Other,
    };
    Use::Runs(purpose)
}

/// The folder that a task runner is told to work in.
pub(super) fn folder_option<'a>(command: &Command<'a>) -> Option<&'a str> {
    if is_task_runner(command.name) { command.value(&["-C", "--dir", "--cwd", "--prefix"]) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Script;

    fn actions(command: &str) -> Vec<Action> {
        Script::new("Fix it").shell(command, "").analyse().facts().steps[0].calls[0].actions.clone()
    }

    #[test]
    fn tests_are_known_however_they_are_started() {
        for command in [
            "python3 -B -m unittest",
            "python -W ignore -X dev -m pytest",
            "python -W ignore tests/runtests.py auth",
            "conda activate testbed && pytest.exe",
            "python -m django test",
            "yarn jest",
            "make check",
            "java -ea PoolTests",
            "node --test",
            "bazel test //pool",
            "pnpm --filter @shop/cart test",
            "mise run test:ci",
            "just test-unit",
            "npx turbo run test --filter=web",
            "bundle exec rspec spec/cart_spec.rb",
            r".\gradlew.bat :cart:test",
            "cargo +nightly nextest run",
            "cmd /c npm test",
            "powershell -NoProfile -Command \"dotnet test\"",
        ] {
            assert!(matches!(&actions(command)[..], [Action::Run(run)] if run.purpose == Purpose::Test), "{command}");
        }
        assert!(matches!(actions("yarn add jest")[..], [Action::Install]));
    }

    #[test]
    fn builds_and_linters_are_checks_and_formatters_rewrite() {
        for command in ["golangci-lint run", "mise run lint", "mix credo", "gofmt -l .", "cargo fmt --check"] {
            assert!(matches!(&actions(command)[..], [Action::Run(run)] if run.purpose == Purpose::Build), "{command}");
        }
        for (command, count) in [
            ("gofmt -w a.go b.go", 2),
            ("npx prettier --write src", 0),
            ("ruff check --fix a.py", 1),
            ("cargo fmt --all", 0),
            ("npm run lint:fix", 0),
            ("git ls-files | xargs black", 0),
        ] {
            let named = actions(command).into_iter().find_map(|action| match action {
                Action::Rewrite { files, by_formatter: true, .. } => Some(files.len()),
                _ => None,
            });
            assert_eq!(named, Some(count), "{command}");
        }
    }

    #[test]
    fn looking_is_told_from_changing() {
        for command in ["git -C src diff", "git apply --check a.patch", "conda env list", "find . -exec grep -i a {} +"]
        {
            assert!(matches!(actions(command)[..], [Action::Explore]), "{command}");
        }
        for command in ["find . -exec sed -i s/a/b/ {} +", "xargs -n 1 sed -i s/a/b/", "sed -i s/a/b/ src/*.py"] {
            let [Action::Rewrite { script, .. }] = &actions(command)[..] else { panic!("{command}") };
            assert_eq!(script.decode(), "s/a/b/");
        }
        let reversed = "git apply -R <<EOF\n--- a/pool.py\n+++ b/pool.py\n@@ -1 +1 @@\n-a\n+b\nEOF";
        assert!(matches!(&actions(reversed)[..], [Action::Revert { files, .. }] if files.len() == 1));
    }
}
