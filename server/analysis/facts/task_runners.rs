//! Programs such as `npm` and `make`, which run a task that they are given by name.

use crate::shell::Command;

/// The options of task runners that take a value.
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "--filter", "-F", "-C", "--dir", "--cwd", "--prefix", "--workspace", "-p", "--package", "--project", "-pl", "-f",
    "--manifest-path",
];

pub(super) fn is_task_runner(program: &str) -> bool {
    #[rustfmt::skip]
    const RUNNERS: &[&str] = &[
        "npm", "pnpm", "yarn", "bun", "deno", "turbo", "nx", "lerna", "cargo", "go", "make", "gmake", "just", "mise",
        "task", "mage", "poe", "mvn", "mvnw", "gradle", "gradlew", "sbt", "dotnet", "mix", "rake", "rails", "swift",
        "composer",
    ];
    RUNNERS.contains(&program)
}

/// The words in the name of the task that a runner is given: `run`, `test` and `unit` for `npm run test:unit`.
pub(super) fn task_words<'a>(command: &Command<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let operands = command.operands(VALUED).into_iter().map(|word| &*word.text);
    // These take paths and packages after their one verb.
    let count = if matches!(command.name, "go" | "cargo" | "dotnet" | "mix") { 1 } else { 3 };
    let names = operands.filter(|word| !word.starts_with('+')).take(count).filter(|word| !word.contains(['/', '=']));
    names.flat_map(|name| name.split([':', '-', '_', '.']))
}
