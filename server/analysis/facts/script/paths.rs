//! The paths that a program writes to. This searches the text, because every script that is run comes here and few
//! write anything.

use memchr::memmem;

use crate::facts::task::looks_like_path;
use crate::phrases::{find_word, is_word_byte};

/// Each write costs a search of the program for its variable.
const MOST_WRITES: usize = 8;

pub(super) fn written_paths(program: &str) -> Vec<&str> {
    let after = |marker: &'static str| {
        memmem::find_iter(program.as_bytes(), marker).map(move |at| (at, &program[at + marker.len()..]))
    };
    let opened = after("open(").filter_map(|(_, rest)| {
        let (target, mode) = rest[..rest.floor_char_boundary(300)].split(')').next()?.split_once(',')?;
        let mode = mode.trim_start().trim_start_matches("mode=");
        (mode.starts_with(['"', '\'']) && (mode[1..].starts_with(['w', 'a']) || mode[1..].starts_with("r+")))
            .then_some(target)
    });
    let written = after(".write_text(").filter_map(|(at, _)| {
        program[program.ceil_char_boundary(at.saturating_sub(300))..at].rsplit(['\n', ';']).next()
    });
    let saved = ["writeFileSync(", ".to_csv(", ".to_parquet(", ".save_model(", ".savefig(", "np.save("]
        .into_iter()
        .flat_map(after);
    let saved = saved.filter_map(|(_, rest)| rest.split([',', ')']).next());
    let targets = opened.chain(written).chain(saved).take(MOST_WRITES);
    let mut paths: Vec<_> = targets.filter_map(|target| resolve(program, target.trim())).collect();
    paths.dedup();
    paths
}

/// The path in a literal, or in the literal that a variable is first given.
fn resolve<'a>(program: &'a str, expression: &'a str) -> Option<&'a str> {
    let literal =
        |text: &'a str| text.split(['"', '\'']).nth(1).filter(|path| looks_like_path(path) && !path.contains('{'));
    literal(expression).or_else(|| {
        if expression.is_empty() || !expression.bytes().all(is_word_byte) {
            return None;
        }
        program.lines().find_map(|line| {
            let (name, value) = line.split_once('=')?;
            find_word(name, expression).and_then(|_| literal(value))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_a_variable_and_ignores_reads() {
        let program = "path = 'src/a.py'\ntext = open('b.py', 'r').read()\nwith open(path, \"w\") as f: f.write(text)\nPath('c.md').write_text(text)";
        assert_eq!(written_paths(program), ["src/a.py", "c.md"]);
    }
}
