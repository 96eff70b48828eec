//! A name that a hidden test takes from the reference's fix.

use rustc_hash::FxHashSet;

use super::Comparison;
use super::demand::{Demand, MOST_CANDIDATES};
use super::hidden_test::HiddenTest;
use crate::code::{function_on, literals, type_on};
use crate::context::Context;
use crate::facts::{base_name, has_test_name, is_code_path};
use crate::knowledge::holds;
use crate::phrases::{code, find_word, words};
use crate::sites::{Site, indentation, is_statement};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Class,
    Function,
    Parameter,
    Attribute,
    Option,
    Module,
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
            Kind::Option => ("option", name.clone()),
            Kind::Module => ("module", format!("{name}.py")),
            Kind::Library => ("library", name.clone()),
        };
        // An option of a command has hyphens where its variable has underscores.
        let is_given =
            |it: &str| comparison.replaces(it) || comparison.task_has(context, it) || context.has_written(it);
        let is_a_file = kind == Kind::Module && context.delivered().iter().any(|own| own.is_in_file(&as_used));
        if is_given(&name) || is_given(&name.replace('_', "-")) || is_a_file {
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
    let lines: Vec<_> =
        test.added.iter().filter(|line| is_statement(line)).map(|line| (line, literals(line).1)).collect();
    let mut tried = FxHashSet::default();
    let introduced = comparison.fix.iter().flat_map(|site| introduced_by(comparison, site));
    let distinct = introduced.filter(move |(kind, name)| name.len() > 2 && tried.insert((*kind, name.clone())));
    let used = distinct.filter_map(move |(kind, name)| {
        let is_the_tests_own = || test.added.iter().any(|line| function_on(line).or(type_on(line)) == Some(&name));
        let (line, _) = if is_distinctive(kind, &name) {
            lines.iter().find(|(line, _)| holds(line, &name))?
        } else {
            lines.iter().find(|(_, bare)| uses(bare, kind, &name) && !is_the_tests_own())?
        };
        Some((kind, name, *line))
    });
    used.take(MOST_CANDIDATES)
}

/// Whether the test would not have this name by chance. It may then override it, set it, or name it in a text.
fn is_distinctive(kind: Kind, name: &str) -> bool {
    kind != Kind::Module && name.trim_matches('_').contains('_') && !name.starts_with("test")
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

/// The names that a site defines.
fn introduced_by(comparison: &Comparison, site: &Site) -> Vec<(Kind, String)> {
    let mut names = Vec::new();
    if !is_code_path(&site.path) || has_test_name(&site.path) {
        return names;
    }
    if site.is_in_new_file {
        names.extend(words(base_name(&site.path)).next().map(|name| (Kind::Module, name.to_owned())));
    }
    for (index, line) in site.added.iter().enumerate().filter(|(_, line)| is_statement(line)) {
        let (texts, bare) = literals(line.trim());
        names.extend(type_on(line).map(|name| (Kind::Class, name.to_owned())));
        names.extend(
            function_on(line).filter(|name| !overrides(site, name)).map(|name| (Kind::Function, name.to_owned())),
        );
        let target = bare.split_once(" = ").map(|(target, _)| target.split(':').next().unwrap_or(target));
        if function_on(line).is_some() || is_in_signature(site, index) {
            let parameters =
                bare.split(['(', ',']).filter(|part| part.contains('=')).filter_map(|part| words(part).next());
            names.extend(parameters.map(|name| (Kind::Parameter, name.to_owned())));
        } else if let Some(name) = target.and_then(|target| target.strip_prefix("self.")) {
            // The signature may be too long for the diff to show that it is one.
            if bare.ends_with(&format!(" = {name}")) {
                names.push((Kind::Parameter, name.to_owned()));
            }
            names.push((Kind::Attribute, name.to_owned()));
        } else if let Some(name) = target.filter(|_| site.functions.is_empty() && indentation(line) <= 4) {
            names.push((Kind::Attribute, name.to_owned()));
        } else if let Some(name) = imported(&bare).filter(|name| is_declared(comparison, name)) {
            names.push((Kind::Library, name.to_owned()));
        }
        if let Some(text) = texts.first().filter(|text| declares_option(site, index) && !text.contains(' ')) {
            names.push((Kind::Option, text.trim_start_matches('-').replace('-', "_")));
        }
    }
    names
}

/// Whether the function calls the one of its name that it inherits, which therefore was there before.
fn overrides(site: &Site, function: &str) -> bool {
    site.added.iter().any(|line| line.contains("super(") && line.contains(&format!(").{function}(")))
}

fn imported(line: &str) -> Option<&str> {
    words(line.strip_prefix("import ").or(line.strip_prefix("from "))?).next()
}

/// Whether the first text of the added line at `index` is the name of a new option, setting or keyword.
fn declares_option(site: &Site, index: usize) -> bool {
    let line = site.added[index].trim();
    let call = match line.split_once(['\'', '"']) {
        Some(("", _)) if index > 0 => site.added[index - 1].trim(),
        Some((call, _)) => call,
        None => "",
    };
    let Some(function) = call.strip_suffix('(') else { return false };
    let adds = words(function).last().is_some_and(|name| name.starts_with("add") && name.len() > 3);
    adds || function.ends_with("kwargs.pop")
}

/// Whether the added line at `index` is in a list of parameters, of which the start or the `):` shows.
fn is_in_signature(site: &Site, index: usize) -> bool {
    const MOST_LINES: usize = 40;
    let before = site.above.iter().chain(&site.added[..index]).rev().take(MOST_LINES).map(|line| line.trim());
    if before.take_while(|line| line.ends_with([',', '('])).any(|line| function_on(line).is_some()) {
        return true;
    }
    let mut rest = site.added[index..].iter().chain(&site.below).take(MOST_LINES).map(|line| line.trim());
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
        Kind::Module => line.contains("import "),
        Kind::Parameter | Kind::Option => after.starts_with('=') && !after.starts_with("=="),
        Kind::Attribute => before.ends_with('.') || before.contains("import ") || !name.contains(char::is_lowercase),
        _ => !after.starts_with(" = ") && !after.starts_with('='),
    }
}
