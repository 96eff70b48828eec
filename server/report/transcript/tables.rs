//! Markdown tables in plain text, with their columns aligned.

use super::Style;
use super::excerpt::offset_in;
use super::prose::{Mark, within};

/// A wider table wraps in most windows, and padding would only scatter it.
const WIDEST: usize = 100;

/// A bar of a table, by its offset in the text, and how wide the cell before it shows.
struct Bar {
    at: usize,
    width: usize,
}

/// A mark for each bar, with the padding that it needs. `marks` are those of the same text.
pub(super) fn padding(text: &str, marks: &[Mark]) -> Vec<Mark> {
    let lines: Vec<_> = text.lines().collect();
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let mut padding = Vec::new();
    for table in lines.chunk_by(|a, b| is_row(a) && is_row(b)) {
        if table.len() < 2 || !table[1].trim_matches([' ', '|', '-', ':']).is_empty() {
            continue;
        }
        let rows: Vec<_> = table.iter().map(|line| bars(text, line, marks)).collect();
        if rows.iter().any(|row| row.len() != rows[0].len()) {
            continue;
        }
        let widest = |column: usize| rows.iter().map(|row| row[column].width).max().unwrap_or(0);
        let widths: Vec<_> = (0..rows[0].len()).map(widest).collect();
        if widths.iter().sum::<usize>() + widths.len() > WIDEST {
            continue;
        }
        for (index, row) in rows.iter().enumerate() {
            let filler = if index == 1 { "-" } else { " " };
            for (bar, width) in row.iter().zip(&widths) {
                let range = bar.at..bar.at + 1;
                padding.push(Mark { range, style: Some(Style::Caption), padding: filler.repeat(width - bar.width) });
            }
        }
    }
    padding
}

/// A bar inside another mark, such as code, ends no cell.
fn bars(text: &str, line: &str, marks: &[Mark]) -> Vec<Bar> {
    let (mut bars, mut width) = (Vec::new(), 0);
    for (offset, character) in line.char_indices() {
        let at = offset_in(text, line) + offset;
        match within(marks, &(at..at + 1)).first() {
            None if character == '|' => bars.push(Bar { at, width: std::mem::take(&mut width) }),
            Some(Mark { style: None, .. }) => {}
            _ => width += 1,
        }
    }
    bars
}
