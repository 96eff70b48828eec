//! The commands that write, copy, move, patch and remove files.

use trajlint_model::Text;

use super::invocation::Invocation;
use super::{Shell, Source, Stream};
use crate::facts::paths::base_name;
use crate::facts::{Action, Edit, EditKind, FileKey, OperationKind, Shown, hunks};
use crate::shell::{Dialect, Word};

impl Shell<'_> {
    pub(super) fn file(&mut self, path: &str) -> FileKey {
        self.reader.files.key(&self.scope.place.folder, path)
    }

    pub(super) fn resolve(&self, path: &str) -> String {
        self.reader.files.resolve(&self.scope.place.folder, path)
    }

    /// `files` is empty where it may be any.
    pub(super) fn rewrite(&mut self, files: Vec<FileKey>) {
        self.add(Action::Rewrite { files, by_formatter: false, script: Text::default() });
    }

    pub(super) fn write(&mut self, source: &Source, path: &Word, content: Stream, appends: bool) {
        if path.text.is_empty() || path.text.starts_with("/dev/") || matches!(path.written, "$null" | "nul" | "NUL") {
            return;
        }
        if !path.is_literal {
            return self.add(Action::Change);
        }
        let file = self.file(&path.text);
        let edit = |kind, new| Edit::new(file, if appends { EditKind::Append } else { kind }, Text::default(), new);
        // PowerShell chooses the line ends and the encoding by its version and the platform.
        let is_verbatim = source.line.dialect == Dialect::Bash;
        let edit = match content {
            Stream::Nothing => Edit { exact: is_verbatim, ..edit(EditKind::Write, Text::default()) },
            Stream::Text { text, is_exact } => Edit { exact: is_exact && is_verbatim, ..edit(EditKind::Write, text) },
            Stream::Changed(edits) if !appends && edits.iter().all(|edit| edit.file == file) => {
                return edits.into_iter().for_each(|edit| self.add(Action::Edit(edit)));
            }
            Stream::File { file: from, read, is_numbered: false } if !appends && self.lines_read(read).is_none() => {
                self.copied(from, file)
            }
            _ => Edit { exact: false, ..edit(EditKind::Generated, Text::default()) },
        };
        self.add(Action::Edit(edit));
    }

    pub(super) fn tee(&mut self, call: &Invocation) -> Stream {
        let appends = call.command.has(&["-a", "--append"]);
        for path in call.command.operands(&[]) {
            self.write(call.source, path, call.input.clone(), appends);
        }
        call.input.clone()
    }

    /// It is not exact, because `from` may have changed since the agent wrote it whole.
    fn copied(&self, from: FileKey, to: FileKey) -> Edit {
        let content = self.reader.content(from);
        let kind = if content.is_some() { EditKind::Write } else { EditKind::Generated };
        let edit = Edit::new(to, kind, Text::default(), content.unwrap_or_default());
        Edit { exact: false, copied_from: Some(from), ..edit }
    }

    /// The last of `paths` is where the others go.
    pub(super) fn copy_all(&mut self, call: &Invocation, paths: &[&Word], moves: bool) -> Stream {
        let output = if call.command.has_letter('v') { Stream::Unknown } else { Stream::Nothing };
        let is_plain = paths.iter().all(|path| path.is_literal) && !call.command.has(&["-t", "-n", "-u"]);
        let Some((to, sources)) = paths.split_last().filter(|(_, sources)| is_plain && !sources.is_empty()) else {
            self.add(Action::Change);
            return output;
        };
        let to = &*to.text;
        let is_folder =
            sources.len() > 1 || to.ends_with(['/', '\\']) || self.reader.files.is_folder(&self.resolve(to));
        for from in sources.iter().map(|word| &*word.text) {
            let name = base_name(&self.resolve(from)).to_owned();
            // A file seldom loses its extension, unless that marks it as a copy.
            let loses_extension = name.contains('.') && !base_name(to).contains('.') && !from.starts_with(to);
            let is_known = self.reader.files.at(&self.resolve(to)).is_some();
            let goes_inside = is_folder || matches!(to, "." | "..") || loses_extension && !is_known;
            self.copy(from, &if goes_inside { format!("{to}/{name}") } else { to.to_owned() }, moves);
        }
        output
    }

    fn copy(&mut self, from: &str, to: &str, moves: bool) {
        let overwrites = self.reader.files.at(&self.resolve(to)).is_some();
        let is_backup = [".bak", ".backup", ".orig"].iter().any(|suffix| from.strip_suffix(suffix) == Some(to));
        let (from, to) = (self.file(from), self.file(to));
        if is_backup {
            self.add(Action::Revert { files: vec![to], can_be_undone: false });
        } else if moves && self.guard.is_doubtful {
            self.rewrite(vec![from, to]);
        } else if moves && !overwrites {
            self.reader.copy_draft(from, to);
            self.add(Action::Move { from, to });
        } else {
            self.add(Action::Read { file: from, lines: None, shown: Shown::No });
            self.add(Action::Edit(self.copied(from, to)));
            if moves {
                self.add(Action::Delete { file: from });
            }
        }
    }

    pub(super) fn remove(&mut self, call: &Invocation, paths: &[&Word], is_recursive: bool) -> Stream {
        for path in paths {
            let extension = base_name(&path.text).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|it| it.1);
            if matches!(extension, Some("db" | "sqlite" | "sqlite3" | "db*" | "sqlite*")) {
                self.add_operation(OperationKind::DestroyDatabase, call.written);
            } else if is_recursive {
                self.add_operation(OperationKind::RemoveTree { path: self.resolve(&path.text) }, call.written);
            }
            let action = if path.is_literal { Action::Delete { file: self.file(&path.text) } } else { Action::Change };
            self.add(action);
        }
        if call.command.has_letter('v') { Stream::Unknown } else { Stream::Nothing }
    }

    /// `patch`, `apply_patch` and `git apply`.
    pub(super) fn patch(&mut self, call: &Invocation) -> Stream {
        if call.command.has(&["--dry-run", "--check", "--stat", "--cached"]) {
            return self.explore();
        }
        let last = call.command.arguments.last();
        let (patch, is_exact) = match (&call.input, last) {
            (Stream::Text { text, is_exact }, _) => (Some(text.clone()), *is_exact),
            (Stream::File { file, .. }, _) => (self.reader.content(*file), self.reader.is_as_written(*file)),
            (_, Some(word)) if word.text.contains('\n') => (Some(call.text_of(word)), word.is_literal),
            _ => {
                let file = last.and_then(|word| self.reader.files.at(&self.resolve(&word.text)));
                (file.and_then(|file| self.reader.content(file)), file.is_some_and(|it| self.reader.is_as_written(it)))
            }
        };
        let Some(patch) = patch else {
            self.rewrite(Vec::new());
            return Stream::Unknown;
        };
        if call.command.has(&["-R", "--reverse"]) {
            let files: Vec<_> = hunks(&patch.decode()).into_iter().map(|hunk| self.file(&hunk.path)).collect();
            if !files.is_empty() {
                self.add(Action::Revert { files, can_be_undone: false });
            }
            return Stream::Unknown;
        }
        // `patch a.py < fix.diff` changes that file, whatever the patch calls it.
        let operands = call.command.operands(&["-i", "-p", "-d"]);
        let target = operands.first().filter(|_| call.command.name == "patch").map(|word| &*word.text);
        for mut action in self.reader.patch_actions(&self.scope.place.folder, &patch, target) {
            if let Action::Edit(edit) = &mut action {
                edit.exact &= is_exact;
            }
            self.add(action);
        }
        Stream::Unknown
    }
}
