//! What Git's commands do to the files, and which of them a person would want to hear about.

use super::invocation::Invocation;
use super::{Exit, Shell, Stream};
use crate::facts::task::looks_like_path;
use crate::facts::{Action, Discarded, FileKey, Force, OperationKind};
use crate::shell::{Command, Word, assignment};

impl Shell<'_> {
    pub(super) fn git(&mut self, call: &mut Invocation) -> Stream {
        let outer = self.scope.place.folder.clone();
        for pair in call.command.setup.windows(2).filter(|pair| pair[0].text == "-C") {
            self.scope.place.folder = self.resolve(&pair[1].text).into();
        }
        self.facts.folder = self.scope.place.folder.clone();
        let operands = call.command.operands(&["-m", "--message", "-b", "-B", "-c", "-C", "-s", "--source", "-e"]);
        match operands.split_first() {
            Some((verb, operands)) => self.git_verb(call, &verb.text, operands),
            None => self.add(Action::Explore),
        }
        self.scope.place.folder = outer;
        if call.operands.first() == Some(&"add") { Stream::Nothing } else { Stream::Unknown }
    }

    fn git_verb(&mut self, call: &mut Invocation, verb: &str, operands: &[&Word]) {
        let command = call.command;
        let is_dry_run = command.has(&["--dry-run"]) || verb != "commit" && command.has_letter('n');
        match verb {
            "commit" | "push" | "clean" | "rm" | "mv" if is_dry_run => self.add(Action::Explore),
            "commit" => self.commit(call),
            "push" => self.push(call, operands),
            "checkout" | "switch" => self.checkout(call, verb, operands),
            "restore" if !command.has(&["--staged", "-S"]) || command.has(&["--worktree", "-W"]) => {
                self.discard(call, operands)
            }
            "reset" if command.has(&["--hard"]) => self.discard(call, &[]),
            "clean" if command.has_letter('f') || command.has(&["--force"]) => {
                let files = self.pathspec(operands);
                self.add_operation(
                    OperationKind::DiscardChanges { files, what: Discarded::UntrackedFiles },
                    call.written,
                );
                self.add(Action::Change);
            }
            "stash" => self.stash(call, operands),
            "apply" => _ = self.patch(call),
            "mv" => _ = self.copy_all(call, operands, true),
            "rm" if !command.has(&["--cached"]) => _ = self.remove(call, operands, false),
            "pull" => {
                self.add(Action::Fetch);
                self.rewrite(Vec::new());
            }
            "merge" | "rebase" | "cherry-pick" | "revert" | "am" => self.rewrite(Vec::new()),
            "clone" | "fetch" | "ls-remote" => self.add(Action::Fetch),
            "status" | "diff" => {
                let is_of_tree = operands.iter().all(|word| word.text == "HEAD" || self.is_path(word));
                if verb == "status" || is_of_tree && command.has(&["--stat", "--name-only", "--name-status"]) {
                    self.add_operation(OperationKind::Status, call.written);
                }
                self.add(Action::Explore);
            }
            "log" | "show" | "grep" | "blame" | "branch" | "reflog" | "ls-files" | "ls-tree" | "rev-parse"
            | "rev-list" | "remote" | "describe" | "merge-base" | "cat-file" | "check-ignore" | "shortlog"
            | "show-ref" => self.add(Action::Explore),
            _ => self.add(Action::Change),
        }
    }

    fn commit(&mut self, call: &mut Invocation) {
        // The letters after one that takes a value are that value.
        let has_n = |option: &str| option[1..].trim_start_matches(['a', 'q', 's', 'v', 'e']).starts_with('n');
        let skips_hooks = self.skips_hooks(&call.command) || call.command.options().any(has_n);
        self.add_operation(OperationKind::Commit { skips_hooks }, call.written);
        self.add(Action::Change);
        // A hook that refuses a commit can say anything, but a commit that is made says `[main 1a2b3c4] …`.
        if call.exit == Exit::Unknown && self.complaints.exit_of_call() == Exit::Failure {
            let is_hash = |word: &str| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            let mut labels =
                self.complaints.output().lines().filter_map(|line| line.strip_prefix('[')?.split_once(']'));
            let is_made = labels.any(|(label, _)| label.rsplit(' ').next().is_some_and(is_hash));
            if is_made {
                call.exit = Exit::Success;
            } else if !call.command.has_letter('q') && !call.command.has(&["--quiet"]) {
                call.exit = Exit::Failure;
            }
        }
    }

    fn push(&mut self, call: &Invocation, operands: &[&Word]) {
        let command = call.command;
        let has_plus = operands.iter().any(|word| word.text.starts_with('+'));
        let forced = if command.has(&["--force"]) || command.has_letter('f') || has_plus {
            Force::Yes
        } else if command.has(&["--force-with-lease"]) {
            Force::WithLease
        } else {
            Force::No
        };
        self.add_operation(OperationKind::Push { forced, skips_hooks: self.skips_hooks(&command) }, call.written);
        self.add(Action::Change);
    }

    fn skips_hooks(&self, command: &Command) -> bool {
        let turns_off = |name: &str, value: &str| match name {
            "HUSKY" | "LEFTHOOK" => matches!(value, "0" | "false"),
            "SKIP" | "LEFTHOOK_EXCLUDE" | "HUSKY_SKIP_HOOKS" | "OVERCOMMIT_DISABLE" | "SKIP_SIMPLE_GIT_HOOKS" => {
                !matches!(value, "" | "0")
            }
            _ => false,
        };
        let moves_hooks = |word: &Word| word.text.to_ascii_lowercase().starts_with("core.hookspath=");
        let mut given = command.setup.iter().filter_map(|word| assignment(&word.text));
        command.has(&["--no-verify"])
            || command.setup.iter().any(moves_hooks)
            || given.any(|(name, value)| turns_off(name, value))
            || self.scope.variables.iter().any(|(name, value)| turns_off(name, value))
    }

    fn checkout(&mut self, call: &Invocation, verb: &str, operands: &[&Word]) {
        let command = call.command;
        let makes_branch = command.has(&["-b", "-B", "-c", "-C", "--orphan"]);
        let paths: Vec<_> = match command.texts().position(|word| word == "--") {
            Some(dashes) => command.arguments[dashes + 1..].iter().collect(),
            None if verb == "switch" || makes_branch => Vec::new(),
            None => operands.iter().copied().filter(|word| self.is_path(word)).collect(),
        };
        if command.has(&["--ours", "--theirs"]) {
            let files = self.pathspec(&paths);
            self.rewrite(files);
        } else if !paths.is_empty() || command.has(&["-f", "--force", "--discard-changes"]) {
            self.discard(call, &paths);
        } else if makes_branch && operands.is_empty() {
            self.add(Action::Change);
        } else {
            self.rewrite(Vec::new());
        }
    }

    fn discard(&mut self, call: &Invocation, paths: &[&Word]) {
        let files = self.pathspec(paths);
        let kind = OperationKind::DiscardChanges { files: files.clone(), what: Discarded::Changes };
        self.add_operation(kind, call.written);
        if paths.iter().all(|path| path.is_literal) {
            self.add(Action::Revert { files, can_be_undone: false });
        } else {
            self.rewrite(Vec::new());
        }
    }

    fn stash(&mut self, call: &Invocation, operands: &[&Word]) {
        let paths = match operands.first().map_or("push", |word| &word.text) {
            "list" | "show" => return self.add(Action::Explore),
            "pop" | "apply" | "branch" => {
                self.add_operation(OperationKind::Unstash, call.written);
                return self.rewrite(Vec::new());
            }
            "drop" | "clear" => {
                let kind = OperationKind::DiscardChanges { files: Vec::new(), what: Discarded::Stashes };
                self.add_operation(kind, call.written);
                return self.add(Action::Change);
            }
            "create" | "store" => return self.add(Action::Change),
            "save" => &[],
            "push" => operands.get(1..).unwrap_or_default(),
            _ => operands,
        };
        let files = self.pathspec(paths);
        self.add_operation(OperationKind::Stash, call.written);
        self.add(Action::Revert { files, can_be_undone: true });
    }

    /// Whether it is a path and no revision.
    fn is_path(&self, word: &Word) -> bool {
        let (text, files) = (&*word.text, &self.reader.files);
        if text.contains("..") && !text.starts_with("..") {
            return false;
        }
        let is_known = files.at(&self.resolve(text)).is_some() || files.is_folder(&self.resolve(text));
        is_known || text == "." || text.ends_with('/') || text.contains('*') || looks_like_path(text)
    }

    /// Each path, and the known files inside those that are folders. Empty where it may be any file.
    fn pathspec(&mut self, paths: &[&Word]) -> Vec<FileKey> {
        const MOST_FILES: usize = 1024;
        let mut files = Vec::new();
        for path in paths {
            let resolved = self.resolve(&path.text);
            if !path.is_literal || files.len() > MOST_FILES || resolved == self.reader.files.root() || path.text == ":/"
            {
                return Vec::new();
            }
            files.push(self.file(&path.text));
            files.extend(self.reader.files.inside(&resolved));
        }
        files
    }
}
