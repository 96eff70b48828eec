//! A comparison for an editor. It has the form of a diff from A to B, so it fits a narrow pane and any editor colours it.

use std::collections::BTreeMap;

use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_analysis::workspace::NetDiff;
use trajlint_model::{StepId, one_line, steers_display};

use super::{Cell, Comparison, Row, Side};
use crate::past;
use crate::words::counted;

const NAMES: [&str; 2] = ["A", "B"];
const SIGNS: [char; 2] = ['-', '+'];

#[derive(Default)]
pub struct Document {
    pub lines: Vec<String>,
    /// By line: the run that it speaks of, 0 or 1, and the step if it names one.
    pub links: BTreeMap<usize, (usize, Option<StepId>)>,
}

/// What one run did to the files, in all.
pub struct NetChanges {
    caveat: Option<String>,
    /// By the file's name.
    patches: BTreeMap<String, String>,
}

impl NetChanges {
    pub fn new(analysis: &Analysis, diff: &NetDiff) -> Self {
        let redactor = Redactor::of(analysis.run());
        let patches = diff.files.iter().map(|file| {
            let name = redactor.redact(&analysis.facts().files[file.file].name).into_owned();
            (name, redactor.redact(&past::file_patch(analysis, file)).into_owned())
        });
        Self { caveat: past::caveat(diff), patches: patches.filter(|(_, patch)| !patch.is_empty()).collect() }
    }
}

impl Comparison {
    pub fn document(&self, changes: &[NetChanges; 2]) -> Document {
        let mut document = Document::default();
        for (run, side) in [&self.a, &self.b].into_iter().enumerate() {
            document.side(run, side);
        }
        if !self.is_same_task {
            document.line("These runs seem to be of different tasks.");
        }
        document.line(&self.parting_sentence());
        let partings = [self.a.parting_step, self.b.parting_step];
        let parts = |(run, cell): &(usize, &Cell)| partings[*run] == Some(cell.step);
        for (run, cell) in self.steps.iter().flat_map(cells).filter(parts) {
            document.cell(run, cell);
        }
        document.heading("Steps of A and of B: - only in A, + only in B, ! in both but not alike");
        let first = self.steps.iter().position(|row| cells(row).any(|cell| parts(&cell)));
        for (index, row) in self.steps.iter().enumerate() {
            if first == Some(index) {
                document.line("@@ the runs part here @@");
            }
            document.row(row);
        }
        document.net_changes(changes);
        document
    }
}

/// Each with its run.
fn cells(row: &Row) -> impl Iterator<Item = (usize, &Cell)> {
    [&row.a, &row.b].into_iter().enumerate().filter_map(|(run, cell)| Some((run, cell.as_ref()?)))
}

impl Document {
    fn line(&mut self, text: &str) {
        self.lines.push(text.replace(|character| character != '\t' && steers_display(character), ""));
    }

    fn linked(&mut self, text: &str, run: usize, step: Option<StepId>) {
        self.links.insert(self.lines.len(), (run, step));
        self.line(text);
    }

    fn heading(&mut self, text: &str) {
        self.line("");
        self.line(&format!("@@ {} @@", one_line(text, 200)));
    }

    fn side(&mut self, run: usize, side: &Side) {
        self.linked(&format!("{} {}: {}", SIGNS[run], NAMES[run], side.file), run, None);
        let cost = side.usage.cost_usd.filter(|&cost| cost > 0.0);
        let cost = cost.map(|cost| format!(", {}", crate::words::dollars(cost))).unwrap_or_default();
        self.linked(&format!("  outcome {}, {}{cost}", side.outcome.name(), counted(side.steps, "step")), run, None);
        if let Some(diagnosis) = &side.diagnosis {
            self.linked(&format!("  {diagnosis}"), run, side.decisive_step);
        }
        for finding in &side.own_findings {
            let step = finding.step.map(|step| format!(" at step {step}")).unwrap_or_default();
            self.linked(&format!("  only here, {}{step}: {}", finding.rule, finding.message), run, finding.step);
        }
        self.line("");
    }

    fn row(&mut self, row: &Row) {
        match (&row.a, &row.b) {
            (Some(a), Some(b)) if row.kind == "same" || a.long_summary == b.long_summary => {
                let sign = if row.kind == "same" { ' ' } else { '!' };
                let text = format!("{sign}{:>4}{:>4}  {}", a.step.number(), b.step.number(), a.long_summary);
                self.linked(&text, 0, Some(a.step));
            }
            _ => cells(row).for_each(|(run, cell)| self.cell(run, cell)),
        }
    }

    fn cell(&mut self, run: usize, cell: &Cell) {
        let mut numbers = [String::new(), String::new()];
        numbers[run] = cell.step.to_string();
        let text = format!("{}{:>4}{:>4}  {}", SIGNS[run], numbers[0], numbers[1], cell.long_summary);
        self.linked(&text, run, Some(cell.step));
    }

    /// Each file's two diffs stand together.
    fn net_changes(&mut self, changes: &[NetChanges; 2]) {
        let [a, b] = changes;
        let mut files: Vec<_> = a.patches.keys().chain(b.patches.keys()).collect();
        files.sort_by_key(|&file| (!a.patches.contains_key(file) || !b.patches.contains_key(file), file));
        files.dedup();
        self.heading("Net diffs");
        for (name, changes) in NAMES.into_iter().zip(changes) {
            self.line(&format!("{name} changed {}.", counted(changes.patches.len(), "file")));
            if let Some(caveat) = &changes.caveat {
                self.line(&format!("In {name}, {caveat}."));
            }
        }
        for file in files {
            let patches = match (a.patches.get(file), b.patches.get(file)) {
                (Some(ours), Some(theirs)) if ours == theirs => vec![("alike in A and B", ours)],
                (Some(ours), Some(theirs)) => vec![("in A", ours), ("in B", theirs)],
                (Some(ours), None) => vec![("only in A", ours)],
                (None, theirs) => Vec::from_iter(theirs.map(|theirs| ("only in B", theirs))),
            };
            for (whose, patch) in patches {
                self.heading(&format!("{file}, {whose}"));
                patch.lines().for_each(|line| self.line(line));
            }
        }
    }
}
