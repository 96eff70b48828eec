//! Tests of reading as a whole, on the samples in `fixtures/`.

mod damage;
mod detection;
mod dialects;
mod lookalikes;
mod mappings;
mod robustness;
mod samples;
mod sessions;
mod verdicts;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use trajlint_model::{FileId, Run, Source, Text, Trace, one_line};

use crate::{Files, NoFiles, ReadError};

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> Option<String> {
        std::fs::read_to_string(path).ok()
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        path.starts_with(folder)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    }
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

/// Each log in `fixtures/formats`, with its text.
fn samples() -> Vec<(PathBuf, String)> {
    fn files(path: PathBuf) -> Vec<PathBuf> {
        if path.is_dir() { Disk.list(&path).into_iter().flat_map(files).collect() } else { vec![path] }
    }
    let is_verdict =
        |path: &PathBuf| ["report.json", "result.json", ".txt"].iter().any(|end| path.to_string_lossy().ends_with(end));
    let logs = files(fixture("formats")).into_iter().filter(|path| !is_verdict(path));
    logs.map(|path| (path.clone(), Disk.read(&path).unwrap())).collect()
}

fn read_at(path: &Path, text: &str) -> Result<Trace, ReadError> {
    crate::read(Source::new(FileId::MAIN, path, text.to_owned()), &Disk)
}

fn read_text(text: &str) -> Result<Trace, ReadError> {
    crate::read(Source::new(FileId::MAIN, "log", text.to_owned()), &NoFiles)
}

/// Files that are held in memory, by their paths.
struct Folder(Vec<(&'static str, String)>);

impl Folder {
    /// Reads the first file, with the others around it.
    fn read(&self) -> Result<Trace, ReadError> {
        let (path, text) = &self.0[0];
        crate::read(Source::new(FileId::MAIN, path, text.clone()), self)
    }
}

impl Files for Folder {
    fn read(&self, path: &Path) -> Option<String> {
        self.0.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| text.clone())
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        path.starts_with(folder)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let child = |name: &str| Some(folder.join(Path::new(name).strip_prefix(folder).ok()?.iter().next()?));
        let children: std::collections::BTreeSet<_> = self.0.iter().filter_map(|(name, _)| child(name)).collect();
        children.into_iter().collect()
    }
}

/// All that was read but where it stands, so that two ways of saving a run compare equal.
fn outline(runs: &[impl std::borrow::Borrow<Run>]) -> String {
    runs.iter().map(|run| outline_run(run.borrow()).unwrap()).collect::<Vec<_>>().join("--\n")
}

fn outline_run(run: &Run) -> Result<String, std::fmt::Error> {
    let part = |label: &str, text: &Text| {
        if text.is_empty() { String::new() } else { format!(" {label}`{}`", one_line(&text.decode(), 70)) }
    };
    let mut lines = String::new();
    for index in 0..=run.steps.len() {
        for event in run.events.iter().filter(|event| event.steps_before == index) {
            writeln!(lines, "{:?}{}", event.kind, part("", &event.text))?;
        }
        for prompt in run.prompts.iter().filter(|prompt| prompt.steps_before == index) {
            writeln!(lines, "{:?}{}", prompt.kind, part("", &prompt.text))?;
        }
        let Some(step) = run.steps.get(index) else { break };
        let parent = step.parent.map(|call| format!(" under {}.{}", call.step, call.index)).unwrap_or_default();
        let addressee = step.addressee.as_ref().map(|name| format!(" to {name}")).unwrap_or_default();
        let words = part("thinks ", &step.thought) + &part("says ", &step.message);
        writeln!(lines, "{} {}{parent}{addressee}{words}", index + 1, step.agent_name())?;
        for call in &step.calls {
            let value = |text: &Text, is_string| {
                if is_string { text.clone() } else { text.decode().replace([' ', '\n', '\r'], "").as_str().into() }
            };
            let mut args: Vec<_> = call
                .args
                .iter()
                .map(|arg| part(&format!("{}=", arg.name), &value(&arg.value, arg.is_string)))
                .collect();
            args.sort();
            write!(
                lines,
                "  {}{}{}",
                call.tool,
                args.concat(),
                crate::write::free_text(call).map(|it| part("", it)).unwrap_or_default()
            )?;
            if let Some(result) = &call.result {
                let code = result.exit_code.map(|code| format!(" exit {code}")).unwrap_or_default();
                let flags = [(result.is_error, " error"), (result.denied, " denied")]
                    .map(|(is, word)| if is { word } else { "" });
                write!(lines, " ->{code}{}{}", flags.concat(), part("", &result.output))?;
            }
            writeln!(lines)?;
        }
        step.reply.iter().try_for_each(|reply| writeln!(lines, " {}", part("harness ", &reply.text)))?;
    }
    let (usage, verdict) = (run.usage, &run.verdict);
    let patch = run.patch.as_ref().map(|patch| format!(", patch of {} lines", patch.decode().lines().count()));
    let tests: String = verdict.tests.iter().map(|test| format!(" {}", test.name)).collect();
    let cost = usage.cost_usd.map(|cost| format!(", ${cost}")).unwrap_or_default();
    write!(
        lines,
        "{:?}{}, {}+{} tokens{cost}, ",
        run.ending.kind,
        patch.unwrap_or_default(),
        usage.input_tokens,
        usage.output_tokens
    )?;
    writeln!(
        lines,
        "{}{tests}{}{}",
        verdict.outcome.name(),
        part("", &verdict.output),
        part("expects ", &verdict.expected_answer)
    )?;
    Ok(lines)
}
