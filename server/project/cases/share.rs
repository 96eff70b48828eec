//! Bundles in and out.

use std::path::Path;

use anyhow::{Context, Result};
use trajlint_cases::{Bundle, Case, Local};

use super::{Cases, Store};
use crate::write::{self, Access};

/// What an import did.
#[derive(Debug, Default)]
pub struct Imported {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// The user's own cases that the bundle has in a later version.
    pub kept: Vec<Case>,
    /// Those that now wait to be accepted.
    pub modes: usize,
}

impl Cases<'_> {
    /// The confirmed cases and accepted modes, added to `bundle`.
    pub fn bundle(&self, mut bundle: Bundle) -> Result<Bundle> {
        for case in self.all()? {
            bundle.add_case(case?);
        }
        self.accepted_modes(&Store::open()?)?.into_iter().for_each(|mode| bundle.add_mode(mode));
        Ok(bundle)
    }

    /// Keeps what a bundle at `path` already holds, and leaves any other file there alone.
    pub fn export(&self, path: &Path) -> Result<Bundle> {
        let store = Store::open()?;
        let _turn = store.writer()?;
        // Not `read_file`, which would unpack a compressed bundle, and wait for ever on a pipe.
        let old = path.is_file().then(|| std::fs::read_to_string(path)).transpose();
        let cannot_add = || format!("cannot add to {}", path.display());
        let old = old.with_context(cannot_add)?.unwrap_or_default();
        let bundle = self.bundle(Bundle::parse(&old).with_context(cannot_add)?)?;
        let text = write::with_line_ends_of(&old, bundle.text()?);
        write::replace(path, text.as_bytes(), Access::Shared)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(bundle)
    }

    /// A later version replaces an imported case, but one of the user's own only if they say to `overwrite` it.
    pub fn import(&self, bundle: Bundle, overwrite: bool) -> Result<Imported> {
        let store = Store::open()?;
        let writer = store.writer()?;
        let mut imported = Imported::default();
        for mut case in bundle.cases.into_values().filter(|case| case.confirmed.is_some()) {
            case.local = Some(Local { imported: true, ..Local::default() });
            let known = store.version_of(&case)?;
            match known.clone().filter(|known| known.confirmed.is_some()) {
                None => imported.added += 1,
                Some(known) if !case.is_later_than(&known) => {
                    imported.unchanged += 1;
                    case = known;
                }
                Some(known) if known.is_imported() || overwrite => imported.updated += 1,
                Some(known) => {
                    imported.kept.push(known.clone());
                    case = known;
                }
            }
            known.iter().for_each(|known| case.inherit(known));
            case.local.get_or_insert_default().projects.insert(self.root.to_owned());
            if known.as_ref() != Some(&case) {
                writer.put(&case)?;
            }
        }
        let accepted = self.accepted_modes(&store)?;
        for mode in bundle.modes.into_values().filter(|mode| accepted.iter().all(|known| known.id != mode.id)) {
            writer.put_mode(self.root, &mode)?;
            imported.modes += 1;
        }
        Ok(imported)
    }
}
