//! The arguments that name logs, shared by the subcommands: flatten [`OneRun`] or [`ManyRuns`] into their `Args`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use trajlint_analysis::Analysis;
use trajlint_model::{Outcome, Trace};
use trajlint_project::{LoadError, Overrides, Project, References, discover, read_all, read_file};
use trajlint_report::record::STDIN_NAME;

#[derive(clap::Args)]
pub struct OneRun {
    /// The agent's log, or `-` for standard input
    #[arg(required_unless_present = "last")]
    path: Option<PathBuf>,
    /// Use the newest agent log of this project
    #[arg(long, conflicts_with = "path")]
    last: bool,
    /// In a file of several runs: the run's id, or its index from 0
    #[arg(long)]
    run: Option<String>,
    #[command(flatten)]
    verdict: VerdictFlags,
}

#[derive(clap::Args)]
pub struct ManyRuns {
    /// Logs, folders of logs, or `-` for standard input
    #[arg(required_unless_present = "last", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use the newest agent log of this project
    #[arg(long, conflicts_with = "paths")]
    last: bool,
    /// In a file of several runs, only this one: its id, or its index from 0
    #[arg(long)]
    pub run: Option<String>,
    /// Diagnose each failed run with what the other runs show: those of its task that passed, and tests that break everywhere
    #[arg(long)]
    pub across_runs: bool,
    #[command(flatten)]
    pub verdict: VerdictFlags,
}

#[derive(clap::Args, Default)]
pub struct VerdictFlags {
    /// Replace the recorded verdict; `unknown` also ignores all verifier output
    #[arg(long)]
    outcome: Option<OutcomeName>,
    /// Judge the run by this test log, or `-` for standard input
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    test_output: Option<PathBuf>,
    /// Explain failed runs against a file of SWE-bench rows, a task folder, a folder of those, or a run that passed
    #[arg(long, value_name = "PATH")]
    pub reference: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum OutcomeName {
    Passed,
    Failed,
    Unknown,
}

impl From<OutcomeName> for Outcome {
    fn from(name: OutcomeName) -> Self {
        match name {
            OutcomeName::Passed => Self::Passed,
            OutcomeName::Failed => Self::Failed,
            OutcomeName::Unknown => Self::Unknown,
        }
    }
}

/// The run that [`OneRun`] names.
pub struct Opened {
    pub project: Project,
    pub trace: Trace,
    pub analysis: Analysis,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// The words that name it to another command.
    pub arguments: String,
}

/// One file to read.
#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    /// The named folder that it was found in. Such a file may turn out to be no trace, which is no error.
    pub folder: Option<PathBuf>,
}

/// The project of the current folder.
pub fn project() -> Result<Project> {
    Project::open(&std::env::current_dir().context("cannot find the current folder")?)
}

impl OneRun {
    pub fn open(&self) -> Result<Opened> {
        let project = project()?;
        let path = self.path.clone().map_or_else(|| newest_log(&project), Ok)?;
        let input = Input { path, folder: None };
        let trace = input.read(&project, &self.verdict.overrides(&project)?)?;
        let index = match (&self.run, trace.runs.len()) {
            (Some(run), _) => choose_run(&trace, run)?,
            (None, 1) => 0,
            (None, runs) => bail!(
                "{} holds {runs} runs; choose one with --run, from 0 to {}",
                input.name().display(),
                runs.saturating_sub(1)
            ),
        };
        let analysis = project.analyse(&trace, index);
        let run = (trace.runs.len() > 1).then_some(index);
        let arguments = trajlint_report::arguments(&input.name().to_string_lossy(), run, &self.verdict.flags());
        Ok(Opened { project, trace, analysis, arguments, path: (!input.is_stdin()).then_some(input.path) })
    }
}

impl ManyRuns {
    /// Every run there, with its recorded verdict.
    pub fn at(paths: Vec<PathBuf>) -> Self {
        Self { paths, last: false, run: None, across_runs: false, verdict: VerdictFlags::default() }
    }

