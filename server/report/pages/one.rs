//! The page of one run.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use trajlint_analysis::heading::Heading;
use trajlint_analysis::secrets::Redactor;
use trajlint_analysis::{Analysis, Settings};
use trajlint_model::{Basis, Blame, LinkRole, Outcome, Severity, Trace};

use super::plain::{category, severity_tone};
use crate::cost::Spending;
use crate::document::{Block, Document, Figure, Line, Passage, Section, Tone};
use crate::reading::Reading;
use crate::record::{Diagnosis, Record};
use crate::survey::Standing;
use crate::words::{capitalised, chance, code, compact, counted, dollars, duration, sentence, url_encoded};

const HASH_BYTES: usize = 6;

/// What only the log can give, and a saved record cannot.
pub struct Log {
    reading: Arc<Reading>,
    title: String,
    /// Also where the log has only the tokens to work it out from.
    price: Option<String>,
    /// The kind and title of each fix on offer.
    pub fixes: Vec<(&'static str, String)>,
}

impl Log {
    /// `record` is of `analysis`, and already redacted if there is a `redactor`.
    pub fn new(trace: &Trace, analysis: &Analysis, record: &Record, redactor: Option<&Redactor>) -> Self {
        // A secret has to go before its text is split or cut, since half of one is no longer recognised.
        let shown = redactor.map_or_else(
            || analysis.clone(),
            |redactor| {
                let runs = vec![Arc::new(redactor.run(analysis.run()))];
                let copy =
                    Trace { runs, damage: Vec::new(), format: trace.format.clone(), sources: trace.sources.clone() };
                Analysis::new(&copy, 0, &Settings::default())
            },
        );
        Self {
            title: Heading::of(shown.run()).title,
            price: Spending::of_run(shown.run()).price(),
            reading: Arc::new(Reading::new(record, analysis, shown)),
            fixes: Vec::new(),
        }
    }

