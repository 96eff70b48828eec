//! From rows to SVG.

use std::fmt::Write;

use super::layout::{Density, LEFT, Layout, Row};
use super::measure::Font;
use super::{Flow, Mark, NARROW, Request, Step};
use crate::words::{counted, escaped};

/// The kinds that have a colour of their own. Speakers in a chat take the same colours in turn.
const KINDS: [&str; 9] = ["explore", "edit", "test", "run", "setup", "delegate", "plan", "finish", "message"];
const LINE_HEIGHT: u32 = 18;

macro_rules! put {
    ($canvas:expr, $($format:tt)*) => { _ = write!($canvas.svg, $($format)*) };
}

mod chain;
mod steps;

struct Canvas<'a> {
    flow: &'a Flow,
    layout: Layout,
    /// The kinds that occur, each with the index of its colour.
    kinds: Vec<(&'a str, usize)>,
    svg: String,
    /// The top of the next row.
    y: u32,
    /// The chain and the height of the last link drawn.
    last_link: Option<(usize, u32)>,
}

pub fn svg(flow: &Flow, width: u32, style: &str) -> String {
    let width = width.max(NARROW / 2);
    let layout = Layout::new(flow.steps.len(), width);
    let rows = layout.rows(flow);
    let mut canvas = Canvas { flow, layout, kinds: kinds(flow), svg: String::new(), y: 2, last_link: None };
    canvas.legend();
    for row in rows {
        match row {
            Row::Request(request) => canvas.request(request),
            Row::Steps(steps) if canvas.layout.density == Density::List => canvas.listed(steps.start),
            Row::Steps(steps) => canvas.boxes(steps),
            Row::Link(link) => canvas.link(link),
        }
    }
    let (height, steps) = (canvas.y + 4, counted(flow.steps.len(), "step"));
    let style = if style.is_empty() { String::new() } else { format!("<style>{style}</style>") };
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="flow" role="group" aria-label="The flow of {steps}" width="{width}" height="{height}" viewBox="0 0 {width} {height}">{style}{}</svg>"#,
        canvas.svg
    )
}

fn kinds(flow: &Flow) -> Vec<(&str, usize)> {
    let occurs = |kind: &str| flow.steps.iter().any(|step| step.kind == kind);
    let (mut kinds, spare): (Vec<_>, Vec<_>) = KINDS.into_iter().zip(0..).partition(|&(kind, _)| occurs(kind));
    let mut spare = spare.into_iter().map(|(_, colour)| colour);
    for step in &flow.steps {
        if kinds.iter().all(|&(kind, _)| kind != step.kind) {
            kinds.extend(spare.next().map(|colour| (step.kind.as_str(), colour)));
        }
    }
    kinds
}

impl Canvas<'_> {
    fn text(&mut self, class: &str, x: u32, y: u32, text: &str) {
        put!(self, r#"<text class="{class}" x="{x}" y="{y}">{}</text>"#, escaped(text));
    }

    fn legend(&mut self) {
        let any = |test: fn(&Step) -> bool| self.flow.steps.iter().any(test);
        let marks = [
            ("passed", "tests passed", any(|step| step.result == Mark::Passed)),
            ("failed", "failed", any(|step| step.result == Mark::Failed)),
            ("refused", "never ran", any(|step| step.result == Mark::Refused)),
            ("warned", "finding", any(|step| !step.rules.is_empty())),
        ];
        let marks = marks.into_iter().filter(|mark| mark.2).map(|(class, name, _)| (name, Err(class)));
        let entries: Vec<_> = self.kinds.iter().map(|&(kind, colour)| (kind, Ok(colour))).chain(marks).collect();
        let mut x = LEFT;
        for (name, sample) in entries {
            let width = 28 + Font::Small.width(name);
            if x + width > self.layout.right && x > LEFT {
                (x, self.y) = (LEFT, self.y + LINE_HEIGHT);
            }
            let y = self.y;
            match sample {
                Ok(colour) => {
                    put!(self, r#"<rect class="box k{colour}" x="{x}" y="{}" width="12" height="12" rx="3"/>"#, y + 2)
                }
                Err(class) => self.badge(class, x + 6, y + 8),
            }
            self.text("small", x + 17, y + 12, name);
            x += width;
        }
        self.y += LINE_HEIGHT + 4;
    }

    /// A sign whose shape says what its colour does.
    fn badge(&mut self, class: &str, x: u32, y: u32) {
        let sign = match class {
            "passed" => "m-2.6 0l2 2.2 3.2-4.2",
            "failed" => "m-2.2-2.2l4.4 4.4m0-4.4l-4.4 4.4",
            "refused" => "m-3 0h6",
            _ => "m0-3v3.4m0 2v.5",
        };
        put!(self, r#"<g class="badge {class}"><circle cx="{x}" cy="{y}" r="6"/><path d="M{x} {y}{sign}"/></g>"#);
    }

    fn request(&mut self, request: &Request) {
        let (y, right) = (self.y + 4, self.layout.right);
        put!(self, r#"<path class="rule" d="M{LEFT} {y}H{right}"/>"#);
        self.text("request", LEFT, y + 19, &Font::Prose.cut(&format!("Request: {}", request.text), right - LEFT));
        self.y += 34;
    }
}
