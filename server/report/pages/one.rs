//! The page of one run.

use trajlint_analysis::Analysis;
use trajlint_model::{Basis, Blame, LinkRole, Outcome, Severity, Trace};

use super::plain::{category, severity_tone};
use super::turns::turns;
use crate::document::{Block, Document, Figure, Line, Section, Tone};
use crate::record::{Diagnosis, Record};
use crate::survey::{Run, Standing};
use crate::words::{capitalised, chance, code, compact, counted, dollars, duration, sentence};

/// What only the log can give, and a saved record cannot.
pub struct Log<'a> {
    pub trace: &'a Trace,
    pub analysis: &'a Analysis,
    /// The kind and title of each fix on offer.
    pub fixes: Vec<(&'static str, String)>,
}

pub fn one(run: &Run, log: Option<&Log>, is_redacted: bool) -> Document {
    let record = &run.record;
    let first = record.diagnoses.first();
    let transcript = log.map(|log| Block::Transcript(turns(log, is_redacted)));
    let flow_note = "Time runs downwards. Each numbered box is one step: one turn of the agent, with its results.";
    let sections = [
        Section::new("verdict", "What happened", "", record.diagnoses.iter().map(|it| verdict(record, it)))
            .map(|it| it.in_menu("Verdict")),
        Section::new("flow", "How the run went", flow_note, [Block::Flow(record.details.flow.clone())])
            .map(|it| it.in_menu("Flow")),
        Section::new("fixes", "What to do", "", [fixes(record, log)]).map(|it| it.in_menu("Fixes")),
        Section::new(
            "chain",
            "The evidence",
            "From cause to symptom, in the log's own words.",
            record.diagnoses.iter().map(|it| chain(record, it)),
        )
        .map(|it| it.in_menu("Evidence")),
        Section::new("findings", "Findings", "", [findings(record)]).map(|it| it.in_menu("Findings")),
        Section::new("assessment", "Strengths and weaknesses", "", [assessment(record)]),
        Section::new("transcript", "Transcript", "Long output is shortened.", transcript)
            .map(|it| it.in_menu("Transcript")),
    ];
    let names = [record.task.as_deref(), record.model.as_deref(), record.agent.as_deref(), Some(&record.file)];
    Document {
        kicker: claim(record),
        title: first.map_or_else(|| calm_title(record), |diagnosis| capitalised(&diagnosis.headline)),
        subtitle: names.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        tone: first.map_or(run.standing().tone(), |diagnosis| severity_tone(diagnosis.severity)),
        stats: stats(record),
        sections: sections.into_iter().flatten().collect(),
        footer: super::footer(is_redacted),
        ..Document::default()
    }
}

/// The verdict's title up to its headline, such as "Likely cause at step 9 of 41".
pub(super) fn claim(record: &Record) -> String {
    let claim = record.diagnoses.first().and_then(|diagnosis| diagnosis.title.split(": ").next());
    capitalised(claim.unwrap_or("no failure found"))
}

fn calm_title(record: &Record) -> String {
    match record.outcome {
        Outcome::Passed => "The run passed",
        Outcome::Failed => "The run failed, and its log does not show why",
        Outcome::Unknown => "Nothing in the log shows a failure",
    }
    .to_owned()
}

fn stats(record: &Record) -> Vec<Figure> {
    let effort = record.effort();
    let stats = [
        Some((capitalised(record.outcome.name()), "outcome")),
        record.diagnoses.first().map(|diagnosis| (capitalised(diagnosis.basis.name()), "basis of the diagnosis")),
        Some((record.steps.to_string(), "steps")),
        Some((format!("{}/100", record.details.completion), "completion")),
        (effort.tokens > 0).then(|| (compact(effort.tokens), "tokens")),
        effort.cost_usd.map(|cost| (dollars(cost), "cost")),
        record.duration_ms.map(|milliseconds| (duration(milliseconds), "time")),
    ];
    stats.into_iter().flatten().map(|(value, label)| Figure::new(value, label)).collect()
}

fn filled(lines: impl IntoIterator<Item = Line>) -> Block {
    Block::Lines(lines.into_iter().filter(|line| !line.text.is_empty()).collect())
}

