//! Results as text.

use std::collections::BTreeSet;

use trajlint_model::{Blame, Diagnosis, one_line};

use crate::tally::Share;
use crate::{Baseline, Example, Tally};

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ((low, high), count) = (self.interval(), format!("{}/{}", self.hits, self.of));
        write!(
            f,
            "{:3.0}% {count:>9}  ({:.0}% to {:.0}%)",
            100.0 * self.hits as f64 / self.of as f64,
            100.0 * low,
            100.0 * high
        )
    }
}

/// A block of rows for each set, and one for all of them together.
pub fn table(examples: &[Example], diagnoses: &[Option<Diagnosis>]) -> String {
    let sets: BTreeSet<_> = examples.iter().map(|example| Some(example.set.as_str())).collect();
    let together = (sets.len() > 1).then_some(None);
    let blocks = sets.into_iter().chain(together).map(|set| {
        let tally =
            Tally::new(examples.iter().zip(diagnoses).filter(|(example, _)| set.is_none_or(|set| example.set == set)));
        let rows = rows(&tally).filter(|(_, share)| share.of > 0).map(|(name, share)| format!("  {name:26}{share}\n"));
        format!("{}\n{}", one_line(set.unwrap_or("all sets"), 80), rows.collect::<String>())
    });
    blocks.collect()
}

fn rows(tally: &Tally) -> impl Iterator<Item = (String, Share)> {
    let own = [
        ("exact", tally.exact),
        ("accepted", tally.accepted),
        ("top three", tally.top_three),
        ("confident", tally.confident),
        ("confident and accepted", tally.confident_accepted),
        ("named", tally.named),
        ("shown", tally.shown),
        ("right when shown", tally.shown_right),
        ("category", tally.category),
        ("wrongly excused", tally.wrongly_excused),
    ];
    let blames = Blame::ALL.map(|blame| format!("blame: {}", blame.name())).into_iter().zip(tally.blames);
    let baselines =
        Baseline::ALL.map(|baseline| format!("baseline: {}", baseline.name())).into_iter().zip(tally.baselines);
    own.into_iter().map(|(name, share)| (name.to_owned(), share)).chain(blames).chain(baselines)
}

/// Each run whose first candidate is not the labelled step.
pub fn misses(examples: &[Example], diagnoses: &[Option<Diagnosis>]) -> String {
    let missed = examples.iter().zip(diagnoses).filter_map(|(example, diagnosis)| {
        let labelled = example.decisive.first()?;
        if diagnosis.as_ref().and_then(Diagnosis::decisive).is_some_and(|step| example.decisive.contains(&step)) {
            return None;
        }
        let said = diagnosis
            .as_ref()
            .map_or("nothing".to_owned(), |diagnosis| diagnosis.title(example.analysis.run().steps.len()));
        let (file, reason) =
            (one_line(&example.label.file.to_string_lossy(), 400), one_line(&example.label.reason, 400));
        Some(format!("{file}\n  said: {said}\n  label: step {labelled}. {reason}\n"))
    });
    missed.collect()
}
