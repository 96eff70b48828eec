//! The trace tree: episodes, their stages, and in each the state-changing steps with what followed them underneath.

use std::ops::Range;

use trajlint_model::{StepId, one_line};

use crate::Analysis;
use crate::facts::{Action, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub kind: NodeKind,
    pub label: String,
    /// The indices of all steps in and under it.
    pub steps: Range<usize>,
    pub children: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Episode(usize),
    Stage(Stage),
    Step(StepId),
    Subagent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Setup,
    Inspection,
    Patching,
    Verification,
    /// Talk that no tool use precedes.
    Discussion,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Setup => "setup",
            Self::Inspection => "inspection",
            Self::Patching => "patching",
            Self::Verification => "verification",
            Self::Discussion => "discussion",
        }
    }
}

const LABEL_WIDTH: usize = 80;

impl Analysis {
    /// One node for each episode.
    pub fn tree(&self) -> Vec<Node> {
        let episodes = self.facts().episodes.iter().enumerate().map(|(index, episode)| {
            let request = one_line(&crate::heading::gist(&self.context().request(episode)), LABEL_WIDTH);
            let label = if request.is_empty() { "the run".to_owned() } else { request };
            Node {
                kind: NodeKind::Episode(index),
                label,
                steps: episode.steps.clone(),
                children: self.stages(episode.steps.clone()),
            }
        });
        episodes.collect()
    }

    fn stages(&self, steps: Range<usize>) -> Vec<Node> {
        let mut stages: Vec<Node> = Vec::new();
        let (mut stage, mut has_patched) = (Stage::Discussion, false);
        for (id, node) in self.with_subagents(steps, 0) {
            stage = self.stage_of(id, stage, has_patched);
            has_patched |= stage == Stage::Patching;
            match stages.last_mut() {
                // An opening remark belongs to the work that follows it.
                Some(last)
                    if last.kind == NodeKind::Stage(stage) || last.kind == NodeKind::Stage(Stage::Discussion) =>
                {
                    (last.kind, last.label) = (NodeKind::Stage(stage), stage.name().to_owned());
                    self.attach(last, id, node);
                }
                _ => stages.push(Node {
                    kind: NodeKind::Stage(stage),
                    label: stage.name().to_owned(),
                    steps: node.steps.clone(),
                    children: vec![node],
                }),
            }
        }
        stages
    }

    /// Puts a step that changes nothing under the last one that did.
    fn attach(&self, stage: &mut Node, id: StepId, node: Node) {
        let changes_state = |id: StepId| self.facts().step(id).actions().any(Action::changes_state);
        stage.steps.end = node.steps.end;
        match stage.children.last_mut() {
            Some(last) if !changes_state(id) && matches!(last.kind, NodeKind::Step(above) if changes_state(above)) => {
                last.steps.end = node.steps.end;
                last.children.push(node);
            }
            _ => stage.children.push(node),
        }
    }

    /// A node for each step of one agent, holding the steps of the subagents that it started.
    fn with_subagents(&self, steps: Range<usize>, depth: usize) -> Vec<(StepId, Node)> {
        const DEEPEST: usize = 16;
        let mut nodes = Vec::new();
        let mut at = steps.start;
        while at < steps.end {
            let id = StepId(at);
            let descends_from = |index: usize, since: usize| {
                self.run.steps[index].parent.is_some_and(|call| (since..index).contains(&call.step.0))
            };
            let mut children = Vec::new();
            at += 1;
            while at < steps.end && depth < DEEPEST && descends_from(at, id.0) {
                let (start, first) = (at, &self.run.steps[at]);
                let is_same_agent = |index: usize| {
                    (self.run.steps[index].parent, &self.run.steps[index].agent) == (first.parent, &first.agent)
                };
                at = (start..steps.end)
                    .find(|&index| !is_same_agent(index) && !descends_from(index, start))
                    .unwrap_or(steps.end);
                let inside = self.with_subagents(start..at, depth + 1).into_iter().map(|(_, node)| node).collect();
                children.push(Node {
                    kind: NodeKind::Subagent,
                    label: one_line(first.agent_name(), LABEL_WIDTH),
                    steps: start..at,
                    children: inside,
                });
            }
            let label = format!("{id} {}", self.summary(id).label(LABEL_WIDTH));
            nodes.push((id, Node { kind: NodeKind::Step(id), label, steps: id.0..at, children }));
        }
        nodes
    }

    fn stage_of(&self, id: StepId, current: Stage, has_patched: bool) -> Stage {
        let facts = self.facts();
        let trying = if has_patched { Stage::Verification } else { Stage::Inspection };
        let stages = facts
            .step(id)
            .calls
            .iter()
            .flat_map(|call| call.actions.iter().map(move |action| (call, action)))
            .filter_map(|(call, action)| match action {
                Action::Edit(edit) if facts.files[edit.file].role == Role::Scratch => Some(trying),
                Action::Edit(_) | Action::Revert { .. } => Some(Stage::Patching),
                Action::Change if call.command.is_none() => Some(Stage::Patching),
                Action::Install if !has_patched => Some(Stage::Setup),
                Action::Run(execution) if execution.purpose.is_check() => Some(trying),
                Action::Read { .. } | Action::Explore | Action::Lookup | Action::Fetch | Action::Delegate
                    if !has_patched =>
                {
                    Some(Stage::Inspection)
                }
                _ => None,
            });
        stages.max_by_key(|&stage| stage == Stage::Patching).unwrap_or(current)
    }
}
