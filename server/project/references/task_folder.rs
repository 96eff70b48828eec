//! A task of Harbor (`instruction.md`, `solution/solve.sh`) or of Terminal-Bench (`task.yaml`, `solution.sh`), with `tests/`.

use std::path::Path;
use std::sync::Arc;

use trajlint_analysis::facts::hunks;
use trajlint_analysis::{Analysis, Settings};
use trajlint_model::{Arg, Call, CallResult, Reference, ReferenceKind, Run, Source, Step, Text, Trace};

use super::{Content, Entry, add_source, opening};
use crate::{links, load, read_file};

const MOST_TEST_FILES: usize = 16;
/// A larger file beside the tests is their data.
const LARGEST_FILE: u64 = 1 << 20;

pub fn is_one(folder: &Path) -> bool {
    folder.join("instruction.md").is_file() || folder.join("task.yaml").is_file()
}

pub fn entry(folder: &Path) -> Entry {
    let id = folder.canonicalize().ok().and_then(|folder| Some(folder.file_name()?.to_str()?.to_owned()));
    Entry { id, task: opening(&task(folder)), content: Content::Folder(folder.to_owned()) }
}

fn task(folder: &Path) -> String {
    let Some(text) = read(folder, Path::new("instruction.md")) else {
        return instruction(&read(folder, Path::new("task.yaml")).unwrap_or_default());
    };
    // A comment at the top, such as a canary, is not shown to the agent.
    text.split_inclusive('\n').skip_while(|line| line.starts_with("<!--")).collect()
}

/// The value of `instruction`, which is on its line or is a block below it.
fn instruction(yaml: &str) -> String {
    let mut lines = yaml.lines().skip_while(|line| !line.starts_with("instruction:"));
    let first = lines
        .next()
        .unwrap_or_default()
        .trim_start_matches("instruction:")
        .trim_matches([' ', '|', '>', '-', '"', '\'']);
    let block = lines.take_while(|line| line.is_empty() || line.starts_with(' '));
    [first].into_iter().chain(block).collect::<Vec<_>>().join("\n")
}

pub fn reference(folder: &Path, sources: &mut Vec<Arc<Source>>) -> Reference {
    let mut open = |name: &Path| {
        let source = add_source(sources, &folder.join(name), read(folder, name)?);
        Some(Text::verbatim(&source, 0..source.text().len()))
    };
    let script = open(Path::new("solution/solve.sh")).or_else(|| open(Path::new("solution.sh"))).unwrap_or_default();
    let tests = load::list(&folder.join("tests"));
    let names = tests.iter().filter_map(|path| path.strip_prefix(folder).ok());
    let is_a_test = |name: &&Path| name.file_stem().is_some_and(|stem| stem.to_string_lossy().contains("test"));
    let test_files = names.filter(is_a_test).take(MOST_TEST_FILES).filter_map(open).collect();
    let task = Text::derived(task(folder), None);
    Reference { kind: ReferenceKind::Solution, task, fix: changes_of(script), test_files, ..Reference::default() }
}

fn read(folder: &Path, name: &Path) -> Option<String> {
    let path = folder.join(links::inside(folder, &folder.join(name))?);
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_FILE)?;
    Some(read_file(&path).ok()?.trim_start_matches('\u{feff}').to_owned())
}

/// A script that holds a patch stands for that. Any other is read as a run of one command, and never run.
fn changes_of(script: Text) -> Text {
    if !hunks(&script.decode()).is_empty() {
        return script;
    }
    let origin = script.span();
    let command = Arg { name: "command".to_owned(), value: script, is_string: true };
    let call =
        Call { tool: "bash".to_owned(), args: vec![command], result: Some(CallResult::default()), ..Call::default() };
    let step = Step { records: Vec::from_iter(origin), calls: vec![call], ..Step::default() };
    let run = Arc::new(Run { steps: vec![step], ..Run::default() });
    let trace = Trace { format: String::new(), sources: Vec::new(), runs: vec![run], damage: Vec::new() };
    Analysis::new(&trace, 0, &Settings::default()).as_reference(ReferenceKind::Solution, origin).fix
}
