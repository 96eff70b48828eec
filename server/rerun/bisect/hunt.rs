//! The runs of the check: from the failure to the step, and from the step to the hunk.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Result, ensure};
use trajlint_analysis::facts::Status;
use trajlint_fixes::Content;
use trajlint_model::{ChangedLines, Proof, StepId};

use super::copy::WorkingCopy;
use super::judge::{Answer, Ending};
use super::search::Search;
use super::states::{hunks_between, with_hunks};
use super::{Bisect, Finding, Report};
use crate::environment;
use crate::process::Supervisor;

/// Where the states between several steps say nothing, so many of those steps are tried alone.
const MOST_TRIED_ALONE: usize = 8;
/// For a check that fails at the start, so many of the states in which the log shows a pass are tried.
const MOST_LOGGED_PASSES: usize = 3;
/// Of a longer output only the end is read.
const LONGEST_OUTPUT: u64 = 4 << 20;

struct Hunt<'a> {
    plan: &'a Bisect<'a>,
    // Before the copy's folder goes, what still runs in it is stopped.
    supervisor: Supervisor,
    copy: WorkingCopy<'a>,
    progress: &'a dyn Fn(&str),
    /// How the check ends in the last state.
    sought: Option<Ending>,
    latest: Option<(Answer, Ending)>,
    /// The latest that showed the failure.
    failed: Option<Ending>,
    runs: usize,
    warnings: Vec<String>,
}

pub async fn hunt<'a>(plan: &'a Bisect<'a>, progress: &'a dyn Fn(&str)) -> Result<Report> {
    // First, so that an interrupt during the copying still ends with the copy removed.
    let mut supervisor = Supervisor::new(plan.options.timeout, Vec::new())?;
    progress("copying the project");
    let copy = WorkingCopy::new(&plan.checkout, &plan.paths.copy, &plan.states.files)?;
    supervisor.variables = environment::variables(&plan.checkout.root, &plan.paths.copy);
    let mut hunt = Hunt {
        plan,
        supervisor,
        copy,
        progress,
        sought: None,
        latest: None,
        failed: None,
        runs: 0,
        warnings: Vec::new(),
    };
    let finding = hunt.find().await?;
    for path in plan.checkout.changed_files() {
        hunt.warnings.push(format!("{} in your own checkout changed while the check ran", path.display()));
    }
    Ok(Report {
        finding,
        check: plan.options.check.clone(),
        until: plan.until,
        runs: hunt.runs,
        warnings: hunt.warnings,
    })
}

