//! A test's code, where a log prints it.

use crate::code::function_on;
use crate::sites::indentation;

const MOST_LINES: usize = 200;

/// The definition of the function `name` in `log`, down to the runner's explanation.
pub fn of_test(log: &str, name: &str) -> Option<String> {
    const MOST_MENTIONS: usize = 64;
    let start_of_line = |at: usize| log[..at].rfind('\n').map_or(0, |end| end + 1);
    let mut mentions = log.match_indices(name).take(MOST_MENTIONS).map(|(at, _)| &log[start_of_line(at)..]);
    let rest = mentions.find(|rest| rest.lines().next().and_then(function_on) == Some(name))?;
    let mut lines = rest.lines();
    let opening = lines.next()?;
    let is_inside =
        |line: &&str| line.trim().is_empty() || line.starts_with("> ") || indentation(line) > indentation(opening);
    let body = lines.take(MOST_LINES).take_while(is_inside).map(|line| line.trim_start_matches('>'));
    Some([opening].into_iter().chain(body).collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_ends_at_the_explanation() {
        let log = "___ test_a ___\n\n    def test_a():\n        x = 1\n>       assert x == 2\nE       assert 1 == 2\n";
        assert_eq!(super::of_test(log, "test_a").unwrap(), "    def test_a():\n        x = 1\n       assert x == 2");
    }
}
