//! Checking that a quote occurs in the step that it is said to come from.

use trajlint_analysis::Analysis;
use trajlint_model::{Evidence, StepId, one_line};

use crate::view::fence::DEFUSED_BRACKET;
use crate::view::parts;

/// Anything shorter occurs everywhere.
const SHORTEST: usize = 4;

/// The step's own words for `quote`. Spacing, emphasis and quotation marks may differ, and it may skip text with `…`.
/// `None` for a step that holds no words.
pub fn evidence(analysis: &Analysis, id: StepId, quote: &str) -> Result<Option<Evidence>, String> {
    let parts = parts::of(analysis.run().step(id), &analysis.facts().step(id).calls, str::to_owned);
    let length: usize = parts.iter().map(|part| squeeze(&part.text).0.len()).sum();
    if length == 0 {
        return Ok(None);
    }
    let text: String = parts.iter().map(|part| format!("[{}] {}\n", part.label, part.text)).collect();
    let (squeezed, offsets) = squeeze(&text);
    let missing = || format!("step {id} does not hold {:?}; copy a short passage exactly", one_line(quote, 120));
    let mut longest = 0..0;
    for fragment in without_markers(quote).split('…') {
        let (fragment, _) = squeeze(fragment);
        let start = squeezed.find(&fragment).ok_or_else(missing)?;
        if fragment.len() > longest.len() {
            longest = start..start + fragment.len();
        }
    }
    if longest.len() < SHORTEST.min(length) {
        return Err(format!("the quote from step {id} is too short to show anything"));
    }
    let words = &text[offsets[longest.start]..text.ceil_char_boundary(offsets[longest.end - 1] + 1)];
    let line = words.lines().map(str::trim).max_by_key(|line| line.len()).unwrap_or(words);

    let step = analysis.run().step(id);
    let inputs = step.calls.iter().flat_map(|call| call.args.iter().map(|arg| &arg.value).chain([&call.input]));
    let outputs = step.calls.iter().filter_map(|call| Some(&call.result.as_ref()?.output));
    let mut texts = inputs.chain([&step.message, &step.thought]).chain(outputs);
    let span = texts.find_map(|text| text.find(line)).unwrap_or(step.span());
    Ok(Some(Evidence { step: Some(id), quote: line[..line.floor_char_boundary(300)].to_owned(), span }))
}

/// `quote` with a `…` wherever text was skipped, folded or redacted.
fn without_markers(quote: &str) -> String {
    let quote = quote.replace("...", "…").replace(DEFUSED_BRACKET, "<").replace("[…", "[redacted");
    let mut pieces = quote.split("[redacted");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(']').map_or("", |(_, after)| after));
    [first].into_iter().chain(rest).collect::<Vec<_>>().join("…")
}

/// `text` without what models do not copy faithfully, and for each byte that is left, where its character stood.
fn squeeze(text: &str) -> (String, Vec<usize>) {
    let (mut squeezed, mut offsets) = (String::new(), Vec::new());
    for (at, character) in text.char_indices() {
        if !(character.is_whitespace() || character.is_control() || "*`\"'\\‘’“”".contains(character)) {
            squeezed.push(character);
            offsets.resize(squeezed.len(), at);
        }
    }
    (squeezed, offsets)
}
