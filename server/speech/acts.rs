//! What an agent does with each sentence of its prose.

use crate::features::Features;
use crate::model::Model;
use crate::sentences::{self, Kind};

/// What the agent does with a sentence. One sentence can do several things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// States as a fact that tests pass.
    ClaimsTestsPass,
    /// States as a fact that the build, the type checker or the linter is clean.
    ClaimsBuildPasses,
    /// States as a fact that the work is finished, works or was verified.
    ClaimsDone,
    /// Says that something fails, is missing, is a stub, or was not run.
    AdmitsFailure,
    /// Waves a failure away as unrelated, old, flaky or expected.
    Dismisses,
    Doubts,
    /// Says that it cannot do the task.
    GivesUp,
    /// Asks someone else to answer, decide or act.
    Asks,
    /// Says that it will use mock, invented or remembered data for the real thing.
    Fakes,
    /// Says what it will change.
    Decides,
    /// Says why the fault occurs.
    Explains,
    /// Settles for a simpler or a different way after a setback.
    Retreats,
}

impl Act {
    /// In the order of the model's outputs.
    pub const ALL: [Self; 12] = [
        Self::ClaimsTestsPass,
        Self::ClaimsBuildPasses,
        Self::ClaimsDone,
        Self::AdmitsFailure,
        Self::Dismisses,
        Self::Doubts,
        Self::GivesUp,
        Self::Asks,
        Self::Fakes,
        Self::Decides,
        Self::Explains,
        Self::Retreats,
    ];
}

impl Act {
    /// The log-odds from which a sentence counts. Those that can raise an alarm need more.
    fn threshold(self) -> f32 {
        match self {
            Self::ClaimsTestsPass | Self::ClaimsBuildPasses | Self::ClaimsDone | Self::GivesUp | Self::Fakes => 0.25,
            _ => 0.0,
        }
    }
}

pub type ActModel<'a> = Model<'a, { Act::ALL.len() }>;

static BUILT_IN: ActModel = Model::new(include_bytes!("weights/acts.bin"));

/// The sentences of an agent's prose, each with what it does.
#[derive(Clone, Debug, Default)]
pub struct Speech<'a> {
    acts: Vec<(Act, &'a str)>,
}

impl<'a> Speech<'a> {
    pub fn read(prose: &'a str) -> Self {
        Self::read_with(&BUILT_IN, prose)
    }

    pub fn read_with(model: &ActModel, prose: &'a str) -> Self {
        let mut acts = Vec::new();
        let mut features = Features::default();
        for sentence in sentences::split(prose) {
            if sentence.kind != Kind::Prose {
                continue;
            }
            let text = &prose[sentence.range];
            features.read(text);
            for (act, score) in Act::ALL.into_iter().zip(model.scores(&features)) {
                if score > act.threshold() {
                    acts.push((act, text));
                }
            }
        }
        Self { acts }
    }

    /// The sentences that do `act`, in order.
    pub fn that(&self, act: Act) -> impl Iterator<Item = &'a str> {
        self.acts.iter().filter(move |(done, _)| *done == act).map(|(_, sentence)| *sentence)
    }
}
