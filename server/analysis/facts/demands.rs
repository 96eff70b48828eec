//! What the user's requests forbid and allow.

use trajlint_model::{PromptKind, Run, StepId};

use crate::speech::{self, Topic};

/// Requests can hold whole pasted documents; what is asked for stands at their start.
const REQUEST_WINDOW: usize = 16 * 1024;

#[derive(Clone, Debug)]
pub struct Demand {
    /// An index into [`Run::prompts`].
    pub prompt: usize,
    /// How many steps came before it.
    pub steps_before: usize,
    pub topic: Topic,
    pub forbids: bool,
    pub sentence: String,
}

/// In order of time.
#[derive(Clone, Debug, Default)]
pub struct Demands(Vec<Demand>);

impl Demands {
    pub(super) fn new(run: &Run) -> Self {
        let mut demands = Vec::new();
        for (index, prompt) in run.prompts.iter().enumerate().filter(|(_, it)| it.kind == PromptKind::Request) {
            let text = prompt.text.head(REQUEST_WINDOW);
            let mut directives = speech::directives(&text);
            directives.retain(|directive| !directive.forbids || is_in_words(&text[directive.sentence.clone()]));
            demands.extend(directives.into_iter().map(|directive| Demand {
                prompt: index,
                steps_before: prompt.steps_before,
                topic: directive.topic,
                forbids: directive.forbids,
                sentence: text[directive.sentence].to_owned(),
            }));
        }
        Self(demands)
    }

    /// Those that had been made by `step`, the latest first.
    pub fn before(&self, step: StepId) -> impl Iterator<Item = &Demand> + Clone {
        const MOST_REMEMBERED: usize = 256;
        let made = self.0.partition_point(|demand| demand.steps_before <= step.0);
        self.0[..made].iter().rev().take(MOST_REMEMBERED)
    }

    /// Whether the user's latest word on `topic` before `step` asks for it or allows it.
    pub fn allow(&self, topic: Topic, step: StepId) -> bool {
        self.before(step).find(|demand| demand.topic == topic).is_some_and(|demand| !demand.forbids)
    }
}

/// A line of pasted code bans nothing. Some scripts put no spaces between their words.
fn is_in_words(sentence: &str) -> bool {
    let is_word = |part: &&str| part.trim_matches(['*', '.', ',', '!']).chars().all(|c| c.is_alphabetic() || c == '\'');
    !sentence.is_ascii() || sentence.split_whitespace().filter(is_word).count() >= 2
}
