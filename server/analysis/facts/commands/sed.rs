//! `sed` and `perl -pi`: as edits, as a way to read lines, and over many files.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use trajlint_model::Text;

use super::invocation::Invocation;
use super::{Shell, Stream};
use crate::facts::task::looks_like_path;
use crate::facts::{Action, Edit, EditKind, FileKey, formatters};
use crate::shell::sed::{self, Address, Instruction, LAST, Substitution, Syntax, Verb};
use crate::shell::{Command, Word};

/// A call that would make more edits than this is one rewrite.
const MOST_EDITS: usize = 256;

pub(super) fn is_in_place(command: &Command) -> bool {
    // The letters before `i` take no value, and what follows it is the suffix of a backup.
    let letters = if command.name == "perl" { "pnlaw0123456789" } else { "nErsuz" };
    command.has(&["--in-place"])
        || command.options().any(|option| option[1..].trim_start_matches(|c| letters.contains(c)).starts_with('i'))
}

/// The parts of the script, and the files.
fn script_and_files<'a>(command: &Command<'a>) -> (Vec<&'a Word<'a>>, Vec<&'a Word<'a>>) {
    let (mut script, mut files) = (Vec::new(), Vec::new());
    let mut words = command.arguments.iter();
    while let Some(word) = words.next() {
        match word.text.strip_prefix('-') {
            Some("e" | "ne" | "pe" | "Ee" | "re" | "f" | "-expression") => script.extend(words.next()),
            // On macOS the suffix of the backup is a word of its own.
            None if script.is_empty() && files.is_empty() && matches!(&*word.text, "" | ".bak") => {}
            None => files.push(word),
            Some(_) => {}
        }
    }
    if script.is_empty() && !files.is_empty() {
        script.push(files.remove(0));
    }
    // Where quoting went wrong, the rest of the script turns up among the files.
    let last = files.pop();
    files.retain(|word| !word.is_literal || !word.text.contains(['(', ' ']) || looks_like_path(&word.text));
    files.extend(last);
    (script, files)
}

fn joined(script: &[&Word]) -> String {
    script.iter().map(|word| &*word.text).collect::<Vec<_>>().join("\n")
}

impl Shell<'_> {
    pub(super) fn sed(&mut self, call: &Invocation) -> Stream {
        let command = call.command;
        let (script, paths) = script_and_files(&command);
        let is_extended = command.has_letter('E') || command.has_letter('r') || command.has(&["--regexp-extended"]);
        let syntax = match command.name {
            "perl" => Syntax::Perl,
            _ if is_extended => Syntax::Extended,
            _ => Syntax::Basic,
        };
        let text = joined(&script);
        let instructions = sed::parse(&text, syntax);
        if !is_in_place(&command) {
            let input = self.read_files(call, &paths);
            return self.print_lines(input, &instructions, command.has_letter('n'));
        }

        let origin = script.first().and_then(|word| call.place_of(word));
        if paths.iter().any(|path| !path.is_literal) || paths.len() * instructions.len() > MOST_EDITS {
            self.add(Action::Rewrite { files: Vec::new(), by_formatter: false, script: Text::derived(text, origin) });
            return Stream::Nothing;
        }
        let changes_meaning = ['n', 'z', 'f', '0'].into_iter().any(|letter| command.has_letter(letter));
        let is_exact = !changes_meaning && script.iter().all(|word| word.is_literal);
        for path in paths {
            let file = self.file(&path.text);
            let mut edits: Vec<_> = instructions.iter().map(|instruction| self.edit_of(instruction, file)).collect();
            let is_exact = put_in_order(&mut edits) && is_exact;
            for edit in edits {
                let [old, new] = [&edit.old, &edit.new].map(|side| Text::derived(side.decode(), origin));
                self.add(Action::Edit(Edit { old, new, exact: is_exact, ..edit }));
            }
        }
        Stream::Nothing
    }

    fn print_lines(&mut self, input: Stream, instructions: &[Instruction], is_quiet: bool) -> Stream {
        let printed = |instruction: &Instruction| match instruction {
            Instruction { address: Address::Lines(lines), verb: Verb::Print } if is_quiet => Some(lines.clone()),
            _ => None,
        };
        let Some(ranges) = instructions.iter().map(printed).collect::<Option<Vec<_>>>() else { return Stream::Unknown };
        let (first, last) = (ranges.iter().map(|it| *it.start()).min(), ranges.iter().map(|it| *it.end()).max());
        let Some((first, last)) = first.zip(last) else { return Stream::Unknown };
        match self.narrow(input, first..=last) {
            // Nothing shows where one range ends and the next begins.
            Stream::File { is_numbered: false, .. } if ranges.len() > 1 => Stream::Unknown,
            output => output,
        }
    }

    fn edit_of(&self, instruction: &Instruction, file: FileKey) -> Edit {
        let (lines, pattern) = match &instruction.address {
            Address::Every => (None, ""),
            Address::Lines(lines) => (Some(lines.clone()), ""),
            Address::Other(pattern) => (None, pattern.as_str()),
        };
        let edit = |kind, new: &str| Edit::new(file, kind, pattern.into(), new.into());
        let is_at_end = lines == Some(LAST..=LAST);
        let lines = lines.filter(|_| !is_at_end);
        let line = lines.as_ref().filter(|lines| lines.start() == lines.end()).map(|lines| *lines.start());
        match (&instruction.verb, lines, line) {
            (Verb::Substitute(substitution), lines, _) => {
                let is_placed = lines.is_some() || instruction.address == Address::Every;
                substituted(substitution, file, lines, is_placed)
            }
            (Verb::Delete, Some(lines), _) => edit(EditKind::Lines(lines), ""),
            (Verb::Change(text), Some(lines), _) => edit(EditKind::Lines(lines), text),
            (Verb::Append(text), _, Some(after)) => edit(EditKind::Insert { after }, text),
            (Verb::Insert(text), _, Some(line)) => edit(EditKind::Insert { after: line - 1 }, text),
            // It also ends the last line, if that has no line feed.
            (Verb::Append(text), ..) if is_at_end => Edit { exact: false, ..edit(EditKind::Append, text) },
            (Verb::Append(text) | Verb::Insert(text) | Verb::Change(text), ..) => edit(EditKind::Pattern, text),
            (Verb::Read(path), _, line) => {
                let from = self.reader.files.at(&self.resolve(path));
                let text = from.and_then(|from| self.reader.content(from)).unwrap_or_default();
                let inserted = edit(line.map_or(EditKind::Pattern, |after| EditKind::Insert { after }), &text.decode());
                Edit { exact: inserted.exact && from.is_some_and(|from| self.reader.is_as_written(from)), ..inserted }
            }
            _ => edit(EditKind::Pattern, ""),
        }
    }

    /// `find` and `xargs`, which may run another program on each file.
    pub(super) fn over_many_files(&mut self, call: &Invocation) -> Stream {
        const VALUED: [&str; 7] = ["-n", "-I", "-P", "-d", "-L", "-a", "-s"];
        let arguments = call.command.arguments;
        let start = if call.command.name == "xargs" {
            let program = call.command.operands(&VALUED).first().map(|word| word.range.clone());
            arguments.iter().position(|word| Some(&word.range) == program.as_ref())
        } else {
            let option = call.command.texts().position(|word| matches!(word, "-exec" | "-execdir" | "-x" | "--exec"));
            option.map(|option| option + 1)
        };
        let inner = Command::new(&arguments[start.unwrap_or(arguments.len())..]);
        let action = match inner.name {
            "sed" | "gsed" | "perl" if is_in_place(&inner) => {
                let (script, _) = script_and_files(&inner);
                let script = Text::derived(joined(&script), script.first().and_then(|word| call.place_of(word)));
                Action::Rewrite { files: Vec::new(), by_formatter: false, script }
            }
            _ if formatters::rewrites(&inner) => {
                Action::Rewrite { files: Vec::new(), by_formatter: true, script: Text::default() }
            }
            "rm" | "mv" | "cp" | "chmod" | "chown" | "touch" => Action::Change,
            _ if call.command.has(&["-delete"]) => Action::Change,
            _ => Action::Explore,
        };
        self.add(action);
        Stream::Unknown
    }
}

