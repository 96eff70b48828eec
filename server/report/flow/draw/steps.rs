//! Steps, with their stages and loops.

use std::fmt::Write;
use std::ops::Range;

use super::{Canvas, KINDS};
use crate::flow::layout::{LEFT, Layout};
use crate::flow::measure::Font;
use crate::flow::{Mark, Step};
use crate::words::escaped;

const BOX_HEIGHT: u32 = 22;

impl Canvas<'_> {
    /// Opens the step's element, which the caller closes.
    pub(super) fn open(&mut self, at: usize, class: &str) {
        let step = &self.flow.steps[at];
        let result = [(Mark::Passed, ", passed"), (Mark::Failed, ", failed"), (Mark::Refused, ", never ran")];
        let result = result.iter().find(|(mark, _)| *mark == step.result).map_or("", |(_, word)| word);
        let rules: String = step.rules.iter().map(|rule| format!(", {rule}")).collect();
        let title = escaped(&format!("Step {}: {} ({}{result}{rules})", at + 1, step.label, step.kind));
        put!(
            self,
            r#"<g class="step{class}" data-step="{}" tabindex="0" role="button"><title>{title}</title>"#,
            at + 1
        );
    }

    pub(super) fn step_box(&mut self, at: usize, x: u32, y: u32, width: u32) {
        let step = &self.flow.steps[at];
        let colour = self.kinds.iter().find(|(kind, _)| *kind == step.kind).map_or(KINDS.len() - 1, |kind| kind.1);
        let result = match step.result {
            Mark::None => "",
            Mark::Passed => "passed",
            Mark::Failed => "failed",
            Mark::Refused => "refused",
        };
        let corner = if step.in_subagent { 11 } else { 4 }.min(width / 2);
        put!(
            self,
            r#"<rect class="box k{colour}" x="{x}" y="{y}" width="{width}" height="{BOX_HEIGHT}" rx="{corner}"/>"#
        );
        let is_sliver = width < BOX_HEIGHT;
        if !is_sliver {
            self.text("number", x + width / 2, y + 15, &(at + 1).to_string());
        }
        let warned = if step.rules.is_empty() { "" } else { "warned" };
        for (class, y) in [(result, y), (warned, y + BOX_HEIGHT)].into_iter().filter(|(class, _)| !class.is_empty()) {
            match is_sliver {
                true => put!(self, r#"<circle class="{class}" cx="{}" cy="{y}" r="4"/>"#, x + width / 2),
                false => self.badge(class, x + width - 3, y),
            }
        }
    }

    /// In a list: the stage's name where it begins, and a line down its side.
    pub(super) fn stage_beside(&mut self, at: usize, height: u32) {
        let (step, y, x) = (&self.flow.steps[at], self.y, self.layout.left - 10);
        let begins = at == 0
            || stage(&self.flow.steps[at - 1]) != stage(step)
            || self.flow.requests.iter().any(|request| request.steps_before == at);
        if begins {
            self.text("small", LEFT, y + 19, &Font::Small.cut(&stage(step), x - LEFT - 4));
        }
        let top = if begins { y + 5 } else { y };
        put!(self, r#"<path class="{}" d="M{x} {top}V{}"/>"#, stage_class(step), y + height);
    }

    pub(super) fn listed(&mut self, at: usize) {
        const HEIGHT: u32 = 30;
        let (step, y, Layout { left, right, size, .. }) = (&self.flow.steps[at], self.y, self.layout);
        let x = left + if step.in_subagent { 24 } else { 8 };
        self.stage_beside(at, HEIGHT);
        self.open(at, "");
        self.step_box(at, x, y + 4, size);
        let room = right - x - size - if step.in_loop { 60 } else { 12 };
        self.text("code", x + size + 10, y + 19, &Font::Code.cut(&step.label, room));
        put!(self, "</g>");
        if step.in_loop {
            put!(self, r#"<path class="loop" d="M{right} {y}v{HEIGHT}"/>"#);
            self.text("small loop-name", right - 40, y + 19, "↻ loop");
        }
        self.y += HEIGHT;
    }

    pub(super) fn boxes(&mut self, range: Range<usize>) {
        let (steps, y, Layout { left, size, pitch, .. }) = (&self.flow.steps[range.clone()], self.y, self.layout);
        let spans = |same: fn(&Step, &Step) -> bool| {
            steps.chunk_by(same).scan(left, move |x, span| {
                let width = span.len() as u32 * pitch;
                *x += width;
                Some((&span[0], *x - width, width - (pitch - size)))
            })
        };
        for (step, x, width) in spans(|a, b| (&a.stage, a.in_subagent) == (&b.stage, b.in_subagent)) {
            put!(self, r#"<path class="{}" d="M{x} {}h{width}"/>"#, stage_class(step), y + 16);
            if width >= 28 {
                self.text("small", x, y + 11, &short_stage(step, width + 2));
            }
        }
        for (index, at) in range.enumerate() {
            self.open(at, "");
            self.step_box(at, left + index as u32 * pitch, y + 24, size);
            put!(self, "</g>");
        }
        self.y += 54;
        for (_, x, width) in spans(|a, b| a.in_loop == b.in_loop).filter(|(step, ..)| step.in_loop) {
            put!(self, r#"<path class="loop" d="M{x} {}v5h{width}v-5"/>"#, y + 49);
            self.text("small loop-name", x, y + 67, if width > 40 { "↻ loop" } else { "↻" });
            self.y = y + 72;
        }
    }
}

pub(super) fn stage(step: &Step) -> String {
    if step.in_subagent { format!("↳ {}", step.stage) } else { step.stage.clone() }
}

/// The longest name for the stage that fits above its steps.
fn short_stage(step: &Step, room: u32) -> String {
    let short = match step.stage.as_str() {
        "inspection" => "look",
        "patching" => "edit",
        "verification" => "try",
        "discussion" => "talk",
        _ => "",
    };
    let name = stage(step);
    let use_short = Font::Small.width(&name) > room && !short.is_empty() && !step.in_subagent;
    if use_short { short.to_owned() } else { Font::Small.cut(&name, room) }
}

fn stage_class(step: &Step) -> &'static str {
    if step.in_subagent { "stage sub" } else { "stage" }
}
