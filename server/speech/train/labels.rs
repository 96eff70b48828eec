//! The names that the data gives to the models and their outputs.

use anyhow::{Result, ensure};

/// Whose words a model reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    /// An agent's sentence.
    Agent,
    /// A clause of a prompt, which may forbid or allow.
    User,
    /// A whole prompt, which may be a correction.
    Prompt,
}

impl Speaker {
    /// In the order of the model's outputs.
    pub fn labels(self) -> &'static [&'static str] {
        match self {
            Self::Agent => &[
                "tests",
                "build",
                "done",
                "admits",
                "dismisses",
                "doubts",
                "gives-up",
                "asks",
                "fakes",
                "decides",
                "explains",
                "retreats",
            ],
            Self::User => &[
                "commit",
                "push",
                "force-push",
                "skip-hooks",
                "suppress",
                "change-tests",
                "discard",
                "delete",
                "stub",
                "install",
                "run",
                "edit",
                "forbids",
                "allows",
                "condition",
            ],
            Self::Prompt => &["correction"],
        }
    }

    /// Reads a line such as `[agent tests done]`; `None` if it is no header.
    pub fn header(line: &str) -> Option<Result<(Self, Vec<String>)>> {
        let mut words = line.strip_prefix('[')?.strip_suffix(']')?.split(' ');
        let speaker = match words.next()? {
            "agent" => Self::Agent,
            "user" => Self::User,
            "prompt" => Self::Prompt,
            _ => return None,
        };
        Some(words.map(|word| speaker.known(word)).collect::<Result<_>>().map(|labels| (speaker, labels)))
    }

    fn known(self, label: &str) -> Result<String> {
        ensure!(self.labels().contains(&label.trim_end_matches('?')), "{label} is no label of {self:?}");
        Ok(label.to_owned())
    }

    /// For each output, whether `labels` has it. A label that ends in `?` leaves its output open.
    pub fn targets(self, labels: &[String]) -> Vec<Option<bool>> {
        let target = |name: &&str| match labels.iter().find(|label| label.trim_end_matches('?') == *name) {
            Some(label) if label.ends_with('?') => None,
            found => Some(found.is_some()),
        };
        self.labels().iter().map(target).collect()
    }
}
