//! The command line.

use std::path::Path;
use std::process::Command;

use crate::inputs::{Inputs, KB, Kind, MB};
use crate::measure::{Cost, TRIES, beside, cost, size_name, table, trajlint};

/// With the outcome given, every step is ranked: a whole diagnosis.
fn check(inputs: &Inputs, file: &Path, tries: usize) -> Cost {
    let arguments = ["--outcome", "failed", "--output-format", "jsonl"];
    cost(trajlint(inputs).arg("check").arg(file).args(arguments), tries).unwrap()
}

pub fn against_peers(inputs: &Inputs) {
    table(&["Input", "`check`", "AgentDebugX", "`jq empty`"]);
    for (kind, size) in [(Kind::Session, 100 * KB), (Kind::Session, 20 * MB), (Kind::Worked, 20 * MB)] {
        beside_peers(inputs, &format!("{kind:?}, {}", size_name(size)), &inputs.get(kind, size));
    }
    for (name, path) in inputs.real_sessions() {
        beside_peers(inputs, &name, &path);
    }
}

fn beside_peers(inputs: &Inputs, name: &str, file: &Path) {
    let ours = check(inputs, file, 2 * TRIES).ms;
    let arguments = ["--format", "claude_code", "--profile", "standard", "--json"];
    let peer = cost(Command::new("agentdebug").current_dir(inputs.folder()).arg("run").arg(file).args(arguments), 3);
    let jq = cost(Command::new("jq").arg("empty").arg(file), TRIES);
    let [peer, jq] = [peer, jq].map(|cost| beside(ours, cost.map(|it| it.ms)));
    println!("| {name} | {ours:.1} ms | {peer} | {jq} |");
}

pub fn scaling(inputs: &Inputs) {
    table(&["Grows in", "20 MB", "200 MB", "Ratio", "Peak at 20 MB", "Peak at 200 MB"]);
    for kind in
        [Kind::Session, Kind::Worked, Kind::Incidents, Kind::Stream, Kind::LongLine, Kind::ManyRuns, Kind::Folder]
    {
        let [small, large] = [20 * MB, 200 * MB].map(|size| check(inputs, &inputs.get(kind, size), 3));
        let ratio = large.ms / small.ms;
        println!(
            "| {kind:?} | {:.0} ms | {:.0} ms | {ratio:.1} | {:.0} MB | {:.0} MB |",
            small.ms, large.ms, small.megabytes, large.megabytes
        );
    }
    let Cost { ms, megabytes } = check(inputs, &inputs.get(Kind::Replayed, 2000 * MB), 1);
    println!("\nA 2 GB rollout that is mostly replayed history: {ms:.0} ms, {megabytes:.0} MB");
}

pub fn others(inputs: &Inputs) {
    const COMMANDS: [&[&str]; 9] = [
        &["check", "LOG", "--outcome", "failed"],
        &["check", "LOG", "--outcome", "failed", "--output-format", "sarif"],
        &["show", "LOG"],
        &["show", "LOG", "--diff"],
        &["convert", "LOG", "--to", "atif"],
        &["fix", "LOG", "--outcome", "failed"],
        &["diff", "LOG", "LOG"],
        &["report", "LOG", "--outcome", "failed", "-o", "report.html"],
        &["investigate", "LOG", "--outcome", "failed", "--dry-run"],
    ];
    let kinds = [Kind::Worked, Kind::WorkedCodex, Kind::Atif, Kind::MiniSweAgent];
    table(&["ms at 100 KB / 20 MB", "Claude Code", "Codex", "ATIF", "mini-SWE-agent"]);
    for words in COMMANDS {
        let time = |kind, size| {
            let log = inputs.get(kind, size);
            let arguments = words.iter().map(|word| if *word == "LOG" { log.as_os_str() } else { word.as_ref() });
            cost(trajlint(inputs).args(arguments), 3).unwrap().ms
        };
        let cells = kinds.map(|kind| format!("{:.0} / {:.0}", time(kind, 100 * KB), time(kind, 20 * MB)));
        let name = words.join(" ");
        println!("| `{name}` | {} |", cells.join(" | "));
    }
}
