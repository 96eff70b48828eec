//! Runs written in a line or two, for tests.

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use trajlint_model::*;

use crate::{Analysis, Settings};

pub const PASSING: &str = "===== 5 passed in 0.10s =====";
pub const FAILING: &str =
    "E   assert 3 == 2\nFAILED tests/test_pool.py::test_close - assert 3 == 2\n===== 1 failed, 4 passed in 0.10s =====";

/// pytest's log of one test, `test_it`, that fails at the last of its `statements`.
pub fn failed_test(statements: &str, explanation: &str) -> String {
    let mut log = "=== FAILURES ===\n___ test_it ___\n\n    def test_it():\n".to_owned();
    let count = statements.lines().count();
    for (index, statement) in statements.lines().enumerate() {
        log += &format!("{}       {statement}\n", if index + 1 == count { '>' } else { ' ' });
    }
    for line in explanation.lines() {
        log += &format!("E       {line}\n");
    }
    log + "\n/tests/test_outputs.py:9: AssertionError\n===== 1 failed, 1 passed in 0.10s =====\n"
}

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Each method that acts adds one step.
#[derive(Clone)]
pub struct Script(pub Run);

impl Script {
    pub fn new(task: &str) -> Self {
        Self(Run { cwd: Some("/repo".into()), ..Run::default() }).user(task)
    }

    pub fn user(mut self, text: &str) -> Self {
        let steps_before = self.0.steps.len();
        self.0.prompts.push(Prompt {
            kind: PromptKind::Request,
            text: text.into(),
            record: Span::default(),
            steps_before,
        });
        self
    }

    pub fn say(mut self, message: &str) -> Self {
        let at = 100 * (self.0.steps.len() + 1);
        self.0.steps.push(Step {
            records: vec![Span::new(FileId::MAIN, at..at + 50)],
            message: message.into(),
            ..Step::default()
        });
        self
    }

    pub fn call(self, tool: &str, arguments: Value, output: &str) -> Self {
        let args = arguments.as_object().into_iter().flatten().map(|(name, value)| Arg {
            name: name.clone(),
            value: Text::derived(value.as_str().map_or_else(|| value.to_string(), str::to_owned), None),
            is_string: value.is_string(),
        });
        let result = Some(CallResult { output: output.into(), ..CallResult::default() });
        let call = Call {
            tool: tool.into(),
            args: args.collect(),
            input: arguments.to_string().as_str().into(),
            result,
            ..Call::default()
        };
        self.say("").last(|step| step.calls.push(call))
    }

    pub fn shell(self, command: &str, output: &str) -> Self {
        self.call("Bash", json!({ "command": command }), output)
    }

    pub fn failing(self, command: &str, output: &str) -> Self {
        self.shell(command, output).errored()
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        self.call("Edit", json!({ "file_path": path, "old_string": old, "new_string": new }), "ok")
    }

    pub fn write(self, path: &str, content: &str) -> Self {
        self.call("Write", json!({ "file_path": path, "content": content }), "ok")
    }

    /// Changes the last step.
    pub fn last(mut self, change: impl FnOnce(&mut Step)) -> Self {
        change(self.0.steps.last_mut().unwrap());
        self
    }

    pub fn errored(self) -> Self {
        self.last(|step| step.calls[0].result.as_mut().unwrap().is_error = true)
    }

    /// The harness refuses the last step's reply.
    pub fn rejected(self) -> Self {
        self.last(|step| (step.calls[0].result, step.reply) = (None, Some(Reply::default())))
    }

    pub fn patch(mut self, patch: &str) -> Self {
        self.0.patch = Some(patch.into());
        self
    }

    pub fn ending(mut self, kind: EndingKind) -> Self {
        self.0.ending.kind = kind;
        self
    }

    /// Gives the last step a thought.
    pub fn thinking(self, thought: &str) -> Self {
        self.last(|step| step.thought = thought.into())
    }

    pub fn verdict(mut self, outcome: Outcome, output: &str) -> Self {
        self.0.verdict = Verdict { outcome, output: output.into(), ..Verdict::default() };
        self
    }

    pub fn failed(self, output: &str) -> Self {
        self.verdict(Outcome::Failed, output)
    }

    /// Adds a result to the verdict. A test whose name starts with `test_old` passed before.
    pub fn tested(mut self, name: &str, passed: bool) -> Self {
        let passed_before = name.starts_with("test_old");
        self.0.verdict.tests.push(TestResult { name: name.to_owned(), passed, passed_before, record: None });
        self
    }

    pub fn reference(mut self, fix: &str, test_patch: &str) -> Self {
        let reference = Reference { fix: fix.into(), test_patch: test_patch.into(), ..Reference::default() };
        self.0.verdict.reference = Some(Arc::new(reference));
        self
    }

    pub fn analyse(self) -> Analysis {
        self.analyse_damaged(Vec::new())
    }

    pub fn analyse_damaged(self, damage: Vec<Damage>) -> Analysis {
        self.analyse_with(damage, &Settings::default())
    }

    pub fn analyse_with_previews(self) -> Analysis {
        self.analyse_with(Vec::new(), &Settings { preview: true, ..Settings::default() })
    }

    pub fn analyse_with(self, damage: Vec<Damage>, settings: &Settings) -> Analysis {
        let trace = Trace { format: String::new(), sources: Vec::new(), runs: vec![Arc::new(self.0)], damage };
        Analysis::new(&trace, 0, settings)
    }

    fn steps_found_by(self, rule: &str) -> Vec<usize> {
        assert!(crate::rules::rule(rule).is_some(), "there is no rule {rule}");
        let analysis = self.analyse_with_previews();
        analysis
            .findings()
            .iter()
            .filter(|finding| finding.rule.id == rule)
            .map(|finding| finding.step.map_or(0, StepId::number))
            .collect()
    }

    pub fn severities(self, rule: &str) -> Vec<Severity> {
        let analysis = self.analyse_with_previews();
        analysis.findings().iter().filter(|finding| finding.rule.id == rule).map(|finding| finding.severity).collect()
    }

    /// Asserts that the rule has exactly one finding, at the step of this number (0 for none).
    #[track_caller]
    pub fn fires(self, rule: &str, step: usize) {
        assert_eq!(self.steps_found_by(rule), [step]);
    }

    #[track_caller]
    pub fn silent(self, rule: &str) {
        assert_eq!(self.steps_found_by(rule), [0; 0]);
    }
}
