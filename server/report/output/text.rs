//! Results for a person at a terminal, in the style of a compiler's errors.

use anstyle::{AnsiColor, Style};
use trajlint_model::{Basis, Blame, LinkRole, Origin, Severity};

use super::{inert, runners_up, shown_findings, with_step};
use crate::record::{Cause, Diagnosis, Finding, Incident, Location, Quote, Record};

const MOST_OTHER_CAUSES: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub colour: bool,
    /// Show hints and incidents; otherwise they are only counted.
    pub hints: bool,
}

/// One diagnosis or finding. All of its text may come from the trace.
struct Message<'a> {
    severity: Severity,
    rule: Option<&'a str>,
    title: String,
    location: &'a Location,
    quote: Option<&'a Quote>,
    notes: Vec<String>,
    help: Vec<String>,
}

/// The run's diagnoses and findings, each followed by an empty line. Empty for a run with nothing to show.
pub fn render(record: &Record, options: Options) -> String {
    let diagnoses = record.diagnoses.iter().map(|diagnosis| verdict(record, diagnosis));
    let findings = shown_findings(record, options.hints).map(of_finding);
    let incidents = record.incidents.iter().filter(|_| options.hints).map(|incident| of_incident(record, incident));
    diagnoses.chain(findings).chain(incidents).map(|message| message.render(record, options.colour)).collect()
}

fn verdict<'a>(record: &Record, diagnosis: &'a Diagnosis) -> Message<'a> {
    let quote = diagnosis.quote();
    let links = diagnosis.chain.iter().filter_map(|link| match link.role {
        LinkRole::Cause => detail(diagnosis),
        // The cause's own account has it already.
        LinkRole::Context if link.step.is_some_and(|step| diagnosis.cause.contains(&format!("step {step} "))) => None,
        _ => Some(link.text.clone()),
    });
    // The offline counterfactual only repeats the advice.
    let counterfactual =
        Some(diagnosis.counterfactual.clone()).filter(|text| is_a_models(diagnosis) && !text.is_empty());
    Message {
        severity: diagnosis.severity,
        rule: None,
        title: diagnosis.title.clone(),
        // With no step to point at, the place to look is where the verifier says so.
        location: quote.filter(|_| diagnosis.decisive().is_none()).map_or(&diagnosis.location, |it| &it.location),
        quote,
        notes: links.chain(counterfactual).chain(runners_up(diagnosis)).collect(),
        help: next_moves(record, diagnosis),
    }
}

fn is_a_models(diagnosis: &Diagnosis) -> bool {
    matches!(diagnosis.origin, Origin::Model { .. })
}

/// What the explanation says of the cause beyond the headline, which the title has already given.
fn detail(diagnosis: &Diagnosis) -> Option<String> {
    let cause = diagnosis.cause.trim_end_matches('.');
    let beyond = diagnosis.headline.get(1..).and_then(|headline| cause.split_once(headline)).map_or(cause, |it| it.1);
    Some(beyond.trim_start_matches([';', ' ']).to_owned()).filter(|beyond| !beyond.is_empty())
}

fn next_moves(record: &Record, diagnosis: &Diagnosis) -> Vec<String> {
    let run = record.arguments();
    let advice = |sentence: &str| {
        let mut characters = sentence.trim_end_matches('.').chars();
        characters.next().map(|first| first.to_lowercase().chain(characters).collect::<String>())
    };
    let mut moves = Vec::new();
    if diagnosis.basis == Basis::Guess {
        moves.push(format!("ask a model why: trajlint investigate {run}"));
        if diagnosis.unclear {
            return moves;
        }
    } else {
        moves.extend(advice(&diagnosis.immediate_fix));
    }
    match diagnosis.decisive() {
        Some(step) if diagnosis.blame == Blame::Agent => {
            let is_default = !record.across_runs && record.diagnoses.iter().find_map(Diagnosis::decisive) == Some(step);
            let at = if is_default { String::new() } else { format!(" --step {step}") };
            moves.push(format!("fork before step {step}: trajlint fix {run}{at} --apply fork"));
        }
        _ => moves.extend(advice(&diagnosis.long_term_fix)),
    }
    moves
}

fn of_finding(finding: &Finding) -> Message<'_> {
    let causes: Vec<_> = finding.causes.iter().map(|step| format!("step {step}")).collect();
    Message {
        severity: finding.severity,
        rule: Some(&finding.rule),
        title: with_step(finding),
        location: &finding.location,
        quote: finding.evidence.first().filter(|evidence| !finding.message.contains(&evidence.quote)),
        notes: (!causes.is_empty()).then(|| format!("goes back to {}", causes.join(", "))).into_iter().collect(),
        help: Vec::new(),
    }
}

fn of_incident<'a>(record: &Record, incident: &'a Incident) -> Message<'a> {
    let caused_by = |cause: &Cause| {
        let claim = if cause.shown { "caused by" } else { "likely caused by" };
        let (file, line) = (short_name(record.file_of(&cause.location)), cause.location.line);
        format!("{claim} step {} ({file}:{line}), which {}", cause.step, cause.why)
    };
    let others = incident.other_causes.iter().take(MOST_OTHER_CAUSES);
    let others = others.map(|cause| format!("another error was {}", caused_by(cause)));
    Message {
        severity: Severity::Hint,
        rule: Some(incident.kind.name()),
        title: incident
            .step
            .map_or_else(|| incident.message.clone(), |step| format!("step {step}: {}", incident.message)),
        location: &incident.location,
        quote: None,
        notes: incident.cause.iter().map(caused_by).chain(others).chain([incident.fate.clone()]).collect(),
        help: Vec::new(),
    }
}

fn short_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Message<'_> {
    fn render(&self, record: &Record, colour: bool) -> String {
        let paint = |hue: Option<AnsiColor>, text: &str| {
            let style = if colour { Style::new().bold().fg_color(hue.map(Into::into)) } else { Style::new() };
            format!("{style}{}{style:#}", inert(text))
        };
        let margin = |sign: &str, text: &str| format!("{} {}", paint(Some(AnsiColor::Blue), sign), inert(text));
        let hue = match self.severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Hint => AnsiColor::Green,
        };
        let label =
            format!("{}{}", self.severity.name(), self.rule.map(|rule| format!("[{rule}]")).unwrap_or_default());
        let Location { line, column, .. } = *self.location;
        let column = if column > 1 { format!(":{column}") } else { String::new() };
        let mut lines = vec![
            format!("{}: {}", paint(Some(hue), &label), paint(None, &self.title)),
            margin("  -->", &format!("{}:{line}{column}", record.file_of(self.location))),
        ];
        if let Some(quote) = self.quote {
            lines.push(margin("   | ", &quote.quote));
            lines.extend((!self.notes.is_empty()).then(|| paint(Some(AnsiColor::Blue), "   |")));
        }
        lines.extend(self.notes.iter().map(|note| margin("   =", note)));
        lines.extend(self.help.iter().map(|help| format!("{}: {}", paint(Some(AnsiColor::Cyan), "help"), inert(help))));
        lines.join("\n") + "\n\n"
    }
}
