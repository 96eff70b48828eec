//! Asking the user's model. These commands are the only things in the server that send anything off the machine.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Error, Result, ensure};
use lsp_types::{Command, MessageType, ProgressToken};
use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_llm::{Method, Model, Question, Scope};
use trajlint_model::{Basis, Outcome, StepId};
use trajlint_project::Project;

use super::{ask, choose_model};
use crate::cursor::Cursor;
use crate::progress::Progress;
use crate::protocol::{InputParams, Target};
use crate::server::{Server, lock, off_thread};
use crate::snapshot::Snapshot;
use crate::view::View;

pub const INVESTIGATE: &str = "trajlint.server.investigate";
pub const EXPLAIN: &str = "trajlint.server.explain";
const TITLE: &str = "Explain with a model";

#[derive(Serialize, Deserialize)]
pub struct Params {
    #[serde(flatten)]
    target: Target,
    step: Option<StepId>,
    /// The user's own words.
    question: Option<String>,
    /// Ask the user for those.
    #[serde(default)]
    ask: bool,
}

#[derive(Clone, Debug)]
enum Subject {
    /// Why these steps failed. The answer becomes their diagnosis.
    Failure(Scope),
    /// The answer stands beside any diagnosis.
    Step(Question),
}

struct Job {
    snapshot: Arc<Snapshot>,
    run: usize,
    subject: Subject,
}

/// What is being asked just now: of which log and run, and what.
pub type UnderWay = HashSet<(PathBuf, usize, String)>;

/// The code actions at a place.
pub fn commands(cursor: Cursor) -> Vec<Command> {
    let (view, step) = (cursor.view, step_at(cursor));
    let mut commands = Vec::new();
    if subject(view.analysis(), step, None).is_ok() {
        commands.push(command(TITLE, view, step, false));
    }
    if view.document.options.plugin.prompts && !view.run().steps.is_empty() {
        commands.push(command("Ask a model about this…", view, step, true));
    }
    commands
}

/// For a decisive step that no model has spoken of yet.
pub fn lens(view: View, step: StepId) -> Option<Command> {
    let analysis = view.analysis();
    let is_a_models = analysis.diagnoses().iter().any(|it| it.basis == Basis::Model && it.decisive() == Some(step));
    if is_a_models || analysis.comments_on(step).next().is_some() {
        return None;
    }
    Some(command(TITLE, view, Some(step), false))
}

/// For the top of a run whose log does not show why it failed.
pub fn lens_on_guess(view: View) -> Option<Command> {
    view.analysis().diagnoses().first().filter(|it| it.is_guess()).map(|_| command(TITLE, view, None, false))
}

fn command(title: &str, view: View, step: Option<StepId>, ask: bool) -> Command {
    super::command(title, EXPLAIN, Params { target: view.as_target(), step, question: None, ask })
}

/// The user's objection is about the step before it.
pub fn step_at(cursor: Cursor) -> Option<StepId> {
    cursor.step().or_else(|| cursor.incident()?.steps_before().checked_sub(1).map(StepId))
}

/// With no step, it is about the run's first failure.
fn subject(analysis: &Analysis, step: Option<StepId>, question: Option<&str>) -> Result<Subject> {
    let run = analysis.run();
    let last = run.steps.len().checked_sub(1).map(StepId).context("the run has no steps")?;
    let diagnosis = analysis.diagnoses().iter().find(|diagnosis| step.is_none() || diagnosis.decisive() == step);
    let place = step.or(diagnosis.and_then(|diagnosis| diagnosis.decisive()));
    let question = Question::new(place.unwrap_or(last), question);
    question.check(run).map_err(Error::msg)?;
    // A model's word does not replace what the log shows, a replay proves or a person confirms.
    let is_open = match diagnosis {
        Some(diagnosis) => matches!(diagnosis.basis, Basis::Guess | Basis::Model),
        None => step.is_none(),
    };
    if question.text.is_some() || !is_open {
        return Ok(Subject::Step(question));
    }
    ensure!(run.verdict.outcome != Outcome::Passed, "the run passed; put the cursor on a step to ask about that");
    let scopes = Scope::all(analysis);
    let scope = diagnosis.and_then(|diagnosis| scopes.into_iter().find(|scope| scope.episode == diagnosis.episode));
    Ok(Subject::Failure(scope.unwrap_or_else(|| Scope::of(analysis))))
}

