//! Two sweeps compared, for a terminal.

use std::fmt::{self, Display, Formatter};

use trajlint_model::{LinkRole, counted, one_line};

use super::{Comparison, Task};

const WIDTH: usize = 600;

impl Display for Comparison<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}.\n{}", self.headline(), self.conclusion())?;
        for (sweep, tasks) in self.sweeps.iter().zip(&self.unpaired).filter(|(_, tasks)| !tasks.is_empty()) {
            let (count, name) = (counted(tasks.len(), "task"), one_line(&sweep.name, WIDTH));
            writeln!(f, "Left out: {count} of {name} without a verdict in both.")?;
        }
        for task in self.regressed() {
            writeln!(f, "\nregressed: {}", name(task))?;
            explanation(f, task)?;
        }
        for task in self.fixed() {
            writeln!(f, "\nfixed: {}", name(task))?;
            if let Some(diagnosis) = task.diagnosis() {
                writeln!(f, "   = before, {}", one_line(&diagnosis.title, WIDTH))?;
            }
        }
        let modes = self.modes();
        if !modes.is_empty() {
            writeln!(f, "\n{:<24} before  after", "failed runs by mode")?;
        }
        for mode in modes {
            let note = if mode.growth > 0.0 { "  grew" } else { "" };
            writeln!(f, "{:<24} {:>6} {:>6}{note}", one_line(mode.name, WIDTH), mode.runs[0], mode.runs[1])?;
        }
        Ok(())
    }
}

fn name(task: &Task) -> String {
    let tally = task.tally();
    one_line(&if tally.is_empty() { task.name.clone() } else { format!("{} ({tally})", task.name) }, WIDTH)
}

fn explanation(f: &mut Formatter, task: &Task) -> fmt::Result {
    if let Some(diagnosis) = task.diagnosis() {
        writeln!(f, "  {}", one_line(&diagnosis.title, WIDTH))?;
        for link in diagnosis.chain.iter().filter(|link| link.role != LinkRole::Cause) {
            writeln!(f, "   = {}", one_line(&link.text, WIDTH))?;
        }
    }
    for (side, run) in ["passing", "failing"].into_iter().enumerate() {
        let difference = task.difference(side);
        if !difference.is_empty() {
            writeln!(f, "   = only the {run} run {}", one_line(&difference, WIDTH))?;
        }
    }
    writeln!(f, "help: see where they part: {}", crate::output::inert(&task.command()))
}
