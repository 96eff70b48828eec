//! Where no rule names a mistake, a diagnosis can only say that the approach was wrong. How the verifier's tests came
//! out tells such runs apart, and each kind calls for different advice.

use trajlint_analysis::taxonomy::WRONG_APPROACH;

use super::Run;
use crate::record::{Details, Diagnosis};

pub struct Shortfall {
    pub id: &'static str,
    pub title: &'static str,
    pub remedy: &'static str,
    holds: fn(&Details) -> bool,
}

/// The first that holds is the run's.
pub static SHORTFALLS: [Shortfall; 4] = [
    Shortfall {
        id: "broke-old-tests",
        title: "The change broke tests that had passed before.",
        remedy: "Have the agent find the other users of the code that it changes, and run their tests before and after",
        holds: |details| !details.regressions.is_empty(),
    },
    Shortfall {
        id: "partly-solved",
        title: "The work passes some of the tests for the task, and fails others.",
        remedy: "Have the agent list every case and every place that the task touches, and try each before it finishes",
        holds: |details| (1..details.targets).contains(&details.targets_passed),
    },
    Shortfall {
        id: "passed-own-check",
        title: "The agent's own last check passed, yet none of the tests for the task did.",
        remedy: "Check whether these tests ask for more than the task says. Where they do not, have the agent try cases \
                 beyond the task's own example",
        holds: |details| details.targets > 0 && details.targets_passed == 0 && details.checked,
    },
    Shortfall {
        id: "never-seen-working",
        title: "None of the tests for the task passed, and the agent did not end on a passing check of its own.",
        remedy: "Have the agent reproduce the reported fault, and submit only when that same check passes after its last edit",
        holds: |details| details.targets > 0 && details.targets_passed == 0,
    },
];

impl Run {
    /// How its tests came out, whatever the diagnosis.
    pub fn shortfall(&self) -> Option<&'static Shortfall> {
        SHORTFALLS.iter().find(|shortfall| (shortfall.holds)(&self.record.details))
    }
}

pub fn shortfall(diagnosis: &Diagnosis, details: &Details) -> Option<&'static Shortfall> {
    SHORTFALLS.iter().find(|shortfall| diagnosis.mode == WRONG_APPROACH.id && (shortfall.holds)(details))
}
