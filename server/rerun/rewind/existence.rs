//! Whether a file that the run wrote without a look was there before. A rewind deletes it only if it was not.

use std::path::Path;
use std::time::{Duration, SystemTime};

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, File, FileKey, Status};
use trajlint_model::CallId;

const MOST_CALLS: usize = 200;
const LONGEST_LISTING: usize = 64 * 1024;
/// A log may stamp a step only once its command has ended.
const LONGEST_COMMAND: Duration = Duration::from_secs(600);

#[derive(PartialEq)]
pub enum Existence {
    New,
    WasThere,
    Unknown,
}

/// `write` is the first call that changed `file`, which is now at `place`.
pub fn before(analysis: &Analysis, write: CallId, file: FileKey, place: &Path) -> Existence {
    let (run, facts) = (analysis.run(), analysis.facts());
    let mut recorded = run.call(write).result.iter().flat_map(|result| &result.changes);
    if recorded.any(|change| change.created && facts.files.find(&change.path.decode()) == Some(file)) {
        return Existence::New;
    }
    if is_older_than(analysis, write, place) {
        return Existence::WasThere;
    }
    for (id, call) in facts.calls_in(0..write.step.0).rev().take(MOST_CALLS) {
        let only_looks = call.actions.iter().all(|action| matches!(action, Action::Explore | Action::Read { .. }));
        if !only_looks || call.status != Status::Ok {
            continue;
        }
        let Some(result) = &run.call(id).result else { continue };
        let command = call.command.as_ref().map(|command| command.decode()).unwrap_or_default();
        let explores = call.actions.iter().any(|action| matches!(action, Action::Explore));
        if explores && result.output.head(LONGEST_LISTING).lines().any(|it| lists(it, &command, &facts.files[file])) {
            return Existence::WasThere;
        }
    }
    Existence::Unknown
}

/// A shell overwrites a file in place, so the file keeps its date of birth.
fn is_older_than(analysis: &Analysis, write: CallId, place: &Path) -> bool {
    let time = analysis.run().step(write.step).time.and_then(|time| u64::try_from(time).ok());
    let born = place.metadata().ok().and_then(|metadata| metadata.created().ok());
    let born = born.and_then(|born| born.duration_since(SystemTime::UNIX_EPOCH).ok());
    // Some file systems give the epoch for a date that they do not keep.
    let (Some(time), Some(born)) = (time, born.filter(|born| !born.is_zero())) else { return false };
    born + LONGEST_COMMAND < Duration::from_millis(time)
}

/// Whether a line of `command`'s output lists the file, as `ls`, `find`, `wc` and `git status` do.
fn lists(line: &str, command: &str, file: &File) -> bool {
    let Some(listed) = line.split_whitespace().last() else { return false };
    // As in "no such file: a.py".
    if line.contains(": ") {
        return false;
    }
    if listed == file.path || listed.strip_prefix("./") == Some(&file.name) {
        return true;
    }
    // A bare name may be from the listing of another folder.
    let is_bare_ls = |part: &str| part.split_whitespace().filter(|word| !word.starts_with('-')).eq(["ls"]);
    let is_of_this_folder = line.starts_with("?? ") || command.split([';', '&', '|', '\n']).any(is_bare_ls);
    listed == file.name && (listed.contains('/') || command.contains(listed) || is_of_this_folder)
}
