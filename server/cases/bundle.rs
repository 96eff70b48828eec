//! Cases and modes as one text for Git: a line each, in a fixed order, so that a change to one touches only its line.

use std::collections::BTreeMap;

use crate::format::Entry;
use crate::{Case, Error, Hash, Mode, ModeId, Status};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle {
    pub cases: BTreeMap<Hash, Case>,
    pub modes: BTreeMap<ModeId, Mode>,
}

impl Bundle {
    /// All or nothing. The text is a stranger's, so it is scrubbed, and what it claims about this machine is dropped.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut bundle = Self::default();
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        for (line, number) in lines {
            match Entry::parse(line).map_err(|error| Error(format!("line {number}: {error}")))? {
                Entry::Case(case) => bundle.add_case(*case),
                Entry::Mode(mode) => bundle.add_mode(mode),
            }
        }
        Ok(bundle)
    }

    /// Of two versions of a case, such as a merge in Git leaves, the later stays.
    pub fn add_case(&mut self, mut case: Case) {
        case.local = None;
        case.scrub(&trajlint_analysis::secrets::Redactor::default());
        if self.cases.get(&case.id).is_none_or(|known| !known.is_later_than(&case)) {
            self.cases.insert(case.id.clone(), case);
        }
    }

    pub fn add_mode(&mut self, mut mode: Mode) {
        mode.status = Status::Imported;
        mode.scrub();
        self.modes.insert(mode.id.clone(), mode);
    }

    pub fn text(&self) -> Result<String, Error> {
        let modes = self.modes.values().cloned().map(Entry::Mode);
        let cases = self.cases.values().map(|case| Entry::Case(Box::new(case.clone())));
        modes.chain(cases).map(|entry| entry.line()).collect()
    }
}
