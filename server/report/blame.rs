//! The step that wrote a line: its session, request, reasoning and edit.

use trajlint_analysis::authorship::Author;
use trajlint_analysis::heading::Heading;
use trajlint_model::{one_line, steers_display};

use crate::line_diff::{self, Row};
use crate::sessions::headline;
use crate::transcript::sentence;

/// So many rows of the edit are shown on each side of the line, each cut to so many characters.
const AROUND: usize = 4;
const WIDEST_ROW: usize = 160;
const LONGEST_REQUEST: usize = 200;

pub struct Card {
    headline: String,
    /// Each with its label.
    facts: Vec<(String, String)>,
    /// Each opens with `+`, `-` or a space.
    rows: Vec<String>,
}

impl Card {
    /// `line` is the text that was asked about.
    pub fn new(heading: &Heading, author: &Author, line: &str) -> Self {
        let mut facts = Vec::new();
        if let Some((number, request)) = &author.request {
            facts.push((format!("Request {number}"), one_line(request, LONGEST_REQUEST)));
        }
        if let Some((step, words)) = &author.reasoning {
            let label = if *step == author.step { "Reasoning".to_owned() } else { format!("Reasoning at step {step}") };
            facts.push((label, words.clone()));
        }
        let moved =
            author.moved_from.as_ref().map(|name| format!(" to `{}`, from where it was moved", one_line(name, 200)));
        facts.push((format!("Step {}", author.step), format!("{}{}", author.tool, moved.unwrap_or_default())));
        let headline = headline(&Heading { time: author.time, ..heading.clone() });
        Self { headline, facts, rows: rows_around(&author.edits, line) }
    }

    pub fn text(&self) -> String {
        let facts = self.facts.iter().map(|(label, words)| format!("{label}: {words}\n"));
        let rows = self.rows.iter().map(|row| format!("  {row}").trim_end().to_owned() + "\n");
        std::iter::once(format!("Session: {}\n", self.headline)).chain(facts).chain(rows).collect()
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("**Session**: {}\n\n", sentence(&self.headline));
        for (label, words) in &self.facts {
            text += &format!("**{label}**: {}\n\n", sentence(words));
        }
        let rows = self.rows.join("\n");
        let longest_run = rows.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_run.max(2) + 1);
        format!("{text}{fence}diff\n{rows}\n{fence}\n")
    }
}

/// The part of the edits' diff that adds `line`, or the nearest thing to it.
fn rows_around(edits: &[(String, String)], line: &str) -> Vec<String> {
    let diffs: Vec<_> = edits.iter().map(|(old, new)| line_diff::rows(old.lines(), new.lines())).collect();
    let shared_start = |text: &str| text.trim().bytes().zip(line.trim().bytes()).take_while(|(a, b)| a == b).count();
    let likeness = |text: &str| if line.contains(text.trim()) { text.trim().len() + 1 } else { shared_start(text) };
    let places = diffs.iter().flat_map(|rows| (0..rows.len()).map(move |at| (rows, at))).rev();
    let added = places.filter(|(rows, at)| rows[*at].sign == '+');
    let Some((rows, at)) = added.max_by_key(|(rows, at)| likeness(rows[*at].text)) else { return Vec::new() };
    let shown = at.saturating_sub(AROUND)..rows.len().min(at + AROUND + 1);
    let write = |Row { sign, text }: &Row| {
        let text = text.replace('\t', "    ").replace(steers_display, "\u{fffd}");
        format!("{sign}{}", text.chars().take(WIDEST_ROW).collect::<String>())
    };
    let cut = |is_cut: bool| is_cut.then(|| " …".to_owned());
    let (above, below) = (cut(shown.start > 0), cut(shown.end < rows.len()));
    above.into_iter().chain(rows[shown].iter().map(write)).chain(below).collect()
}
