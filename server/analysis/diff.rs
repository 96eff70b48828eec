//! The one way in which two sequences are compared.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

/// Sequences with little in common take quadratic time. After this long the rest is one change, which is still true.
pub const PATIENCE: Duration = Duration::from_millis(500);

/// A part of the old sequence, and what stands in its place in the new one.
pub struct Stretch {
    pub is_equal: bool,
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// All of both sequences, in order.
pub fn stretches<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Stretch> {
    // Numbers are quick to compare, and the algorithm is compiled once for them.
    let mut numbers = FxHashMap::default();
    let mut number = |item| {
        let next = numbers.len();
        *numbers.entry(item).or_insert(next)
    };
    let [old, new] = [old, new].map(|items| items.iter().map(&mut number).collect::<Vec<_>>());
    of_numbers(&old, &new)
}

fn of_numbers(old: &[usize], new: &[usize]) -> Vec<Stretch> {
    let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE));
    // The library's own indices can be off after it has slid a change along, so only its lengths are used.
    let (mut old_end, mut new_end) = (0, 0);
    let mut stretches = Vec::new();
    for operation in operations {
        let (tag, old, new) = operation.as_tag_tuple();
        let (old, new) = (old_end..old_end + old.len(), new_end..new_end + new.len());
        (old_end, new_end) = (old.end, new.end);
        stretches.push(Stretch { is_equal: tag == DiffTag::Equal, old, new });
    }
    stretches
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::stretches;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_stretches_turn_the_old_into_the_new(old in "[abc]{0,12}", new in "[abc]{0,12}") {
            let (mut covered, mut rebuilt) = (String::new(), String::new());
            for stretch in stretches(old.as_bytes(), new.as_bytes()) {
                covered += &old[stretch.old.clone()];
                rebuilt += if stretch.is_equal { &old[stretch.old] } else { &new[stretch.new] };
            }
            prop_assert_eq!((covered, rebuilt), (old, new));
        }
    }
}
