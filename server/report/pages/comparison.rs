//! Setting models, agents or folders side by side.

use super::tables::{recorded_tokens, tokens, whole};
use crate::document::{Block, Cell, Section, Tone};
use crate::survey::{Group, Key, Survey, gathered, largest_first};
use crate::words::{counted, dollars, percent};

const WAYS: [(&str, &str, Key); 3] = [
    ("folders", "Folder", |run| run.setup.as_deref()),
    ("models", "Model", |run| run.record.model.as_deref()),
    ("agents", "Agent", |run| run.record.agent.as_deref()),
];

/// A table for each way that divides the runs differently, and whether its groups tried the same tasks.
pub fn comparisons(survey: &Survey) -> Vec<(Section, bool)> {
    let members = |groups: &[Group]| {
        let members = groups.iter().map(|group| group.runs.iter().map(|run| run.number).collect::<Vec<_>>());
        members.collect::<std::collections::BTreeSet<_>>()
    };
    let ways = WAYS.map(|(id, noun, key)| (members(&survey.groups(key)), (id, noun, key)));
    let varying: Vec<_> = ways.iter().filter(|(division, _)| !division.is_empty()).map(|(_, way)| way.2).collect();
    let mut sections = Vec::new();
    for (at, (division, (id, noun, key))) in ways.iter().enumerate() {
        if ways[..at].iter().any(|(earlier, _)| earlier == division) {
            continue;
        }
        let alike = ways.iter().filter(|(other, _)| other == division);
        let title = format!("By {}", alike.map(|(_, way)| way.1.to_lowercase()).collect::<Vec<_>>().join(" and "));
        let groups = survey.groups(*key);
        let columns =
            [noun, "Pass rate", "95% interval", "On shared tasks", "Steps", "Tokens", "Cost", "Commonest cause"];
        let note = format!(
            "{}Steps, tokens and cost are medians, given where most runs record them.",
            lead(&groups).unwrap_or_default()
        );
        let table = Block::table(&columns, groups.iter().map(|group| row(group, &varying)));
        let section = Section::new(id, &title, note, [table])
            .map(|it| it.in_menu(if sections.is_empty() { "Comparison" } else { "" }));
        sections.extend(section.map(|section| (section, !groups[0].has_own_tasks)));
    }
    sections
}

fn lead(groups: &[Group]) -> Option<String> {
    let [best, next, ..] = groups else { return None };
    if best.has_own_tasks {
        return Some("No task was tried by all, so the pass rates do not rank them. ".to_owned());
    }
    if let Some((rate, tasks)) = best.on_shared_tasks {
        let (name, tasks) = (crate::words::code(best.name), counted(tasks, "task"));
        if rate == next.comparable_rate() {
            return Some(format!("None leads on the {tasks} that all tried. "));
        }
        return Some(format!("{name} passes most often on the {tasks} that all tried. "));
    }
    let caveat = if best.interval().0 > next.interval().1 { "" } else { ", but its interval overlaps the next one's" };
    (next.judged > 0 && best.pass_rate() > next.pass_rate())
        .then(|| format!("{} passes most often{caveat}. ", crate::words::code(best.name)))
}

fn sole_value<'a>(group: &Group<'a>, key: Key) -> Option<&'a str> {
    let value = key(group.runs[0]);
    value.filter(|_| group.runs.iter().all(|run| key(run) == value))
}

fn row(group: &Group, others: &[Key]) -> Vec<Cell> {
    let (low, high) = group.interval();
    let rate = Cell::bar(percent(group.pass_rate()), group.pass_rate(), Tone::Good);
    let judged = |cell: Cell| if group.judged > 0 { cell } else { Cell::default() };
    let modes = largest_first(gathered(
        group.runs.iter().filter_map(|run| Some((run.cause().and(run.patterns().next())?, run))),
    ));
    let shared =
        group.on_shared_tasks.map(|(rate, tasks)| Cell::number(rate, percent).with_aside(counted(tasks, "task")));
    let also = others.iter().filter_map(|&key| sole_value(group, key)).filter(|name| *name != group.name);
    let also: Vec<_> = also.collect();
    vec![
        Cell::text(group.name).with_aside(also.join(" · ")),
        judged(rate.with_aside(format!("{} of {}", group.passed, group.judged))),
        judged(Cell::number(low, |_| format!("{:.0}–{:.0}%", 100.0 * low, 100.0 * high))),
        shared.unwrap_or_default(),
        Cell::number(group.median(|effort| Some(effort.steps as f64)), whole),
        Cell::number(group.median(recorded_tokens), tokens),
        Cell::number(group.median(|effort| effort.cost_usd), dollars),
        modes.first().map(|(mode, runs)| Cell::text(*mode).with_aside(counted(runs.len(), "run"))).unwrap_or_default(),
    ]
}
