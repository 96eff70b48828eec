//! A file's text at an earlier point of the run.

use trajlint_model::StepId;

use super::rewrite::{Back, Forward};
use super::{Content, History, Rewrite};

impl History {
    /// The file just before `step`, from its text now and its text in the commit that the run started from.
    ///
    /// The error is the step whose change could neither be made again nor taken back.
    pub fn before(&self, step: StepId, current: &Content, committed: &Content) -> Result<Content, StepId> {
        let (earlier, later) = self.rewrites.split_at(self.rewrites.partition_point(|it| it.call.step < step));
        if self.is_new && earlier.is_empty() {
            return Ok(committed.clone());
        }
        // The surest case: the commit and the log together account for the file as it is now.
        let is_accounted_for = current == committed || replay(&self.rewrites, committed).as_ref() == Some(current);
        if let Some(content) = replay(earlier, committed).filter(|_| is_accounted_for && self.could_start_as(committed))
        {
            return Ok(content);
        }
        let rewound = || self.rewound(earlier, later, current, committed);
        let replayed = || self.replayed(earlier, current, committed);
        // Going back keeps the user's own changes, but a whole text taken from the log is only as exact as the tool
        // that showed it.
        let is_exact = later.iter().all(|rewrite| matches!(rewrite.back, Some(Back::Swap { .. })));
        let content = if is_exact { rewound().or_else(replayed) } else { replayed().or_else(rewound) };
        content.ok_or_else(|| {
            let unknown = earlier.iter().find(|it| it.forward.is_none()).or(later.iter().rfind(|it| it.back.is_none()));
            unknown.or(self.rewrites.first()).map_or(step, |rewrite| rewrite.call.step)
        })
    }

    fn rewound(
        &self,
        earlier: &[Rewrite],
        later: &[Rewrite],
        current: &Content,
        committed: &Content,
    ) -> Option<Content> {
        let content = later.iter().rev().try_fold(current.clone(), |content, rewrite| rewrite.revert(&content))?;
        // The user may have thrown the run's changes away, or never had them.
        let has_the_earlier_ones = match earlier.last() {
            None => true,
            Some(Rewrite { forward: Some(Forward::Whole(written)), .. }) => content == *written,
            Some(last) if last.back.is_some() => last.revert(&content).is_some(),
            Some(_) => content.is_some() && content != *committed,
        };
        has_the_earlier_ones.then_some(content)
    }

    fn replayed(&self, earlier: &[Rewrite], current: &Content, committed: &Content) -> Option<Content> {
        if let Some(at) = earlier.iter().rposition(|it| matches!(it.forward, Some(Forward::Whole(_)))) {
            return replay(&earlier[at..], &None);
        }
        let shown = self.original.whole_text();
        let lacks_the_first = match (self.rewrites.first().and_then(|first| first.forward.as_ref()), current) {
            (Some(Forward::Replace { old, new, .. }), Some(text)) => text.contains(old) && !text.contains(new),
            _ => false,
        };
        let starts = [Some(current).filter(|_| shown.is_some() || lacks_the_first), Some(committed), Some(&shown)];
        starts.into_iter().flatten().filter(|start| self.could_start_as(start)).find_map(|start| replay(earlier, start))
    }

    fn could_start_as(&self, content: &Content) -> bool {
        content.as_deref().is_some_and(|text| self.original.agrees_with(text))
    }
}

fn replay(rewrites: &[Rewrite], start: &Content) -> Option<Content> {
    rewrites.iter().try_fold(start.clone(), |content, rewrite| rewrite.apply(&content))
}
