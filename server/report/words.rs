//! Numbers as people read them.

/// "1 run", "3 runs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A chance from 0 to 1, rounded down as in a verdict's title.
pub fn chance(chance: f64) -> String {
    format!("{}%", (chance * 100.0 + 1e-9).floor())
}

/// `text` for an HTML or SVG element or attribute.
pub fn escaped(text: &str) -> String {
    let Ok(escaped) = askama::filters::escape(text, askama::filters::Html);
    escaped.to_string()
}
