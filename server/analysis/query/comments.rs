//! What models have said of single steps, and the changes that they propose.

use trajlint_model::{Comment, Proposal, StepId};

use crate::Analysis;

#[derive(Clone, Debug, Default)]
pub(crate) struct Comments {
    answers: Vec<Comment>,
    proposals: Vec<Proposal>,
}

impl Analysis {
    pub fn with_comment(mut self, comment: Comment) -> Self {
        self.comments.answers.push(comment);
        self
    }

    /// It takes the place of an earlier one for the same step.
    pub fn with_proposal(mut self, proposal: Proposal) -> Self {
        self.comments.proposals.retain(|known| known.step != proposal.step);
        self.comments.proposals.push(proposal);
        self
    }

    pub fn comments(&self) -> &[Comment] {
        &self.comments.answers
    }

    pub fn comments_on(&self, step: StepId) -> impl Iterator<Item = &Comment> {
        self.comments().iter().filter(move |comment| comment.step == step)
    }

    pub fn proposals(&self) -> &[Proposal] {
        &self.comments.proposals
    }

    pub fn proposal_at(&self, step: StepId) -> Option<&Proposal> {
        self.proposals().iter().find(|proposal| proposal.step == step)
    }
}
