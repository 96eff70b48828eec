//! The trace tree: runs, episodes, stages, steps and subagents; and the incidents.
#![expect(deprecated, reason = "the symbol types of `lsp_types` have a deprecated field and no default")]

use lsp_types::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind, Url};
use trajlint_analysis::{Analysis, Incident, Node, NodeKind, StepKind};
use trajlint_model::{StepId, one_line};
use trajlint_report::transcript;

use super::runs;
use crate::view::{Document, View, point};

const LONGEST_NAME: usize = 160;

pub fn outline(document: &Document) -> DocumentSymbolResponse {
    let symbols = match document.views().count() {
        1 => document.views().flat_map(episodes).collect(),
        _ => document.views().map(run).collect::<Vec<_>>(),
    };
    if document.options.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return symbols.into();
    }
    let mut flat = Vec::new();
    flatten(symbols, None, &document.uri, &mut flat);
    flat.into()
}

fn run(view: View) -> DocumentSymbol {
    let (run, range) = (runs::describe(view), view.positions().range(view.run().span.range()));
    DocumentSymbol {
        name: format!("run {}: {}", view.index + 1, run.title),
        detail: Some(run.verdict),
        kind: SymbolKind::FILE,
        tags: None,
        deprecated: None,
        range,
        selection_range: point(range.start),
        children: Some(episodes(view)),
    }
}

/// Incidents stand between the episodes, where they show with all else folded.
fn episodes(view: View) -> Vec<DocumentSymbol> {
    let mut symbols = symbols(view, view.analysis().tree());
    symbols.extend(view.analysis().incidents().iter().map(|it| incident(view, it)));
    symbols.sort_by_key(|symbol| symbol.range.start);
    symbols
}

/// Its name says all, since some editors show and search nothing else.
fn incident(view: View, incident: &Incident) -> DocumentSymbol {
    let location = view.incident(incident);
    let range = match incident.step() {
        Some(step) if location.uri != view.uri() => view.step_here(step),
        None if location.uri != view.uri() => view.top().range,
        _ => location.range,
    };
    let (mark, place) = (transcript::mark(incident), transcript::place(incident));
    DocumentSymbol {
        name: one_line(&format!("{mark} incident {place}: {}", incident.message()), LONGEST_NAME),
        detail: Some(incident.fate()),
        kind: SymbolKind::BOOLEAN,
        tags: None,
        deprecated: None,
        range,
        selection_range: point(range.start),
        children: Some(Vec::new()),
    }
}

fn symbols(view: View, nodes: Vec<Node>) -> Vec<DocumentSymbol> {
    let symbol = |node: Node| {
        let range = view.positions().range(view.extent(node.steps.clone())?);
        let (kind, detail) = match node.kind {
            NodeKind::Step(step) => (step_kind(view, step), remark(view.analysis(), step)),
            NodeKind::Episode(_) => (SymbolKind::MODULE, Some(numbers(&node))),
            NodeKind::Stage(_) => (SymbolKind::NAMESPACE, Some(numbers(&node))),
            NodeKind::Subagent => (SymbolKind::CLASS, Some(numbers(&node))),
        };
        Some(DocumentSymbol {
            // Clients refuse a blank name.
            name: if node.label.is_empty() { "unnamed".to_owned() } else { node.label },
            detail,
            kind,
            tags: None,
            deprecated: None,
            range,
            selection_range: point(range.start),
            children: Some(symbols(view, node.children)),
        })
    };
    nodes.into_iter().filter_map(symbol).collect()
}

fn numbers(node: &Node) -> String {
    match node.steps.len() {
        1 => format!("step {}", node.steps.end),
        _ => format!("steps {} to {}", node.steps.start + 1, node.steps.end),
    }
}

/// Marks a diagnosis's first candidate.
pub fn remark(analysis: &Analysis, step: StepId) -> Option<String> {
    let diagnosis = analysis.diagnoses().iter().find(|diagnosis| diagnosis.decisive() == Some(step))?;
    Some(diagnosis.label().to_owned())
}

pub fn step_name(analysis: &Analysis, step: StepId) -> String {
    format!("{step} {}", analysis.summary(step).label(80))
}

/// Chosen for their icons. A client that lists no kinds knows only the first eighteen.
pub fn step_kind(view: View, step: StepId) -> SymbolKind {
    let knows_events = || view.document.options.has("/textDocument/documentSymbol/symbolKind/valueSet");
    match view.analysis().summary(step).kind {
        StepKind::Edit => SymbolKind::PROPERTY,
        StepKind::Test | StepKind::Finish if knows_events() => SymbolKind::EVENT,
        StepKind::Test | StepKind::Finish => SymbolKind::METHOD,
        StepKind::Run | StepKind::Setup | StepKind::Delegate => SymbolKind::FUNCTION,
        StepKind::Explore => SymbolKind::FIELD,
        StepKind::Message | StepKind::Plan => SymbolKind::STRING,
    }
}

pub fn information(
    name: String,
    kind: SymbolKind,
    location: Location,
    container_name: Option<String>,
) -> SymbolInformation {
    SymbolInformation { name, kind, tags: None, deprecated: None, location, container_name }
}

fn flatten(symbols: Vec<DocumentSymbol>, container: Option<&str>, uri: &Url, flat: &mut Vec<SymbolInformation>) {
    for symbol in symbols {
        let location = Location::new(uri.clone(), symbol.range);
        flat.push(information(symbol.name.clone(), symbol.kind, location, container.map(str::to_owned)));
        flatten(symbol.children.unwrap_or_default(), Some(&symbol.name), uri, flat);
    }
}
