//! The picture as plain text, for where there can be no image.

use trajlint_model::LinkRole;

use super::layout::{Layout, Row};
use super::{Flow, Mark};
use crate::words::counted;

impl Flow {
    /// A line for each stretch of one stage, and for each link of the chain.
    pub(crate) fn outline(&self) -> String {
        let mut lines = Vec::new();
        for row in Layout::unbounded().rows(self) {
            match row {
                Row::Request(request) => lines.push(format!("Request: {}", request.text)),
                Row::Link(link) => {
                    let sign = if link.role == LinkRole::Cause { "==>" } else { " ->" };
                    let step = link.step.map(|step| step.to_string()).unwrap_or_default();
                    lines.push(format!("{sign} {step:<9} {}: {}", link.caption.to_uppercase(), link.text));
                }
                Row::Steps(range) => {
                    let mut first = range.start + 1;
                    for steps in self.steps[range].chunk_by(|a, b| (&a.stage, a.in_loop) == (&b.stage, b.in_loop)) {
                        let last = first + steps.len() - 1;
                        let numbers = if last == first { first.to_string() } else { format!("{first}-{last}") };
                        let failed = steps.iter().filter(|step| step.result == Mark::Failed).count();
                        let failed =
                            if failed > 0 { format!(", {} failed", counted(failed, "step")) } else { String::new() };
                        let looping = if steps[0].in_loop { ", in a loop" } else { "" };
                        lines.push(format!("    {numbers:<9} {}{failed}{looping}", steps[0].stage));
                        first = last + 1;
                    }
                }
            }
        }
        lines.join("\n")
    }
}
