//! `trajlint --help`: what most people need first, and then the commands in groups.

use std::fmt::Write;

const FIRST_STEPS: &str = "\
  trajlint check --last --hints   What went wrong in this project's newest session
  trajlint check LOG              What decided a run, or each in a folder
  trajlint show LOG               Read a run
  trajlint blame FILE             Which step wrote each line, and why
";

const GROUPS: &[(&str, &[&str])] = &[
    ("Find what went wrong", &["check", "show", "investigate", "bisect"]),
    ("Look through past sessions", &["blame", "search", "runs"]),
    ("Put it right", &["rewind", "fix", "rerun"]),
    ("Compare and share", &["report", "diff", "cases", "convert"]),
    ("Set up editors and agents", &["plugin", "server", "mcp", "hook", "completions"]),
];

/// Clap has no headings for subcommands.
pub fn grouped(program: clap::Command) -> clap::Command {
    // A command has no description until it is built.
    let mut built = program.clone();
    built.build();
    let is_grouped = |name: &&str| GROUPS.iter().any(|(_, names)| names.contains(name));
    let others: Vec<_> = program.get_subcommands().map(|it| it.get_name()).filter(|it| !is_grouped(it)).collect();
    let mut template = format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\nStart with:\n  {FIRST_STEPS}");
    for (heading, names) in GROUPS.iter().copied().chain([("More", &others[..])]) {
        _ = writeln!(template, "\n{heading}:");
        for command in names.iter().filter_map(|name| built.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            _ = writeln!(template, "  {:12} {about}", command.get_name());
        }
    }
    program.help_template(template + "\nOptions:\n{options}\n\n`trajlint COMMAND --help` explains a command.")
}
