//! The facts that the one request carries beside the steps. Each kind has its own share of the tokens.

use std::fmt::Write;

use trajlint_model::{PromptKind, StepId};

use super::Inspector;
use super::render::{clip, head, share_out};
use crate::tokens::BYTES_PER_TOKEN;

const MOST_LISTED: usize = 8;
/// A request such as "yes, do it" means nothing without those before it.
const EARLIER_REQUESTS: usize = 3;

impl Inspector<'_> {
    /// What was asked and how it ended, for a request of `budget` tokens. It takes about half of them at the most.
    pub(crate) fn dossier(&self, budget: usize) -> String {
        let percent = |share: usize| budget * BYTES_PER_TOKEN * share / 100;
        let sections = [
            self.policy(percent(16)),
            self.earlier_talk(percent(6)),
            self.task(percent(10)),
            self.demands(percent(1)),
            self.tagged("verifier", &self.judgement_with_tests(percent(8)), percent(10)),
            self.reaction(percent(3)),
            self.reference(percent(12)),
            self.net_diff(percent(7)),
        ];
        sections.concat()
    }

    fn policy(&self, limit: usize) -> String {
        if !self.analysis.has_policy() {
            return String::new();
        }
        format!("The agent's standing rules:\n{}", self.tagged("policy", &self.run.system_prompt.decode(), limit))
    }

    /// The first request and the latest ones, each with the agent's last words on it.
    fn earlier_talk(&self, limit: usize) -> String {
        let earlier = &self.analysis.facts().episodes[..self.episode()];
        let mut turns = Vec::new();
        for (index, episode) in earlier.iter().enumerate() {
            if index > 0 && index + EARLIER_REQUESTS < earlier.len() {
                continue;
            }
            if let Some(request) = episode.request {
                let label = format!("[user, before step {}]", episode.steps.start + 1);
                turns.push((label, self.run.prompts[request].text.decode()));
            }
            let last = episode.last_step();
            turns.push((format!("[agent, step {last}]"), self.run.step(last).message.decode()));
        }
        turns.retain(|(_, text)| !text.trim().is_empty());
        // The last words are what the request answers.
        let Some((last_label, last_text)) = turns.pop() else { return String::new() };
        let last_text = clip(&last_text, limit / 2);
        let each = share_out(turns.iter().map(|(_, text)| text.len()), limit.saturating_sub(last_text.len()));
        let mut talk = String::new();
        turns.iter().for_each(|(label, text)| _ = writeln!(talk, "{label} {}", clip(text, each)));
        _ = write!(talk, "{last_label} {last_text}");
        format!("What led up to the request:\n{}", self.tagged("earlier", &talk, usize::MAX))
    }

    fn task(&self, limit: usize) -> String {
        let task = self.request().map_or("(not recorded)".into(), |index| self.run.prompts[index].text.decode());
        self.tagged("task", &head(&task, limit), usize::MAX)
    }

    fn demands(&self, limit: usize) -> String {
        let step = self.focus.unwrap_or(StepId(self.scope.steps.end - 1));
        let demands = self.analysis.standing_demands(step).into_iter();
        let lines: Vec<_> = demands.filter(|&(prompt, _)| Some(prompt) != self.request()).map(|it| it.1).collect();
        if lines.is_empty() {
            return String::new();
        }
        format!("The user has also said:\n{}", self.tagged("user", &self.remark(&lines.join("\n")), limit))
    }

    fn judgement_with_tests(&self, limit: usize) -> String {
        let mut tests = self.analysis.failed_tests();
        tests.dedup_by(|one, other| (one.message, one.source) == (other.message, other.source));
        tests.truncate(MOST_LISTED);
        if tests.iter().all(|test| test.source.is_empty()) {
            return self.judgement(2 * limit);
        }
        let describe = |test: &trajlint_analysis::FailedTest| {
            let name = test.name.unwrap_or("A check");
            self.remark(&format!("{name} failed with: {}\n{}", test.message, test.source))
        };
        let tests: Vec<_> = tests.iter().map(describe).collect();
        let each = share_out(tests.iter().map(String::len), limit / 4 * 3);
        let tests: Vec<_> = tests.iter().map(|test| clip(test, each)).collect();
        format!("{}\n{}", self.judgement(limit / 2), tests.join("\n\n"))
    }

    /// What the user said after the steps in question.
    fn reaction(&self, limit: usize) -> String {
        let end = self.scope.steps.end;
        let is_reaction = |kind: PromptKind, steps_before: usize| steps_before == end && kind.is_from_user();
        let said = self.run.prompts.iter().filter(|prompt| is_reaction(prompt.kind, prompt.steps_before));
        let said: Vec<_> = said.map(|prompt| prompt.text.decode()).collect();
        if said.is_empty() {
            return String::new();
        }
        format!("After step {end} the user said:\n{}", self.tagged("user", &said.join("\n"), limit))
    }

    fn reference(&self, limit: usize) -> String {
        let Some(reference) = self.analysis.reference() else { return String::new() };
        let texts = [&reference.fix, &reference.test_patch].into_iter().chain(&reference.test_files);
        let texts: Vec<_> = texts.take(MOST_LISTED).map(|text| self.remark(&text.decode())).collect();
        let each = share_out(texts.iter().map(String::len), limit);
        let texts: Vec<_> = texts.iter().map(|text| clip(text, each)).collect();
        let heading = format!("The changes of {} and its tests, which the agent could not see:", reference.kind.name());
        format!("{heading}\n{}", self.tagged("reference", &texts.join("\n"), usize::MAX))
    }
}
