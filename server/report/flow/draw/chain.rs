//! The causal chain: a card for each link, and arrows between them.

use std::fmt::Write;

use trajlint_model::{LinkRole, one_line};

use super::steps::stage;
use super::{Canvas, LINE_HEIGHT};
use crate::flow::layout::{Density, Layout};
use crate::flow::measure::Font;
use crate::flow::{Link, NARROW};
use crate::words::escaped;

/// Where the arrows run.
const RAIL: u32 = 10;

impl Canvas<'_> {
    pub(super) fn link(&mut self, link: &Link) {
        let (y, Layout { density, left, right, .. }) = (self.y + 5, self.layout);
        let at = link.step.map(|step| step.0).filter(|&at| at < self.flow.steps.len());
        let size = if self.flow.steps.len() > 999 { 40 } else { 28 };
        let x = left + 8 + at.map_or(4, |_| size + 10);
        let lines = Font::Sentence.wrap(&one_line(&link.text, 600), right - x - 8, if right > NARROW { 4 } else { 7 });
        let height = 28 + LINE_HEIGHT * (lines.len() as u32 + u32::from(at.is_some()));
        let class = match link.role {
            LinkRole::Context => " context",
            LinkRole::Cause => " cause",
            LinkRole::Effect | LinkRole::Symptom => " effect",
        };
        if let Some(at) = at.filter(|_| density == Density::List) {
            self.stage_beside(at, height + 10);
        }
        self.arrow(link, class, y + 19);
        match at {
            Some(at) => self.open(at, class),
            None => put!(self, r#"<g class="{class}">"#),
        }
        put!(self, r#"<rect class="card" x="{left}" y="{y}" width="{}" height="{height}" rx="6"/>"#, right - left);
        let step = at.map(|at| &self.flow.steps[at]);
        let looping = if step.is_some_and(|step| step.in_loop) { " · ↻ loop" } else { "" };
        let stage = step.filter(|_| density != Density::List).map(|step| format!(" · {}", stage(step)));
        let caption = format!("{}{}{looping}", link.caption, stage.unwrap_or_default());
        self.text("small caption", x, y + 17, &Font::Prose.cut(&caption, right - x));
        let mut baseline = y + 17;
        if let Some((at, step)) = at.zip(step) {
            baseline += LINE_HEIGHT;
            self.step_box(at, left + 8, y + 8, size);
            self.text("code", x, baseline, &Font::Code.cut(&step.label, right - x - 8));
        }
        for line in lines {
            baseline += LINE_HEIGHT;
            let parts = line.split('`').zip(["prose", "code"].iter().cycle());
            let parts: String =
                parts.map(|(part, class)| format!(r#"<tspan class="{class}">{}</tspan>"#, escaped(part))).collect();
            put!(self, r#"<text x="{x}" y="{baseline}">{parts}</text>"#);
        }
        put!(self, "</g>");
        self.y += height + 10;
    }

    /// From the chain's last link, down the margin, into this one.
    fn arrow(&mut self, link: &Link, class: &str, y: u32) {
        let tip = self.layout.left - 1;
        // In a list the stage's name stands on the link's first line.
        let y = if self.layout.density == Density::List { y + 12 } else { y };
        match self.last_link.replace((link.chain, y)).filter(|&(chain, _)| chain == link.chain) {
            Some((_, from)) => {
                put!(self, r#"<path class="arrow{class}" d="M{RAIL} {from}V{y}H{}"/>"#, tip - 6);
                put!(self, r#"<path class="tip{class}" d="M{tip} {y}l-8-5v10z"/>"#);
            }
            None => put!(self, r#"<path class="arrow{class}" d="M{RAIL} {y}H{tip}"/>"#),
        }
        put!(self, r#"<circle class="tip{class}" cx="{RAIL}" cy="{y}" r="3.5"/>"#);
    }
}
