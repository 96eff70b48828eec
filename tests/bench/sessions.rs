//! Blame and search over a gigabyte of people's sessions, all filed as those of one project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use trajlint_analysis::workspace::Body;
use trajlint_fixes::Past;
use trajlint_project::{Project, discover, read_file};

use crate::inputs::{Inputs, MB};
use crate::measure::{TRIES, beside, cost, table, trajlint};

const SIZE: usize = 1000 * MB;

pub fn blame_and_search(inputs: &Inputs) {
    let (home, project) = (inputs.folder().join("user"), inputs.folder().join("project"));
    std::fs::create_dir_all(project.join(".git")).unwrap();
    let logs = discover::traces(&inputs.corpus().join("sessions"));
    let files = write_edited_files(&logs, &project);
    println!("{} sessions\n", write_sessions(&logs, &home, &project));
    let at_home = |mut command: Command| {
        command.current_dir(&project).env("HOME", &home).env("XDG_CACHE_HOME", home.join(".cache"));
        command.env_remove("CLAUDE_CONFIG_DIR").env_remove("CODEX_HOME");
        command
    };

    table(&["Command", "Time", "Peak", "fast-resume, index and query", "Its query alone"]);
    let row = |name: &str, arguments: &[&str], text: Option<&str>| {
        let ours = cost(at_home(trajlint(inputs)).args(arguments), TRIES).unwrap();
        let peer = |flag: &str| {
            let theirs = |text| cost(at_home(Command::new("fr")).args(["--list", flag, text]), 2).map(|it| it.ms);
            text.map(|text| beside(ours.ms, theirs(text))).unwrap_or_default()
        };
        println!(
            "| {name} | {:.0} ms | {:.0} MB | {} | {} |",
            ours.ms,
            ours.megabytes,
            peer("--rebuild"),
            peer("--no-refresh")
        );
    };
    for text in ["zebrafish", "connection refused", "timeout"] {
        row(&format!("`search \"{text}\"`"), &["search", text], Some(text));
        row("The same as `jsonl`, with every hit", &["search", text, "--output-format", "jsonl"], None);
    }
    let [median, most] = [&files[files.len() / 2], &files[files.len() - 1]];
    row("`blame`, a file edited as often as the median", &["blame", median], None);
    row("`blame`, the file that most sessions edit", &["blame", most], None);
    row("`runs`", &["runs"], None);
}

/// Writes each file that a session edits and shows whole. Their names, those that fewest sessions edit first.
fn write_edited_files(logs: &[PathBuf], folder: &Path) -> Vec<String> {
    let (project, mut edits) = (Project::with_defaults(folder), BTreeMap::<String, usize>::new());
    for trace in logs.iter().filter_map(|log| project.load(log).ok()) {
        let analysis = project.analyse_offline(&trace, 0);
        let edited =
            analysis.facts().files.iter().filter(|(_, file)| file.last_changed.is_some() && !file.is_outside());
        for (key, file) in edited.filter(|(_, file)| !file.name.starts_with('.')) {
            *edits.entry(file.name.clone()).or_default() += 1;
            let at_end = Past { analysis: &analysis, workspace: &project }.file(key, analysis.run().steps.len());
            if let Body::Whole(text) = at_end.body {
                let path = folder.join(&file.name);
                _ = std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text));
            }
        }
    }
    let mut names: Vec<_> = edits.keys().filter(|name| folder.join(name).is_file()).cloned().collect();
    names.sort_by_key(|name| edits[name]);
    names
}

/// Copies the logs to where their agents keep them, again and again under new ids. How many that makes.
fn write_sessions(logs: &[PathBuf], home: &Path, folder: &Path) -> usize {
    let (project, root) = (Project::with_defaults(folder), folder.to_str().unwrap());
    let claude = home.join(".claude/projects").join(root.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let codex = home.join(".codex/sessions/2026/01/01");
    let sources = logs.iter().filter_map(|log| {
        let trace = project.load(log).ok()?;
        Some((log, trace.format == "codex", trace.runs[0].id.clone()?, trace.runs[0].cwd.clone()?))
    });
    let (mut count, mut size) = (0, 0);
    for (log, is_codex, old_id, cwd) in sources.collect::<Vec<_>>().iter().cycle() {
        let id = format!("00000000-0000-4000-8000-{count:012}");
        let text = read_file(log).unwrap().replace(old_id, &id).replace(&cwd.replace('\\', r"\\"), root);
        let path = if *is_codex {
            codex.join(format!("rollout-2026-01-01T00-00-00-{id}.jsonl"))
        } else {
            claude.join(format!("{id}.jsonl"))
        };
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, &text).unwrap();
        (count, size) = (count + 1, size + text.len());
        if size >= SIZE {
            break;
        }
    }
    count
}
