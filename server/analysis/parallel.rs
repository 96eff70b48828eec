//! Spreading a long run's work over the cores.

use rayon::prelude::*;

/// Below this many steps, starting threads takes longer than the work.
const MANY_STEPS: usize = 32;

/// `work` done on each of `items`, in their order, for a run or an episode of this many steps.
pub fn map<T: Send, U: Send>(
    steps: usize,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if steps < MANY_STEPS {
        return items.into_iter().map(work).collect();
    }
    Vec::from_iter(items).into_par_iter().map(work).collect()
}

/// Both results, for a run of this many steps.
pub fn join<A: Send, B: Send>(steps: usize, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if steps < MANY_STEPS { (a(), b()) } else { rayon::join(a, b) }
}
