//! What a model can ask to see: a step, the places where some text occurs, and where something came from.

use std::fmt::Write;
use std::ops::Range;

use trajlint_model::{StepId, one_line};

use super::Inspector;
use super::render::{Detail, WHOLE, share_out};
use crate::tokens::BYTES_PER_TOKEN;

/// How many bytes to show on each side of a match.
const CONTEXT: usize = 100;

impl Inspector<'_> {
    /// The step with this number, or what is wrong with the number.
    pub fn step_id(&self, number: usize) -> Result<StepId, String> {
        crate::answer::step_id(number, self.steps.len())
    }

    /// The indices of the steps in `12` or `12-30`.
    pub fn step_range(&self, numbers: &str) -> Result<Range<usize>, String> {
        let id = |number: &str| self.step_id(number.trim().parse().map_err(|_| "give steps as `12` or `12-30`")?);
        let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
        let (first, last) = (id(first)?.0, id(last)?.0);
        Ok(first.min(last)..first.max(last) + 1)
    }

    /// One step in about `budget` tokens, with no kind of part put before another.
    pub(crate) fn unfold(&self, index: usize, budget: usize) -> String {
        let sizes = self.steps[index].iter().map(|part| part.text.len());
        let limit = share_out(sizes, budget.saturating_mul(BYTES_PER_TOKEN));
        self.render(index, &Detail { prose: limit, action: limit, output: limit, signal: limit })
    }

    /// A whole step, cut into pages of about `budget` tokens that count from 1.
    pub fn step(&self, id: StepId, page: usize, budget: usize) -> String {
        let (text, size) = (self.render(id.0, &WHOLE), budget.saturating_mul(BYTES_PER_TOKEN).max(1));
        let pages = text.len().div_ceil(size);
        if pages == 1 {
            return text;
        }
        let page = page.clamp(1, pages);
        let shown = &text[text.floor_char_boundary((page - 1) * size)..text.floor_char_boundary(page * size)];
        format!("(step {id}, page {page} of {pages})\n<trace>\n{shown}\n</trace>")
    }

    /// Where `wanted` occurs, whatever its case. It searches the redacted text, so it cannot probe for a secret.
    pub fn search(&self, wanted: &str, budget: usize) -> String {
        let wanted = wanted.trim().to_ascii_lowercase();
        let (mut found, mut unshown) = (String::new(), 0);
        for (index, parts) in self.steps.iter().enumerate().filter(|_| !wanted.is_empty()) {
            for part in parts {
                let Some(at) = part.text.to_ascii_lowercase().find(&wanted) else { continue };
                if found.len() >= budget.saturating_mul(BYTES_PER_TOKEN) {
                    unshown += 1;
                    continue;
                }
                let start = part.text.floor_char_boundary(at.saturating_sub(CONTEXT));
                _ = writeln!(
                    found,
                    "step {} [{}] {}",
                    index + 1,
                    part.label,
                    one_line(&part.text[start..], 3 * CONTEXT)
                );
            }
        }
        match (found.is_empty(), unshown) {
            (true, _) => "It occurs in no step.".to_owned(),
            (false, 0) => format!("<trace>\n{found}</trace>"),
            (false, _) => format!("<trace>\n{found}</trace>\n({unshown} later matches are not shown)"),
        }
    }

    /// For a step's number: what led to it and what it led to. For a path, name or value: where it first came from.
    pub fn provenance(&self, subject: &str, budget: usize) -> String {
        let subject = subject.trim();
        if let Some(id) = subject.parse().ok().and_then(|number| self.step_id(number).ok()) {
            return self.notes(&self.links_of(id), budget);
        }
        let prompts = &self.run.prompts;
        let from_user = prompts.iter().find(|prompt| prompt.text.decode().contains(subject));
        let origin = match from_user.map(|prompt| prompt.steps_before) {
            Some(steps) => format!("A prompt names it before step {}.", steps + 1),
            None => "No prompt names it.".to_owned(),
        };
        format!("{origin} In the steps, earliest first:\n{}", self.search(subject, budget))
    }

    fn links_of(&self, id: StepId) -> String {
        let (analysis, facts) = (self.analysis, self.analysis.facts());
        let list = |steps: Vec<StepId>| match steps.is_empty() {
            true => "none known".to_owned(),
            false => steps.iter().map(StepId::to_string).collect::<Vec<_>>().join(", "),
        };
        let (causes, effects) = (list(analysis.causes_of(id)), list(analysis.effects_of(id)));
        let mut text = format!("Steps that led to step {id}: {causes}\nSteps where it shows: {effects}\n");
        for file in facts.step(id).actions().filter_map(|action| action.file()).take(5) {
            let edits = facts.edits_in(0..facts.steps.len()).filter(|(_, edit)| edit.file == file);
            let mut editors: Vec<_> = edits.map(|(call, _)| call.step).collect();
            editors.dedup();
            _ = writeln!(text, "Steps that edit {}: {}", facts.files[file].path, list(editors));
        }
        for incident in analysis.incidents_at(id).chain(analysis.incidents_caused_by(id)) {
            _ = writeln!(
                text,
                "At step {}: {}",
                incident.step().map_or(incident.steps_before(), StepId::number),
                incident.summary()
            );
        }
        text
    }
}
