//! Showing the user trace text, and asking for their consent.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};

/// Control characters are spelled out, so that they can neither drive the terminal nor hide what is being agreed to.
pub fn print(text: &str) -> io::Result<()> {
    print_to(io::stdout(), text)
}

pub fn print_to(mut stream: impl Write, text: &str) -> io::Result<()> {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if trajlint_model::steers_display(character) && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    stream.write_all(shown.as_bytes())
}

/// One line on standard error. Unlike `eprintln!`, it does not panic on a closed pipe.
pub fn note(message: &str) {
    _ = writeln!(io::stderr(), "{}", message.replace(trajlint_model::steers_display, " "));
}

/// Only a `y` or `yes` agrees. Where nobody answers, the error says how a script agrees.
pub fn confirm(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    let is_answered = io::stdin().read_line(&mut answer)? > 0;
    if !is_answered || !io::stdin().is_terminal() {
        writeln!(io::stderr())?;
    }
    ensure!(is_answered, "nothing was done, since nobody answered; pass --yes to go ahead without being asked");
    let agrees = ["y", "yes"].iter().any(|word| answer.trim().eq_ignore_ascii_case(word));
    if !agrees {
        writeln!(io::stderr(), "Nothing was done.")?;
    }
    Ok(agrees)
}
