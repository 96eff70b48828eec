//! Numbers and sentences as people read them.

pub use trajlint_model::counted;

/// A chance from 0 to 1, rounded down as in a verdict's title.
pub fn chance(chance: f64) -> String {
    format!("{}%", (chance * 100.0 + 1e-9).floor())
}

/// `text` for an HTML or SVG element or attribute.
pub fn escaped(text: &str) -> String {
    let Ok(escaped) = askama::filters::escape(text, askama::filters::Html);
    escaped.to_string()
}

/// `text` for a URL's path or fragment. Slashes stay.
pub fn url_encoded(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20").replace("%2F", "/")
}

/// `part` of `whole` from 0 to 1; nothing of nothing is 0.
pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Never rounds a few to none, or nearly all to all.
pub fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "<1%".to_owned(),
        100.0 if share < 1.0 => ">99%".to_owned(),
        rounded => format!("{rounded}%"),
    }
}

/// "950", "12.4k", "3.1M".
pub fn compact(number: u64) -> String {
    let unit = [(1e9, "B"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(size, _)| number as f64 >= size * 0.99995);
    unit.map_or_else(|| number.to_string(), |(size, unit)| format!("{:.1}{unit}", number as f64 / size))
}

pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 { "<$0.01".to_owned() } else { format!("${amount:.2}") }
}

/// "45 s", "12 min", "1.5 h".
pub fn duration(milliseconds: u64) -> String {
    match milliseconds / 1000 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..5400 => format!("{} min", (seconds + 30) / 60),
        seconds => format!("{:.1} h", seconds as f64 / 3600.0),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().iter().map(char::to_ascii_uppercase).chain(characters).collect()
}

/// A clause with a capital and a full stop; empty stays empty.
pub fn sentence(clause: &str) -> String {
    capitalised(clause)
        + if clause.is_empty() || clause.trim_end_matches('"').ends_with(['.', '?', '!']) { "" } else { "." }
}

/// A name from a trace, as code in a sentence.
pub fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

/// The parts of a sentence, each with whether it stands between backticks.
pub fn code_spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let last = text.matches('`').count();
    let parts = text.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    parts.map(move |(index, part)| (part, index % 2 == 1 && index < last))
}

/// Whether `source`, which Markdown takes for emphasis after `before`, is no code such as `a*b*c` or `"*.rs*"`.
pub fn is_emphasis(before: &str, source: &str) -> bool {
    let opens_a_word = before.chars().next_back().is_none_or(|last| last.is_whitespace() || "(*—".contains(last));
    let words = &source[1..source.len() - 1];
    let is_name = source.starts_with('_') && words.contains('_');
    opens_a_word && !is_name && !words.starts_with(['.', '/'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_hides_no_exception() {
        assert_eq!([0.0, 0.004, 0.5, 0.996, 1.0].map(percent), ["0%", "<1%", "50%", ">99%", "100%"]);
        assert_eq!([999, 1000, 999_990].map(compact), ["999", "1.0k", "1.0M"]);
    }

    #[test]
    fn a_lone_backtick_opens_no_code() {
        assert_eq!(
            code_spans("a `b` c `d").collect::<Vec<_>>(),
            [("a ", false), ("b", true), (" c ", false), ("d", false)]
        );
    }
}
