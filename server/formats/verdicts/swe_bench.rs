//! SWE-bench's `report.json`, which its harness files under the instance's name, as agents do their `.traj`.

use trajlint_model::{Run, TestResult, Verdict};

use crate::json::Node;
use crate::log::Log;

pub fn add(log: &Log, run: &mut Run) -> Option<()> {
    let name = log.source().path().file_name()?.to_str()?;
    let instance = name.rfind(".traj").or(name.rfind(".json")).map(|end| &name[..end])?;
    let folder = log.folder();
    let own = (folder.file_name().is_some_and(|name| name == instance)).then(|| folder.join("report.json"));
    let filed = folder.ancestors().take(3).map(|root| root.join("logs").join(instance).join("report.json"));
    let mut places = [folder.join(format!("{instance}.report.json"))].into_iter().chain(own).chain(filed);
    let (document, path) = places.find_map(|path| Some((log.open_json(&path)?, path)))?;
    let report = document.root().get(instance).or(document.root());
    let verdict = of_report(report)?;
    let is_filed = path.ends_with("report.json");
    let output = if is_filed { log.open_text(&path.with_file_name("test_output.txt")) } else { Default::default() };
    run.verdict = Verdict { output, ..verdict };
    run.task_id.get_or_insert_with(|| instance.to_owned());
    Some(())
}

pub fn of_report(report: Node) -> Option<Verdict> {
    let resolved = Some(report.get("resolved")).filter(|resolved| matches!(resolved.raw(), "true" | "false"))?;
    let mut tests = Vec::new();
    for (group, passed_before) in [("FAIL_TO_PASS", false), ("PASS_TO_PASS", true)] {
        for (list, passed) in [("failure", false), ("success", true)] {
            tests.extend(report.get("tests_status").get(group).get(list).items().filter_map(|test| {
                Some(TestResult { name: test.owned()?, passed, passed_before, record: Some(test.span()) })
            }));
        }
    }
    let outcome = super::outcome(resolved.is_true());
    Some(Verdict { outcome, record: Some(resolved.span()), tests, ..Verdict::default() })
}
