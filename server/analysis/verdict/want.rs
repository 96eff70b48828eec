//! What a failed test wanted and did not get.

use crate::checks::{Failure, FailureKind};
use crate::code::{literal_at, literals};
use crate::facts::paths_in;
use crate::phrases::{find_word, words};

#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    /// A file or folder that is not there.
    File(String),
    /// An answer from a server on the same machine.
    Server {
        port: Option<u16>,
    },
    /// An answer from another machine.
    Network,
    /// A module or a program that is not installed.
    Dependency(String),
    /// A function, class, attribute or parameter.
    Name(String),
    /// A key of a dictionary, or a column.
    Key(String),
    /// Some text within other text, of which `found` is the start or all.
    Text {
        text: String,
        found: String,
    },
    /// The absence of some text.
    NoText(String),
    /// The two are as the runner prints them.
    Value {
        expected: String,
        actual: String,
    },
    Bound {
        limit: f64,
        actual: f64,
        is_upper: bool,
    },
    Other,
}

/// `statement` is the line of the test that failed, and `source` its code down to there.
pub fn of(failure: &Failure, statement: &str, source: &str) -> Want {
    let message = failure.message.as_str();
    let assertion = message.lines().find_map(|line| Some(line.split_once("assert ")?.1)).unwrap_or_default();
    let about_surroundings = || connection(failure, source).or_else(|| undefined(failure));
    about_surroundings()
        .or_else(|| missing_file(failure, statement, source))
        .or_else(|| contained(failure, assertion, statement))
        .or_else(|| bound(assertion, &failure.line))
        .or_else(|| value(failure, assertion))
        .unwrap_or(Want::Other)
}

fn connection(failure: &Failure, source: &str) -> Option<Want> {
    const SIGNS: [&str; 4] = ["connection refused", "econnrefused", "max retries", "failed to connect"];
    let message = failure.message.to_lowercase();
    // A proxy in the test's way answers for any host, this one included.
    let is_a_gateways = ["bad gateway", "proxyerror", "proxyconnectionerror", "assert 502 ==", "[502]"];
    if is_a_gateways.iter().any(|sign| message.contains(sign)) {
        return Some(Want::Network);
    }
    if failure.kind != FailureKind::Network && !SIGNS.iter().any(|sign| message.contains(sign)) {
        return None;
    }
    let is_local = ["localhost", "127.0.0.1", "0.0.0.0", "::1"].iter().any(|host| message.contains(host));
    let names_a_host = message.contains("host=") || message.contains("://");
    if is_local || (message.contains("refused") && !names_a_host) {
        return Some(Want::Server { port: ports(&message).next().or_else(|| ports(source).last()) });
    }
    Some(Want::Network)
}

/// The numbers that `text` calls a port, or puts after the name of this machine.
pub fn ports(text: &str) -> impl Iterator<Item = u16> {
    const LEADS: [&str; 8] = ["port ", "Port ", "port=", "port: ", "PORT=", "localhost:", "127.0.0.1:", "0.0.0.0:"];
    let after_leads = LEADS.iter().flat_map(|lead| text.match_indices(lead));
    let whole = after_leads.filter(|(at, _)| !text[..*at].ends_with(char::is_alphabetic));
    let numbers = whole.filter_map(|(at, lead)| words(&text[at + lead.len()..]).next()?.parse().ok());
    numbers.filter(|port| *port >= 20)
}

fn undefined(failure: &Failure) -> Option<Want> {
    const BEFORE_NAME: [&str; 3] = ["has no attribute ", "cannot import name ", "unexpected keyword argument "];
    let quoted_after = |lead: &str| Some(literal_at(failure.message.split_once(lead)?.1)?.0);
    if let Some(module) = quoted_after("No module named ").or_else(|| quoted_after("Cannot find module ")) {
        return Some(Want::Dependency(module));
    }
    if let Some((before, _)) = failure.message.split_once(": command not found") {
        return Some(Want::Dependency(before.rsplit([' ', '\'']).next()?.to_owned()));
    }
    if let Some(key) = quoted_after("KeyError: ") {
        return Some(Want::Key(key));
    }
    // That nothing has an attribute says only that a value is missing.
    if failure.line.contains("'NoneType'") {
        return None;
    }
    let name = BEFORE_NAME.into_iter().find_map(quoted_after);
    let undefined = failure.names.first().filter(|_| failure.kind == FailureKind::Undefined);
    name.or(undefined.cloned()).map(Want::Name)
}

fn missing_file(failure: &Failure, statement: &str, source: &str) -> Option<Want> {
    const TESTS: [&str; 7] = ["exists", "existsSync", "is_file", "isfile", "is_dir", "isdir", "glob"];
    let message = failure.message.as_str();
    if let Some((before, after)) = message.split_once("No such file or directory") {
        let named = after.strip_prefix(": ").and_then(literal_at).map(|(path, _)| path);
        return named.or_else(|| paths_in(before).last().map(str::to_owned)).map(Want::File);
    }
    let asks = TESTS.iter().any(|test| find_word(statement, test).is_some())
        && find_word(statement, "not").is_none_or(|at| at > 12);
    let searched_in_vain = statement.contains("is not None") && message.contains("not find");
    if failure.kind != FailureKind::MissingFile && !asks && !searched_in_vain {
        return None;
    }
    // The runner's own account of the values is surer than the test's message.
    let values = message.lines().filter(|line| line.starts_with('+')).flat_map(|line| literals(line).0);
    let path = values.into_iter().find(|value| !value.contains(' ') && value.contains(['/', '.']));
    let named =
        || paths_in(message).next().or_else(|| source.lines().rev().flat_map(paths_in).find(|it| it.contains('/')));
    path.or_else(|| named().map(str::to_owned)).map(Want::File)
}

