//! Lines that a formatter has split or joined: several on one side spell the same as those on the other.

use rustc_hash::FxHashMap;

use super::matching::Matching;

/// Less text than this is the same by chance.
const SHORTEST: usize = 16;
/// Lines are looked up by so many of their first bytes.
const OPENING: usize = 3;
const MOST_CANDIDATES: usize = 256;
const MOST_LINES: usize = 64;

/// A file without what wrapping changes.
pub struct Spelled {
    lines: Vec<Vec<u8>>,
    joined: Vec<u8>,
    by_opening: FxHashMap<Vec<u8>, Vec<usize>>,
}

impl Spelled {
    pub fn of(keys: &[String]) -> Self {
        let lines: Vec<_> = keys.iter().map(|key| spelling(key)).collect();
        let mut by_opening = FxHashMap::<_, Vec<_>>::default();
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.len() >= OPENING) {
            by_opening.entry(line[..OPENING].to_vec()).or_default().push(index);
        }
        Self { joined: lines.concat(), lines, by_opening }
    }

    /// Whether a line is in the file, however that is wrapped.
    pub fn holds(&self, key: &str) -> bool {
        memchr::memmem::find(&self.joined, &spelling(key)).is_some()
    }
}

pub fn pair_wrapped_lines(matching: &mut Matching, file: &Spelled) {
    let old: Vec<_> = (0..matching.known.len()).map(|from| Some(spelling(&matching.unfound(from)?.key))).collect();
    for (from, line) in old.iter().enumerate() {
        let (Some(line), Some(_)) = (line, matching.unfound(from)) else { continue };
        let Some(places) = line.get(..OPENING).and_then(|opening| file.by_opening.get(opening)) else { continue };
        let mut open = places.iter().take(MOST_CANDIDATES).filter(|&&to| matching.open(to).is_some());
        let Some((to, origins)) = open.find_map(|&to| Some((to, same_text(&old[from..], &file.lines[to..])?))) else {
            continue;
        };
        if (to..to + origins.len()).all(|to| matching.open(to).is_some()) {
            pair_all(matching, &origins, from, to);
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
    let mut bytes = key.as_bytes().to_vec();
    bytes.retain(|byte| !matches!(byte, b',' | b';' | b'(' | b')'));
    bytes
}

/// If the first lines of both spell the same but break elsewhere: for each of the new, the old line that it starts in.
fn same_text(old: &[Option<Vec<u8>>], new: &[Vec<u8>]) -> Option<Vec<usize>> {
    let (mut old_rest, mut new_rest) = (old.first()?.as_deref()?, new.first()?.as_slice());
    if !old_rest.starts_with(new_rest) && !new_rest.starts_with(old_rest) {
        return None;
    }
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
                new_rest = new.get(origins.len())?;
                origins.push(from);
            }
        }
    }
    (length >= SHORTEST && (from > 0 || origins.len() > 1)).then_some(origins)
}
