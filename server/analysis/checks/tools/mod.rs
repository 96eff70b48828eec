//! The readers: one file for each family of tools.

mod c;
mod diagnostics;
mod dotnet;
mod elixir;
mod formatters;
mod go;
mod hooks;
mod java;
mod javascript;
mod javascript_tests;
mod python;
mod ruby;
mod rust;
mod shell;
mod summaries;

pub(super) use summaries::summary;

use super::Report;
use super::lines::Cursor;

/// If it knows the line at the cursor, it notes what that says, and returns how many of the next lines belong to it.
type Reader = fn(Cursor, &mut Report) -> Option<usize>;

/// The general readers come last.
const FAMILIES: &[&[Reader]] = &[
    go::READERS,
    rust::READERS,
    elixir::READERS,
    ruby::READERS,
    java::READERS,
    dotnet::READERS,
    c::READERS,
    python::READERS,
    javascript_tests::READERS,
    javascript::READERS,
    formatters::READERS,
    hooks::READERS,
    diagnostics::READERS,
    summaries::READERS,
    shell::READERS,
];

pub(super) fn read(at: Cursor, report: &mut Report) -> Option<usize> {
    FAMILIES.iter().copied().flatten().find_map(|reader| reader(at, report))
}