    fn section(&self, id: &'static str, title: &str, note: &str, passage: Passage) -> Option<Section> {
        Section::new(id, title, note, [Block::Run(self.reading.clone(), passage)])
    }
}

/// The whole run.
pub fn one(record: &Record, log: Option<&Log>, is_redacted: bool) -> Document {
    let transcript = log.and_then(|log| log.section("transcript", "Transcript", "", Passage::Transcript));
    let mut sections = diagnosis(record, log);
    if let Some(log) = log.filter(|log| log.reading.has_several_requests()) {
        sections.extend(log.section("requests", "Requests", "", Passage::Requests).map(|it| it.in_menu("Requests")));
    }
    sections.extend(account(record, log));
    sections.extend(transcript.map(|section| section.in_menu("Transcript")));
    Document { has_steps: log.is_some(), footer: super::footer(is_redacted), ..page(record, log, sections) }
}

/// For a report on many runs: of the steps, only the chain's. The rest is in a file of its own in `folder`.
pub fn excerpt(record: &Record, log: &Log, folder: &str) -> Document {
    let mut sections = diagnosis(record, Some(log));
    if log.reading.has_excerpt() {
        sections.extend(log.section("steps", "The steps that matter", "", Passage::Chain));
    }
    sections.extend(account(record, Some(log)));
    let whole_run = Some(url_encoded(&format!("{folder}/{}", file_name(record))));
    Document { has_steps: true, whole_run, ..page(record, Some(log), sections) }
}

/// For the page of the whole run. It stays the same while the log stays where it is.
pub fn file_name(record: &Record) -> String {
    const LONGEST_STEM: usize = 48;
    let name = record.task.as_deref().or_else(|| std::path::Path::new(&record.file).file_stem()?.to_str());
    let is_safe = |character: &char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    let stem: String = name.unwrap_or_default().chars().filter(is_safe).take(LONGEST_STEM).collect();
    let hash = Sha256::digest(format!("{} {}", record.file, record.run));
    let hash: String = hash[..HASH_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{stem}-{hash}.html")
}

/// Whether [`file_name`] could have made it.
pub fn is_file_name(name: &str) -> bool {
    let hash = name.strip_suffix(".html").and_then(|stem| stem.rsplit_once('-'));
    hash.is_some_and(|(_, hash)| hash.len() == 2 * HASH_BYTES && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn page(record: &Record, log: Option<&Log>, sections: Vec<Section>) -> Document {
    let names = [record.task.as_deref(), record.model.as_deref(), record.agent.as_deref(), Some(&record.file)];
    let own_title = log.map(|log| log.title.clone()).filter(|title| !title.is_empty());
    let (title, tone) = match (record.diagnoses.first(), record.outcome) {
        (Some(diagnosis), _) => (capitalised(&diagnosis.headline), severity_tone(diagnosis.severity)),
        (None, Outcome::Passed) => (calm_title(record), Tone::Good),
        (None, Outcome::Failed) => (calm_title(record), Tone::Muted),
        (None, Outcome::Unknown) => (own_title.unwrap_or_else(|| calm_title(record)), Tone::Faint),
    };
    Document {
        kicker: claim(record),
        title,
        subtitle: names.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        tone,
        stats: stats(record, log),
        sections,
        ..Document::default()
    }
}

/// Why it failed and what to do, with the task and the failed tests beside them.
fn diagnosis(record: &Record, log: Option<&Log>) -> Vec<Section> {
    let verdicts = record.diagnoses.iter().map(|it| verdict(record, it, log.is_some()));
    let mut ours =
        Vec::from_iter(Section::new("verdict", "What happened", "", verdicts).map(|it| it.in_menu("Verdict")));
    let mut theirs = Vec::new();
    if let Some(log) = log.filter(|_| record.outcome == Outcome::Failed || !record.diagnoses.is_empty()) {
        let episode = record.diagnoses.first().and_then(|diagnosis| diagnosis.episode);
        if !log.reading.task(episode).is_empty() {
            theirs.extend(log.section("task", "The task", "", Passage::Task(episode)));
        }
        if !log.reading.failed_tests().is_empty() {
            theirs.extend(log.section("tests", "What the verifier found", "", Passage::FailedTests));
        }
    }
    let are_halves = !theirs.is_empty();
    // A task alone would leave its column half empty.
    let shorter = if theirs.len() == 1 { &mut theirs } else { &mut ours };
    shorter.extend(Section::new("fixes", "What to do", "", [fixes(record, log)]));
    let place = |(index, section): (usize, Section)| match index {
        0 if are_halves => section.half(),
        0 => section,
        _ => section.under(),
    };
    let ours = ours.into_iter().enumerate().map(place);
    ours.chain(theirs.into_iter().enumerate().map(place)).collect()
}

fn account(record: &Record, log: Option<&Log>) -> impl Iterator<Item = Section> {
    let flow_note = "Time runs downwards. Each numbered box is one step: one turn of the agent, with its results.";
    let chains = record.diagnoses.iter().map(|it| chain(record, it));
    let evidence = Section::new("chain", "The evidence", "From cause to symptom, in the log's own words.", chains);
    let assessment = Section::new("assessment", "Strengths and weaknesses", "", [assessment(record)]);
    // The steps themselves are better evidence, so with a log these give way to them.
    let aside = |section: Section| if log.is_some() { section.folded() } else { section };
    let sections = [
        Section::new("flow", "How the run went", flow_note, [Block::Flow(record.details.flow.clone())])
            .map(|it| it.in_menu("Flow")),
        Section::new("findings", "Findings", "", [findings(record)]).map(|it| it.in_menu("Findings")),
        evidence.map(aside),
        assessment.map(aside),
    ];
    sections.into_iter().flatten()
}

/// The verdict's title up to its headline, such as "Likely cause at step 9 of 41".
pub(super) fn claim(record: &Record) -> String {
    let claim = record.diagnoses.first().and_then(|diagnosis| diagnosis.title.split(": ").next());
    if claim.is_none() && record.outcome == Outcome::Unknown && !record.incidents.is_empty() {
        let repaired = record.incidents.iter().filter(|incident| incident.repaired.is_some()).count();
        return format!("{}, {repaired} repaired", counted(record.incidents.len(), "incident"));
    }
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

fn stats(record: &Record, log: Option<&Log>) -> Vec<Figure> {
    let (effort, details) = (record.effort(), &record.details);
    let price = log.and_then(|log| log.price.clone()).filter(|_| !details.partial_usage);
    let stats = [
        (record.outcome != Outcome::Unknown).then(|| (capitalised(record.outcome.name()), "outcome")),
        record.diagnoses.first().map(|diagnosis| (capitalised(diagnosis.basis.name()), "basis of the diagnosis")),
        Some((record.steps.to_string(), "steps")),
        (details.targets > 0)
            .then(|| (format!("{} of {}", details.targets_passed, details.targets), "target tests pass")),
        (effort.tokens > 0).then(|| (compact(effort.tokens), "tokens")),
        effort.cost_usd.map(dollars).or(price).map(|price| (price, "cost")),
        record.duration_ms.map(|milliseconds| (duration(milliseconds), "time")),
    ];
    stats.into_iter().flatten().map(|(value, label)| Figure::new(value, label)).collect()
}

fn filled(lines: impl IntoIterator<Item = Line>) -> Block {
    Block::Lines(lines.into_iter().filter(|line| !line.text.is_empty()).collect())
}

fn verdict(record: &Record, diagnosis: &Diagnosis, has_task: bool) -> Block {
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
    let label = if diagnosis.basis == Basis::Guess { "The best guess" } else { "What went wrong" };
    let is_only = record.diagnoses.len() == 1;
    let lines = [
        match (is_only, has_task) {
            (false, _) => Line::new("Verdict", sentence(&diagnosis.title)),
            (true, false) => Line::new("The request", &record.request),
            (true, true) => Line::default(),
        },
        Line { tone: severity_tone(diagnosis.severity), ..Line::new(label, &diagnosis.cause) },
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
