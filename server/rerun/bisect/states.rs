//! The project's files between the steps that changed them, and between the hunks of one step.

use std::collections::BTreeSet;

use trajlint_fixes::{Content, Replacement, hunks, replaced};
use trajlint_model::{ChangedLines, StepId};

use crate::changed::ChangedFile;
use crate::restore::listed;

/// State 0 is the start of the run, and state `n` follows the `n`th of `steps`.
pub struct States<'a> {
    pub files: Vec<ChangedFile<'a>>,
    /// Those that changed a file, in order.
    pub steps: Vec<StepId>,
}

pub struct State {
    /// Parallel to [`States::files`].
    pub texts: Vec<Content>,
    /// For each file, how many of its steps its text comes after. Where the log does not show a file at a step, the
    /// nearest text that it does show stands in.
    steps_taken: Vec<usize>,
    /// Each file that has such a stand-in, as a clause.
    pub doubts: Vec<String>,
}

/// One stretch of changed lines, or all of a file that is created or deleted.
pub struct Hunk {
    file: usize,
    replacement: Replacement,
}

impl<'a> States<'a> {
    pub fn new(files: Vec<ChangedFile<'a>>, until: StepId) -> Self {
        let steps: BTreeSet<_> = files.iter().flat_map(|file| &file.steps).copied().collect();
        Self { steps: steps.range(..=until).copied().collect(), files }
    }

    pub fn last(&self) -> usize {
        self.steps.len()
    }

    /// The state that `step` leaves.
    pub fn after(&self, step: StepId) -> usize {
        self.steps.partition_point(|&it| it <= step)
    }

    pub fn name(&self, state: usize) -> String {
        match state.checked_sub(1) {
            Some(index) => format!("after step {}", self.steps[index]),
            None => format!("before step {}", self.steps[0]),
        }
    }

    pub fn get(&self, index: usize) -> State {
        let mut state = State { texts: Vec::new(), steps_taken: Vec::new(), doubts: Vec::new() };
        for file in &self.files {
            let wanted = file.steps.partition_point(|step| self.after(*step) <= index && *step <= self.last_step());
            let (text, taken) = nearest_text(file, wanted);
            if taken != wanted {
                let steps = listed(file.steps[taken.min(wanted)..taken.max(wanted)].to_vec());
                let how = if taken < wanted { "lacks" } else { "has" };
                let (path, name) = (file.path.display(), self.name(index));
                state
                    .doubts
                    .push(format!("{path} cannot be rebuilt as it was {name}, so it {how} the work of {steps}"));
            }
            state.texts.push(text);
            state.steps_taken.push(taken);
        }
        state
    }

    /// The state with the log's own text for each file, where it shows one. A rebuilt file also has the later changes
    /// that no step made.
    pub fn as_logged(&self, index: usize, rebuilt: &State) -> Vec<Content> {
        let steps = index.checked_sub(1).map_or(0, |index| self.steps[index].0 + 1);
        let logged =
            |(file, text): (&ChangedFile, &Content)| file.history.as_logged(steps, text).unwrap_or(text.clone());
        self.files.iter().zip(&rebuilt.texts).map(logged).collect()
    }

    /// Each file that is now other than the run left it, as a clause.
    pub fn changed_since(&self, end: &State) -> Vec<String> {
        let is_changed = |(file, text): &(&ChangedFile, &Content)| {
            file.current != **text && file.steps.last().is_some_and(|step| *step <= self.last_step())
        };
        let changed = self.files.iter().zip(&end.texts).filter(is_changed);
        changed.map(|(file, _)| format!("{} has changed since the run left it", file.path.display())).collect()
    }

    fn last_step(&self) -> StepId {
        self.steps[self.steps.len() - 1]
    }

    /// The steps whose work makes the difference between two states, in order.
    pub fn steps_between(&self, earlier: &State, later: &State) -> Vec<StepId> {
        let mut steps = BTreeSet::new();
        for index in differing(&earlier.texts, &later.texts) {
            let between = earlier.steps_taken[index]..later.steps_taken[index];
            steps.extend(self.files[index].steps.get(between).unwrap_or_default());
        }
        steps.into_iter().collect()
    }

    /// `texts` with the changes of `step` alone; `None` if those cannot be made on them.
    pub fn with_only(&self, step: StepId, texts: &[Content]) -> Option<Vec<Content>> {
        self.files.iter().zip(texts).map(|(file, text)| file.history.with_only(step, text)).collect()
    }

    pub fn names_of_differing(&self, before: &[Content], after: &[Content]) -> Vec<String> {
        differing(before, after).map(|index| self.files[index].path.display().to_string()).collect()
    }

    /// The hunk at `index`, for people.
    pub fn lines_of(&self, before: &[Content], hunks: &[Hunk], index: usize) -> ChangedLines {
        let Hunk { file, replacement } = &hunks[index];
        let old = before[*file].as_deref().unwrap_or_default();
        let above = hunks[..index].iter().filter(|hunk| hunk.file == *file);
        let above: Vec<_> = above.map(|hunk| hunk.replacement.clone()).collect();
        ChangedLines {
            file: self.files[*file].path.display().to_string(),
            line: replaced(&old[..replacement.range.start], &above).matches('\n').count() + 1,
            removed: old[replacement.range.clone()].to_owned(),
            added: replacement.text.clone(),
        }
    }
}

/// The file after `wanted` of its steps, or else after the most below that, or else the fewest above; and that number.
fn nearest_text(file: &ChangedFile, wanted: usize) -> (Content, usize) {
    for taken in (0..=wanted).rev().chain(wanted + 1..=file.steps.len()) {
        let next = file.steps.get(taken).copied().unwrap_or(StepId(usize::MAX - 1));
        if let Ok(text) = file.history.before(next, &file.current, &file.committed) {
            return (text, taken);
        }
    }
    (file.current.clone(), file.steps.len())
}

fn differing(before: &[Content], after: &[Content]) -> impl Iterator<Item = usize> {
    (0..before.len()).filter(|&index| before[index] != after[index])
}

pub fn hunks_between(before: &[Content], after: &[Content]) -> Vec<Hunk> {
    let mut all = Vec::new();
    for file in differing(before, after) {
        let replacements = match (&before[file], &after[file]) {
            (Some(old), Some(new)) => hunks(old, new),
            (old, new) => {
                vec![Replacement {
                    range: 0..old.as_ref().map_or(0, String::len),
                    text: new.clone().unwrap_or_default(),
                }]
            }
        };
        all.extend(replacements.into_iter().map(|replacement| Hunk { file, replacement }));
    }
    all
}

/// `before` with those of the hunks between it and `after` whose index `is_made`.
pub fn with_hunks(
    before: &[Content],
    after: &[Content],
    hunks: &[Hunk],
    is_made: impl Fn(usize) -> bool,
) -> Vec<Content> {
    let mut texts = before.to_vec();
    let made: Vec<_> = hunks.iter().enumerate().filter(|(index, _)| is_made(*index)).map(|(_, hunk)| hunk).collect();
    for of_one_file in made.chunk_by(|a, b| a.file == b.file) {
        let file = of_one_file[0].file;
        let replacements: Vec<_> = of_one_file.iter().map(|hunk| hunk.replacement.clone()).collect();
        let old = before[file].as_deref().unwrap_or_default();
        texts[file] = after[file].is_some().then(|| replaced(old, &replacements));
    }
    texts
}
