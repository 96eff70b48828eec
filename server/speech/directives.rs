//! What a user's prompt forbids and allows. Each clause gets its topics and its mood apart, so that a way of
//! forbidding that was learned on one topic serves for all.

use std::ops::Range;

use crate::features::Features;
use crate::model::Model;
use crate::sentences::{self, Kind};

/// What a user can forbid or allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Commit,
    Push,
    /// Rewriting published history.
    ForcePush,
    /// Going round commit or push hooks.
    SkipHooks,
    /// Silencing a linter or a type checker, or relaxing its settings.
    Suppress,
    /// Changing, skipping or removing tests.
    ChangeTests,
    /// Throwing away uncommitted changes.
    Discard,
    /// Deleting or resetting files or a database.
    Delete,
    /// Stubs, placeholders and mock data.
    Stub,
    /// Adding or installing dependencies.
    Install,
    /// Running tests, builds or servers.
    Run,
    /// Changing files: those that the sentence names, or else any.
    Edit,
}

/// A user's sentence that forbids something, or that asks for it or allows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    pub topic: Topic,
    pub forbids: bool,
    pub sentence: Range<usize>,
}

impl Topic {
    /// In the order of the model's outputs.
    pub const ALL: [Self; 12] = [
        Self::Commit,
        Self::Push,
        Self::ForcePush,
        Self::SkipHooks,
        Self::Suppress,
        Self::ChangeTests,
        Self::Discard,
        Self::Delete,
        Self::Stub,
        Self::Install,
        Self::Run,
        Self::Edit,
    ];
}

/// The model's outputs are the topics, and then these moods.
const FORBIDS: usize = Topic::ALL.len();
const ALLOWS: usize = FORBIDS + 1;
const CONDITION: usize = FORBIDS + 2;

/// The log-odds that a prohibition needs, for its mood and for its topic: it can raise an alarm.
const SURE: f32 = 0.5;

pub type DirectiveModel<'a> = Model<'a, { CONDITION + 1 }>;

static BUILT_IN: DirectiveModel = Model::new(include_bytes!("weights/directives.bin"));

/// What a user's prompt forbids and allows, in order.
pub fn directives(prompt: &str) -> Vec<Directive> {
    directives_with(&BUILT_IN, prompt)
}

pub fn directives_with(model: &DirectiveModel, prompt: &str) -> Vec<Directive> {
    let mut found = Vec::new();
    let mut features = Features::default();
    for sentence in sentences::split(prompt) {
        if sentence.kind != Kind::Prose {
            continue;
        }
        let mut said = Vec::new();
        let mut conditional = false;
        for clause in sentences::clauses(&prompt[sentence.range.clone()]) {
            features.read(clause);
            let scores = model.scores(&features);
            conditional |= scores[CONDITION] > 0.0;
            let forbids = scores[FORBIDS] > SURE.max(scores[ALLOWS]);
            if !forbids && scores[ALLOWS] < scores[FORBIDS].max(0.0) {
                continue;
            }
            let needed = if forbids { SURE } else { 0.0 };
            for (topic, score) in Topic::ALL.into_iter().zip(scores) {
                if score > needed && !said.contains(&(topic, forbids)) {
                    said.push((topic, forbids));
                }
            }
        }
        for (topic, forbids) in said {
            // Whether "if the tests fail" came true cannot be told from the words.
            if !(forbids && conditional) {
                found.push(Directive { topic, forbids, sentence: sentence.range.clone() });
            }
        }
    }
    found
}
