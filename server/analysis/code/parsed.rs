//! The definitions in a syntax tree. The grammars' names for their nodes do not clash, so one table serves for all.

use tree_sitter::Node;

use super::line::test_block;
use super::{Definition, children, has_test_name, marks_test};

/// A node, with what its surroundings say of it.
struct Visit<'t> {
    node: Node<'t>,
    /// Of the first decorator or attribute before it.
    first_line: Option<usize>,
    is_marked_test: bool,
    is_in_function: bool,
}

pub(super) fn definitions(root: Node, text: &str) -> Vec<Definition> {
    let source = |node: Node| text.get(node.byte_range()).unwrap_or_default();
    let mut found = Vec::new();
    let mut waiting = vec![Visit { node: root, first_line: None, is_marked_test: false, is_in_function: false }];
    while let Some(visit) = waiting.pop() {
        let node = visit.node;
        let end = node.end_position();
        let lines = visit.first_line.unwrap_or(node.start_position().row)..end.row + usize::from(end.column > 0);
        if let Some(name) = name_of(node, visit.is_in_function).map(source) {
            let is_test = visit.is_marked_test || has_test_name(name) && can_be_test(node);
            found.push(Definition { name: name.to_owned(), lines, is_test });
        } else if node.kind() == "call_expression"
            && let Some(name) = title_of(node, text)
        {
            found.push(Definition { name: name.to_owned(), lines, is_test: true });
        }

        let is_in_function = visit.is_in_function || is_function(node);
        let (mut first_line, mut is_marked_test) = (None, false);
        let start = waiting.len();
        for child in children(node).into_iter().filter(|child| child.is_named() && !child.kind().ends_with("comment")) {
            if matches!(child.kind(), "decorator" | "attribute_item") {
                first_line = first_line.or(Some(child.start_position().row));
                is_marked_test |= marks_test(source(child));
            } else {
                waiting.push(Visit { node: child, first_line, is_marked_test, is_in_function });
                (first_line, is_marked_test) = (None, false);
            }
        }
        waiting[start..].reverse();
    }
    found
}

fn name_of(node: Node, is_in_function: bool) -> Option<Node> {
    let name = match node.kind() {
        "function_definition" | "class_definition" => "name",
        "function_declaration" | "generator_function_declaration" | "method_definition" | "method_declaration" => {
            "name"
        }
        "class_declaration" | "abstract_class_declaration" | "interface_declaration" | "enum_declaration" => "name",
        "type_alias_declaration" | "type_spec" | "type_alias" | "method_elem" | "method_signature" => "name",
        "function_item" | "function_signature_item" | "struct_item" | "enum_item" | "union_item" => "name",
        "trait_item" | "type_item" | "const_item" | "static_item" | "mod_item" | "macro_definition" => "name",
        "variable_declarator" if node.child_by_field_name("value").is_some_and(is_function) => "name",
        // A function's own variables are no definitions.
        _ if is_in_function => return None,
        "variable_declarator" | "public_field_definition" | "const_spec" | "var_spec" => "name",
        "assignment" => "left",
        _ => return None,
    };
    node.child_by_field_name(name).filter(|name| name.kind().ends_with("identifier") && !name.is_missing())
}

fn is_function(node: Node) -> bool {
    let kind = node.kind();
    kind.contains("function") || matches!(kind, "method_definition" | "method_declaration" | "func_literal")
}

fn can_be_test(node: Node) -> bool {
    matches!(node.kind(), "function_definition" | "class_definition" | "function_declaration" | "method_declaration")
}

/// The title in `it("…", …)`, `test.each(table)("…", …)` or `t.Run("…", …)`.
fn title_of<'a>(call: Node, text: &'a str) -> Option<&'a str> {
    let arguments = call.child_by_field_name("arguments").filter(|arguments| arguments.named_child_count() > 1)?;
    let callee = text.get(call.start_byte()..arguments.start_byte())?;
    let title = text.get(arguments.named_child(0)?.byte_range())?;
    test_block(callee, title)
}
