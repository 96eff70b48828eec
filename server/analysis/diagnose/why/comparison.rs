//! The run's change beside the reference: which places each touches, and what the hidden tests say.

use std::sync::Arc;

use trajlint_model::{CallId, Evidence, Reference, Text};

use super::hidden_test::{HiddenTest, add_tests};
use crate::code::{function_on, literals, type_on};
use crate::context::Context;
use crate::facts::{Edit, base_name, is_code_path};
use crate::incidents::own_name;
use crate::knowledge::{holds, text_holds};
use crate::phrases::code;
use crate::sites::{self, Site};

const LONGEST_WRITTEN_LINE: usize = 500;
const MOST_NAMES: usize = 256;
const MOST_TESTS: usize = 64;

pub struct Comparison {
    pub reference: Arc<Reference>,
    /// The sites of the reference's fix.
    pub fix: Vec<Site>,
    pub tests: Vec<HiddenTest>,
}

impl Comparison {
    pub fn new(context: &Context, reference: Arc<Reference>) -> Self {
        let mut tests = Vec::new();
        for site in sites::of_diff(&reference.test_patch.decode()) {
            add_tests(&site, &mut tests);
        }
        for file in &reference.test_files {
            add_tests(
                &Site { added: file.decode().lines().map(str::to_owned).collect(), ..Site::default() },
                &mut tests,
            );
        }
        let mut fix = sites::of_diff(&reference.fix.decode());
        let is_generated = |site: &&Site| site.added.iter().any(|line| line.len() > LONGEST_WRITTEN_LINE);
        let generated: Vec<_> = fix.iter().filter(is_generated).map(|site| site.path.clone()).collect();
        fix.retain(|site| !generated.contains(&site.path));
        fix.iter_mut().for_each(|site| site.look_further_up(context));
        Self { fix, tests, reference }
    }

    pub fn task_has(&self, context: &Context, text: &str) -> bool {
        context.task_has(text) || holds(&self.reference.task.decode(), text)
    }

    /// The sites of the fix that change behaviour. If none seems to, all that are in code.
    pub fn main_sites(&self) -> Vec<&Site> {
        let sites: Vec<_> = self.fix.iter().filter(|site| site.changes_behaviour()).collect();
        if sites.is_empty() { self.fix.iter().filter(|site| is_code_path(&site.path)).collect() } else { sites }
    }

    /// "the real fix"
    pub fn name(&self) -> &'static str {
        self.reference.kind.name()
    }

    /// Whether `text` is in a line that the fix removes, and so was there before it.
    pub fn replaces(&self, text: &str) -> bool {
        self.fix.iter().flat_map(|site| &site.removed).any(|line| holds(line, text))
    }

    /// The new statements of the fix, without its docstrings.
    pub fn new_code(&self) -> impl Iterator<Item = &str> {
        let sites = self.fix.iter().filter(|site| site.changes_behaviour());
        sites.flat_map(|site| site.new_code()).filter(|line| !line.contains("\"\"\""))
    }

    /// The literals in them.
    pub fn new_texts(&self) -> impl Iterator<Item = String> {
        self.new_code().flat_map(|line| literals(line).0)
    }

    pub fn changes_test(&self, test: &str) -> bool {
        self.tests.iter().any(|hidden| hidden.is(test))
    }

    /// The hidden tests that the verdict lists as failed. If it lists none, those that the run had to make pass.
    pub fn failed_tests(&self, context: &Context) -> Vec<&HiddenTest> {
        let listed = context.run.verdict.tests.iter().filter(|test| !test.passed).map(|test| test.name.as_str());
        let rejected = context.rejections().iter().filter_map(|it| it.failure.test.as_deref());
        let mut names: Vec<_> = listed.chain(rejected).collect();
        if names.is_empty() {
            names.extend(self.reference.new_tests.iter().map(String::as_str));
        }
        // One test with many parameters has as many names.
        names.dedup_by_key(|name| own_name(name));
        names.truncate(MOST_NAMES);
        self.tests.iter().filter(|hidden| names.iter().any(|name| hidden.is(name))).take(MOST_TESTS).collect()
    }

    /// What the hidden tests have outside any test: imports, helpers, tables of cases and data. Any test may depend on it.
    pub fn shared_by_tests(&self) -> impl Iterator<Item = &HiddenTest> {
        self.tests.iter().filter(|test| test.name.is_empty() && !test.path.is_empty()).take(MOST_TESTS)
    }

    /// The sites of the fix that change behaviour in a function which the run left alone.
    pub fn untouched<'a>(&'a self, context: &Context<'a>) -> impl Iterator<Item = &'a Site> {
        let is_beside = |site: &Site| context.delivered().iter().any(|own| own.may_be_beside(site));
        self.main_sites().into_iter().filter(move |site| !is_beside(site) && !was_edited(context, site))
    }

    pub fn evidence_in_fix(&self, quote: &str) -> Option<Evidence> {
        Some(Evidence { step: None, quote: quote.trim().to_owned(), span: self.reference.fix.find(quote.trim())? })
    }

    pub fn evidence_in_tests(&self, quote: &str) -> Option<Evidence> {
        let mut texts = [&self.reference.test_patch].into_iter().chain(&self.reference.test_files);
        Some(Evidence {
            step: None,
            quote: quote.trim().to_owned(),
            span: texts.find_map(|text| text.find(quote.trim()))?,
        })
    }

    /// Whether the fix adds this very line.
    pub fn adds(&self, line: &str) -> bool {
        self.fix.iter().flat_map(|site| &site.added).any(|added| added.trim() == line)
    }

    /// The site of the fix that matters most: one that the run left alone, that a failed test names, and that has most
    /// lines which the run lacks.
    pub fn chief_site<'a>(&'a self, context: &Context<'a>) -> Option<&'a Site> {
        let tests = self.failed_tests(context);
        let rank = |site: &&Site| {
            let is_tested = tests.iter().any(|test| test.names(site));
            (
                is_tested,
                !site.functions.is_empty(),
                lacking_lines(context, site).take(12).count() + site.removed.len().min(1),
            )
        };
        let first_best = |sites: Vec<&'a Site>| sites.into_iter().rev().max_by_key(rank);
        first_best(self.untouched(context).collect()).or_else(|| first_best(self.main_sites()))
    }

    /// "the real fix adds `x = 1` to `close` in `pool.py`", with the first line that it quotes.
    pub fn describe(&self, context: &Context, site: &Site) -> (String, Option<Evidence>) {
        const MOST_LINES: usize = 3;
        let new: Vec<_> = lacking_lines(context, site).take(MOST_LINES).collect();
        let opens = |line: &&str| function_on(line).or(type_on(line)).is_some_and(|it| Some(it) == site.definition());
        let is_gone = |line: &&str| sites::does_something(line) && !self.adds(line);
        let old: Vec<_> = site
            .removed
            .iter()
            .map(|line| line.trim())
            .filter(is_gone)
            .take(if new.is_empty() { MOST_LINES } else { 1 })
            .collect();
        let listed = |lines: &[&str]| lines.iter().map(|line| code(line)).collect::<Vec<_>>().join(", ");
        let change = match (&new[..], &old[..]) {
            ([], []) => "changes".to_owned(),
            ([], old) => format!("removes {} from", listed(old)),
            (new, []) => format!("adds {} in", listed(new)),
            (new, old) => format!("replaces {} with {} in", listed(old), listed(new)),
        };
        let quote = new.first().or(old.first()).copied().unwrap_or(&site.path);
        let place = if new.iter().chain(&old).any(opens) { code(&site.path) } else { site.place() };
        (format!("{} {change} {place}", self.name()), self.evidence_in_fix(quote))
    }
}

