//! The places that a change touches, alike for a run's work and for a reference fix, so that the two can be compared.

mod of_diff;
mod of_run;

pub use of_diff::of_diff;
pub use of_run::{as_diff, of_run};

use crate::code::{function_on, is_comment, literals, type_on};
use crate::facts::{base_name, has_test_name, is_code_path};
use crate::phrases::code;

/// So many lines above a change are kept, to find the definition that it is in.
const MOST_ABOVE: usize = 150;
const MOST_BELOW: usize = 12;
/// A larger change is generated, or too large to argue about place by place.
const MOST_SITES: usize = 400;

/// Neighbouring lines that were changed together.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub path: String,
    /// The lines around it as they stand afterwards, as far as they are known.
    pub above: Vec<String>,
    pub below: Vec<String>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
    /// Where it starts in the earlier text, from 1.
    pub line: Option<usize>,
    pub is_in_new_file: bool,
    /// The functions that it is in or adds, the innermost first.
    pub functions: Vec<String>,
    /// The class or other type that it is in or adds.
    pub owner: Option<String>,
}

impl Site {
    /// Finds the definitions that it is in by indentation. `heading` is a line further up that opens one.
    fn find_definitions(&mut self, heading: &str) {
        let changed = self.added.iter().chain(&self.removed).filter(|line| is_statement(line));
        if changed.clone().next().is_none() {
            return;
        }
        // A decorator belongs to the definition below it.
        let mut from_here = changed.chain(self.below.iter().filter(|line| is_statement(line)));
        let Some(first) = from_here.find(|line| !line.trim_start().starts_with('@')) else { return };
        let (mut depth, mut openings) = (indentation(first), vec![first.as_str()]);
        for line in self.above.iter().rev().filter(|line| is_statement(line)) {
            // The end of a long signature stands as far left as its start.
            if indentation(line) < depth && !line.trim_start().starts_with([')', '}', ']']) {
                depth = indentation(line);
                openings.push(line);
            }
        }
        // A heading has lost its indentation. It may open the method before this place, or a function inside another.
        let is_method = heading.contains("(self") || heading.contains("(cls");
        let is_likely = if is_method { depth > 4 } else { depth > 0 && (depth <= 8 || function_on(heading).is_none()) };
        if is_likely {
            openings.push(heading);
        }
        let functions = openings.iter().filter_map(|line| function_on(line)).map(str::to_owned).collect();
        self.owner = openings.iter().find_map(|line| type_on(line)).map(str::to_owned);
        self.functions = functions;
    }

    /// The innermost definition that is known to hold it.
    pub fn definition(&self) -> Option<&str> {
        self.functions.first().or(self.owner.as_ref()).map(String::as_str)
    }

    /// Every class has an `__init__`, so such a name goes with its class.
    fn title(&self) -> Option<String> {
        match (self.functions.first(), &self.owner) {
            (Some(name), Some(owner)) if name.starts_with("__") => Some(format!("{owner}.{name}")),
            _ => self.definition().map(str::to_owned),
        }
    }

    /// "`close` in `pool.py`", or the file alone.
    pub fn place(&self) -> String {
        match self.title() {
            Some(name) => format!("{} in {}", code(&name), code(&self.path)),
            None => code(&self.path),
        }
    }

    /// The same with its line, where that is known.
    pub fn place_with_line(&self) -> String {
        let Some(line) = self.line.filter(|_| !self.is_in_new_file) else { return self.place() };
        let file = code(&format!("{}:{line}", self.path));
        match self.title() {
            Some(name) if self.adds_definition() => format!("a new {} at {file}", code(&name)),
            Some(name) => format!("{} at {file}", code(&name)),
            None => file,
        }
    }

    /// Whether it rewords a few lines, and adds no branch.
    pub fn is_light(&self) -> bool {
        let branches = |lines: &[String]| lines.iter().filter(|line| line.trim_end().ends_with([':', '{'])).count();
        let statements = |lines: &[String]| lines.iter().filter(|line| is_statement(line)).count();
        (1..=4).contains(&statements(&self.removed))
            && (1..=6).contains(&statements(&self.added))
            && branches(&self.added) == branches(&self.removed)
    }

    pub fn adds_definition(&self) -> bool {
        let defines =
            |lines: &[String]| lines.iter().any(|line| function_on(line).or(type_on(line)) == self.definition());
        self.definition().is_some() && defines(&self.added) && !defines(&self.removed)
    }

