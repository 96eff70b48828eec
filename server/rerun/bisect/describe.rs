//! The plan, for the user to approve, and what came of it. Both hold trace text.

use std::fmt::{Display, Formatter, Result};

use trajlint_model::{ChangedLines, Proof, counted, one_line};

use super::{Bisect, Finding, LARGEST_WITH_IGNORED, Report};
use crate::checkout::Ignored;
use crate::restore::listed;

const MOST_LINES_SHOWN: usize = 12;
const MOST_FILES_NAMED: usize = 5;

impl Display for Bisect<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { checkout, paths, states, .. } = self;
        let (steps, files) = (counted(states.steps.len(), "step"), counted(states.files.len(), "file"));
        writeln!(f, "Bisect up to step {}: {steps} changed {files}", self.until)?;
        writeln!(f, "  copy   {} to {}", checkout.root.display(), paths.copy.display())?;
        let without = match self.ignored {
            Ignored::All => String::new(),
            Ignored::NoCaches => ", without caches".to_owned(),
            Ignored::None => format!(
                ", without those that Git ignores, which are over {} GB or cannot be read; --copy-ignored takes them",
                LARGEST_WITH_IGNORED / 1_000_000_000
            ),
        };
        writeln!(
            f,
            "         {}, {:.1} MB{without}",
            counted(checkout.files.len(), "file"),
            checkout.bytes() as f64 / 1e6
        )?;
        for link in &checkout.escaping_links {
            writeln!(f, "  omit   {}, a link that leads outside", link.display())?;
        }
        for path in &self.kept {
            writeln!(f, "  keep   {} as it is now", path.display())?;
        }
        writeln!(f, "  check  {}", paths.in_text(&self.options.check))?;
        let runs = (states.last() + 1).next_power_of_two().ilog2() as usize + 1 + 2 * self.options.repeats;
        writeln!(f, "         about {runs} times, in {}", paths.working_folder.display())?;
        if !self.gaps.is_empty() {
            writeln!(f, "Not taken back:")?;
            self.gaps.iter().try_for_each(|gap| writeln!(f, "  - {}", one_line(gap, 400)))?;
        }
        writeln!(f, "No command of the log is run. The copy is not a sandbox: the check runs with your rights.")
    }
}

impl Finding {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Broke(_) => "found",
            Self::Passes => "passes",
            Self::FailsFromTheStart { .. } => "fails-from-the-start",
            Self::NeverPasses { .. } => "never-passes",
            Self::NotRebuilt { .. } => "not-rebuilt",
            Self::Between { .. } => "undecided",
            Self::Flaky { .. } => "flaky",
        }
    }
}

impl Report {
    /// The finding in whole sentences, on one line.
    pub fn message(&self) -> String {
        let check = format!("`{}`", one_line(&self.check, 120));
        match &self.finding {
            Finding::Broke(Proof { step, hunk, files, .. }) => {
                let place = hunk.as_ref().map_or_else(|| named(files), |hunk| format!("{}:{}", hunk.file, hunk.line));
                format!("Step {step} broke {check}, in {place}.")
            }
            Finding::Passes => format!("{check} passes after step {}, so no step broke it for good.", self.until),
            Finding::FailsFromTheStart { failure } => {
                format!("{check} fails from the start{}, and passed in no state that was tried.", with(failure))
            }
            Finding::NeverPasses { at_start, since } => format!(
                "{check} fails from the start{}, and passed in no state that was tried. Its present failure shows by step {since}.",
                with(at_start)
            ),
            Finding::NotRebuilt { files } => format!(
                "The start of the run cannot be rebuilt. {check} passes on the commit before the run, so what broke it is a \
                 change to {} that the log does not show.",
                named(files)
            ),
            Finding::Between { steps } if steps.len() > 1 => format!(
                "One of {} broke {check}. The states between them cannot be rebuilt or fail in another way, and no step \
                 was shown to do it alone.",
                listed(steps.clone())
            ),
            Finding::Between { steps } => {
                let around = steps.first().map(|step| format!(" around step {step}")).unwrap_or_default();
                format!("{check} starts to fail{around}, through a change that the log does not show.")
            }
            Finding::Flaky { state } => {
                format!("{check} is flaky: it gave two results on the same files, those {state}. It proves nothing.")
            }
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "{}", self.message())?;
        if let Finding::Broke(Proof { hunk: Some(ChangedLines { removed, added, .. }), .. }) = &self.finding {
            for (sign, text) in [('-', removed), ('+', added)] {
                text.lines().take(MOST_LINES_SHOWN).try_for_each(|line| writeln!(f, "  {sign} {line}"))?;
                if let more @ 1.. = text.lines().count().saturating_sub(MOST_LINES_SHOWN) {
                    writeln!(f, "  {sign} … and {}", counted(more, "more line"))?;
                }
            }
        }
        if let Finding::Broke(Proof { failure, .. }) = &self.finding {
            writeln!(f, "It passes before that step, and then fails{}.", with(failure))?;
        }
        writeln!(f, "The check ran {}.", counted(self.runs, "time"))?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {}", one_line(warning, 400)))
    }
}

fn with(failure: &str) -> String {
    if failure.is_empty() { String::new() } else { format!(" with `{failure}`") }
}

fn named(files: &[String]) -> String {
    let shown = &files[..files.len().min(MOST_FILES_NAMED)];
    let more =
        if shown.len() < files.len() { format!(" and {} more", files.len() - shown.len()) } else { String::new() };
    shown.join(", ") + &more
}
