//! How many tokens each prompt may spend on the task and on the trace.

/// Up to this size a run is cheap, and every stage sees all of it.
const SHORT_RUN: usize = 16_000;
/// Shares are of at least this size, since a prompt that is smaller still shows too little.
const SMALLEST_BASE: usize = 30_000;
/// What the instructions, the schema and the notes take.
const OVERHEAD: usize = 1100;
/// With less room than this, nothing of the run would be left to show.
const SMALLEST_ROOM: usize = OVERHEAD + 400;

pub struct Budget {
    /// `None` when only the model's window limits a prompt.
    base: Option<usize>,
    room: usize,
}

/// Parts in a thousand of one full read.
#[derive(Clone, Copy)]
pub struct Share {
    brief: usize,
    trace: usize,
}

impl Share {
    pub const PRIOR: Self = Self { brief: 20, trace: 0 };
    pub const READING: Self = Self { brief: 20, trace: 220 };
    pub const LOOKUP: Self = Self { brief: 0, trace: 30 };
    pub const PROBE: Self = Self { brief: 10, trace: 30 };
    pub const CONCLUSION: Self = Self { brief: 10, trace: 40 };
}

impl Budget {
    pub fn new(size: usize, is_team: bool, room: usize, folds: bool) -> Self {
        // Most of a lone agent's run is tool output that folds away; a team's is all messages.
        let base = size.max(SMALLEST_BASE) * if is_team { 3 } else { 2 } / 2;
        Self { base: (folds && size > SHORT_RUN).then_some(base), room }
    }

    /// Whether a run of `size` tokens is shown whole.
    pub fn holds(&self, size: usize) -> bool {
        self.base.is_none() && size <= self.free()
    }

    pub fn brief(&self, share: Share) -> usize {
        self.of(share.brief).min(self.free() / 4)
    }

    /// What is left for the trace beside `brief`.
    pub fn trace(&self, share: Share, brief: &str) -> usize {
        self.of(share.trace).min(self.free().saturating_sub(crate::tokens::estimate(brief)))
    }

    /// The most that a prompt may have in all.
    pub fn room(&self) -> usize {
        self.room.max(SMALLEST_ROOM)
    }

    /// For each piece of notes.
    pub fn notes(&self) -> usize {
        (self.room / 16).min(350)
    }

    fn of(&self, thousandths: usize) -> usize {
        self.base.map_or(usize::MAX, |base| base * thousandths / 1000)
    }

    fn free(&self) -> usize {
        self.room() - OVERHEAD
    }
}
