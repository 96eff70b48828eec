//! Following a mapping's paths.

use trajlint_model::Text;

use crate::json::Node;

/// The values at `path`. A key may itself hold dots, as attributes do.
pub fn all<'a>(node: Node<'a>, path: &str) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    collect(node, path, &mut found);
    found
}

fn collect<'a>(node: Node<'a>, path: &str, found: &mut Vec<Node<'a>>) {
    if path.is_empty() {
        return found.extend(node.is_set().then_some(node));
    }
    node.items().for_each(|item| collect(item, path, found));
    for (key, value) in node.members() {
        let rest =
            path.strip_prefix(key).and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') });
        rest.into_iter().for_each(|rest| collect(value, rest, found));
    }
}

/// The first value at `path`, or a missing one.
pub fn first<'a>(node: Node<'a>, path: &str) -> Node<'a> {
    all(node, path).first().copied().unwrap_or(node.any(&[]))
}

/// The items of the lists at `path`; any other value there counts as one item.
pub fn items<'a>(node: Node<'a>, path: &str) -> Vec<Node<'a>> {
    all(node, path).into_iter().flat_map(|value| value.items().chain((!value.is_array()).then_some(value))).collect()
}

/// The text in a value, out of whatever parts and wrappers it is in. Data with no such text is given as JSON.
pub fn words(value: Node) -> Text {
    const HOLDERS: &[&str] = &["text", "content", "output", "stdout", "stderr", "response", "message", "error"];
    if value.is_array() {
        return Text::lines(value.items().map(words));
    }
    if value.get("type").word().contains("image") {
        return "[image]".into();
    }
    let only = || {
        value
            .members()
            .next()
            .filter(|(_, only)| (only.is_object() || only.item(0).is_object()) && value.members().nth(1).is_none())
    };
    match value.any(HOLDERS) {
        held if held.exists() => Text::lines(
            HOLDERS.iter().map(|key| value.get(key)).filter(|it| !matches!(it.raw(), "true" | "false")).map(words),
        ),
        _ => only().map_or_else(|| value.text(), |(_, inner)| words(inner)),
    }
}
