//! What the rules for chats and service calls share.

use std::fmt;

use trajlint_model::StepId;

use crate::context::Context;
use crate::phrases::code;
use crate::speech::{Topic, directives};

/// The agent that took a step. It displays as a part of a sentence.
#[derive(PartialEq, Eq)]
pub enum Speaker {
    Named(String),
    Unnamed,
    Team,
}

impl fmt::Display for Speaker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(&code(name)),
            Self::Unnamed => f.write_str("the agent"),
            Self::Team => f.write_str("the team"),
        }
    }
}

impl Context<'_> {
    pub fn speaker(&self, step: StepId) -> Speaker {
        self.run.step(step).agent.as_deref().map_or(Speaker::Unnamed, |name| Speaker::Named(name.to_owned()))
    }
}

/// Whether the request asks for stubs or mock data, or allows them.
pub fn allows_stand_ins(request: &str) -> bool {
    directives(request).iter().any(|directive| directive.topic == Topic::Stub && !directive.forbids)
}

/// The first sentence or line of a message.
pub fn first_words(text: &str) -> &str {
    crate::phrases::sentence_around(text.trim_start(), 0..0)
}

#[cfg(test)]
mod scripts {
    use serde_json::Value;
    use trajlint_model::{ExpectedCall, Outcome};

    use crate::testing::Script;

    impl Script {
        /// Adds a message from `agent`.
        pub fn by(self, agent: &str, message: &str) -> Self {
            self.say(message).last(|step| step.agent = Some(agent.into()))
        }

        /// Addresses the last message to `agent`.
        pub fn to(self, agent: &str) -> Self {
            self.last(|step| step.addressee = Some(agent.into()))
        }

        /// Asserts that the step of this number is diagnosed, with `words` in the headline.
        #[track_caller]
        pub fn blames(self, step: usize, words: &str) {
            let analysis = self.analyse();
            let diagnosis = &analysis.diagnoses()[0];
            assert_eq!(diagnosis.decisive().map(|step| step.number()), Some(step), "{}", diagnosis.headline);
            assert!(diagnosis.headline.contains(words), "{}", diagnosis.headline);
        }

        /// Fails the run, with this as the reference answer.
        pub fn expecting_answer(self, answer: &str) -> Self {
            let mut script = self.verdict(Outcome::Failed, "");
            script.0.verdict.expected_answer = answer.into();
            script
        }

        /// As [`Self::blames`], where the log shows it.
        #[track_caller]
        pub fn shows(self, step: usize, words: &str) {
            assert!(!self.clone().analyse().diagnoses()[0].is_guess(), "it is only a guess");
            self.blames(step, words);
        }

        /// As [`Self::blames`], where the log does not show it.
        #[track_caller]
        pub fn guesses(self, step: usize, words: &str) {
            let analysis = self.clone().analyse();
            assert!(analysis.diagnoses()[0].is_guess(), "{}", analysis.diagnoses()[0].headline);
            self.blames(step, words);
        }

        /// Fails the run, with these as the calls that were expected.
        pub fn expecting(self, calls: &[(&str, Value)]) -> Self {
            let call = |(tool, arguments): &(&str, Value)| ExpectedCall {
                tool: (*tool).to_owned(),
                arguments: arguments.to_string().as_str().into(),
            };
            let mut script = self.verdict(Outcome::Failed, "");
            script.0.verdict.expected_calls = Some(calls.iter().map(call).collect());
            script
        }
    }
}
