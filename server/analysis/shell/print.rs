//! What `echo` and `printf` print. Each function gives the text, and whether every shell would print just that.

pub fn echo(arguments: &[&str]) -> (String, bool) {
    let is_option = |word: &&&str| {
        word.strip_prefix('-').is_some_and(|letters| !letters.is_empty() && letters.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = words.join(" ");
    // Without `-e`, Bash prints a backslash and the other shells read it as an escape.
    let is_certain = !text.contains('\\');
    let (text, is_certain) = if has('e') { unescape(&text, false) } else { (text, is_certain) };
    (if has('n') { text } else { text + "\n" }, is_certain)
}

pub fn printf(arguments: &[&str]) -> (String, bool) {
    /// The format is used again for each further value, so the text can be far longer than the command.
    const LONGEST: usize = 1 << 20;
    let arguments = arguments.strip_prefix(&["--"]).unwrap_or(arguments);
    let Some((format, mut values)) = arguments.split_first() else { return (String::new(), false) };
    let (format, mut is_certain) = unescape(format, true);
    let mut text = String::new();
    while text.len() < LONGEST {
        let unused = values.len();
        let mut characters = format.chars();
        while let Some(character) = characters.next() {
            if character != '%' {
                text.push(character);
                continue;
            }
            match characters.next() {
                Some('%') => text.push('%'),
                conversion => {
                    is_certain &= conversion == Some('s');
                    text.push_str(values.split_off_first().unwrap_or(&""));
                }
            }
        }
        if values.is_empty() || values.len() == unused {
            return (text, is_certain);
        }
    }
    (text, false)
}

pub(super) fn unescape(text: &str, escapes_quotes: bool) -> (String, bool) {
    let (mut plain, mut is_certain) = (String::with_capacity(text.len()), true);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some('\\') | None => plain.push('\\'),
            Some(quote @ ('\'' | '"')) if escapes_quotes => plain.push(quote),
            Some(other) => {
                is_certain = false;
                plain.extend(['\\', other]);
            }
        }
    }
    (plain, is_certain)
}