fn verdict(record: &Record, diagnosis: &Diagnosis) -> Block {
    let fault = match diagnosis.blame {
        _ if diagnosis.basis == Basis::Guess => {
            "the log does not show it, so what is named here is only a guess".to_owned()
        }
        Blame::Agent => format!("the agent's: {} ({})", category(diagnosis.category), diagnosis.category.name()),
        blame => format!("not the agent's: {}", Standing::Blamed(blame).meaning()),
    };
    let others = diagnosis.runners_up().map(|other| {
        let reason = other.reasons.first().map(|reason| format!(": {reason}")).unwrap_or_default();
        Line::new("Also possible", format!("Step {} ({}){reason}.", other.step, chance(other.score)))
    });
    let mechanism = diagnosis.explanation.strip_prefix(&diagnosis.cause).unwrap_or_default().trim();
    let is_only = record.diagnoses.len() == 1;
    let lines = [
        if is_only {
            Line::new("The request", &record.request)
        } else {
            Line::new("Verdict", sentence(&diagnosis.title))
        },
        Line { tone: severity_tone(diagnosis.severity), ..Line::new("What went wrong", &diagnosis.cause) },
        Line::new("What it led to", mechanism),
        Line::new("Whose fault", sentence(&fault)),
        Line::new("What would have helped", &diagnosis.counterfactual),
    ];
    filled(lines.into_iter().chain(others))
}

fn fixes(record: &Record, log: Option<&Log>) -> Block {
    let command =
        |label: &str, text: &str, verbatim| Line { verbatim, ..Line::new(capitalised(label), sentence(text)) };
    let advice = match record.diagnoses.first() {
        None => Vec::new(),
        Some(diagnosis) if diagnosis.basis == Basis::Guess => {
            vec![command("investigate", "ask a model why", format!("trajlint investigate {}", record.arguments()))]
        }
        Some(diagnosis) => {
            vec![Line::new("In this run", &diagnosis.immediate_fix), Line::new("From now on", &diagnosis.long_term_fix)]
        }
    };
    let mut offers: Vec<_> = log.iter().flat_map(|log| &log.fixes).collect();
    offers.dedup_by_key(|(kind, _)| kind);
    let offers = offers
        .into_iter()
        .map(|(kind, title)| command(kind, title, format!("trajlint fix {} --apply {kind}", record.arguments())));
    filled(advice.into_iter().chain(offers))
}

fn chain(record: &Record, diagnosis: &Diagnosis) -> Block {
    let mut places = std::collections::HashSet::new();
    filled(diagnosis.chain.iter().filter_map(|link| {
        let quote = link.evidence.as_ref().filter(|it| places.insert((&it.location.file, it.location.offset)))?;
        let (label, tone) = match link.role {
            LinkRole::Context => ("Before", Tone::Plain),
            LinkRole::Cause => ("Cause", severity_tone(diagnosis.severity)),
            LinkRole::Effect => ("Effect", Tone::Plain),
            LinkRole::Symptom => ("Symptom", Tone::Plain),
        };
        let file = std::path::Path::new(record.file_of(&quote.location)).file_name().unwrap_or_default().display();
        let place = link.step.map(|step| format!("Step {step}, ")).unwrap_or_default();
        let text = format!("{place}{} line {}", code(&file.to_string()), quote.location.line);
        Some(Line { tone, verbatim: quote.quote.clone(), ..Line::new(label, text) })
    }))
}

fn findings(record: &Record) -> Block {
    filled(record.findings.iter().filter(|finding| finding.severity > Severity::Hint).map(|finding| {
        let step = finding.step.map(|step| format!(", step {step}")).unwrap_or_default();
        let text = format!("{} {}", sentence(&finding.message), code(&finding.rule));
        Line { tone: severity_tone(finding.severity), ..Line::new(capitalised(finding.severity.name()) + &step, text) }
    }))
}

fn assessment(record: &Record) -> Block {
    let details = &record.details;
    let list = |clauses: &[String]| clauses.iter().map(|clause| sentence(clause)).collect::<Vec<_>>().join(" ");
    let idle = details.unuseful.steps;
    let waste =
        if idle > 0 { format!("{} of {} added nothing.", idle, counted(record.steps, "step")) } else { String::new() };
    filled([
        Line::new("Did well", list(&details.strengths)),
        Line::new("Did badly", list(&details.weaknesses)),
        Line::new("Waste", waste),
    ])
}
