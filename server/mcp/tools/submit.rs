//! `submit_diagnosis`

use anyhow::{Error, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use trajlint_llm::{Answer, Report};
use trajlint_model::Outcome;
use trajlint_project::answers;

use super::{Caller, Target, Tool};

/// Stores your diagnosis, so that the user's editor, `trajlint check` and reports show it under your name. Steps must
/// exist, and each quote must be a short passage copied from its step.
#[derive(Deserialize, JsonSchema)]
pub struct SubmitDiagnosis {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    report: Report,
}

impl Tool for SubmitDiagnosis {
    const NAME: &str = "submit_diagnosis";
    const IS_READ_ONLY: bool = false;
    const GUIDE: &str = Report::GUIDE;

    fn call(self, caller: &Caller) -> Result<String> {
        let opened = self.target.open(caller)?;
        let (run, scope) = (opened.offline.run(), self.report.scope(&opened.offline));
        ensure!(run.verdict.outcome != Outcome::Passed, "the run passed, so it takes no diagnosis");
        let answer = Answer::new(&caller.name, self.report);
        let diagnosis = answer.diagnosis(&opened.offline, &scope).map_err(Error::msg)?;
        answers::store(run, &scope, Self::NAME.to_owned(), answer)?;
        Ok(format!("Stored: {}", opened.inspect(|inspector| inspector.remark(&diagnosis.title(run.steps.len())))))
    }
}
