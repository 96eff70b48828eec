//! The workspace model against real sessions: where it calls a file exact, the next look at that file has to agree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use trajlint_analysis::facts::{Action, FileKey};
use trajlint_analysis::workspace::{Extent, Snapshot};
use trajlint_analysis::{Analysis, Settings};
use trajlint_model::{CallId, FileId, Source};

use crate::support::corpus;

#[derive(Debug, Default)]
struct Count {
    agreed: usize,
    compared: usize,
}

impl Count {
    fn add(&mut self, agrees: bool) {
        self.agreed += usize::from(agrees);
        self.compared += 1;
    }
}

#[derive(Debug, Default)]
struct Tally {
    looks: Count,
    /// Those for which the model had to make an edit since the look before.
    after_an_edit: Count,
    /// Recorded originals of which the model claimed the very bytes.
    bytes: Count,
}

fn logs(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(logs(&path));
        } else if path.extension().is_some_and(|extension| extension == "jsonl") {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// The first line in which what a look taught the model differs from what it had claimed.
fn difference(claimed: &Snapshot, seen: &Snapshot) -> Option<String> {
    let text = |snapshot: &Snapshot, number| snapshot.line(number).map(|line| line.text.to_string());
    let last = if seen.extent() == Extent::Whole { claimed.last_number() } else { 0 }.max(seen.last_number());
    for number in 1..=last {
        let (was, is) = (text(claimed, number), text(seen, number));
        // A look may leave out blank lines at the end.
        let is_blank_end = (was.is_none() || is.is_none()) && was.iter().chain(&is).all(|it| it.trim().is_empty());
        if was != is && !is_blank_end && (is.is_some() || seen.extent() == Extent::Whole) {
            return Some(format!("line {number}: {was:?} was {is:?}"));
        }
    }
    None
}

fn compare(analysis: &Analysis, tally: &mut Tally, mut report: impl FnMut(CallId, FileKey, String)) {
    let (mut previous, mut last_look) = (None, BTreeMap::new());
    for (id, call) in analysis.facts().calls() {
        let Some(previous) = previous.replace(id) else { continue };
        let changes = analysis.run().call(id).result.iter().flat_map(|result| &result.changes);
        let originals =
            changes.filter_map(|it| Some((analysis.facts().files.find(&it.path.decode())?, it.before.as_ref()?)));
        let mut looks: Vec<_> = originals.map(|(file, text)| (file, Some(text.decode()))).collect();
        if let [Action::Read { file, .. }] = call.actions[..]
            && analysis.history(file).was_shown_by(id)
        {
            looks.push((file, None));
        }
        for (file, original) in looks {
            let history = analysis.history(file);
            let (claimed, since) = (history.after(previous), last_look.insert(file, id));
            if !claimed.is_exact() {
                continue;
            }
            let seen = if original.is_some() { history.before(id) } else { history.after(id) };
            let mut difference = difference(&claimed, &seen);
            tally.looks.add(difference.is_none());
            if history.changes().iter().any(|change| Some(change.call) >= since && change.call < id) {
                tally.after_an_edit.add(difference.is_none());
            }
            if let (Some(bytes), Some(original)) = (claimed.bytes(), original) {
                tally.bytes.add(bytes == original);
                if bytes != original {
                    difference.get_or_insert_with(|| "other line ends".to_owned());
                }
            }
            difference.into_iter().for_each(|difference| report(id, file, difference));
        }
    }
}

/// People and programs also change files outside the log, so not every look can agree.
#[test]
fn a_file_that_is_called_exact_is_as_the_next_look_shows_it() {
    let Some(corpus) = corpus() else { return };
    // The projects whose disagreements to print.
    let explained = std::env::var("TRAJLINT_EXPLAIN").unwrap_or_default();
    let mut tallies = BTreeMap::<String, Tally>::new();
    for path in logs(&corpus.join("sessions")) {
        let source = Source::new(FileId::MAIN, &path, std::fs::read_to_string(&path).unwrap());
        let Ok(trace) = trajlint_formats::read(source, &trajlint_formats::NoFiles) else { continue };
        let project = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
        for run in 0..trace.runs.len() {
            let analysis = Analysis::new(&trace, run, &Settings::default());
            compare(&analysis, tallies.entry(project.to_owned()).or_default(), |call, file, difference| {
                if explained.split(',').any(|name| name == project) {
                    let name = &analysis.facts().files[file].name;
                    println!("{} step {} {name}: {difference:.240}", path.display(), call.step);
                }
            });
        }
    }
    tallies.iter().for_each(|(project, tally)| println!("{project}: {tally:?}"));
    let agreed: usize = tallies.values().map(|tally| tally.looks.agreed).sum();
    let compared: usize = tallies.values().map(|tally| tally.looks.compared).sum();
    assert!(compared >= 800 && agreed * 100 >= compared * 97, "{agreed} of {compared} looks agree");
}
