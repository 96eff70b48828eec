//! A name that a hidden test takes from the reference's fix.

use rustc_hash::FxHashSet;

use super::Comparison;
use super::comparison::HiddenTest;
use super::hidden_demand::{Demand, MOST_CANDIDATES};
use crate::code::{function_on, literals, type_on};
use crate::context::Context;
use crate::facts::is_code_path;
use crate::knowledge::holds;
use crate::phrases::{code, find_word, words};
use crate::sites::{Site, is_statement};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Class,
    Function,
    Parameter,
    Attribute,
    Library,
}

/// The name is nowhere in the task or the run.
pub fn find(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    used_by(comparison, test).find_map(|(kind, name, line)| {
        // A common word may stand anywhere in the run, so it is looked for as the test uses it.
        let (kind_name, as_used) = match kind {
            Kind::Class => ("class", name.clone()),
            Kind::Function => ("function", format!("{name}(")),
            Kind::Parameter => ("parameter", format!("{name}=")),
            Kind::Attribute if line.contains(&format!(".{name}")) => ("attribute", format!(".{name}")),
            Kind::Attribute => ("name", name.clone()),
            Kind::Library => ("library", name.clone()),
        };
        if comparison.replaces(&name) || comparison.task_has(context, &name) || context.has_written(&name) {
            return None;
        }
        let what = if context.mention_of(&name).is_none() {
            format!("the {kind_name} {}, which neither the task nor anything that the agent read mentions", code(&name))
        } else if kind == Kind::Library || context.sighting_of(&as_used).is_none() {
            format!("the {kind_name} {}, which the task does not mention", code(&name))
        } else {
            return None;
        };
        let mut own = context
            .own_changes()
            .filter(|site| site.changes_behaviour())
            .flat_map(|site| introduced_by(comparison, site));
        let own =
            own.find(|(its_kind, own)| *its_kind == kind && !comparison.replaces(own) && !was_there(context, own));
        let instead = own.map(|(_, own)| format!("the run's new {kind_name} is {}", code(&own)));
        Some(Demand { instead, ..Demand::new(what, &name, line) })
    })
}

fn was_there(context: &Context, name: &str) -> bool {
    context.delivered().iter().flat_map(|site| &site.removed).any(|line| holds(line, name))
}

/// The names that the fix defines and the test uses, each with the test's line.
fn used_by<'a>(comparison: &'a Comparison, test: &'a HiddenTest) -> impl Iterator<Item = (Kind, String, &'a String)> {
    let lines: Vec<_> = test.added.iter().map(|line| (line, literals(line).1)).collect();
    let is_the_tests_own = |name: &str| test.added.iter().any(|line| function_on(line).or(type_on(line)) == Some(name));
    let mut tried = FxHashSet::default();
    let introduced = comparison.fix.iter().flat_map(|site| introduced_by(comparison, site));
    let used = introduced.filter(move |(_, name)| name.len() > 2 && tried.insert(name.clone())).filter_map(
        move |(kind, name)| {
            let (line, _) = lines.iter().find(|(_, bare)| uses(bare, kind, &name))?;
            (!is_the_tests_own(&name)).then_some((kind, name, *line))
        },
    );
    used.take(MOST_CANDIDATES)
}

/// The test expects the kind of error that the fix raises, and the task names none such.
pub fn kind_of_error(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    let is_an_error = |word: &&str| word.len() > 7 && (word.ends_with("Error") || word.ends_with("Warning"));
    let expecting =
        test.added.iter().filter(|line| ["aises", "arns", "toThrow"].iter().any(|word| line.contains(word)));
    let mut expected = expecting.flat_map(|line| words(line).filter(is_an_error).map(move |name| (name, line)));
    let (name, line) = expected.find(|(name, _)| {
        let mut added = comparison.fix.iter().filter(|site| site.changes_behaviour()).flat_map(|site| site.new_code());
        let is_raised = added.any(|line| holds(line, name) && !line.starts_with("except"));
        let is_own =
            context.delivered().iter().flat_map(|site| site.above.iter().rev().take(3)).any(|line| holds(line, name));
        is_raised
            && !is_own
            && !comparison.replaces(name)
            && !comparison.task_has(context, name)
            && !context.has_written(name)
    })?;
    let what = format!("a {}, which the task does not ask for", code(name));
    Some(Demand::new(what, name, line))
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

/// The names that a site defines.
fn introduced_by(comparison: &Comparison, site: &Site) -> Vec<(Kind, String)> {
    let mut names = Vec::new();
    for (index, line) in
        site.added.iter().enumerate().filter(|(_, line)| is_statement(line) && is_code_path(&site.path))
    {
        let (_, bare) = literals(line.trim());
        names.extend(type_on(line).map(|name| (Kind::Class, name.to_owned())));
        names.extend(function_on(line).map(|name| (Kind::Function, name.to_owned())));
        let target = bare.split_once(" = ").map(|(target, _)| target.split(':').next().unwrap_or(target));
        if function_on(line).is_some() || is_in_signature(site, index) {
            let parameters =
                bare.split(['(', ',']).filter(|part| part.contains('=')).filter_map(|part| words(part).next());
            names.extend(parameters.map(|name| (Kind::Parameter, name.to_owned())));
        } else if let Some(name) = target.and_then(|target| target.strip_prefix("self.")) {
            names.push((Kind::Attribute, name.to_owned()));
        } else if let Some(name) = target.filter(|_| site.functions.is_empty()) {
            names.push((Kind::Attribute, name.to_owned()));
        } else if let Some(name) = bare.strip_prefix("import ").filter(|name| is_declared(comparison, name)) {
            names.push((Kind::Library, name.to_owned()));
        }
    }
    names
}

/// Whether the added line at `index` is in a list of parameters that goes on to its `):`.
fn is_in_signature(site: &Site, index: usize) -> bool {
    let mut rest = site.added[index..].iter().chain(&site.below).map(|line| line.trim());
    rest.find(|line| !line.ends_with(','))
        .is_some_and(|line| line.ends_with(':') && line.contains(')') && !line.contains('('))
}

/// Whether the fix also lists the module among the project's dependencies.
fn is_declared(comparison: &Comparison, module: &str) -> bool {
    let lists = comparison.fix.iter().filter(|site| !is_code_path(&site.path) || site.path.ends_with("setup.py"));
    lists.flat_map(|site| &site.added).any(|line| holds(line, module) && line.contains(['=', '>']))
}

fn uses(line: &str, kind: Kind, name: &str) -> bool {
    let Some(at) = find_word(line, name) else { return false };
    let (before, after) = (&line[..at], &line[at + name.len()..]);
    match kind {
        Kind::Parameter => after.starts_with('=') && !after.starts_with("=="),
        Kind::Attribute => before.ends_with('.') || before.contains("import ") || !name.contains(char::is_lowercase),
        _ => !after.starts_with(" = ") && !after.starts_with('='),
    }
}

/// The test calls a function directly that the fix changes, and that neither the task names nor the run changed.
pub fn unmentioned_function(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Demand> {
    comparison.untouched(context).find_map(|site| {
        let name = site.functions.first().filter(|name| name.len() > 3 && !name.starts_with("__"))?;
        let line = test
            .added
            .iter()
            .find(|line| uses(&literals(line).1, Kind::Function, name) && line.contains(&format!("{name}(")))?;
        let what = format!("a change to {}, which the task does not mention", site.place());
        (!comparison.task_has(context, name)).then(|| Demand::new(what, name, line))
    })
}
