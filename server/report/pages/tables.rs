//! The figures of the report on many runs.

use trajlint_analysis::rules;
use trajlint_model::Blame;

use super::plain;
use crate::document::{Bar, Block, Cell, Citation, RowKeys, Section, Table, Tone};
use crate::record::Effort;
use crate::survey::{Run, Survey, gathered, largest_first};
use crate::words::{capitalised, compact, counted, dollars, percent, share};

pub fn whole(number: f64) -> String {
    format!("{number:.0}")
}

pub fn tokens(number: f64) -> String {
    compact(number as u64)
}

pub fn recorded_tokens(effort: Effort) -> Option<f64> {
    (effort.tokens > 0).then_some(effort.tokens as f64)
}

/// Empty where there is no whole.
fn portion(part: usize, whole: usize, tone: Tone) -> Cell {
    let cell = Cell::bar(part.to_string(), share(part, whole), tone).with_aside(percent(share(part, whole)));
    if whole == 0 { Cell::default() } else { cell }
}

pub fn blame(survey: &Survey) -> Option<Section> {
    let failed = survey.count(Run::failed);
    let rows = largest_first(survey.by(|run| run.failed().then(|| run.standing()))).into_iter().map(|(it, runs)| {
        vec![Cell::text(capitalised(it.name())).with_aside(it.meaning()), portion(runs.len(), failed, it.tone())]
    });
    let note = format!("Of {}.", counted(failed, "failed run"));
    Section::new("blame", "Whose fault", note, [Block::table(&["Blame", "Runs"], rows)])
        .map(|it| it.half().in_menu("Causes"))
}

pub fn categories(survey: &Survey) -> Option<Section> {
    let groups =
        largest_first(survey.by(|run| run.cause().filter(|it| it.blame == Blame::Agent).map(|it| it.category)));
    let all = groups.iter().map(|(_, runs)| runs.len()).sum();
    let rows = groups.into_iter().map(|(it, runs)| {
        vec![Cell::text(capitalised(it.name())).with_aside(plain::category(it)), portion(runs.len(), all, Tone::Bad)]
    });
    let note = format!("Of {} blamed on the agent.", counted(all, "run"));
    Section::new("categories", "What kind of mistake", note, [Block::table(&["Category", "Runs"], rows)])
        .map(Section::half)
}

/// Eleven bars for values from 0 to 1: ten tenths, and the full score alone.
fn histogram(values: impl Iterator<Item = f64>, label: fn(usize) -> String) -> Block {
    let tenths = gathered(values.map(|value| (((value * 10.0 + 1e-9) as usize).min(10), ())));
    let bar = |tenth| Bar {
        label: label(tenth),
        count: tenths.get(&tenth).map_or(0, Vec::len),
        tone: if tenth == 10 { Tone::Good } else { Tone::Plain },
    };
    Block::Histogram((0..=10).map(bar).collect())
}

pub fn scores(survey: &Survey) -> Option<Section> {
    // Without the verifier's list of tests, the score would rest on nothing but the agent's own activity.
    let has_tests = |run: &Run| run.record.details.targets > 0;
    if survey.count(|run| has_tests(run) && run.failed()) * 2 <= survey.count(Run::failed) {
        return None;
    }
    let scored = survey.runs.iter().filter(|run| has_tests(run) || run.passed());
    let scores = scored.map(|run| f64::from(run.record.details.completion) / 100.0);
    let note = "Completion: 10 points each for looking, changing, checking and finishing, up to 50 for the tests; a pass is 100.";
    Section::new("scores", "How far the runs got", note, [histogram(scores, |tenth| (10 * tenth).to_string())])
        .map(Section::half)
}

/// Only where the verifier gives partial credit; otherwise the pass rate says it all.
pub fn rewards(survey: &Survey) -> Option<Section> {
    let rewards = || survey.runs.iter().filter_map(|run| run.record.score);
    let is_graded = rewards().any(|it| it.fract() != 0.0) && rewards().all(|it| (0.0..=1.0).contains(&it));
    let bars = is_graded.then(|| histogram(rewards(), |tenth| format!("{:.1}", tenth as f64 / 10.0)));
    Section::new("rewards", "The verifier's scores", "Runs by reward, rounded down.", bars).map(Section::half)
}

pub fn waste(survey: &Survey) -> Option<Section> {
    let sum = |of: fn(&Run) -> Effort| survey.runs.iter().map(of).sum::<Effort>();
    let all = sum(|run| run.record.own_effort());
    let parts = [
        ("All runs", all),
        ("Failed runs", sum(|run| if run.failed() { run.record.own_effort() } else { Effort::default() })),
        ("From the cause on", sum(|run| run.record.details.after_cause)),
        ("Refused, corrupted or repeated", sum(|run| run.record.details.unuseful)),
    ];
    let rows = parts.into_iter().filter(|(_, effort)| effort.steps > 0).map(|(name, effort)| {
        let steps = Cell::number(effort.steps as f64, whole).with_aside(percent(share(effort.steps, all.steps)));
        vec![
            Cell::text(name),
            steps,
            Cell::number(recorded_tokens(effort), tokens),
            Cell::number(effort.cost_usd, dollars),
        ]
    });
    let note =
        "The last two rows lie within failed runs and overlap. Their tokens and cost are shares of each run's totals.";
    Section::new("waste", "What was wasted", note, [Block::table(&["Spent on", "Steps", "Tokens", "Cost"], rows)])
        .map(Section::half)
}

