//! What `report` shares with the pages that it writes beside itself.

use std::path::Path;
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_fixes::Fixer;
use trajlint_model::Trace;
use trajlint_project::Project;
use trajlint_report::document::Document;
use trajlint_report::pages::Log;
use trajlint_report::record::Record;

/// A run that was read from its log.
pub struct Analysed {
    pub analysis: Analysis,
    /// Already redacted, if there is a redactor.
    pub record: Record,
    pub redactor: Option<Redactor>,
}

impl Analysed {
    pub fn new(analysis: Analysis, record: Record, redactor: Option<Redactor>) -> Self {
        let record = match &redactor {
            Some(redactor) => record.redacted(redactor),
            None => record,
        };
        Self { analysis, record, redactor }
    }

    pub fn log(&self, trace: &Trace, project: &Project) -> Log {
        let Self { analysis, record, redactor } = self;
        let mut log = Log::new(trace, analysis, record, redactor.as_ref());
        for fix in (Fixer { trace, analysis, workspace: project }).offers() {
            let title = redactor.as_ref().map_or(fix.title.clone(), |it| it.redact(&fix.title).into_owned());
            log.fixes.push((fix.kind.name(), title));
        }
        log
    }
}

/// There is no file, or only an earlier report.
pub fn is_free(path: &Path) -> bool {
    !path.is_file() || std::fs::read_to_string(path).is_ok_and(|old| Document::is_report(&old))
}