/// `is_placed` unless a pattern chooses the lines.
fn substituted(it: &Substitution, file: FileKey, lines: Option<RangeInclusive<usize>>, is_placed: bool) -> Edit {
    let line = lines.as_ref().filter(|lines| lines.start() == lines.end()).map(|lines| *lines.start());
    let (kind, old, new) = match (&*it.pattern, line) {
        _ if !it.new_is_literal || !is_placed => (EditKind::Pattern, &*it.old, it.new.clone()),
        (".*" | "^.*" | ".*$" | "^.*$", Some(line)) => (EditKind::Lines(line..=line), "", format!("{}\n", it.new)),
        ("^", Some(line)) if it.new.ends_with('\n') => (EditKind::Insert { after: line - 1 }, "", it.new.clone()),
        _ if it.old_is_literal => (EditKind::Substitute { all: it.all, lines }, &*it.old, it.new.clone()),
        _ => (EditKind::Pattern, &*it.old, it.new.clone()),
    };
    Edit::new(file, kind, old.into(), Text::derived(new, None))
}

/// The numbers in a script are all of the file as it was. Orders its edits so that they hold when the edits are made
/// one by one, and says whether that has worked and each is exact.
fn put_in_order(edits: &mut [Edit]) -> bool {
    // In half lines, so that an insertion lies between two lines.
    let extent = |edit: &Edit| match &edit.kind {
        EditKind::Lines(lines) => Some((2 * *lines.start() as u64, 2 * *lines.end() as u64)),
        EditKind::Insert { after } => Some((2 * *after as u64 + 1, 2 * *after as u64 + 1)),
        _ => None,
    };
    if edits.len() == 1 || edits.iter().any(|edit| !edit.exact) {
        return edits.iter().all(|edit| edit.exact);
    }
    let is_substitution = |edit: &&Edit| extent(edit).is_none();
    let adds_lines = edits.iter().filter(is_substitution).any(|edit| edit.new.decode().contains('\n'));
    // A substitution that comes later in the script may or may not see the new lines.
    let leading = edits.iter().take_while(is_substitution).count();
    let follows_new_text = edits[leading..].iter().any(|edit| extent(edit).is_none())
        && edits.iter().any(|edit| extent(edit).is_some() && !edit.new.is_empty());
    edits.sort_by_key(|edit| extent(edit).map(Reverse));
    let extents: Vec<_> = edits.iter().filter_map(extent).collect();
    // An insertion is not made where its line is deleted first.
    let are_apart = extents.windows(2).all(|pair| pair[1].1 + 1 < pair[0].0);
    are_apart && !adds_lines && !follows_new_text
}
