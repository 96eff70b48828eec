//! Lines that a formatter has split or joined: several on one side spell the same as those on the other.

use rustc_hash::FxHashMap;

use super::matching::Matching;

/// Less text than this is the same by chance.
const SHORTEST: usize = 16;
/// Lines are looked up by so many of their first bytes.
const OPENING: usize = 3;
const MOST_CANDIDATES: usize = 32;
const MOST_LINES: usize = 64;

pub fn pair_wrapped_lines(matching: &mut Matching) {
    let old: Vec<_> = (0..matching.known.len()).map(|from| Some(spelling(&matching.unfound(from)?.key))).collect();
    let mut by_opening = FxHashMap::<&[u8], Vec<usize>>::default();
    for (from, line) in old.iter().enumerate() {
        if let Some(opening) = line.as_ref().and_then(|line| line.get(..OPENING)) {
            by_opening.entry(opening).or_default().push(from);
        }
    }
    if by_opening.is_empty() {
        return;
    }
    let new: Vec<_> = (0..matching.keys.len()).map(|to| matching.open(to).map(spelling)).collect();
    for (to, line) in new.iter().enumerate() {
        let Some(candidates) = line.as_ref().and_then(|line| by_opening.get(line.get(..OPENING)?)) else { continue };
        for &from in candidates.iter().take(MOST_CANDIDATES) {
            let Some(origins) = same_text(&old[from..], &new[to..]) else { continue };
            if matching.unfound(from).is_some() && matching.open(to).is_some() {
                pair_all(matching, &origins, from, to);
                break;
            }
        }
    }
}

/// `origins` count from the known line `from`, and are those of the lines from `to` on.
fn pair_all(matching: &mut Matching, origins: &[usize], from: usize, to: usize) {
    let mut last = from;
    for (origin, to) in origins.iter().zip(to..) {
        last = from + origin;
        matching.pair(last, to);
    }
    // The parenthesis that closes a split line often gets a line of its own.
    let mut next = to + origins.len();
    while matching.open(next).is_some_and(|key| !key.is_empty() && spelling(key).is_empty()) {
        matching.pair(last, next);
        next += 1;
    }
}

/// Wrapping adds and drops commas and parentheses.
fn spelling(key: &str) -> Vec<u8> {
    key.bytes().filter(|byte| !b",;()".contains(byte)).collect()
}

/// If the first lines of both spell the same but break elsewhere: for each of the new, the old line that it starts in.
fn same_text(old: &[Option<Vec<u8>>], new: &[Option<Vec<u8>>]) -> Option<Vec<usize>> {
    let (mut old_rest, mut new_rest) = (old.first()?.as_deref()?, new.first()?.as_deref()?);
    let (mut from, mut origins, mut length) = (0, vec![0], 0);
    loop {
        let shared = old_rest.len().min(new_rest.len());
        if old_rest[..shared] != new_rest[..shared] || from + origins.len() > MOST_LINES {
            return None;
        }
        (old_rest, new_rest, length) = (&old_rest[shared..], &new_rest[shared..], length + shared);
        match (old_rest.is_empty(), new_rest.is_empty()) {
            (true, true) => break,
            (true, false) => {
                from += 1;
                old_rest = old.get(from)?.as_deref()?;
            }
            _ => {
                new_rest = new.get(origins.len())?.as_deref()?;
                origins.push(from);
            }
        }
    }
    (length >= SHORTEST && (from > 0 || origins.len() > 1)).then_some(origins)
}