/// The new lines of code of a site of the fix that the run does not have.
pub fn lacking_lines<'a>(context: &Context<'a>, site: &'a Site) -> impl Iterator<Item = &'a str> {
    let own: Vec<_> =
        context.delivered().iter().filter(|own| own.may_be_beside(site)).flat_map(Site::new_code).take(2000).collect();
    site.new_code().filter(move |line| sites::does_something(line) && !own.contains(line))
}

/// Whether an edit quotes a line that `site` replaces. With no patch, the files' histories may have lost track of it.
pub fn was_edited(context: &Context, site: &Site) -> bool {
    let lines: Vec<_> = site.removed.iter().map(|line| line.trim()).filter(|line| line.len() > 8).take(8).collect();
    let mut edits = context.applied_edits().filter(|(_, edit)| site.is_in_file(&context.facts.files[edit.file].name));
    let replaces = |edit: &Edit, line: &str| edit.old.decode().contains(line) && !edit.new.decode().contains(line);
    context.facts.patch.is_none() && edits.any(|(_, edit)| lines.iter().any(|line| replaces(edit, line)))
}

/// The first call that showed the agent the place of `site`, with one of its lines.
pub fn sighting<'a>(context: &Context, site: &'a Site) -> Option<(CallId, &'a str)> {
    let lines = telling_lines(site);
    outputs_about(context, site).find_map(|(id, output)| {
        let mut shown = lines.iter().filter(|line| text_holds(output, line));
        let first = *shown.next()?;
        // A single line from nearby may just as well stand in another place.
        let is_changed = site.removed.iter().any(|line| line.trim() == first);
        (is_changed || shown.next().is_some()).then_some((id, first))
    })
}

/// Whether nothing rules out that the agent read the place of `site`.
pub fn may_have_seen(context: &Context, site: &Site) -> bool {
    let lines = telling_lines(site);
    lines.is_empty() || outputs_about(context, site).any(|(_, output)| lines.iter().any(|it| text_holds(output, it)))
}

/// The results of the calls that name the file of `site`. Another file may have the same lines.
fn outputs_about<'a>(context: &Context<'a>, site: &Site) -> impl Iterator<Item = (CallId, &'a Text)> {
    let name = base_name(&site.path);
    context.facts.calls().filter_map(move |(id, _)| {
        let call = context.run.call(id);
        let output = &call.result.as_ref()?.output;
        (call.input.stored().contains(name) || output.stored().contains(name)).then_some((id, output))
    })
}

/// The lines by which the place of `site` is known in an output, the nearest first.
fn telling_lines(site: &Site) -> Vec<&str> {
    const TELLING_LENGTH: usize = 16;
    let near = site.removed.iter().take(3).chain(site.above.iter().rev().take(3)).chain(site.below.iter().take(3));
    near.map(|line| line.trim()).filter(|line| line.len() >= TELLING_LENGTH).take(5).collect()
}
