//! The places in the user's code that a stack trace or an excerpt of source names.

use super::Position;
use super::lines::{Line, after_digits, between, leading_number, starts_with_any};
use super::place::{Place, is_library};

const MOST_POSITIONS: usize = 12;

/// The places that `lines` name, the one nearest to the error first, with their source where it is shown.
pub(super) fn positions(lines: &[Line]) -> Vec<Position> {
    let mut found: Vec<Position> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(mut position) = frame(line.text).filter(|it| !is_library(&it.path)) else { continue };
        let is_python = line.text.starts_with("File \"") || line.text.contains(".py:") && line.text.contains(": in ");
        let next = lines.get(index + 1).filter(|next| is_python && next.indent > line.indent);
        position.source = next.map(|next| next.text.to_owned());
        found.push(position);
    }
    // Python lists the callers before its error; the others start at the error and go outwards.
    if found.iter().all(|it| it.path.ends_with(".py")) {
        found.reverse();
    }
    let mut positions = Vec::new();
    for position in found {
        add(&mut positions, position);
    }
    quote_source(&mut positions, lines);
    positions
}

/// Adds a position, unless it is there already or there are enough.
pub(super) fn add(positions: &mut Vec<Position>, position: Position) {
    let is_known = positions.iter().any(|it| it.line == position.line && is_same_file(&it.path, &position.path));
    if !is_known && positions.len() < MOST_POSITIONS {
        positions.push(position);
    }
}

fn is_same_file(one: &str, other: &str) -> bool {
    one.rsplit(['/', '\\'])
        .zip(other.rsplit(['/', '\\']))
        .all(|(one, other)| one == other || one == "." || other == ".")
}

/// Gives each position the line of its number from an excerpt such as `> 12 | total += 1`.
pub(super) fn quote_source(positions: &mut [Position], lines: &[Line]) {
    for (number, source) in lines.iter().filter_map(|line| numbered_source(line.text)) {
        if let Some(position) = positions.iter_mut().find(|it| it.line == Some(number)) {
            position.source.get_or_insert_with(|| source.to_owned());
        }
    }
}

/// The number and the code of a line in an excerpt.
pub(super) fn numbered_source(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start_matches(['>', ' ']);
    let source = after_digits(text)?.trim_start().strip_prefix(['|', '│'])?;
    // rustc draws the start of a long span into the margin.
    let source = source.strip_prefix(" / ").or(source.strip_prefix(" | ")).unwrap_or(source);
    Some((leading_number(text)?, source.trim()))
}

/// Whether the line only points at the one above, as `^~~~` does.
pub(super) fn is_pointer(text: &str) -> bool {
    text.contains(['^', '~']) && text.chars().all(|c| matches!(c, '^' | '~' | ' ' | '|' | '.' | '\t'))
}

/// The place that one line of a stack names.
pub(super) fn frame(text: &str) -> Option<Position> {
    let text = text.strip_prefix("E ").map_or(text, str::trim_start);
    if let Some(rest) = text.strip_prefix("File \"") {
        let (path, rest) = rest.split_once("\", line ")?;
        return Some(Position::at(path, leading_number(rest)?));
    }
    if numbered_source(text).is_some() || is_runtime(text) {
        return None;
    }
    let call = text.strip_prefix("at ").unwrap_or(text);
    // .NET: `at Cart.Total() in /src/Cart.cs:line 12`.
    let place =
        call.split_once(") in ").and_then(|(_, place)| Place::starting(place)).or_else(|| Place::within(call))?;
    let mut position = place.position();
    // The JVM names only the file, but the class's package gives its folders.
    if let Some((method, _)) = call.split_once('(').filter(|_| text.starts_with("at ") && place.extension() == "java") {
        let method = method.rsplit('/').next().unwrap_or(method);
        let folders = method.split('.').take_while(|part| part.starts_with(|c: char| c.is_ascii_lowercase()));
        position.path = folders.chain([place.path]).collect::<Vec<_>>().join("/");
    }
    Some(position)
}

/// Whether a frame of the JVM or of Elixir, whose paths do not tell, lies in the runtime or in a common framework.
fn is_runtime(text: &str) -> bool {
    const PACKAGES: &[&str] = &[
        "java.",
        "javax.",
        "jakarta.",
        "jdk.",
        "sun.",
        "com.sun.",
        "kotlin.",
        "kotlinx.",
        "scala.",
        "junit.",
        "org.junit.",
        "org.testng.",
        "org.opentest4j.",
        "org.assertj.",
        "org.hamcrest.",
        "org.mockito.",
        "org.apache.maven.",
        "org.gradle.",
        "worker.org.gradle.",
        "org.springframework.",
        "org.hibernate.",
        "com.fasterxml.",
    ];
    const APPLICATIONS: &[&str] = &[
        "elixir",
        "stdlib",
        "erts",
        "kernel",
        "ex_unit",
        "mix",
        "logger",
        "ecto",
        "ecto_sql",
        "db_connection",
        "postgrex",
        "phoenix",
        "phoenix_live_view",
        "plug",
        "jason",
        "mox",
        "telemetry",
    ];
    if let Some(call) = text.strip_prefix("at ") {
        return starts_with_any(call.trim_start_matches("app//"), PACKAGES);
    }
    text.starts_with('(') && between(text, "(", " ").is_some_and(|name| APPLICATIONS.contains(&name))
}
