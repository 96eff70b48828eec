//! The symbols, modules and files that an error message is about.

use super::lines::contains_any;
use super::place::extension;

const MOST_NAMES: usize = 6;

/// The chief name follows these.
const BEFORE_NAME: &[&str] = &[
    "has no field or method ",
    "missing method ",
    "wrong type for method ",
    "undefined: ",
    "in call to ",
    "in argument to ",
    "unknown field ",
    "and not used: ",
    "provides package ",
    "assignment mismatch: ",
    "has no attribute ",
    "has no exported member named ",
    "has no exported member ",
    "has no member named ",
    "provide an export named ",
    "for import ",
    "(reading ",
    "unexpected keyword argument ",
    "does not contain a definition for ",
    "no overload for method ",
    "undefined function ",
    "undefined variable ",
    "undefined method ",
    "uninitialized constant ",
    "no function clause matching in ",
    "cannot load such file -- ",
    "symbol: method ",
    "symbol: variable ",
    "symbol: class ",
    "error: package ",
    "unresolved external symbol ",
    "Unresolved reference: ",
    "override abstract method ",
    "undefined symbol: ",
    "unused alias ",
    "unused import ",
    "KeyError) key ",
];

/// The chief name comes just before these.
const AFTER_NAME: &[&str] = &[
    " redeclared",
    " already declared",
    " is not defined",
    " is not a function",
    " is not a constructor",
    " is not iterable",
    " is undefined",
    " is unused",
    " is not used",
    " is not loaded",
    " returns ",
    "() missing ",
    "() got ",
    "() takes ",
    " (no value) used",
    " in class ",
    " does not implement",
    ": No such file",
];

/// The names in `message`, the chief one first.
pub(super) fn of(message: &str) -> Vec<String> {
    let is_about_modules = contains_any(message, &["No module named", "find module", "provides package", "package "]);
    let following = BEFORE_NAME.iter().filter_map(|cue| message.split_once(cue)?.1.split(' ').next());
    let preceding = AFTER_NAME.iter().filter_map(|cue| message.split_once(cue)?.0.rsplit(' ').next());
    let types = ["(type ", " of type "].into_iter().filter_map(|cue| message.split_once(cue)?.1.split(' ').next());
    let mut names: Vec<String> = Vec::new();
    for word in following.chain(preceding).chain(quoted(message)).chain(types) {
        let word = word.trim_matches(|c: char| !is_name_part(c) && !matches!(c, '.' | '/' | '@')).trim_end_matches('.');
        let parts =
            if is_file(word) || is_about_modules && !word.contains(' ') { vec![word] } else { identifiers(word) };
        for part in parts {
            if !matches!(part, "" | "_" | "import" | "this" | "self")
                && names.len() < MOST_NAMES
                && !names.iter().any(|known| known == part)
            {
                names.push(part.to_owned());
            }
        }
    }
    names
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn is_file(word: &str) -> bool {
    // Elixir writes a function with its number of arguments: `total/1`.
    let has_folder = word.rsplit_once(['/', '\\']).is_some_and(|(_, last)| last.parse::<u8>().is_err());
    let is_source =
        matches!(extension(word), "h" | "hpp" | "py" | "js" | "ts" | "rb" | "txt" | "yaml" | "yml" | "toml" | "csv");
    !word.contains([' ', '(']) && (has_folder || is_source)
}

/// `Total` and `cart` for `cart.Total(items)`; nothing for a phrase or a literal.
fn identifiers(word: &str) -> Vec<&str> {
    let path = word.split(['(', '<', '[', '/']).next().unwrap_or(word);
    if path.contains([' ', '\\']) {
        return Vec::new();
    }
    let is_identifier = |part: &&str| {
        part.starts_with(|c: char| !c.is_ascii_digit()) && part.trim_end_matches(['?', '!']).chars().all(is_name_part)
    };
    path.rsplit(['.', ':', '#']).filter(is_identifier).take(2).collect()
}

/// What stands between quotation marks of any style. An apostrophe within a word opens nothing.
fn quoted(message: &str) -> Vec<&str> {
    let (mut found, mut rest) = (Vec::new(), message);
    while let Some(start) = rest.find(['\'', '"', '`', '‘']) {
        let is_in_word = rest[..start].ends_with(char::is_alphanumeric);
        let mut inside = rest[start..].chars();
        let closers: &[char] = match inside.next() {
            Some('`') => &['`', '\''],
            Some('‘') => &['’'],
            Some('"') => &['"'],
            _ => &['\''],
        };
        rest = inside.as_str();
        if let Some((name, after)) = rest.split_once(closers).filter(|_| !is_in_word) {
            found.push(name);
            rest = after;
        }
    }
    found
}