/// Asks why the run failed, whatever the diagnosis rests on.
pub async fn investigate(server: &Arc<Server>, target: Target, token: Option<ProgressToken>) -> Result<()> {
    let job = server.with_run(&target, |view| {
        ensure!(view.run().verdict.outcome != Outcome::Passed, "the run passed, so there is nothing to investigate");
        Ok(Job::new(view, Subject::Failure(Scope::of(view.analysis()))))
    });
    carry_out(server, &target, job.await?, token).await
}

pub async fn explain(server: &Arc<Server>, params: Params, token: Option<ProgressToken>) -> Result<()> {
    let Params { target, step, mut question, ask } = params;
    if ask {
        let input = InputParams { prompt: "Your question for the model".to_owned(), value: String::new() };
        let Some(typed) = ask::for_text(server, input).await? else { return Ok(()) };
        question = Some(typed);
    }
    let position = target.position;
    let job = server.with_run(&target, move |view| {
        let step = step.or_else(|| step_at(view.document.cursor(position?)?));
        Ok(Job::new(view, subject(view.analysis(), step, question.as_deref())?))
    });
    carry_out(server, &target, job.await?, token).await
}

async fn carry_out(server: &Arc<Server>, target: &Target, job: Job, token: Option<ProgressToken>) -> Result<()> {
    let Job { snapshot, run, subject } = &job;
    let _claim = Claim::new(server, &job).context("a model is being asked that already")?;
    // Not the snapshot's, which has the defaults where the settings are invalid.
    let project = Project::open(&snapshot.project.root)?;
    let has_reference = snapshot.analyses[*run].reference().is_some();
    let Some(model) = choose_model::settled(server, &project, has_reference).await? else { return Ok(()) };

    let progress =
        Progress::begin(server, token, &format!("Asking {} about {}", model.name(), snapshot.name(*run))).await;
    tokio::select! {
        asked = job.ask(server, &project, &model, &progress) => asked?,
        () = progress.cancelled() => return Ok(()),
    }
    drop(progress);
    server.analyse_again(|log| log == snapshot.path);
    let (subject, target) = (subject.clone(), Target { run: Some(*run), ..target.clone() });
    let answer = server.with_run(&target, move |view| Ok(subject.answer(view.analysis()))).await?;
    answer.iter().for_each(|answer| server.editor.show_message(MessageType::INFO, answer));
    Ok(())
}

impl Job {
    fn new(view: View, subject: Subject) -> Self {
        Self { snapshot: view.document.snapshot.clone(), run: view.index, subject }
    }

    async fn ask(&self, server: &Server, project: &Project, model: &Model, progress: &Progress<'_>) -> Result<()> {
        let (snapshot, run, for_task) = (self.snapshot.clone(), self.run, project.clone());
        let offline = off_thread(move || Ok(for_task.analyse_offline(&snapshot.trace, run))).await?;
        let report = |news| match news {
            trajlint_llm::Progress::Stage(stage) => progress.report(stage.activity()),
            trajlint_llm::Progress::Warning(warning) => server.editor.show_message(MessageType::WARNING, &warning),
        };
        match &self.subject {
            Subject::Failure(scope) => project.investigate(&offline, scope, model, &Method::default(), &report).await,
            Subject::Step(question) => project.ask_about(&offline, question, model, &report).await.map(drop),
        }
    }
}

impl Subject {
    /// What `analysis` now says of it.
    fn answer(&self, analysis: &Analysis) -> Option<String> {
        match self {
            Self::Failure(scope) => {
                let diagnosis = analysis.diagnoses().iter().find(|diagnosis| diagnosis.episode == scope.episode)?;
                Some(format!("{}. {}", diagnosis.title(analysis.run().steps.len()), diagnosis.explanation.cause))
            }
            Self::Step(question) => {
                let asked = question.text.as_deref().map(|text| trajlint_model::one_line(text, 300));
                let comment = analysis.comments_on(question.step).filter(|it| it.question == asked).last()?;
                Some(format!("step {}, says {}: {}", comment.step, comment.model, comment.answer))
            }
        }
    }
}

/// Keeps a second click from paying for the same request, until it is dropped.
struct Claim<'a> {
    server: &'a Server,
    key: (PathBuf, usize, String),
}

impl<'a> Claim<'a> {
    fn new(server: &'a Server, job: &Job) -> Option<Self> {
        let key = (job.snapshot.path.clone(), job.run, format!("{:?}", job.subject));
        let is_free = lock(&server.questions).insert(key.clone());
        if is_free { Some(Self { server, key }) } else { None }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.server.questions).remove(&self.key);
    }
}
