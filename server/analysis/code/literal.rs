//! String literals, as most languages write them and as test runners print them.

/// The value of the literal that `text` starts with, and what follows it. One that is cut off runs to the end.
pub fn literal_at(text: &str) -> Option<(String, &str)> {
    let opening = text.trim_start_matches(['b', 'r', 'f', 'u']);
    let prefix = &text[..text.len() - opening.len()];
    let quote = opening.chars().next().filter(|quote| matches!(quote, '\'' | '"'))?;
    if prefix.len() > 2 {
        return None;
    }
    let (mut value, mut characters) = (String::new(), opening[1..].chars());
    while let Some(character) = characters.next() {
        if character == quote {
            break;
        }
        if character != '\\' {
            value.push(character);
            continue;
        }
        match characters.next() {
            Some(next) if prefix.contains('r') => value.extend(['\\', next]),
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('r') => value.push('\r'),
            Some(next @ ('\\' | '\'' | '"')) => value.push(next),
            Some(next) => value.extend(['\\', next]),
            None => {}
        }
    }
    Some((value, characters.as_str()))
}

/// The values of the literals on a line of code, and the line without them and without a comment after `#`.
pub fn literals(line: &str) -> (Vec<String>, String) {
    let (mut values, mut bare, mut rest) = (Vec::new(), String::new(), line);
    while let Some(at) = rest.find(['\'', '"', '#']) {
        if rest[at..].starts_with('#') {
            rest = &rest[..at];
            break;
        }
        let start = if rest[..at].ends_with('r') { at - 1 } else { at };
        let Some((value, after)) = literal_at(&rest[start..]) else { break };
        bare.extend([&rest[..start], "\"\""]);
        values.push(value);
        rest = after;
    }
    (values, bare + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_read_unless_the_literal_is_raw() {
        assert_eq!(literal_at(r"b'a\n\'' in x"), Some(("a\n'".to_owned(), " in x")));
        assert_eq!(literal_at(r"r'a\.b'"), Some((r"a\.b".to_owned(), "")));
        assert_eq!(literal_at("result"), None);
    }

    #[test]
    fn a_line_is_split_into_its_literals_and_its_code() {
        let (values, bare) = literals(r##"f("#a", key='b')  # it's"##);
        assert_eq!((values, bare.as_str()), (vec!["#a".to_owned(), "b".to_owned()], r#"f("", key="")  "#));
    }
}
