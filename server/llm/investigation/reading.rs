//! The first candidate: a guess from the tests alone, then a reading of the folded trace with lookups on demand.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Asker, Budget, Investigation, Share, Stage, Suspect};
use crate::{Error, Prompt};

const MOST_ROUNDS: usize = 2;
pub const MOST_LOOKUPS: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub struct Prior {
    hypothesis: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Reading {
    evidence: String,
    step: usize,
    quote: String,
    #[serde(default)]
    related: Vec<usize>,
    #[serde(default)]
    look: Vec<Lookup>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Lookup {
    tool: Tool,
    argument: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Tool {
    Unfold,
    Search,
    Provenance,
}

impl Investigation<'_> {
    pub(super) async fn prior(&self, asker: Asker<'_>) -> Result<String, Error> {
        self.ask(asker, Stage::Prior, |budget| self.prior_prompt(budget), |prior: Prior| Ok(prior.hypothesis)).await
    }

    pub(super) fn prior_prompt(&self, budget: &Budget) -> Prompt {
        self.prompt(&[&self.inspector.brief(budget.brief(Share::PRIOR)), include_str!("../prompts/prior.md")])
    }

    pub(super) async fn read(&self, asker: Asker<'_>, hypothesis: Option<&str>) -> Result<Suspect, Error> {
        let check = |Reading { evidence, step, quote, related, look }| {
            Ok((self.suspect(step, &quote, evidence, &related)?, look))
        };
        let first_prompt = |budget: &Budget| self.reading_prompt(budget, hypothesis);
        let (mut suspect, mut lookups) = self.ask(asker, Stage::Reading, first_prompt, check).await?;
        for round in 1..=MOST_ROUNDS {
            if lookups.is_empty() || !self.offers_lookups(&self.budget(asker.model.room())) {
                break;
            }
            let prompt = |budget: &Budget| self.lookup_prompt(budget, &suspect, &lookups, round < MOST_ROUNDS);
            match asker.optional(Stage::Lookups, self.ask(asker, Stage::Lookups, prompt, check).await)? {
                Some(next) => (suspect, lookups) = next,
                None => break,
            }
        }
        Ok(suspect)
    }

    fn offers_lookups(&self, budget: &Budget) -> bool {
        self.method.has(Stage::Lookups) && !budget.holds(self.size)
    }

    pub(super) fn reading_prompt(&self, budget: &Budget, hypothesis: Option<&str>) -> Prompt {
        let inspector = &self.inspector;
        let brief = inspector.brief(budget.brief(Share::READING));
        let trace = inspector.fold(0..inspector.scope.steps.end, budget.trace(Share::READING, &brief));
        let hypothesis = hypothesis.map(|hypothesis| {
            format!("A guess made without the trace:\n{}", inspector.notes(hypothesis, budget.notes()))
        });
        let leads = self.method.has(Stage::Leads).then(|| self.leads(budget.notes()));
        let (hypothesis, leads) = (hypothesis.unwrap_or_default(), leads.unwrap_or_default());
        self.prompt(&[&brief, &trace, &hypothesis, &leads, &question(self.offers_lookups(budget))])
    }

    fn leads(&self, budget: usize) -> String {
        let share = if self.precedents.is_empty() { budget } else { budget / 2 };
        let leads = self.inspector.leads(share);
        let precedents = self.inspector.precedents(&self.precedents, share);
        format!("Unproven leads from rules that do not understand the task:\n{leads}{precedents}")
    }

    fn lookup_prompt(&self, budget: &Budget, suspect: &Suspect, lookups: &[Lookup], may_look: bool) -> Prompt {
        let (inspector, lookups) = (&self.inspector, &lookups[..lookups.len().min(MOST_LOOKUPS)]);
        let room = budget.trace(Share::LOOKUP, "");
        // The suspect is shown again, since the answer must quote it.
        let current = inspector.fold(suspect.step.0..suspect.step.0 + 1, room / 4);
        let results = lookups.iter().map(|lookup| self.look_up(lookup, room * 3 / 4 / lookups.len()));
        let notes = inspector.notes(&suspect.evidence, budget.notes());
        let notes = format!("You have read the run, and chose step {}:\n{notes}{current}", suspect.step);
        self.prompt(&[&notes, "Your lookups:", &results.collect::<Vec<_>>().join("\n"), &question(may_look)])
    }

    pub(super) fn look_up(&self, Lookup { tool, argument }: &Lookup, budget: usize) -> String {
        let result = match tool {
            Tool::Search => self.inspector.search(argument, budget),
            Tool::Provenance => self.inspector.provenance(argument, budget),
            Tool::Unfold => match self.inspector.step_range(argument) {
                Ok(steps) if steps.len() == 1 => self.inspector.unfold(steps.start, budget),
                Ok(steps) => self.inspector.fold(steps, budget),
                Err(problem) => problem,
            },
        };
        format!("<lookup>\n{}\n</lookup>", result.trim_end())
    }
}

fn question(may_look: bool) -> String {
    let look = if may_look { include_str!("../prompts/look.md") } else { "Leave `look` empty." };
    format!("{}{look}", include_str!("../prompts/read.md"))
}
