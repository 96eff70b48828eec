//! Running whole processes, for their time and peak memory.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::inputs::Inputs;

/// The least of several tries is reported, since other work on the machine only ever adds time.
pub const TRIES: usize = 5;

#[derive(Clone, Copy)]
pub struct Cost {
    pub ms: f64,
    pub megabytes: f64,
}

/// `TRAJLINT_BINARY` names another build to measure.
pub fn trajlint(inputs: &Inputs) -> Command {
    let binary = std::env::var_os("TRAJLINT_BINARY").map_or(env!("CARGO_BIN_EXE_trajlint").into(), PathBuf::from);
    let mut command = Command::new(binary);
    command.current_dir(inputs.folder()).env("TRAJLINT_HOME", inputs.folder().join("home"));
    command
}

/// `None` if the program is not installed.
pub fn cost(command: &mut Command, tries: usize) -> Option<Cost> {
    let once = |_| {
        let start = Instant::now();
        let usage = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.wait4().unwrap();
        assert!(usage.status.code().is_some_and(|code| code < 2), "{command:?} failed");
        Some(Cost { ms: ms_since(start), megabytes: usage.rusage.maxrss as f64 / 1e6 })
    };
    (0..tries).map_while(once).min_by(|a, b| a.ms.total_cmp(&b.ms))
}

pub fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub fn least(mut once: impl FnMut() -> f64) -> f64 {
    (0..TRIES).map(|_| once()).fold(f64::MAX, f64::min)
}

/// A peer's time, and how many times longer than ours that is.
pub fn beside(ours: f64, theirs: Option<f64>) -> String {
    theirs.map_or("not installed".to_owned(), |theirs| format!("{theirs:.0} ms ({:.1}x)", theirs / ours))
}

pub fn size_name(size: usize) -> String {
    if size < 1_000_000 { format!("{} KB", size / 1000) } else { format!("{} MB", size / 1_000_000) }
}

pub fn table(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}