    /// Each file once: in the order given, and a folder's files by name.
    pub fn inputs(&self, project: &Project) -> Result<Vec<Input>> {
        if self.last {
            return Ok(vec![Input { path: newest_log(project)?, folder: None }]);
        }
        let mut inputs = Vec::new();
        for path in &self.paths {
            if path.is_dir() {
                let found = discover::traces(path).into_iter();
                inputs.extend(found.map(|found| Input { path: found, folder: Some(path.clone()) }));
            } else {
                inputs.push(Input { path: path.clone(), folder: None });
            }
        }
        let mut seen = std::collections::HashSet::new();
        inputs.retain(|input| seen.insert(std::path::absolute(&input.path).unwrap_or_else(|_| input.path.clone())));
        Ok(inputs)
    }

    /// Whether a flag asks for something that saved results cannot give.
    pub fn changes_results(&self) -> bool {
        self.across_runs || self.run.is_some() || !self.verdict.flags().is_empty()
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().filter(|path| path.is_dir())
    }
}

impl VerdictFlags {
    pub fn overrides(&self, project: &Project) -> Result<Overrides> {
        let outcome = self.outcome.map(Outcome::from);
        let named = |path: &PathBuf| anyhow::Ok((name(path).to_owned(), read(path)?));
        let references = References::open(project, &self.reference)?.into();
        Ok(Overrides { outcome, test_output: self.test_output.as_ref().map(named).transpose()?, references })
    }

    /// As they were given.
    pub fn flags(&self) -> Vec<String> {
        let outcome = self.outcome.map(|outcome| ["--outcome".to_owned(), Outcome::from(outcome).name().to_owned()]);
        let log = self.test_output.as_ref().map(|path| ["--test-output".to_owned(), path.display().to_string()]);
        let references = self.reference.iter().map(|path| ["--reference".to_owned(), path.display().to_string()]);
        outcome.into_iter().chain(log).chain(references).flatten().collect()
    }
}

impl Input {
    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn name(&self) -> &Path {
        name(&self.path)
    }

    pub fn read(&self, project: &Project, overrides: &Overrides) -> Result<Trace> {
        let is_taken = overrides.test_output.as_ref().is_some_and(|(path, _)| path == Path::new(STDIN_NAME));
        ensure!(!(is_taken && self.is_stdin()), "standard input cannot be both the log and the test output");
        let trace = match self.is_stdin() {
            true => project.load_text(self.name(), stdin()?.to_owned()),
            false => project.load(&self.path),
        };
        let mut trace = trace.with_context(|| self.name().display().to_string())?;
        overrides.apply(&mut trace);
        Ok(trace)
    }

    /// Whether `error`, from [`Input::read`], only says that a folder holds other files too.
    pub fn is_bystander(&self, error: &anyhow::Error) -> bool {
        self.folder.is_some() && error.downcast_ref::<LoadError>().is_some_and(LoadError::is_no_trace)
    }
}

fn name(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new(STDIN_NAME) } else { path }
}

/// The text of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<String> {
    if path == Path::new("-") {
        Ok(stdin()?.to_owned())
    } else {
        read_file(path).with_context(|| path.display().to_string())
    }
}

/// All of standard input, however often it is asked for.
pub fn stdin() -> Result<&'static str> {
    static TEXT: LazyLock<Result<String, LoadError>> = LazyLock::new(|| read_all(std::io::stdin(), 0));
    TEXT.as_deref().context(STDIN_NAME)
}

pub fn choose_run(trace: &Trace, name: &str) -> Result<usize> {
    if let Some(index) = name.parse().ok().filter(|&index| index < trace.runs.len()) {
        return Ok(index);
    }
    let (path, last) = (trace.sources[0].path().display(), trace.runs.len().saturating_sub(1));
    let mut named = (0..trace.runs.len()).filter(|&index| trace.runs[index].id.as_deref() == Some(name));
    match (named.next(), named.next()) {
        (Some(index), None) => Ok(index),
        (Some(one), Some(other)) => bail!("in {path}, runs {one} and {other} are both {name:?}; choose by number"),
        (None, _) => bail!("{path} has no run {name:?}; its runs are numbered from 0 to {last}"),
    }
}

fn newest_log(project: &Project) -> Result<PathBuf> {
    discover::last_run(project)
        .with_context(|| format!("found no agent log for the project in {}", project.root.display()))
}