pub fn rules(survey: &Survey) -> Option<Section> {
    // A finding can be the very reason that a run with no verdict counts as failed, so those stay out of the ratio.
    let tests: [fn(&Run) -> bool; 3] = [|run| run.has_verdict() && run.failed(), Run::passed, |run| !run.has_verdict()];
    let [failed, passed, unjudged] = tests.map(|test| survey.count(test));
    let rows = survey.warnings().into_iter().map(|(rule, runs)| {
        let [in_failed, in_passed, in_unjudged] = tests.map(|test| runs.iter().filter(|run| test(run)).count());
        let ratio = (failed > 0 && in_passed > 0).then(|| share(in_failed, failed) / share(in_passed, passed));
        let only = in_failed > 0 && in_passed == 0 && passed > 0;
        vec![
            Cell::text(rule).with_aside(rules::rule(rule).map_or("", |rule| rule.summary)),
            portion(in_failed, failed, Tone::Bad),
            portion(in_passed, passed, Tone::Good),
            portion(in_unjudged, unjudged, Tone::Muted),
            if only {
                Cell::number(1e9, |_| "only there".to_owned())
            } else {
                Cell::number(ratio, |it| format!("{it:.1}×"))
            },
        ]
    });
    let columns = [
        "Rule",
        &format!("In {failed} failed"),
        &format!("In {passed} passed"),
        &format!("In {unjudged} with no verdict"),
        "Commoner in failed",
    ];
    let note = "Runs in which each rule warns. One that is as common in passed runs is a habit, not a cause.";
    Section::new("rules", "Rules in failed and in passed runs", note, [Block::table(&columns, rows)])
        .map(|it| it.in_menu("Rules"))
}

pub fn runs(survey: &Survey) -> Option<Section> {
    let has_setups = survey.runs.iter().any(|run| run.setup.is_some());
    let has_models = !has_setups && survey.by(|run| run.record.model.as_ref()).len() > 1;
    let rows = survey.runs.iter().map(|run| {
        let record = &run.record;
        let cause = match (run.cause(), run.guess()) {
            (Some(cause), _) => cause.headline.clone(),
            (None, Some(guess)) if !guess.unclear => format!("a guess: {}", guess.headline),
            _ => String::new(),
        };
        let step = run.cause().and_then(|cause| cause.decisive());
        let step_cell = Cell::number(step.map(|step| step.number() as f64), whole);
        vec![
            Cell { run: Some(run.into()), ..Cell::text(&run.name) },
            Cell { tone: run.standing().tone(), ..Cell::text(run.standing().name()) },
            Cell::text(run.cause().map_or("", |cause| &cause.mode)),
            Cell::text(run.setup.clone().unwrap_or_default()),
            Cell::text(record.model.clone().filter(|_| has_models).unwrap_or_default()),
            Cell::text(cause).with_aside(run.patterns().collect::<Vec<_>>().join(", ")),
            Cell { run: step.map(|_| Citation { step, ..run.into() }), ..step_cell },
            Cell::number(record.steps as f64, whole),
            Cell::number(record.effort().cost_usd, dollars),
        ]
    });
    let mut table = Table::new(&["Run", "Blame", "Mode", "Folder", "Model", "Cause", "At step", "Steps", "Cost"], rows);
    table.keys = survey.runs.iter().map(keys).collect();
    Section::new("runs", "All runs", "", [Block::Table(table)]).map(|section| section.in_menu("Runs"))
}

fn keys(run: &Run) -> RowKeys {
    let (record, cause) = (&run.record, run.cause());
    let erring = record.diagnoses.first().and_then(|diagnosis| diagnosis.candidates.first());
    let filters = [
        ("outcome", Some(record.outcome.name())),
        ("blame", run.failed().then(|| run.standing().name())),
        ("mode", cause.map(|cause| cause.mode.as_str())),
        ("category", cause.map(|cause| cause.category.name())),
        // A lone agent has no name to choose by.
        ("agent", erring.map(|candidate| candidate.agent.as_str()).filter(|&name| name != "main")),
        ("folder", run.setup.as_deref()),
        ("model", record.model.as_deref()),
    ];
    let errors = record.incidents.iter().map(|incident| incident.message.as_str());
    let words: Vec<_> = record.details.failed_tests.iter().map(String::as_str).chain(errors).collect();
    RowKeys {
        filters: filters.map(|(name, value)| (name, value.unwrap_or_default().to_owned())).into(),
        words: words.join(" "),
    }
}
