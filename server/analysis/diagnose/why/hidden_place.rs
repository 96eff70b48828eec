//! A hidden test that is tied to where and how the reference's fix works, and not only to what the task asks for.

use super::Comparison;
use super::demand::{Demand, MOST_CANDIDATES};
use super::hidden_test::{HiddenTest, Statement, statements};
use crate::code::{function_on, literals};
use crate::context::Context;
use crate::facts::base_name;
use crate::knowledge::holds;
use crate::phrases::{code, words};

/// The test calls a function directly that the fix changes, and that neither the task names nor the run changed.
pub fn unmentioned_function(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    comparison.untouched(context).find_map(|site| {
        let name = site.functions.first().filter(|name| name.len() > 3 && !name.starts_with("__"))?;
        let line = test.added.iter().find(|line| {
            function_on(line).is_none() && holds(&literals(line).1, name) && line.contains(&format!("{name}("))
        })?;
        let what = format!("a change to {}, which the task does not mention", site.place());
        (!comparison.task_has(context, name)).then(|| Demand::new(what, name, line))
    })
}

/// The test checks a private member that the fix works with, and that is in neither the task nor the run's change.
pub fn inner_detail(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let is_in_fix = |name: &str| {
        comparison
            .main_sites()
            .iter()
            .flat_map(|site| site.new_code())
            .any(|line| line.contains(&format!(".{name}")) && holds(line, name))
    };
    for line in
        test.added.iter().filter(|line| line.contains("assert") || line.contains("expect(")).take(4 * MOST_CANDIDATES)
    {
        let (_, bare) = literals(line);
        let mut members = bare
            .split('.')
            .skip(1)
            .filter_map(|rest| words(rest).next())
            .filter(|name| name.starts_with('_') && !name.starts_with("__"));
        if let Some(name) =
            members.find(|name| is_in_fix(name) && !comparison.task_has(context, name) && !context.has_written(name))
        {
            let what = format!("a state of the private {}, which the task does not mention", code(name));
            return Some(Demand::new(what, name, line));
        }
    }
    None
}

/// The test puts a mock in place of something that the fix has begun to call, and that the run's change does not call.
pub fn mocked_call(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let is_a_patch =
        |line: &&String| ["patch(", "patch.object(", "patch.setattr(", "spyOn("].iter().any(|it| line.contains(it));
    for line in test.added.iter().filter(is_a_patch).take(MOST_CANDIDATES) {
        let (targets, _) = literals(line);
        let Some(name) = targets.first().and_then(|target| words(target).last()) else { continue };
        let is_called = comparison.new_code().any(|line| holds(line, name) && line.contains(&format!("{name}(")));
        if is_called && !comparison.replaces(name) && !comparison.task_has(context, name) && !context.has_written(name)
        {
            let what = format!("that the code go through {}, which it mocks and the task does not mention", code(name));
            return Some(Demand::new(what, name, line));
        }
    }
    None
}

/// The test is among those of a module that the fix changes, and that neither the task names nor the run changed.
pub fn unmentioned_module(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let stem = stem_of(&test.path);
    let module = stem.strip_prefix("test_").or(stem.strip_suffix("_test")).unwrap_or(stem);
    let site = comparison.untouched(context).find(|site| stem_of(&site.path) == module)?;
    if context.delivered().iter().any(|own| own.is_in_file(&site.path)) {
        return None;
    }
    let task = context.task_text().to_lowercase();
    let names = [Some(module.trim_end_matches('s')), site.definition(), site.owner.as_deref()];
    if names.iter().flatten().any(|name| task.contains(&name.to_lowercase())) {
        return None;
    }
    let assertion = statements(&test.added).into_iter().find(Statement::is_assertion)?;
    let what = format!("a change to {}, which the task does not mention", code(&site.path));
    Some(Demand::new(what, &site.path, &assertion.lines[0]))
}

fn stem_of(path: &str) -> &str {
    base_name(path).split('.').next().unwrap_or_default()
}