impl Hunt<'_> {
    async fn find(&mut self) -> Result<Finding> {
        let states = &self.plan.states;
        let (end, name) = (states.get(states.last()), states.name(states.last()));
        match self.check(&end.texts, &name).await? {
            Answer::Passes if self.repeats(&end.texts, &name, Answer::Passes).await? => {
                self.warnings.extend(states.changed_since(&end));
                self.warnings.extend(end.doubts);
                return Ok(Finding::Passes);
            }
            Answer::Passes => return Ok(Finding::Flaky { state: name }),
            answer => ensure!(answer == Answer::Fails, "the check says that it cannot judge the files {name}"),
        }
        let mut search = Search::up_to(states.last());
        self.narrow(&mut search).await?;
        // The run may have made the check pass, and then broken it again.
        for state in self.logged_passes() {
            if search.last_passing().is_none() && search.answer(state).is_none() {
                search.note(state, self.check_state(state).await?);
                if search.last_passing().is_some() {
                    self.narrow(&mut search).await?;
                }
            }
        }
        match search.last_passing() {
            Some(passing) => self.between(passing, search.first_failing()).await,
            None => self.without_a_pass(search.first_failing()).await,
        }
    }

    async fn narrow(&mut self, search: &mut Search) -> Result<()> {
        while let Some(state) = search.next() {
            search.note(state, self.check_state(state).await?);
        }
        Ok(())
    }

    /// The latest first.
    fn logged_passes(&self) -> Vec<usize> {
        let mut states = Vec::new();
        for (id, call) in self.plan.analysis.facts().calls().rev() {
            let is_a_check = call.executions().any(|execution| execution.purpose.is_check());
            if is_a_check && call.status == Status::Ok && id.step <= self.plan.until {
                states.push(self.plan.states.after(id.step));
            }
        }
        states.dedup();
        states.truncate(MOST_LOGGED_PASSES);
        states
    }

    async fn without_a_pass(&mut self, failing: usize) -> Result<Finding> {
        let (plan, start) = (self.plan, self.plan.states.get(0));
        let answer = self.check(&start.texts, &plan.states.name(0)).await?;
        if answer == Answer::Passes && failing == 0 {
            return Ok(Finding::Flaky { state: plan.states.name(0) });
        }
        if answer == Answer::Passes {
            return self.between(0, failing).await;
        }
        let failure = self.latest.as_ref().map(|(_, ending)| ending.failure.clone()).unwrap_or_default();
        self.warnings.extend(start.doubts);
        self.warnings.extend(plan.gaps.iter().map(|gap| format!("not taken back: {gap}")));
        self.copy.set(&plan.states.files, &start.texts)?;
        let files = self.copy.go_back_to_commit(&plan.kept)?;
        if !files.is_empty() && self.run("as committed before the run").await? == Answer::Passes {
            return Ok(Finding::NotRebuilt { files });
        }
        match failing.checked_sub(1) {
            Some(index) if answer == Answer::Unclear => {
                Ok(Finding::NeverPasses { at_start: failure, since: plan.states.steps[index] })
            }
            _ => Ok(Finding::FailsFromTheStart { failure }),
        }
    }

    /// The states after `passing` and before `failing` say nothing.
    async fn between(&mut self, passing: usize, failing: usize) -> Result<Finding> {
        let states = &self.plan.states;
        let (before, after) = (states.get(passing), states.get(failing));
        let names = [states.name(passing), states.name(failing)];
        let mut sides = [(&before.texts, &names[0], Answer::Passes), (&after.texts, &names[1], Answer::Fails)];
        // Else a check that passes and fails by turns would seem to repeat itself.
        if self.latest.as_ref().is_some_and(|(answer, _)| *answer != Answer::Passes) {
            sides.reverse();
        }
        for (texts, name, expected) in sides {
            if before.texts == after.texts || !self.repeats(texts, name, expected).await? {
                return Ok(Finding::Flaky { state: name.clone() });
            }
        }
        self.warnings.extend(before.doubts.iter().chain(&after.doubts).cloned());

        let steps = states.steps_between(&before, &after);
        // A step that adds a test would else be blamed for what someone did to the code afterwards.
        let (logged, name) = (states.as_logged(failing, &after), format!("{}, as the log shows it", names[1]));
        if logged != after.texts && self.check(&logged, &name).await? == Answer::Passes {
            let files = states.names_of_differing(&logged, &after.texts).join(", ");
            self.warnings.push(format!("the check passes {name}; no step made the other changes to {files}"));
            return Ok(Finding::Between { steps: steps.last().copied().into_iter().collect() });
        }
        if let Some(files) = self.spoilers_of_new_tests(&before.texts, &after.texts).await? {
            let name = &names[1];
            self.warnings.push(format!("the check passes {name}, with {files} as committed before the run"));
            return Ok(Finding::Between { steps: steps.last().copied().into_iter().collect() });
        }
        if let [step] = steps[..]
            && states.with_only(step, &before.texts).is_none_or(|alone| alone == after.texts)
        {
            return self.broke(step, &before.texts, &after.texts).await;
        }
        // The last is the likeliest, since the failure first shows after it.
        let mut suspects = steps.clone();
        suspects.rotate_right(steps.len().min(1));
        for step in suspects.into_iter().take(MOST_TRIED_ALONE) {
            let Some(alone) = states.with_only(step, &before.texts) else { continue };
            let name = format!("with step {step} alone");
            if self.check(&alone, &name).await? != Answer::Fails {
                continue;
            }
            if !self.repeats(&alone, &name, Answer::Fails).await? {
                return Ok(Finding::Flaky { state: name });
            }
            return self.broke(step, &before.texts, &alone).await;
        }
        Ok(Finding::Between { steps })
    }

    /// Where only tests differ between two states: the files that no step changed, if those tests pass on their
    /// committed texts. Any other step is the cause even if it takes such a file, a new test perhaps, to show that.
    async fn spoilers_of_new_tests(&mut self, before: &[Content], after: &[Content]) -> Result<Option<String>> {
        let Bisect { states, kept, analysis, .. } = self.plan;
        let files = &analysis.facts().files;
        let is_a_test = |name: &String| files.find(name).is_some_and(|file| files[file].has_test_name());
        if !states.names_of_differing(before, after).iter().all(is_a_test) {
            return Ok(None);
        }
        let own: Vec<_> = states.files.iter().map(|file| &file.path).chain(kept).cloned().collect();
        self.copy.set(&states.files, after)?;
        let others = self.copy.go_back_to_commit(&own)?;
        if others.is_empty() {
            return Ok(None);
        }
        // What this run prints is not the step's failure.
        let failed = self.failed.take();
        let answer = self.run("with the other files as committed before the run").await?;
        self.failed = failed;
        Ok((answer == Answer::Passes).then(|| others.join(", ")))
    }

    /// The latest run that failed was on `after`.
    async fn broke(&mut self, step: StepId, before: &[Content], after: &[Content]) -> Result<Finding> {
        let (failure, signatures) =
            self.failed.take().map(|it| (it.failure.clone(), it.signatures())).unwrap_or_default();
        let Bisect { states, until, options, .. } = self.plan;
        let (files, hunk) = (states.names_of_differing(before, after), self.hunk(before, after).await?);
        Ok(Finding::Broke(Proof {
            step,
            until: *until,
            check: options.check.clone(),
            failure,
            signatures,
            files,
            hunk,
        }))
    }

    /// The one that brings the failure on, and without which the rest of the step does not.
    async fn hunk(&mut self, before: &[Content], after: &[Content]) -> Result<Option<ChangedLines>> {
        let hunks = hunks_between(before, after);
        let mut search = Search::up_to(hunks.len());
        search.note(0, Answer::Passes);
        while let Some(made) = search.next() {
            let texts = with_hunks(before, after, &hunks, |index| index < made);
            search.note(made, self.check(&texts, &format!("with {made} of the step's {} hunks", hunks.len())).await?);
        }
        let found = search.first_failing() - 1;
        if search.answer(found) != Some(Answer::Passes) {
            return Ok(None);
        }
        if found + 1 < hunks.len() {
            let others = with_hunks(before, after, &hunks, |index| index != found);
            if self.check(&others, &format!("with all but hunk {}", found + 1)).await? == Answer::Fails {
                return Ok(None);
            }
        }
        Ok(Some(self.plan.states.lines_of(before, &hunks, found)))
    }

    async fn repeats(&mut self, texts: &[Content], name: &str, expected: Answer) -> Result<bool> {
        for _ in 0..self.plan.options.repeats {
            if self.check(texts, &format!("{name}, again")).await? != expected {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn check_state(&mut self, state: usize) -> Result<Answer> {
        let states = &self.plan.states;
        self.check(&states.get(state).texts, &states.name(state)).await
    }

    async fn check(&mut self, texts: &[Content], name: &str) -> Result<Answer> {
        self.copy.set(&self.plan.states.files, texts)?;
        self.run(name).await
    }

    async fn run(&mut self, name: &str) -> Result<Answer> {
        let Bisect { paths, options, folder, .. } = self.plan;
        self.runs += 1;
        let output = folder.path().join("check.log");
        std::fs::write(&output, "")?;
        std::fs::create_dir_all(&paths.working_folder)?;
        let stop = self.supervisor.shell(&paths.in_text(&options.check), &paths.working_folder, &output).await?;
        self.supervisor.stop_leftovers();

        // The copy's path would mean nothing once it is gone.
        let in_copy = format!("{}{}", paths.copy.display(), std::path::MAIN_SEPARATOR);
        let ending = Ending::new(stop, &end_of(&output)?.replace(&in_copy, ""));
        let answer = ending.answer(self.sought.get_or_insert_with(|| ending.clone()));
        let said = match answer {
            Answer::Passes => "passes".to_owned(),
            Answer::Fails => "fails".to_owned(),
            Answer::Unclear => format!("skipped, as it fails in another way: {}", ending.failure),
        };
        (self.progress)(&format!("run {}, {name}: {said}", self.runs));
        if answer == Answer::Fails {
            self.failed = Some(ending.clone());
        }
        self.latest = Some((answer, ending));
        Ok(answer)
    }
}

fn end_of(output: &Path) -> std::io::Result<String> {
    let (mut file, mut bytes) = (std::fs::File::open(output)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LONGEST_OUTPUT)))?;
    file.take(LONGEST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
