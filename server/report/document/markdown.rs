//! GitHub-flavoured Markdown in which no trace text becomes a link, an image or HTML.

use super::{Bar, Block, Card, Cell, Citation, Document, Line, Passage, Section, Table};
use crate::output::inert;
use crate::transcript::sentence as inline;
use crate::words::{code, share};

const BAR_WIDTH: f64 = 10.0;

impl Document {
    pub fn markdown(&self) -> String {
        self.markdown_of(|_| true)
    }

    /// The Markdown without the long lists: every run, the cited cases and the transcript.
    pub fn digest(&self) -> String {
        self.markdown_of(|section| !["runs", "cases", "transcript"].contains(&section.id))
    }

    fn markdown_of(&self, is_wanted: fn(&&Section) -> bool) -> String {
        let stats = self.stats.iter().map(|stat| format!("**{}** {}", inline(&stat.value), inline(&stat.label)));
        let split = self.split.iter().map(|bar| format!("- {} {}\n", bar.count, inline(&bar.label)));
        let mut parts = vec![
            format!("# {}: {}", inline(&self.kicker), inline(&self.title)),
            inline(&self.subtitle),
            stats.collect::<Vec<_>>().join(" · "),
            split.collect(),
        ];
        for section in self.sections.iter().filter(is_wanted).filter(|section| has_markdown(section)) {
            parts.extend([format!("## {}", inline(&section.title)), inline(&section.note)]);
            parts.extend(section.blocks.iter().map(block));
        }
        parts.extend(["---".to_owned(), inline(&self.footer)]);
        paragraphs(parts) + "\n"
    }
}

fn has_markdown(section: &Section) -> bool {
    section.blocks.iter().all(|block| !matches!(block, Block::Run(_, part) if *part != Passage::Transcript))
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Text(text) => inline(text),
        Block::Lines(lines) => lines.iter().map(line).collect(),
        Block::Highlights(cards) | Block::Cards(cards) => paragraphs(cards.iter().map(card)),
        Block::Table(it) => table(it),
        Block::Histogram(bars) => histogram(bars),
        Block::Flow(flow) => fenced(&flow.outline()),
        Block::Run(reading, _) => paragraphs(reading.markdown()),
    }
}

fn line(line: &Line) -> String {
    // As code, so that no bracket in the name can end the link.
    let link = |Citation { run, name, .. }: &Citation| format!(" ([{}](#case-{run}))", inline(&code(name)));
    let citations: String = line.citations.iter().map(link).collect();
    let verbatim = if line.verbatim.is_empty() { String::new() } else { fenced(&line.verbatim) };
    let verbatim: String = verbatim.lines().map(|row| format!("  {row}\n")).collect();
    format!("- **{}:** {}{citations}\n{verbatim}", inline(&line.label), inline(&line.text))
}

fn card(card: &Card) -> String {
    let figure = inline(format!("{} {}", card.figure.value, card.figure.label).trim_end());
    let heading = match &card.case {
        // The heading's own anchor is what citations link to.
        Some(Citation { run, name, .. }) => format!("### Case {run}\n\n**{}**", inline(name)),
        None => format!("### {figure}: {}", inline(&card.title)),
    };
    paragraphs([heading, inline(&card.text), card.lines.iter().map(line).collect()])
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rules = (0..table.columns.len()).map(|at| if table.is_numeric(at) { "---:" } else { "---" }.to_owned());
    let head = [table.columns.iter().map(|column| inline(column)).collect(), rules.collect()];
    head.into_iter().chain(table.rows.iter().map(|cells| cells.iter().map(cell).collect())).map(row).collect()
}

fn cell(cell: &Cell) -> String {
    let bar = "█".repeat((cell.bar.unwrap_or_default() * BAR_WIDTH).round() as usize);
    let text = if cell.aside.is_empty() { cell.text.clone() } else { format!("{} ({})", cell.text, cell.aside) };
    // A bar inside code would end the cell.
    inline(format!("{text} {bar}").trim_end().replace('|', "¦").as_str())
}

fn histogram(bars: &[Bar]) -> String {
    let most = bars.iter().map(|bar| bar.count).fold(1, Ord::max);
    let row =
        |bar: &Bar| vec![Cell::text(&bar.label), Cell::bar(bar.count.to_string(), share(bar.count, most), bar.tone)];
    table(&Table::new(&["Score", "Runs"], bars.iter().map(row)))
}

fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).fold(2, Ord::max);
    let (fence, lines) = ("`".repeat(longest + 1), text.lines().map(|line| inert(line) + "\n"));
    format!("{fence}text\n{}{fence}", lines.collect::<String>())
}
