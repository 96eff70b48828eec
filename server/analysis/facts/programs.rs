//! What well-known programs are for.

use super::{Action, Purpose};

pub(super) enum Use {
    Does(Action),
    Runs(Purpose),
    /// Runs the script or the inline code that it is given.
    Interprets,
    Nothing,
}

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
        "pytest" | "py.test" | "unittest" | "tox" | "nox" | "nosetests" | "jest" | "vitest" | "mocha" | "rspec"
        | "phpunit" | "ctest" => Runs(Purpose::Test),
        "gcc" | "g++" | "cc" | "clang" | "clang++" | "rustc" | "javac" | "tsc" | "tsgo" | "gfortran" | "cobc"
        | "coqc" | "ghc" | "cmake" | "ninja" | "mypy" | "pyright" | "ruff" | "flake8" | "eslint" | "biome"
        | "py_compile" | "pdflatex" => Runs(Purpose::Build),
        "python" | "pypy" | "node" | "tsx" | "ts-node" | "ruby" | "perl" | "php" | "Rscript" | "julia" | "lua"
        | "java" | "bash" | "sh" | "zsh" => Interprets,
        "pip" | "apt" | "apt-get" | "apk" | "yum" | "dnf" | "brew" | "conda" | "mamba" | "gem" | "uv" | "poetry" => {
            match verb {
                "list" | "show" | "search" | "freeze" | "info" | "index" | "" => Does(Action::Explore),
                _ => Does(Action::Install),
            }
        }
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "cargo" | "go" | "make" | "mvn" | "mvnw" | "gradle" | "gradlew"
        | "dotnet" | "mix" | "just" | "swift" => build_tool(program, words),
        _ => Runs(Purpose::Other),
    }
}

fn build_tool(program: &str, words: &[&str]) -> Use {
    let has = |verbs: &[&str]| words.iter().take(3).any(|word| verbs.contains(&word.split(':').next().unwrap_or(word)));
    if has(&["test", "tests", "nextest", "verify", "precommit"]) {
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
