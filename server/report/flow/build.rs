//! From an analysis to what the picture shows.

use trajlint_analysis::facts::Status;
use trajlint_analysis::{Analysis, NodeKind, StepKind};
use trajlint_model::{Diagnosis, LinkRole, Severity, StepId, one_line};

use super::{Flow, Link, Mark, Request, Step};

const LABEL_WIDTH: usize = 80;

impl Flow {
    pub fn new(analysis: &Analysis) -> Self {
        let mut steps: Vec<_> = analysis.run().numbered_steps().map(|(id, _)| step(analysis, id)).collect();
        let mut requests = Vec::new();
        for episode in analysis.tree() {
            for node in &episode.children {
                let NodeKind::Stage(stage) = node.kind else { continue };
                for step in steps[node.steps.clone()].iter_mut().filter(|step| !step.in_subagent) {
                    step.stage = stage.name().to_owned();
                }
            }
            requests.push(Request { steps_before: episode.steps.start, text: episode.label });
        }
        for finding in analysis.findings().iter().filter(|finding| finding.severity > Severity::Hint) {
            let Some(at) = finding.step else { continue };
            steps[at.0].rules.push(finding.rule.id.to_owned());
            if finding.rule.id == "loop" {
                let attempts = || finding.evidence.iter().filter_map(|evidence| evidence.step);
                let (first, last) = (attempts().fold(at, Ord::min), attempts().fold(at, Ord::max));
                steps[first.0..=last.0].iter_mut().for_each(|step| step.in_loop = true);
            }
        }
        Self { steps, requests, links: links(analysis) }
    }
}

fn step(analysis: &Analysis, id: StepId) -> Step {
    let (step, summary) = (analysis.run().step(id), analysis.summary(id));
    let speaker = || one_line(step.agent_name(), 40);
    let speaks_in_chat = step.agent.is_some() && step.parent.is_none() && summary.kind == StepKind::Message;
    Step {
        kind: if speaks_in_chat { speaker() } else { summary.kind.name().to_owned() },
        result: match summary.status {
            Status::Failed => Mark::Failed,
            Status::Rejected => Mark::Refused,
            Status::Ok if summary.kind == StepKind::Test => Mark::Passed,
            Status::Ok | Status::Pending => Mark::None,
        },
        label: one_line(&format!("{} {}", summary.tool, summary.subject), LABEL_WIDTH),
        stage: step.parent.map(|_| speaker()).unwrap_or_default(),
        in_subagent: step.parent.is_some(),
        ..Step::default()
    }
}

fn links(analysis: &Analysis) -> Vec<Link> {
    let mut links = Vec::new();
    for (chain, diagnosis) in analysis.diagnoses().iter().enumerate() {
        let episode = diagnosis.episode.and_then(|episode| analysis.facts().episodes.get(episode));
        let end = episode.map_or(analysis.run().steps.len(), |episode| episode.steps.end);
        links.extend(diagnosis.chain.iter().map(|link| Link {
            chain,
            role: link.role,
            caption: caption(diagnosis, link.role).to_owned(),
            text: without_step(link),
            step: link.step,
            steps_before: link.step.map_or(end, |step| step.0),
        }));
    }
    links.sort_by_key(|link| {
        (link.steps_before, link.step.is_some(), link.step.is_some() && link.role != LinkRole::Cause)
    });
    // A step is drawn once, with all that the chain says of it.
    links.dedup_by(|later, first| {
        let is_same = later.step.is_some() && later.step == first.step;
        if is_same && later.text != first.text {
            first.text = format!("{}; {}", first.text, later.text);
        }
        is_same
    });
    links
}

fn caption(diagnosis: &Diagnosis, role: LinkRole) -> &'static str {
    match role {
        LinkRole::Context => "led up to it",
        LinkRole::Cause => diagnosis.label(),
        LinkRole::Effect => "effect",
        LinkRole::Symptom => "symptom",
    }
}

/// The picture shows the step's number beside the text.
fn without_step(link: &trajlint_model::Link) -> String {
    let rest = link.step.and_then(|step| link.text.trim_start_matches("at ").strip_prefix(&format!("step {step} ")));
    rest.unwrap_or(&link.text).to_owned()
}
