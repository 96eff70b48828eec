//! Where each operation stands in its trace.

use rustc_hash::FxHashMap;

use super::{Operation, Work};

/// The nearest operations around one, by index.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub tool: Option<usize>,
    pub agent: Option<usize>,
    /// A request that is around it with no tool or agent in between, so that both stand for the same one.
    model: Option<usize>,
    /// Another operation tells of the same work. Libraries that wrap one another each record it.
    pub is_repeat: bool,
}

pub fn places(operations: &[Operation]) -> Vec<Place> {
    let indices: FxHashMap<&str, usize> = operations.iter().enumerate().map(|(index, it)| (&*it.id, index)).collect();
    let (mut children, mut open) = (vec![Vec::new(); operations.len()], Vec::new());
    let mut places = vec![Place::default(); operations.len()];
    for (index, operation) in operations.iter().enumerate() {
        places[index].is_repeat = !operation.id.is_empty() && indices[&*operation.id] != index;
        match indices.get(&*operation.parent).filter(|_| !operation.parent.is_empty()) {
            Some(&parent) => children[parent].push(index),
            None => open.push(index),
        }
    }
    let mut requests = Vec::new();
    while let Some(index) = open.pop() {
        let mut inside = places[index];
        match &operations[index].work {
            Work::Model(request) => {
                requests.push((index, !request.reply.is_empty()));
                inside.model = Some(index);
            }
            Work::Tool(call) => {
                let is_same =
                    |outer: usize| matches!(&operations[outer].work, Work::Tool(outer) if outer.tool == call.tool);
                if inside.agent.is_none() && inside.tool.is_some_and(is_same) && children[index].is_empty() {
                    places[index].is_repeat = true;
                }
                inside = Place { tool: Some(index), ..Place::default() };
            }
            Work::Agent(_) => (inside.agent, inside.model) = (Some(index), None),
            Work::Other => {}
        }
        for &child in &children[index] {
            places[child] = Place { is_repeat: places[child].is_repeat, ..inside };
        }
        open.append(&mut children[index]);
    }
    // Of nested requests, the innermost that holds a reply stands; if none does, the outermost.
    let mut holds_reply = vec![false; operations.len()];
    for (index, has_reply) in requests.into_iter().rev() {
        let (outer, tells) = (places[index].model, has_reply || holds_reply[index]);
        places[index].is_repeat |= holds_reply[index] || outer.is_some() && !tells;
        outer.into_iter().for_each(|outer| holds_reply[outer] |= tells);
    }
    places
}
