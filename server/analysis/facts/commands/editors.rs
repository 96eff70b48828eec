//! Editors that are called like shell commands. Some work on the file that was opened last.

use super::invocation::Invocation;
use super::{Shell, Stream};
use crate::facts::{Action, Edit, EditKind, Shown};

impl Shell<'_> {
    pub(super) fn editor(&mut self, call: &Invocation) -> Stream {
        let command = call.command;
        let value = |option| command.word_after(&[option]);
        let replace = EditKind::Replace { all: false };
        let (file, kind, old, new) = match (command.name, call.operands.as_slice(), self.reader.open_file) {
            ("str_replace_editor", ["view", path, ..], _) => {
                let file = self.file(path);
                self.add(Action::Read { file, lines: None, shown: Shown::No });
                if value("--view_range").is_some() {
                    return Stream::Unknown;
                }
                return Stream::File { file, read: self.facts.actions.len() - 1, is_numbered: true };
            }
            ("str_replace_editor", ["undo_edit", path, ..], _) => {
                let files = vec![self.file(path)];
                self.add(Action::Revert { files, can_be_undone: false });
                return Stream::Unknown;
            }
            ("str_replace_editor", ["create", path, ..], _) | ("create", [path, ..], _) => {
                (self.file(path), EditKind::Write, None, value("--file_text"))
            }
            ("str_replace_editor", ["insert", path, ..], _) => {
                let after = command.value(&["--insert_line"]).and_then(|line| line.parse().ok());
                let kind = after.map_or(EditKind::Pattern, |after| EditKind::Insert { after });
                (self.file(path), kind, None, value("--new_str"))
            }
            ("str_replace_editor", [_, path, ..], _) => {
                (self.file(path), replace, value("--old_str"), value("--new_str"))
            }
            ("edit", [_, _, ..], Some(file)) => (file, replace, command.arguments.first(), command.arguments.get(1)),
            (.., Some(file)) => (file, EditKind::Pattern, None, command.arguments.first()),
            (.., None) => return Stream::Unknown,
        };
        let is_literal = [old, new].into_iter().flatten().all(|word| word.is_literal);
        let [old, new] = [old, new].map(|word| word.map(|word| call.text_of(word)).unwrap_or_default());
        let edit = Edit::new(file, kind, old, new);
        self.add(Action::Edit(Edit { exact: edit.exact && is_literal, ..edit }));
        Stream::Unknown
    }
}
