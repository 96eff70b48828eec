//! What well-known programs are for.

use super::{Action, Purpose};

pub(super) enum Use {
    Does(Action),
    Runs(Purpose),
    /// Runs the script or the inline code that it is given.
    Interprets,
    Nothing,
}

const TEST_RUNNERS: &[&str] = &[
    "pytest",
    "py.test",
    "unittest",
    "doctest",
    "tox",
    "nox",
    "nosetests",
    "nose",
    "nose2",
    "trial",
    "jest",
    "vitest",
    "mocha",
    "ava",
    "karma",
    "rspec",
    "phpunit",
    "ctest",
    "bats",
];

/// `words` are the operands, without options.
pub(super) fn use_of(program: &str, words: &[&str]) -> Use {
    use Use::{Does, Interprets, Nothing, Runs};
    let verb = words.first().copied().unwrap_or("");
    match program {
        "echo" | "printf" | "true" | "false" | ":" | "export" | "set" | "unset" | "source" | "." | "for" | "case"
        | "exit" => Nothing,
        "read" | "local" | "return" | "break" | "continue" | "trap" | "clear" | "yes" | "disown" | "popd" => Nothing,
        "ls" | "ll" | "find" | "fd" | "tree" | "grep" | "egrep" | "rg" | "ag" | "pwd" | "which" | "whereis"
        | "type" | "command" | "file" | "stat" | "wc" | "du" | "df" | "ps" | "pgrep" | "lsof" | "ss" | "netstat"
        | "printenv" | "uname" | "whoami" | "id" | "date" | "diff" | "cmp" | "sort" | "uniq" | "cut" | "tr" | "awk"
        | "jq" | "xargs" | "test" | "[" | "[[" | "strings" | "xxd" | "od" | "hexdump" | "objdump" | "readelf"
        | "nm" | "ldd" | "md5sum" | "sha256sum" | "free" | "nproc" | "basename" | "dirname" | "realpath" | "man"
        | "search_dir" | "search_file" | "find_file" | "scroll_down" | "scroll_up" | "goto" | "Get-ChildItem"
        | "Select-String" => Does(Action::Explore),
        "mkdir" | "touch" | "chmod" | "chown" | "ln" | "rmdir" | "tar" | "unzip" | "gunzip" => Does(Action::Change),
        "sleep" | "wait" | "watch" => Does(Action::Wait),
        "kill" | "pkill" | "killall" => Does(Action::Kill),
        "submit" => Does(Action::Submit),
        "curl" | "wget" | "nc" if words.iter().any(|word| word.contains("localhost") || word.contains("127.0.0.1")) => {
            Runs(Purpose::Probe)
        }
        "curl" | "wget" | "yt-dlp" | "huggingface-cli" => Does(Action::Fetch),
        _ if TEST_RUNNERS.contains(&program) => Runs(Purpose::Test),
        "gcc" | "g++" | "cc" | "clang" | "clang++" | "rustc" | "javac" | "tsc" | "tsgo" | "gfortran" | "cobc"
        | "coqc" | "ghc" | "cmake" | "ninja" | "mypy" | "pyright" | "ruff" | "flake8" | "eslint" | "biome"
        | "py_compile" | "pdflatex" => Runs(Purpose::Build),
        "python" | "pypy" | "node" | "tsx" | "ts-node" | "ruby" | "perl" | "php" | "Rscript" | "julia" | "lua"
        | "java" | "bash" | "sh" | "zsh" => Interprets,
        "pip" | "apt" | "apt-get" | "apk" | "yum" | "dnf" | "brew" | "conda" | "mamba" | "gem" | "uv" | "poetry" => {
            match verb {
                "list" | "show" | "search" | "freeze" | "info" | "index" | "check" | "" => Does(Action::Explore),
                "pip" | "env" if words.contains(&"list") => Does(Action::Explore),
                "activate" | "deactivate" => Nothing,
                _ => Does(Action::Install),
            }
        }
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "cargo" | "go" | "make" | "mvn" | "mvnw" | "gradle" | "gradlew"
        | "dotnet" | "mix" | "just" | "swift" => build_tool(program, words),
        // As in `bazel test`, `rake test` and `django-admin test`.
        _ if verb == "test" => Runs(Purpose::Test),
        _ => Runs(Purpose::Other),
    }
}

fn build_tool(program: &str, words: &[&str]) -> Use {
    let has = |verbs: &[&str]| words.iter().take(3).any(|word| verbs.contains(&word.split(':').next().unwrap_or(word)));
    if has(&["test", "tests", "nextest", "verify", "precommit"])
        || has(TEST_RUNNERS) && !has(&["install", "i", "add"])
        || program == "make" && has(&["check"])
    {
        Use::Runs(Purpose::Test)
    } else if has(&["install", "i", "ci", "add", "get", "deps.get"]) {
        Use::Does(Action::Install)
    } else if has(&["build", "check", "clippy", "vet", "lint", "typecheck", "compile", "package", "credo"])
        || program == "make"
    {
        Use::Runs(Purpose::Build)
    } else if has(&["run", "start", "dev"]) {
        Use::Runs(Purpose::Program)
    } else {
        Use::Runs(Purpose::Other)
    }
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
        ] {
            assert!(matches!(&actions(command)[..], [Action::Run(run)] if run.purpose == Purpose::Test), "{command}");
        }
        assert!(matches!(actions("yarn add jest")[..], [Action::Install]));
    }

    #[test]
    fn looking_is_told_from_changing() {
        for command in ["git -C src diff", "git apply --check a.patch", "conda env list", "find . -exec grep -i a {} +"]
        {
            assert!(matches!(actions(command)[..], [Action::Explore]), "{command}");
        }
        for command in ["find . -exec sed -i s/a/b/ {} +", "xargs sed -i s/a/b/"] {
            assert!(matches!(actions(command)[..], [Action::Change]), "{command}");
        }
        let reversed = "git apply -R <<EOF\n--- a/pool.py\n+++ b/pool.py\n@@ -1 +1 @@\n-a\n+b\nEOF";
        assert!(matches!(&actions(reversed)[..], [Action::Revert { files, .. }] if files.len() == 1));
    }
}
