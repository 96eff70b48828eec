//! `trajlint cases export` and `import`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trajlint_cases::Bundle;
use trajlint_project::cases::Imported;
use trajlint_report::counted;

use super::{Scope, say};
use crate::input::{project, read};

/// Write this project's cases and accepted modes as a bundle, to keep in Git
#[derive(clap::Args)]
pub struct Export {
    /// The bundle to create or add to, or `-` for standard output
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    scope: Scope,
}

/// Take in the cases of a bundle; its modes wait until you accept them
#[derive(clap::Args)]
pub struct Import {
    /// The bundle, or `-` for standard input
    file: PathBuf,
    /// Also replace verdicts of your own that the bundle has in a later version
    #[arg(long)]
    overwrite: bool,
}

impl Export {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let project = project()?;
        let cases = self.scope.cases(&project);
        if self.file == Path::new("-") {
            return Ok(out.write_all(cases.bundle(Bundle::default())?.text()?.as_bytes())?);
        }
        let bundle = cases.export(&self.file)?;
        let (cases, modes) = (counted(bundle.cases.len(), "case"), counted(bundle.modes.len(), "mode"));
        say(out, format_args!("{} holds {cases} and {modes}.", self.file.display()))
    }
}

impl Import {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let bundle = Bundle::parse(&read(&self.file)?)
            .with_context(|| format!("imported nothing from {}", self.file.display()))?;
        let Imported { added, updated, unchanged, kept, modes } = project()?.cases().import(bundle, self.overwrite)?;
        say(out, format_args!("Added {}; {updated} updated, {unchanged} unchanged.", counted(added, "case")))?;
        for id in kept.iter().map(|case| case.id.short()) {
            say(out, format_args!("Kept your own case {id}; --overwrite takes the bundle's later version."))?;
        }
        if modes > 0 {
            say(out, format_args!("{} to accept: see `trajlint cases modes`.", counted(modes, "mode")))?;
        }
        Ok(())
    }
}
