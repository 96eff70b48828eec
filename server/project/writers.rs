//! Whether another program has a file open for writing.
//!
//! Such a program goes on writing to the old file after a new one has taken its name, so all that it adds is lost.

use std::path::Path;

use anyhow::{Result, ensure};

pub fn ensure_no_writer(path: &Path) -> Result<()> {
    ensure!(
        !path.canonicalize().is_ok_and(|path| has_writer(&path)),
        "another program has {} open for writing, so it was left alone; quit the agent first",
        path.display()
    );
    Ok(())
}

/// Each open file is a link under `/proc`, whose own permissions say how it was opened.
#[cfg(target_os = "linux")]
fn has_writer(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    use crate::load::list;

    let is_process = |folder: &&std::path::PathBuf| {
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit))
    };
    let processes = list(Path::new("/proc"));
    let mut handles = processes.iter().filter(is_process).flat_map(|process| list(&process.join("fd")));
    handles.any(|handle| {
        handle.read_link().is_ok_and(|target| target == path)
            && handle.symlink_metadata().is_ok_and(|link| link.mode() & 0o200 != 0)
    })
}

/// `lsof` prints a line for each handle's access: `ar`, `aw`, or `au` for both.
#[cfg(all(unix, not(target_os = "linux")))]
fn has_writer(path: &Path) -> bool {
    let output = std::process::Command::new("lsof").args(["-F", "a", "--"]).arg(path).output();
    output.is_ok_and(|output| output.stdout.split(|&byte| byte == b'\n').any(|line| matches!(line, b"aw" | b"au")))
}

/// Windows refuses to open a file with writing barred while someone may write to it.
#[cfg(windows)]
fn has_writer(path: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opened = std::fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(path);
    opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}
