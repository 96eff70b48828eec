//! Results for a person at a terminal, in the style of a compiler's errors.

use annotate_snippets::{Element, Group, Level, Origin, Padding, Renderer, Snippet};
use trajlint_model::{Blame, LinkRole, Outcome, Severity};

use super::{inert, runners_up, shown_findings, with_step};
use crate::record::{Diagnosis, Finding, Location, Quote, Record};
use crate::words::counted;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub colour: bool,
    /// Show hints; otherwise they are only counted.
    pub hints: bool,
    /// The log is a file that other commands can be pointed at, not standard input.
    pub is_file: bool,
}

/// The run's diagnoses and findings, each followed by an empty line. Empty for a run with nothing to show.
pub fn render(record: &Record, options: Options) -> String {
    // The terminal wraps long quotes; the renderer would cut them.
    let renderer = if options.colour { Renderer::styled() } else { Renderer::plain() }.term_width(1000);
    let diagnoses = record.diagnoses.iter().map(|diagnosis| verdict(record, diagnosis, options));
    let findings = shown_findings(record, options.hints).map(|finding| vec![sighting(record, finding)]);
    diagnoses.chain(findings).map(|groups| renderer.render(&groups) + "\n\n").collect()
}

fn verdict(record: &Record, diagnosis: &Diagnosis, options: Options) -> Vec<Group<'static>> {
    let quote = diagnosis.quote();
    // With no step to point at, the place to look is where the verifier says so.
    let location = quote.filter(|_| diagnosis.decisive().is_none()).map_or(&diagnosis.location, |it| &it.location);
    let links = diagnosis.chain.iter().filter_map(|link| match link.role {
        LinkRole::Cause => detail(diagnosis),
        _ => Some(link.text.clone()),
    });
    let notes = links.chain(runners_up(diagnosis)).collect();
    let title = level(diagnosis.severity).primary_title(inert(&diagnosis.title));
    let help = next_moves(record, diagnosis, options).into_iter();
    let help = help.map(|help| Group::with_title(Level::HELP.secondary_title(inert(&help))));
    std::iter::once(title.elements(body(record, location, quote, notes))).chain(help).collect()
}

/// What the explanation says of the cause beyond the headline, which the title has already given.
fn detail(diagnosis: &Diagnosis) -> Option<String> {
    let cause = diagnosis.cause.trim_end_matches('.');
    let beyond = diagnosis.headline.get(1..).and_then(|headline| cause.split_once(headline)).map_or(cause, |it| it.1);
    Some(beyond.trim_start_matches([';', ' ']).to_owned()).filter(|beyond| !beyond.is_empty())
}

fn next_moves(record: &Record, diagnosis: &Diagnosis, options: Options) -> Vec<String> {
    let run = if record.runs_in_file > 1 { format!(" --run {}", record.run) } else { String::new() };
    let file = shlex::try_quote(&record.file).ok().filter(|_| options.is_file).unwrap_or("FILE".into());
    let advice = |sentence: &str| {
        let mut characters = sentence.trim_end_matches('.').chars();
        characters.next().map(|first| first.to_lowercase().chain(characters).collect::<String>())
    };
    let fix = advice(&diagnosis.immediate_fix);
    match diagnosis.decisive() {
        _ if diagnosis.unclear => vec![format!("ask a model to look deeper: trajlint investigate {file}{run}")],
        Some(step) if diagnosis.blame == Blame::Agent => {
            let fork = format!("fork before step {step}: trajlint fix {file}{run} --apply fork");
            fix.into_iter().chain([fork]).collect()
        }
        _ => fix.into_iter().chain(advice(&diagnosis.long_term_fix)).collect(),
    }
}

fn sighting(record: &Record, finding: &Finding) -> Group<'static> {
    let causes: Vec<_> = finding.causes.iter().map(|step| format!("step {step}")).collect();
    let notes = (!causes.is_empty()).then(|| format!("goes back to {}", causes.join(", "))).into_iter().collect();
    let title = level(finding.severity).primary_title(inert(&with_step(finding))).id(inert(&finding.rule));
    title.elements(body(record, &finding.location, finding.evidence.first(), notes))
}

fn body(record: &Record, location: &Location, quote: Option<&Quote>, notes: Vec<String>) -> Vec<Element<'static>> {
    let origin = Origin::path(inert(record.file_of(location))).line(location.line);
    let mut body = vec![if location.column > 1 { origin.char_column(location.column) } else { origin }.into()];
    if let Some(quote) = quote.filter(|quote| !quote.quote.is_empty()) {
        let snippet = Snippet::<annotate_snippets::Annotation>::source(inert(&quote.quote));
        body.push(snippet.line_numbering(false).fold(false).into());
    } else if !notes.is_empty() {
        body.push(Padding.into());
    }
    body.extend(notes.iter().map(|note| Level::NOTE.no_name().message(inert(note)).into()));
    body
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::NOTE.with_name("hint"),
    }
}

/// Counts for the line that closes the output.
#[derive(Debug, Default)]
pub struct Tally {
    runs: usize,
    steps: usize,
    passed: usize,
    failed: usize,
    diagnosed: usize,
    errors: usize,
    warnings: usize,
    hints: usize,
}

impl Tally {
    pub fn add(&mut self, record: &Record) {
        let findings = |severity| record.findings.iter().filter(|finding| finding.severity == severity).count();
        self.runs += 1;
        self.steps += record.steps;
        self.passed += usize::from(record.outcome == Outcome::Passed);
        self.failed += usize::from(record.outcome == Outcome::Failed);
        self.diagnosed += usize::from(!record.diagnoses.is_empty());
        self.errors += findings(Severity::Error);
        self.warnings += findings(Severity::Warning);
        self.hints += findings(Severity::Hint);
    }

    /// Empty when no run was read.
    pub fn render(&self, options: Options) -> String {
        let unknown = self.runs - self.passed - self.failed;
        let outcomes = [(self.passed, "passed"), (self.failed, "failed"), (unknown, "with no verdict")];
        let outcomes = outcomes.into_iter().filter(|&(count, _)| count > 0);
        let outcomes: Vec<_> = match self.runs {
            0 => return String::new(),
            1 => outcomes.map(|(_, word)| format!("{}, {word}", counted(self.steps, "step"))).collect(),
            _ => outcomes.map(|(count, word)| format!("{count} {word}")).collect(),
        };
        let diagnosed = (self.diagnosed > 0).then(|| format!("{} diagnosed", self.diagnosed));
        let findings = [(self.errors, "error"), (self.warnings, "warning"), (self.hints, "hint")];
        let findings = findings.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun));
        let found: Vec<_> = diagnosed.into_iter().chain(findings).collect();
        let found = if found.is_empty() { "nothing found".to_owned() } else { found.join(", ") };
        let more = if self.hints > 0 && !options.hints { " (--hints shows hints)" } else { "" };
        let advice = if unknown == 1 && self.runs == 1 && self.diagnosed == 0 {
            "If the run went wrong, say so with --outcome failed or --test-output FILE.\n"
        } else {
            ""
        };
        format!("Checked {} ({}): {found}{more}.\n{advice}", counted(self.runs, "run"), outcomes.join(", "))
    }
}
