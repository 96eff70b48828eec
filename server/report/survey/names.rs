//! Short names for runs, from their tasks and from where their logs lie.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Run, gathered};
use crate::record::Record;

pub fn common_folder(records: &[Record]) -> PathBuf {
    let first = records.first().map_or(Path::new(""), |record| Path::new(&record.file));
    let holds_all = |folder: &&Path| records.iter().all(|record| Path::new(&record.file).starts_with(folder));
    first.ancestors().skip(1).find(holds_all).unwrap_or(Path::new("")).to_owned()
}

/// The folder just under `folder` that holds the log.
fn subfolder(record: &Record, folder: &Path) -> Option<String> {
    let first = Path::new(&record.file).strip_prefix(folder).ok()?.parent()?.iter().next()?;
    Some(first.to_string_lossy().into_owned())
}

/// People keep each setup's runs in a folder of its own. A folder for each task or trial is no such thing.
pub fn setups(records: &[Record], folder: &Path) -> Vec<Option<String>> {
    let setups: Vec<_> = records.iter().map(|record| subfolder(record, folder)).collect();
    let tasks = gathered(setups.iter().zip(records.iter().map(|record| record.task.as_ref().unwrap_or(&record.file))));
    let are_setups = tasks.iter().all(|(setup, tasks)| setup.is_some() && tasks.iter().any(|task| *task != tasks[0]));
    setups.iter().map(|setup| setup.clone().filter(|_| are_setups)).collect()
}

/// The shortest that fits no other run: the task, alone or with the setup or the model, or the file.
pub fn name(runs: &mut [Run], folder: &Path) {
    let choices = |Run { record, setup, .. }: &Run| {
        let file = Path::new(&record.file);
        let file = file.strip_prefix(folder).unwrap_or(file).display();
        let file = if record.shares_file { format!("{file} #{}", record.run) } else { file.to_string() };
        let qualified =
            [setup, &record.model].map(|more| Some(format!("{} · {}", record.task.as_ref()?, more.as_ref()?)));
        [record.task.clone()].into_iter().chain(qualified).flatten().chain([file]).collect::<Vec<_>>()
    };
    let mut uses = HashMap::<String, usize>::new();
    runs.iter().flat_map(choices).for_each(|name| *uses.entry(name).or_default() += 1);
    for run in runs {
        let names = choices(run);
        run.address = names.last().map(|file| file.replace('\\', "/")).unwrap_or_default();
        run.name = names
            .iter()
            .filter(|name| uses[*name] == 1)
            .min_by_key(|name| name.len())
            .or(names.last())
            .cloned()
            .unwrap_or_default();
    }
}
