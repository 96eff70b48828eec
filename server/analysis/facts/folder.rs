//! The folder in which each command line starts.
//!
//! Some agents keep one shell from call to call, and some start a new one each time. The log shows which: it records
//! the folder, or a call names its own, or a path makes sense from only one of the two places.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_model::{Call, CallId, Step};

use super::Files;
use crate::shell::Line;

/// Where a shell is.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub folder: Arc<str>,
    /// For `cd -`.
    pub previous: Option<Arc<str>>,
    /// For `popd`.
    pub stack: Vec<Arc<str>>,
    /// It has changed folder during this call.
    pub has_moved: bool,
}

impl Place {
    pub fn move_to(&mut self, folder: Arc<str>) {
        self.previous = Some(std::mem::replace(&mut self.folder, folder));
        self.has_moved = true;
    }

    pub fn push(&mut self) {
        const DEEPEST: usize = 16;
        if self.stack.len() == DEEPEST {
            self.stack.remove(0);
        }
        self.stack.push(self.folder.clone());
    }
}

#[derive(Clone, Default)]
pub(super) struct Folders {
    /// Where the last command line of each agent ended, by the call that started the agent.
    places: FxHashMap<Option<CallId>, Place>,
    /// Each call starts in the run's folder.
    starts_anew: bool,
}

impl Folders {
    /// Takes the folder that the log records for a step, before its calls.
    pub fn begin_step(&mut self, step: &Step, files: &Files) {
        if !step.cwd.is_empty() {
            let folder = files.resolve("", &step.cwd.decode());
            let place = self.places.entry(step.parent).or_default();
            if *place.folder != folder {
                place.folder = folder.into();
            }
            self.starts_anew = false;
        }
    }

    /// Where the next call would start, if it gave no sign to the contrary.
    pub fn current(&self, step: &Step, files: &Files) -> Arc<str> {
        let kept = self.places.get(&step.parent).filter(|_| !self.starts_anew);
        kept.map_or_else(|| files.shared_root(), |place| place.folder.clone())
    }

    pub fn start(&mut self, step: &Step, call: &Call, line: &Line, files: &Files) -> Place {
        let at = |folder| Place { folder, ..Place::default() };
        if let Some(folder) = ["workdir", "cwd", "dir_path", "directory"].iter().find_map(|name| call.arg(name)) {
            self.starts_anew = true;
            return at(files.resolve("", &folder.decode()).into());
        }
        // A list of words is for a process of its own.
        self.starts_anew |= call.args.iter().any(|arg| arg.name == "command" && !arg.is_string);
        let Some(kept) = self.places.get(&step.parent) else { return at(files.shared_root()) };
        if step.cwd.is_empty()
            && *kept.folder != *files.root()
            && let Some(is_kept) = is_meant_for(&kept.folder, line, files)
            && !lacks_a_file(call)
        {
            self.starts_anew = !is_kept;
        }
        if self.starts_anew { at(files.shared_root()) } else { Place { has_moved: false, ..kept.clone() } }
    }

    /// `place` is where the call's command line ended. Says whether the harness has added a note to its output.
    pub fn end(&mut self, step: &Step, call: &Call, mut place: Place, files: &Files) -> bool {
        let tail = call.result.as_ref().filter(|_| place.has_moved).map(|result| result.output.tail(400));
        let reset = tail.as_ref().and_then(|tail| tail.lines().next_back()?.strip_prefix("Shell cwd was reset to "));
        if let Some(folder) = reset {
            (place.folder, self.starts_anew) = (files.resolve("", folder).into(), false);
        }
        self.places.insert(step.parent, place);
        reset.is_some()
    }
}

/// Whether the line's first telling path is known from `kept` and not from the run's folder, or the reverse.
fn is_meant_for(kept: &str, line: &Line, files: &Files) -> Option<bool> {
    const MOST_WORDS: usize = 24;
    let (mut paths, mut has_moved) = (Vec::new(), false);
    line.root.each_simple(&mut |simple| {
        let words = simple.words.iter().chain(simple.redirects.iter().map(|redirect| &redirect.target));
        let mut words = words.map(|word| line.text[word.clone()].trim_matches(['\'', '"'])).peekable();
        if has_moved || paths.len() >= MOST_WORDS {
            return;
        }
        has_moved = words.next_if_eq(&"cd").is_some();
        paths.extend(words.filter(|word| has_moved || word.contains(['/', '.'])).take(MOST_WORDS));
    });
    paths.into_iter().filter(|path| !path.starts_with(['/', '~', '-'])).find_map(|path| {
        // A file that the run has not met yet may be in a folder that it has.
        let first = path.split('/').find(|part| *part != ".")?;
        [path, first].into_iter().find_map(|path| {
            let [from_kept, from_root] = [kept, files.root()].map(|folder| files.knows(&files.resolve(folder, path)));
            if first == ".." { Some(true) } else { (from_kept != from_root).then_some(from_kept) }
        })
    })
}

/// A path that was not found shows only what the agent believed.
fn lacks_a_file(call: &Call) -> bool {
    call.result.as_ref().is_some_and(|result| result.output.head(400).contains("o such file or directory"))
}
