//! Two runs of one task, step beside step.

use trajlint_model::StepId;

use crate::diff::{Stretch, stretches};
use crate::facts::Action;
use crate::{Analysis, StepKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    /// The same calls, which went equally well.
    Same(StepId, StepId),
    /// The same kind of work on the same files, done differently or with another result.
    Changed(StepId, StepId),
    OnlyFirst(StepId),
    OnlySecond(StepId),
}

impl Pair {
    pub fn steps(self) -> (Option<StepId>, Option<StepId>) {
        match self {
            Self::Same(first, second) | Self::Changed(first, second) => (Some(first), Some(second)),
            Self::OnlyFirst(first) => (Some(first), None),
            Self::OnlySecond(second) => (None, Some(second)),
        }
    }
}

/// Every step of both runs, once and in order.
#[derive(Clone, Debug)]
pub struct Alignment(pub Vec<Pair>);

impl Alignment {
    pub fn new(first: &Analysis, second: &Analysis) -> Self {
        let [actions, other_actions] = [first, second].map(|analysis| each_step(analysis, action));
        let [gists, other_gists] = [first, second].map(|analysis| each_step(analysis, gist));
        let mut pairs = Vec::new();
        // Equal steps anchor the alignment, and like steps are paired between them.
        for Stretch { is_equal, old: ours, new: theirs } in stretches(&actions, &other_actions) {
            if is_equal {
                pairs.extend(ours.zip(theirs).map(|(a, b)| Pair::Same(StepId(a), StepId(b))));
                continue;
            }
            for Stretch { is_equal, old: a, new: b } in stretches(&gists[ours.clone()], &other_gists[theirs.clone()]) {
                let (a, b) = (a.map(|at| StepId(ours.start + at)), b.map(|at| StepId(theirs.start + at)));
                if is_equal {
                    pairs.extend(a.zip(b).map(|(a, b)| Pair::Changed(a, b)));
                } else {
                    pairs.extend(a.map(Pair::OnlyFirst).chain(b.map(Pair::OnlySecond)));
                }
            }
        }
        Self(pairs)
    }

    /// Each run's step at which they part in substance: its first edit that the other does not make. If they edit
    /// alike, it is the first that runs something else, then that looks elsewhere, then that says something else.
    /// To-do lists never count. A run with no such step of its own has `None`.
    pub fn parting(&self, first: &Analysis, second: &Analysis) -> [Option<StepId>; 2] {
        let differing = || self.0.iter().filter(|pair| !matches!(pair, Pair::Same(..))).map(|pair| pair.steps());
        let ours = weightiest(first, differing().filter_map(|(ours, _)| ours));
        let theirs = weightiest(second, differing().filter_map(|(_, theirs)| theirs));
        let greatest = ours.0.max(theirs.0);
        [ours, theirs].map(|(weight, step)| if weight == greatest { step } else { None })
    }

    /// How many steps the runs take alike before they differ in anything.
    pub fn shared_steps(&self) -> usize {
        self.0.iter().take_while(|pair| matches!(pair, Pair::Same(..))).count()
    }
}

/// The first of the steps that matter most, and how much that is.
fn weightiest(analysis: &Analysis, steps: impl Iterator<Item = StepId>) -> (u8, Option<StepId>) {
    let mut found = (0, None);
    for step in steps {
        let weight = match analysis.summary(step).kind {
            StepKind::Plan => 0,
            StepKind::Message | StepKind::Finish => 1,
            StepKind::Explore => 2,
            StepKind::Setup | StepKind::Run | StepKind::Test | StepKind::Delegate => 3,
            StepKind::Edit => 4,
        };
        if weight > found.0 {
            found = (weight, Some(step));
        }
    }
    found
}

fn each_step<T>(analysis: &Analysis, describe: fn(&Analysis, StepId) -> T) -> Vec<T> {
    (0..analysis.run().steps.len()).map(|index| describe(analysis, StepId(index))).collect()
}

/// All that the step did, without the folder that it did it in.
fn action(analysis: &Analysis, id: StepId) -> (String, u8) {
    let (step, facts) = (analysis.run().step(id), analysis.facts().step(id));
    let mut action = if step.calls.is_empty() { step.message.decode().into_owned() } else { String::new() };
    for (call, facts) in step.calls.iter().zip(facts.calls.iter()) {
        match &facts.command {
            Some(command) => action += &command.decode(),
            None if call.args.is_empty() => action.extend([&*call.tool, &call.input.decode()]),
            None => action
                .extend([call.tool.as_str().into()].into_iter().chain(call.args.iter().map(|arg| arg.value.decode()))),
        }
    }
    let folder = analysis.run().cwd.as_deref().filter(|folder| folder.len() > 1);
    (folder.map_or_else(|| action.clone(), |folder| action.replace(folder, ".")), facts.status() as u8)
}

/// What kind of step it is and what it is about, whichever tool it used.
fn gist(analysis: &Analysis, id: StepId) -> (StepKind, Option<String>) {
    let facts = analysis.facts();
    let edited = facts.step(id).edits().next().map(|edit| edit.file);
    let file = edited.or_else(|| facts.step(id).actions().find_map(Action::file));
    let speaker = || analysis.run().step(id).agent.as_deref().map(str::to_owned);
    (analysis.summary(id).kind, file.map(|file| facts.files[file].base_name().to_owned()).or_else(speaker))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{FAILING, PASSING, Script};

    #[test]
    fn equal_steps_anchor_and_like_steps_pair_up() {
        let start = Script::new("Fix it").shell("cat /repo/pool.py", "a");
        let failed = start.clone().edit("pool.py", "a", "b").failing("pytest", FAILING).shell("git diff", "");
        let mut passed = Script::new("Fix it").shell("cat /copy/pool.py", "a").shell("ls", "");
        passed.0.cwd = Some("/copy".into());
        let passed = passed.edit("pool.py", "a", "c").shell("pytest", PASSING).shell("git diff", "");
        let alignment = Alignment::new(&failed.clone().analyse(), &passed.clone().analyse());
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(StepId);
        use Pair::*;
        assert_eq!(alignment.0, [Same(a, a), OnlySecond(b), Changed(b, c), Changed(c, d), Same(d, e)]);
        assert_eq!(alignment.shared_steps(), 1);
        assert_eq!(
            alignment.parting(&failed.analyse(), &passed.analyse()),
            [Some(b), Some(c)],
            "the edit, not the `ls`"
        );
    }
}