fn contained(failure: &Failure, assertion: &str, statement: &str) -> Option<Want> {
    let found = |rest: &str| literal_at(rest.trim_start_matches('[')).map(|(found, _)| found).unwrap_or_default();
    let unittest = failure.line.strip_prefix("AssertionError: ").unwrap_or_default();
    for line in [assertion.trim_start_matches('(').trim_start_matches("None or "), unittest] {
        let Some((text, rest)) = literal_at(line) else { continue };
        if let Some(rest) = rest.strip_prefix(" in ").or(rest.strip_prefix(" not found in ")) {
            return Some(Want::Text { text, found: found(rest) });
        }
        if rest.starts_with(" not in ") || rest.starts_with(" unexpectedly found in ") {
            return Some(Want::NoText(text));
        }
    }
    // A search with a pattern, of which the longest plain part stands for the whole.
    let search = failure.message.lines().find_map(|line| line.split_once("None = <function search at "));
    if let Some((pattern, rest)) = search.and_then(|(_, call)| literal_at(call.split_once(">(")?.1)) {
        return Some(Want::Text { text: plain_part(&pattern), found: found(rest.trim_start_matches(", ")) });
    }
    if failure.line.contains("toContain(") && !failure.line.contains(".not.") {
        let (text, _) = literal_at(failure.expected.as_deref()?)?;
        return Some(Want::Text { text, found: found(failure.actual.as_deref().unwrap_or_default()) });
    }
    let (text, rest) = literal_at(statement.strip_prefix("assert any(")?)?;
    rest.starts_with(" in ").then(|| Want::Text { text, found: String::new() })
}

fn value(failure: &Failure, assertion: &str) -> Option<Want> {
    let reported = failure.actual.as_deref().zip(failure.expected.as_deref());
    let (actual, expected) = reported.or_else(|| assertion.split_once(" == "))?;
    Some(Want::Value { expected: expected.to_owned(), actual: actual.to_owned() })
}

fn plain_part(pattern: &str) -> String {
    let (mut parts, mut characters) = (vec![String::new()], pattern.chars());
    while let Some(character) = characters.next() {
        let plain = match character {
            '\\' => characters.next().filter(|escaped| !escaped.is_alphanumeric()),
            _ if ".*+?|()[]{}^$".contains(character) => None,
            _ => Some(character),
        };
        match (plain, parts.last_mut()) {
            (Some(plain), Some(part)) => part.push(plain),
            _ => parts.push(String::new()),
        }
    }
    parts.into_iter().max_by_key(String::len).unwrap_or_default()
}

fn bound(assertion: &str, line: &str) -> Option<Want> {
    const FORMS: [(&str, bool); 8] = [
        (" <= ", true),
        (" < ", true),
        (" >= ", false),
        (" > ", false),
        (" not less than or equal to ", true),
        (" not less than ", true),
        (" not greater than or equal to ", false),
        (" not greater than ", false),
    ];
    let comparison = if assertion.is_empty() { line.strip_prefix("AssertionError: ")? } else { assertion };
    FORMS.into_iter().find_map(|(middle, is_upper)| {
        let (actual, limit) = comparison.split_once(middle)?;
        let number = |text: &str| text.trim().trim_start_matches("np.float64").trim_matches(['(', ')']).parse().ok();
        Some(Want::Bound { actual: number(actual)?, limit: number(limit.split(" : ").next()?)?, is_upper })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Script, failed_test};

    #[track_caller]
    fn check(statement: &str, explanation: &str, want: Want) {
        let analysis = Script::new("Do it").say("Done.").failed(&failed_test(statement, explanation)).analyse();
        assert_eq!(analysis.context().rejections()[0].want, want);
    }

    #[test]
    fn what_is_absent() {
        let file = || Want::File("/app/sum.txt".to_owned());
        check("open(path)", "FileNotFoundError: [Errno 2] No such file or directory: '/app/sum.txt'", file());
        check("assert path.exists()", "assert False\n +  where exists = PosixPath('/app/sum.txt').exists", file());
        check("import yaml", "ModuleNotFoundError: No module named 'yaml'", Want::Dependency("yaml".to_owned()));
        check("row['total']", "KeyError: 'total'", Want::Key("total".to_owned()));
        check("f(dry=True)", "TypeError: f() got an unexpected keyword argument 'dry'", Want::Name("dry".to_owned()));
    }

    #[test]
    fn what_cannot_be_reached() {
        let refused =
            |host| format!("ConnectionError: HTTPConnectionPool(host='{host}', port=81): Max retries exceeded");
        check("get(url)", &refused("localhost"), Want::Server { port: Some(81) });
        check("get(url)", &refused("example.org"), Want::Network);
    }

    #[test]
    fn what_is_compared() {
        let text = |text: &str| Want::Text { text: text.to_owned(), found: "b\n".to_owned() };
        check("assert 'a' in out", r"assert 'a' in 'b\n'", text("a"));
        let search = r"assert None
 +  where None = <function search at 0x1>('x.*logs/a\\.log', 'b\n')";
        check("assert re.search(pattern, out)", search, text("logs/a.log"));
        check("assert 'a' not in out", "assert 'a' not in 'a'", Want::NoText("a".to_owned()));
        check("assert size < LIMIT", "assert 7 < 5", Want::Bound { limit: 5.0, actual: 7.0, is_upper: true });
        check("assert x == 2", "assert 1 == 2", Want::Value { expected: "2".to_owned(), actual: "1".to_owned() });
    }
}
