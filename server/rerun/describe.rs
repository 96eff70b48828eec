//! The plan, for the user to approve. It holds trace text.

use std::fmt::{Display, Formatter, Result};

use crate::Rerun;
use crate::restore::Replay;

impl Display for Rerun<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { options, checkout, paths, restoration, agent, .. } = self;
        let megabytes = checkout.bytes() as f64 / 1e6;
        let ignored =
            if options.copies_ignored { "" } else { ", without those that Git ignores except an active virtualenv" };
        writeln!(f, "Rerun from step {}", options.step)?;
        writeln!(f, "  copy     {} to {}", checkout.root.display(), paths.copy.display())?;
        writeln!(f, "           {} files, {megabytes:.1} MB{ignored}", checkout.files.len())?;
        for link in &checkout.escaping_links {
            writeln!(f, "  omit     {}, a link that leads outside", link.display())?;
        }
        writeln!(f, "  map      {} onto the copy", paths.roots.join(", "))?;
        for (path, content) in &restoration.files {
            writeln!(f, "  {}  {}", if content.is_some() { "restore" } else { "remove " }, path.display())?;
        }
        for (call, replay) in &restoration.replays {
            match replay {
                // In full, since this is what the user agrees to have run.
                Replay::Command { line, folder } => {
                    let place = match folder.strip_prefix(&paths.copy) {
                        Ok(inner) if !inner.as_os_str().is_empty() => format!(", in {}", inner.display()),
                        _ => String::new(),
                    };
                    let line = line.trim_end().replace('\n', "\n           > ");
                    writeln!(f, "  replay   step {}{place}: $ {line}", call.step)?;
                }
                Replay::Edits(edits) => edits.iter().try_for_each(|(path, _)| {
                    writeln!(f, "  replay   step {}: an edit to {}", call.step, path.display())
                })?,
            }
        }
        let command =
            shlex::try_join(agent.command.iter().map(String::as_str)).unwrap_or_else(|_| agent.command.join(" "));
        writeln!(f, "  fork     {}", agent.fork.display())?;
        writeln!(f, "  agent    {command}")?;
        writeln!(f, "           for at most {} steps and {} seconds", options.max_steps, options.timeout.as_secs())?;
        writeln!(f, "  check    {}", options.check)?;
        if !restoration.gaps.is_empty() {
            writeln!(f, "Not restored:")?;
            restoration.gaps.iter().try_for_each(|gap| writeln!(f, "  - {}", trajlint_model::one_line(gap, 400)))?;
        }
        writeln!(
            f,
            "The copy is not a sandbox: commands run with your rights, and the agent sends the history to its model."
        )
    }
}
