//! The formatters and fixers that rewrite files in place.

use super::task_runners::{is_task_runner, task_words};
use crate::shell::Command;

pub(super) fn rewrites(command: &Command) -> bool {
    const ONLY_REPORTS: [&str; 9] = [
        "--check",
        "--check-only",
        "--check-formatted",
        "--diff",
        "--dry-run",
        "--test",
        "--verify-no-changes",
        "--list-different",
        "--set-exit-if-changed",
    ];
    if command.has(&ONLY_REPORTS) || command.texts().any(|word| word == "--check") {
        return false;
    }
    let verb = command.texts().next().unwrap_or_default();
    let fixes = command.texts().any(|word| matches!(word, "--fix" | "-fix" | "--fix-only"));
    match command.name {
        "black" | "isort" | "rustfmt" | "pyupgrade" | "csharpier" | "stylua" | "oxfmt" => true,
        "gofmt" | "gofumpt" | "goimports" | "golines" | "shfmt" | "prettier" | "biome" => {
            command.has(&["-w", "--write", "--apply", "--fix"])
        }
        "clang-format" | "autopep8" | "autoflake" | "yapf" | "google-java-format" => {
            command.has(&["-i", "--in-place", "--replace"])
        }
        "rubocop" | "standardrb" => fixes || command.has(&["-a", "-A", "--autocorrect", "--autocorrect-all"]),
        "ruff" | "golangci-lint" | "dprint" | "terraform" | "zig" | "dart" | "taplo" => {
            fixes || matches!(verb, "format" | "fmt")
        }
        name if is_task_runner(name) => {
            let has = |words: &[&str]| task_words(command).any(|word| words.contains(&word));
            let formats = has(&["format", "fmt", "fix", "prettier", "spotlessApply"]);
            fixes
                || formats && !has(&["check", "lint", "test", "add", "install", "audit"])
                || has(&["fix"]) && has(&["lint"])
        }
        "eslint" | "oxlint" | "stylelint" | "markdownlint" | "markdownlint-cli2" | "modernize" | "fieldalignment"
        | "clang-tidy" | "sqlfluff" => fixes,
        _ => false,
    }
}
