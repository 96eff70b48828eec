//! One model under several spellings.

use std::collections::HashMap;

use super::{gathered, largest_first};
use crate::record::Record;

/// Gives every run of one model that model's commonest spelling.
pub fn unify(records: &mut [Record]) {
    let spellings = gathered(records.iter().filter_map(|record| Some((record.model.clone()?, ()))));
    let families = gathered(largest_first(spellings).into_iter().map(|(spelling, _)| {
        let (family, date) = parts(&spelling);
        (family, (date, spelling))
    }));
    let mut chosen = HashMap::new();
    for family in families.values() {
        let mut dates = family.iter().filter_map(|(date, _)| date.as_ref());
        let first_date = dates.next();
        // With two releases among the runs, a name without a date may mean either.
        let is_one_release = dates.all(|date| Some(date) == first_date);
        for (date, spelling) in family {
            let commonest = family.iter().find(|(other, _)| is_one_release || other == date);
            chosen.insert(spelling, commonest.map_or(spelling, |(_, commonest)| commonest));
        }
    }
    for model in records.iter_mut().filter_map(|record| record.model.as_mut()) {
        *model = chosen[model].clone();
    }
}

/// The name's words without provider, case and punctuation, and the date that it ends with.
fn parts(spelling: &str) -> (Vec<String>, Option<String>) {
    let name = spelling.rsplit('/').next().unwrap_or(spelling).to_lowercase();
    let mut words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect();
    // As 20250514, or as 2025-05-14.
    for length in [1, 3] {
        let start = words.len().saturating_sub(length);
        let date = words[start..].concat();
        if start > 0 && date.len() == 8 && date.starts_with("20") && date.bytes().all(|byte| byte.is_ascii_digit()) {
            words.truncate(start);
            return (words, Some(date));
        }
    }
    (words, None)
}
