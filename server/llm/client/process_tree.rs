//! Ending a program with all that it started. `codex` from npm is a script, and the real program is its child.
//!
//! A process group would be simpler, but Ctrl-C and a password prompt reach only the terminal's own group.

/// Kills the tree under a process when it is dropped. That process must not have been waited for, or its id is free.
pub struct KillOnDrop(pub Option<u32>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if let Some(root) = self.0 {
            kill(root);
        }
    }
}

#[cfg(unix)]
fn kill(id: u32) {
    use rustix::process::{Pid, Signal, kill_process};
    let Some(process) = Pid::from_raw(id.cast_signed()) else { return };
    // Once it is stopped it can start no more children, and those that it has are still known as its own.
    _ = kill_process(process, Signal::STOP);
    kill_descendants(id);
    _ = kill_process(process, Signal::KILL);
}

#[cfg(unix)]
pub fn kill_descendants(id: u32) {
    children(id).split_whitespace().filter_map(|child| child.parse().ok()).for_each(kill);
}

/// Their ids, with white space between them. A small Linux container has no `pgrep`, and macOS no `/proc`.
#[cfg(unix)]
fn children(id: u32) -> String {
    let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    if !lists.is_empty() {
        return lists.join(" ");
    }
    let output = std::process::Command::new("pgrep").args(["-P", &id.to_string()]).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

#[cfg(windows)]
fn kill(id: u32) {
    _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}
