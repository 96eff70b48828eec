//! The picture's rows. Time runs downwards; the steps between two links of the chain wrap like words.

use std::ops::Range;

use super::{Flow, Link, Request};

/// Where rows begin. The chain's arrows run to the left of it.
pub const LEFT: u32 = 26;
const STAGE_COLUMN: u32 = 104;
const MOST_LISTED: usize = 24;
const MOST_NUMBERED: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Density {
    /// A line for each step, with its command.
    List,
    /// A numbered box for each step.
    Boxes,
    /// A sliver for each step.
    Slivers,
}

pub enum Row<'a> {
    Request(&'a Request),
    Steps(Range<usize>),
    Link(&'a Link),
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub density: Density,
    /// Where the first step of a row stands.
    pub left: u32,
    pub right: u32,
    /// The width of a step's box.
    pub size: u32,
    /// The distance from one box to the next.
    pub pitch: u32,
}

impl Layout {
    pub fn new(steps: usize, width: u32) -> Self {
        let density = match steps {
            ..=MOST_LISTED if width >= 560 => Density::List,
            ..=MOST_NUMBERED => Density::Boxes,
            _ => Density::Slivers,
        };
        let (left, size, gap) = match density {
            Density::List => (LEFT + STAGE_COLUMN, 28, 0),
            Density::Boxes => (LEFT, 28, 4),
            Density::Slivers => (LEFT, 8, 2),
        };
        Self { density, left, right: width - 8, size, pitch: size + gap }
    }

    /// Its rows of steps never wrap.
    pub fn unbounded() -> Self {
        Self::new(usize::MAX, u32::MAX)
    }

    pub fn rows<'a>(&self, flow: &'a Flow) -> Vec<Row<'a>> {
        let across = if self.density == Density::List { 1 } else { ((self.right - self.left) / self.pitch) as usize };
        let (mut requests, mut links) = (flow.requests.iter().peekable(), flow.links.iter().peekable());
        let mut rows = Vec::new();
        for at in 0..=flow.steps.len() {
            let before = std::iter::from_fn(|| links.next_if(|link| link.step.is_none() && link.steps_before <= at));
            rows.extend(before.map(Row::Link));
            rows.extend(std::iter::from_fn(|| requests.next_if(|it| it.steps_before <= at)).map(Row::Request));
            if at == flow.steps.len() {
                break;
            }
            match (links.next_if(|link| link.steps_before <= at), rows.last_mut()) {
                (Some(link), _) => rows.push(Row::Link(link)),
                (None, Some(Row::Steps(steps))) if steps.len() < across => steps.end += 1,
                (None, _) => rows.push(Row::Steps(at..at + 1)),
            }
        }
        rows
    }
}
