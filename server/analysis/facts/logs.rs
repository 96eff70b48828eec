//! Calls that read the file to which an earlier command's output went.

use trajlint_model::{Call, CallId};

use super::{Action, CallFacts};

/// How many logs are remembered.
const MOST_LOGS: usize = 8;

/// The names of the latest logs, each with the call that wrote it.
#[derive(Clone, Default)]
pub(super) struct Logs(Vec<(String, CallId)>);

impl Logs {
    /// Sets [`CallFacts::shows_log_of`]. After an edit, a log tells of code that is gone, and is only text.
    pub fn link(&mut self, id: CallId, call: &Call, facts: &mut CallFacts) {
        let logs = &mut self.0;
        if facts.executions().any(|execution| execution.purpose.is_check()) {
            if let Some(name) = log_name(call, facts) {
                logs.insert(0, (name, id));
                logs.truncate(MOST_LOGS);
            }
        } else if facts.edits().next().is_some() {
            logs.clear();
        } else if !logs.is_empty() && facts.actions.iter().any(looks) {
            let target = facts.command.as_ref().or(call.arg("file_path")).map(|text| text.stored());
            let target = target.unwrap_or_default();
            facts.shows_log_of = logs.iter().find(|(name, _)| target.contains(name)).map(|&(_, writer)| writer);
        }
    }
}

fn looks(action: &Action) -> bool {
    matches!(action, Action::Read { .. } | Action::Explore)
}

/// The name of the file that takes the call's output: by a redirection, or because the harness says so.
fn log_name(call: &Call, facts: &CallFacts) -> Option<String> {
    let head = call.result.as_ref()?.output.head(300);
    let command = facts.command.as_ref()?.tail(300);
    let announced = ["written to: ", "saved to: "].iter().find_map(|words| head.split_once(words));
    let redirected = || {
        let last_line = command.trim_end().lines().next_back()?;
        let mut targets = last_line.split('>').skip(1).map(str::trim_start);
        let file = targets.find(|target| !target.starts_with(['&', '=']) && !target.starts_with("/dev/"));
        last_line.split_once("| tee ").map(|(_, rest)| rest.trim_start_matches("-a ")).or(file)
    };
    let path = announced.map(|(_, rest)| rest).or_else(redirected)?.split([' ', '\n', ';']).next()?;
    let name = path.trim_matches(['"', '\'', '.']).rsplit(['/', '\\']).next()?;
    name.contains('.').then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use crate::facts::Status;
    use crate::testing::Script;

    const LOG: &str = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 4, want 3\nFAIL\n";

    fn status_of_tail(script: Script) -> Status {
        script.shell("tail /tmp/test.log", LOG).analyse().facts().steps.last().unwrap().status()
    }

    #[test]
    fn a_log_shows_a_failure_only_while_it_is_fresh() {
        let logged = Script::new("Fix it").shell("go test ./... > /tmp/test.log 2>&1; echo done", "done");
        assert_eq!(status_of_tail(logged.clone()), Status::Failed);
        assert_eq!(status_of_tail(logged.edit("cart.go", "1", "0")), Status::Ok);
        assert_eq!(status_of_tail(Script::new("Fix it").shell("go test ./...", "")), Status::Ok);
    }

    #[test]
    fn a_harness_may_name_the_log() {
        let started = Script::new("Fix it").shell("go test ./...", "Output is being written to: /tmp/test.log");
        assert_eq!(status_of_tail(started), Status::Failed);
    }
}
