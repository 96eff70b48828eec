//! A comparison for the terminal.

use std::fmt::{Display, Formatter, Result};

use super::{Cell, Comparison, Row, SUMMARY_WIDTH, Side};
use crate::words::counted;

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "A: {}\nB: {}", self.a.file, self.b.file)?;
        if !self.is_same_task {
            writeln!(f, "These runs seem to be of different tasks.")?;
        }
        self.totals(f)?;
        self.steps(f)?;
        for (name, side) in [("A", &self.a), ("B", &self.b)] {
            if !side.own_findings.is_empty() {
                writeln!(f, "\nFindings only in {name}:")?;
            }
            for finding in &side.own_findings {
                let step = finding.step.map(|step| format!(" at step {step}")).unwrap_or_default();
                writeln!(f, "  {}{step}: {}", finding.rule, finding.message)?;
            }
            side.diagnosis.iter().try_for_each(|title| writeln!(f, "\nIn {name}, {title}"))?;
        }
        Ok(())
    }
}

impl Comparison {
    pub(super) fn parting_sentence(&self) -> String {
        if self.shared_steps == self.steps.len() {
            return "The runs take the same steps.".to_owned();
        }
        let place = match (self.a.parting_step, self.b.parting_step) {
            (Some(a), Some(b)) if a == b => format!("step {a}"),
            (Some(a), Some(b)) => format!("step {a} of A and step {b} of B"),
            (Some(a), None) => format!("step {a} of A, which has no counterpart in B"),
            (None, Some(b)) => format!("step {b} of B, which has no counterpart in A"),
            (None, None) => return "The runs differ only in their to-do lists.".to_owned(),
        };
        format!("The runs part at {place}.")
    }

    fn totals(&self, f: &mut Formatter<'_>) -> Result {
        type Figure = fn(&Side) -> Option<String>;
        let figures: [(&str, Figure); 7] = [
            ("outcome", |side| Some(side.outcome.name().to_owned())),
            ("steps", |side| Some(side.steps.to_string())),
            ("tool calls", |side| Some(side.tool_calls.to_string())),
            ("tokens in", |side| (side.usage.input_tokens > 0).then(|| side.usage.input_tokens.to_string())),
            ("tokens out", |side| (side.usage.output_tokens > 0).then(|| side.usage.output_tokens.to_string())),
            ("cost", |side| side.usage.cost_usd.filter(|cost| *cost > 0.0).map(|cost| format!("${cost:.3}"))),
            ("time", |side| side.duration_ms.map(|ms| format!("{} s", ms / 1000))),
        ];
        writeln!(f, "\n{:<12}{:>12}{:>12}", "", "A", "B")?;
        for (name, figure) in figures {
            let values = [&self.a, &self.b].map(figure);
            if values.iter().any(Option::is_some) {
                let [a, b] = values.each_ref().map(|value| value.as_deref().unwrap_or("-"));
                writeln!(f, "{name:<12}{a:>12}{b:>12}")?;
            }
        }
        Ok(())
    }

    fn steps(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "\n{}", self.parting_sentence())?;
        if self.shared_steps == self.steps.len() {
            return Ok(());
        }
        for rows in self.steps.chunk_by(|a, b| a.kind == "same" && b.kind == "same") {
            let folded = if rows.len() > 3 { rows.len() - 1 } else { 0 };
            if folded > 0 {
                writeln!(f, "       … {} alike", counted(folded, "step"))?;
            }
            rows[folded..].iter().try_for_each(|row| writeln!(f, "{row}"))?;
        }
        Ok(())
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mark = match self.kind {
            "same" => '=',
            "changed" => '~',
            "only-a" => '-',
            _ => '+',
        };
        let cell = |cell: &Option<Cell>| {
            cell.as_ref().map(|it| format!("{:>4} {}", it.step.number(), it.summary)).unwrap_or_default()
        };
        f.write_str(
            format!("{mark} {:<width$} │{}", cell(&self.a), cell(&self.b), width = SUMMARY_WIDTH + 5).trim_end(),
        )
    }
}
