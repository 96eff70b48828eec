//! A transcript's colours, as semantic tokens. A grammar would have to guess which text is ours.

use lsp_types::{Position, SemanticToken, SemanticTokens, SemanticTokensLegend};
use trajlint_report::transcript::Style;

use crate::view::Document;

const TYPES: [(Style, &str); 13] = [
    (Style::Heading, "heading"),
    (Style::Step, "step"),
    (Style::Caption, "caption"),
    (Style::Thought, "thought"),
    (Style::Command, "command"),
    (Style::Added, "added"),
    (Style::Removed, "removed"),
    (Style::Failure, "failure"),
    (Style::Remark, "remark"),
    (Style::Strong, "strong"),
    (Style::Code, "code"),
    (Style::Gap, "gap"),
    (Style::Emphasis, "emphasis"),
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend { token_types: TYPES.map(|(_, name)| name.into()).into(), token_modifiers: Vec::new() }
}

/// `None` for a raw log, which keeps the colours of JSON.
pub fn tokens(document: &Document) -> Option<SemanticTokens> {
    let view = document.view(document.transcript?)?;
    let (mut data, mut last) = (Vec::new(), Position::default());
    for (offsets, style) in &view.transcript()?.styles {
        let lsp_types::Range { start, end } = view.positions().range(offsets.clone());
        data.push(SemanticToken {
            delta_line: start.line - last.line,
            delta_start: if start.line == last.line { start.character - last.character } else { start.character },
            length: end.character - start.character,
            token_type: TYPES.iter().position(|(known, _)| known == style)? as u32,
            token_modifiers_bitset: 0,
        });
        last = start;
    }
    Some(SemanticTokens { result_id: None, data })
}