    /// The file was changed in a way that the log does not show.
    pub fn is_unseen(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    /// Its added statements that are not merely moved, trimmed.
    pub fn new_code(&self) -> impl Iterator<Item = &str> {
        let added = self.added.iter().map(|line| line.trim());
        added.filter(|line| is_statement(line) && !self.removed.iter().take(MOST_ABOVE).any(|old| old.trim() == *line))
    }

    /// Whether it changes what a program does: no test, document, comment or import.
    pub fn changes_behaviour(&self) -> bool {
        is_code_path(&self.path) && !has_test_name(&self.path) && self.changed_code().next().is_some()
    }

    /// Its added lines of code, then its removed ones, trimmed.
    pub fn changed_code(&self) -> impl Iterator<Item = &str> {
        self.added.iter().chain(&self.removed).map(|line| line.trim()).filter(|line| does_something(line))
    }

    pub fn is_in_file(&self, path: &str) -> bool {
        let (short, long) = if path.len() < self.path.len() { (path, &*self.path) } else { (&*self.path, path) };
        base_name(short) == base_name(long) && long.ends_with(short)
    }

    /// Whether the two may be in one function. It is true wherever that cannot be told.
    pub fn may_be_beside(&self, other: &Self) -> bool {
        /// Nearly every function is shorter.
        const LONG_FUNCTION: usize = 200;
        if !self.is_in_file(&other.path) {
            return false;
        }
        if self.is_in_new_file || other.is_in_new_file {
            return true;
        }
        if !self.functions.is_empty() && !other.functions.is_empty() {
            return self.functions.iter().any(|name| other.functions.contains(name));
        }
        match (self.line, other.line) {
            (Some(one), Some(two)) => one.abs_diff(two) < LONG_FUNCTION,
            _ => true,
        }
    }
}

pub fn indentation(line: &str) -> usize {
    line.bytes().take_while(u8::is_ascii_whitespace).map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

pub fn is_statement(line: &str) -> bool {
    !line.trim().is_empty() && !is_comment(line)
}

/// Whether a trimmed line is code that runs, as opposed to an import or the prose of a docstring.
pub fn does_something(line: &str) -> bool {
    const IMPORTS: [&str; 4] = ["import ", "from ", "use ", "#include"];
    const KEYWORDS: [&str; 6] = ["return", "raise", "del", "continue", "break", "yield"];
    if !is_statement(line) || IMPORTS.iter().any(|start| line.starts_with(start)) || line.starts_with(">>>") {
        return false;
    }
    let (_, bare) = literals(line);
    let words: Vec<_> = bare.split_whitespace().collect();
    if words.first().is_some_and(|first| KEYWORDS.contains(first)) {
        return true;
    }
    let is_plain = |word: &&str| word.trim_end_matches(['.', ',']).chars().all(char::is_alphabetic);
    let is_prose = bare.contains('`') || words.windows(5).any(|five| five.iter().all(is_plain));
    !is_prose && (bare.contains(['(', '=', '[']) || bare.trim_end().ends_with([':', ';', '{']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Script;

    const DIFF: &str = "--- a/pool.py\n+++ b/pool.py\n@@ -10,7 +10,9 @@ def open(self):\n         return 1\n \n     def close(self):\n-        self.socket.close()\n+        self.socket.shutdown()\n \n+    def drain(self):\n+        self.queue.clear()\n";

    #[test]
    fn a_change_is_in_the_definition_above_it_or_the_one_that_it_adds() {
        let sites = of_diff(DIFF);
        let places: Vec<_> = sites.iter().map(|site| (site.definition(), site.line)).collect();
        assert_eq!(places, [(Some("close"), Some(13)), (Some("drain"), Some(15))]);
        assert!(!sites[0].may_be_beside(&sites[1]));
    }

    #[test]
    fn a_run_has_only_the_changes_that_stand_at_its_end() {
        let analysis = Script::new("Fix it")
            .shell("cat pool.py", "def open():\n    a = 1\n\ndef close():\n    b = 2\n")
            .edit("pool.py", "a = 1", "a = 3")
            .edit("pool.py", "b = 2", "b = 4")
            .edit("pool.py", "a = 3", "a = 1")
            .analyse();
        let sites = of_run(&analysis.context());
        let places: Vec<_> = sites.iter().map(Site::place).collect();
        assert_eq!(places, ["`close` in `pool.py`"]);
        assert_eq!(of_diff(&as_diff(&sites))[0].place(), places[0]);
    }

    #[test]
    fn prose_and_imports_do_nothing() {
        let lines = ["Index for data that is not (yet) there.", "from a import (b)", "x = f('it is a long text')"];
        assert_eq!(lines.map(does_something), [false, false, true]);
    }
}
