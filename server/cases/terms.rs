//! Texts as weighted sets of terms, in which a term counts for more the rarer it is.

use rustc_hash::FxHashMap;

/// Words that say nothing of a failure: English glue, and the phrases that trajlint itself writes around quotes.
const COMMON: &str = "about after agent all also and any are been before but call can could did does each failed for \
    from had has have how into its just let like may more need not now one only other out redacted run see should \
    some step than that the their them then there these they this use verifier was were what when which will with \
    would you your";

/// In bytes. Anything longer is data.
const LONGEST_WORD: usize = 100;

/// The distinct words of `texts` in lower case, sorted. A name such as `close_pool` stays whole; numbers go.
pub(crate) fn words<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    static SKIPPED: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| COMMON.split(' ').collect());
    // An action can be JSON, where a line feed is spelled out and would join the next word.
    let lines = texts.into_iter().flat_map(|text| text.split("\\n"));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut words: Vec<_> = (words
        .filter(|word| (3..=LONGEST_WORD).contains(&word.len()) && !word.starts_with(|c: char| c.is_ascii_digit())))
    .map(str::to_lowercase)
    .filter(|word| SKIPPED.binary_search(&word.as_str()).is_err())
    .collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// Sorted by term, and of length 1 unless it is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vector<'a>(Vec<(&'a str, f64)>);

/// One vector for each sorted set of terms.
pub(crate) fn weigh(sets: &[Vec<String>]) -> Vec<Vector<'_>> {
    let mut holders = FxHashMap::<&str, f64>::default();
    sets.iter().flatten().for_each(|term| *holders.entry(term).or_default() += 1.0);
    // As if there were some unrelated texts too: among very few, all that two share would look commonplace.
    let all = sets.len() as f64 + 10.0;
    let rarity = |term: &str| (all / holders[term]).ln();
    sets.iter().map(|set| Vector::new(set.iter().map(|term| (term.as_str(), rarity(term))).collect())).collect()
}

impl<'a> Vector<'a> {
    fn new(mut weights: Vec<(&'a str, f64)>) -> Self {
        let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        weights.iter_mut().for_each(|(_, weight)| *weight /= length);
        Self(weights)
    }

    /// What each shared term adds to the cosine.
    pub fn shared(&self, other: &Self) -> impl Iterator<Item = (&'a str, f64)> {
        self.0.iter().filter_map(|&(term, weight)| {
            let at = other.0.binary_search_by_key(&term, |&(term, _)| term).ok()?;
            Some((term, weight * other.0[at].1))
        })
    }

    pub fn cosine(&self, other: &Self) -> f64 {
        self.shared(other).map(|(_, part)| part).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_whole_while_numbers_and_glue_go() {
        assert!(COMMON.split(' ').is_sorted());
        assert_eq!(words([&r"The close_pool() at 210\nKeyError, the KeyError".to_owned()]), ["close_pool", "keyerror"]);
    }
}
