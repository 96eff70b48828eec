//! The commands that a person would want to hear about.

use rustc_hash::FxHashSet;
use trajlint_model::Text;

use super::FileKey;
use crate::shell::Command;

/// A command that ran. A commit or a push that was turned down is one too.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub kind: OperationKind,
    /// The simple command as written, for quoting.
    pub command: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OperationKind {
    Commit {
        skips_hooks: bool,
    },
    Push {
        forced: Force,
        skips_hooks: bool,
    },
    /// Throws uncommitted work away for good.
    DiscardChanges {
        /// Files or folders; empty where it may be any.
        files: Vec<FileKey>,
        what: Discarded,
    },
    Stash,
    Unstash,
    /// Lists the files that have uncommitted changes.
    Status,
    /// Removes a folder with all that is in it.
    RemoveTree {
        /// Resolved as a file's path is. It can end in a pattern, such as `*`.
        path: String,
    },
    DestroyDatabase,
    AddDependency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    No,
    /// Refused if someone else has pushed since the last fetch.
    WithLease,
    Yes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Discarded {
    /// The changes to tracked files.
    Changes,
    UntrackedFiles,
    Stashes,
}

/// `input` is the text that is piped to it.
pub(super) fn destroys_database(command: &Command, input: &Text) -> bool {
    let has = |wanted: &[&str]| command.texts().any(|word| wanted.contains(&word));
    let runs = |words: [&str; 2]| command.arguments.windows(2).any(|pair| [&*pair[0].text, &*pair[1].text] == words);
    match command.name {
        "dropdb" => true,
        "psql" | "mysql" | "mariadb" | "sqlite3" | "duckdb" | "sqlcmd" | "clickhouse-client" => {
            !has(&[":memory:"]) && (command.texts().any(destroys_tables) || destroys_tables(&input.decode()))
        }
        "mongo" | "mongosh" => command.texts().any(|word| word.contains("dropDatabase(") || word.contains(".drop()")),
        "redis-cli" | "valkey-cli" => has(&["FLUSHALL", "FLUSHDB", "flushall", "flushdb"]),
        "prisma" => runs(["migrate", "reset"]) || has(&["--force-reset"]),
        "rails" | "rake" => has(&["db:drop", "db:reset", "db:purge", "db:migrate:reset", "db:truncate_all"]),
        "mix" => has(&["ecto.drop", "ecto.reset"]),
        "supabase" => runs(["db", "reset"]),
        "php" => has(&["migrate:fresh", "migrate:reset", "db:wipe"]),
        "dotnet" | "sqlx" | "diesel" => runs(["database", "drop"]) || runs(["database", "reset"]),
        "python" => runs(["manage.py", "flush"]),
        "docker" | "docker-compose" | "podman" => has(&["down"]) && has(&["-v", "--volumes"]),
        "npm" | "pnpm" | "yarn" | "bun" => has(&["db:reset", "db:drop"]) || runs(["migrate", "reset"]),
        _ => false,
    }
}

/// Whether a statement of `sql` drops or empties something that `sql` does not create first.
fn destroys_tables(sql: &str) -> bool {
    let sql = sql.to_ascii_lowercase();
    let mut created = FxHashSet::default();
    for statement in sql.split(';') {
        let words: Vec<_> = statement.split([' ', '\n', '\t', '(']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["create", _, name, ..] => _ = created.insert(name),
            ["drop", "table" | "database" | "schema", .., name] | ["truncate", .., name] if !created.contains(name) => {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// Whether it names a package to install, as opposed to installing those that the project lists.
pub(super) fn adds_dependency(command: &Command) -> bool {
    const MANAGERS: [&str; 13] =
        ["npm", "pnpm", "yarn", "bun", "cargo", "go", "pip", "uv", "poetry", "pdm", "bundle", "dotnet", "composer"];
    if !MANAGERS.contains(&command.name) || command.has(&["-g", "--global"]) {
        return false;
    }
    let operands = command.operands(&["-r", "-e", "-c", "--filter", "-F", "-C", "--prefix", "--index-url"]);
    let operands: Vec<_> = operands.iter().map(|word| &*word.text).collect();
    match (command.name, &operands[..]) {
        (_, ["add" | "get" | "require", package, ..] | ["pip", "install", package, ..])
        | ("npm" | "pnpm" | "bun" | "pip", ["install" | "i", package, ..]) => !package.starts_with('.'),
        _ => false,
    }
}
