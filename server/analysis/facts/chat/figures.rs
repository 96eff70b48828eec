//! The numbers that a text states, however they are written or rounded.

use std::ops::{Range, RangeInclusive};

use crate::phrases::{Phrases, is_word_byte, words};

#[derive(Clone, Debug)]
pub struct Figure {
    pub value: f64,
    /// Where its digits stand in the text.
    pub range: Range<usize>,
    /// What its last significant digit counts: 0.1 in "4.5", and 100 in "1,200".
    precision: f64,
    is_percentage: bool,
    /// The text says that it is only roughly so.
    is_rough: bool,
}

/// Longer runs of digits are ids or hashes.
const LONGEST: usize = 18;

static ROUGHLY: Phrases =
    Phrases::new(&["about", "around", "roughly", "approximately", "nearly", "almost", "over", "than", "exceed"]);

/// Without the digits inside names, such as `H2O` and `order_12`.
pub fn figures(text: &str) -> impl Iterator<Item = Figure> + '_ {
    let (bytes, mut from) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = from + bytes[from..].iter().position(u8::is_ascii_digit)?;
            from = end_of_number(bytes, start);
            let is_in_a_name = start > 0 && is_word_byte(bytes[start - 1]);
            if !is_in_a_name && let Some(figure) = Figure::read(text, start..from) {
                return Some(figure);
            }
        }
    })
}

fn end_of_number(bytes: &[u8], start: usize) -> usize {
    let digits_at = |at: usize| bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = start + digits_at(start);
    while bytes.get(end) == Some(&b',') && digits_at(end + 1) == 3 {
        end += 4;
    }
    if bytes.get(end) == Some(&b'.') && digits_at(end + 1) > 0 {
        end += 1 + digits_at(end + 1);
    }
    end
}

impl Figure {
    fn read(text: &str, range: Range<usize>) -> Option<Self> {
        let written = &text[range.clone()];
        if written.split('.').next()?.len() > LONGEST {
            return None;
        }
        let digits = written.replace(',', "");
        let value: f64 = digits.parse().ok()?;
        let is_year = written.len() == 4 && (1500.0..2100.0).contains(&value);
        let exponent = match digits.split_once('.') {
            Some((_, decimals)) => -(decimals.len().min(LONGEST) as i32),
            None if is_year => 0,
            None => (digits.len() - digits.trim_end_matches('0').len()) as i32,
        };
        let after = text[range.end..text.floor_char_boundary(range.end + 12)].trim_start_matches(' ');
        let scales = [("thousand", 1e3), ("million", 1e6), ("billion", 1e9), ("trillion", 1e12)];
        let scale = scales.iter().find(|(word, _)| after.starts_with(word)).map_or(1.0, |(_, scale)| *scale);
        let precision = 10f64.powi(exponent) * scale;
        let before = &text[text.ceil_char_boundary(range.start.saturating_sub(16))..range.start];
        let is_rough = ROUGHLY.occur_in(before) || before.ends_with('~') || after.starts_with('+');
        Some(Self { value: value * scale, range, precision, is_percentage: after.starts_with('%'), is_rough })
    }

    /// A single digit is a count or the number of a point, and turns up everywhere.
    pub fn is_telling(&self) -> bool {
        self.value >= 10.0 || self.value.fract() != 0.0
    }

    /// Whether it has more significant digits than a round number or a common factor has.
    pub fn is_precise(&self) -> bool {
        self.value >= 100.0 * self.precision
    }

    /// The values that it may have been rounded or cut from.
    pub fn stands_for(&self) -> impl Iterator<Item = RangeInclusive<f64>> + use<> {
        let widest = if self.is_rough { 0.2 } else { 0.05 };
        let margin = (0.99 * self.precision).min(widest * self.value);
        let (low, high) = (self.value - margin, self.value + margin);
        let as_share = self.is_percentage.then_some(low / 100.0..=high / 100.0);
        std::iter::once(low..=high).chain(as_share)
    }

    /// Two of `others` that give it by one operation of arithmetic.
    pub fn operands<'a>(&self, others: &'a [Self]) -> Option<[&'a Self; 2]> {
        let is_other = |figure: &&Self| figure.value != self.value;
        for (index, first) in others.iter().enumerate().filter(|(_, figure)| is_other(figure)) {
            for second in others[index + 1..].iter().filter(is_other) {
                let (a, b) = (first.value, second.value);
                let is_exact = [a + b, (a - b).abs()].iter().any(|result| (result - self.value).abs() < 1e-6);
                let is_rounded = self.stands_for().any(|it| [a * b, a / b, b / a].iter().any(|x| it.contains(x)));
                if is_exact || is_rounded {
                    return Some([first, second]);
                }
            }
        }
        None
    }

    /// What it counts in `text`: the currency sign before it, or else the sign or the word after it.
    pub fn unit<'a>(&self, text: &'a str) -> Option<&'a str> {
        let before = &text[..self.range.start];
        if let Some(sign) = ["$", "€", "£", "¥"].into_iter().find(|sign| before.ends_with(sign)) {
            return Some(sign);
        }
        let after = text[self.range.end..text.floor_char_boundary(self.range.end + 32)].trim_start_matches(' ');
        if let Some(sign) = ["%", "°F", "°C"].into_iter().find(|sign| after.starts_with(sign)) {
            return Some(sign);
        }
        // Shorter words are mostly "and", "in" or "of".
        words(after).next().filter(|word| after.starts_with(word) && word.len() > 3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Vec<Figure> {
        figures(text).collect()
    }

    #[test]
    fn numbers_are_read_in_their_usual_spellings_and_not_inside_names() {
        let values: Vec<_> = figures("$1,200.50 for 3,4 of H2O_17, or 1.5 million.").map(|it| it.value).collect();
        assert_eq!(values, [1200.5, 3.0, 4.0, 1.5e6]);
    }

    #[test]
    fn a_figure_stands_for_what_rounds_to_it() {
        let stands_for = |text, value| all(text)[0].stands_for().any(|range| range.contains(&value));
        assert!(stands_for("60", 62.72) && stands_for("14.2%", 0.1423) && stands_for("1.2 million", 1_230_000.0));
        assert!(stands_for("over 600", 644.0) && !stands_for("600", 644.0));
        assert!(!stands_for("18", 19.0) && !stands_for("2020", 2021.0));
    }

    #[test]
    fn a_sum_or_a_product_is_known_by_its_operands() {
        assert!(all("54")[0].operands(&all("3 tickets at 18")).is_some());
        assert!(all("55")[0].operands(&all("3 tickets at 18")).is_none());
    }
}
