//! What a path says by its spelling alone.

use std::borrow::Cow;

use crate::phrases::words;

pub(crate) fn is_code_path(path: &str) -> bool {
    const EXTENSIONS: &str = "py pyx rs go js jsx mjs cjs ts tsx vue svelte c h cc cpp hpp cu java kt scala swift cs rb php sh pl lua r R jl ml hs ex exs f90 cbl v scm sql";
    path.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.split(' ').any(|known| known == extension))
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/', ..] | [drive, b':'] if drive.is_ascii_alphabetic())
}

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~']) || has_drive(path)
}

/// Equal for the spellings of one resolved path. Windows is blind to case, and macOS keeps `/tmp` in `/private`.
pub(super) fn identity(path: &str) -> Cow<'_, str> {
    if has_drive(path) {
        return path.to_ascii_lowercase().into();
    }
    let public = path.strip_prefix("/private").filter(|rest| rest.starts_with("/tmp") || rest.starts_with("/var"));
    public.unwrap_or(path).into()
}

/// The rest of `path`, if it is inside `folder`.
pub(super) fn relative_to<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let length = identity(path).strip_prefix(&*identity(folder))?.strip_prefix('/')?.len();
    if folder.is_empty() { None } else { Some(&path[path.len() - length..]) }
}

/// What comes before `end` in `path`, if that is a folder.
pub(super) fn folder_before<'a>(path: &'a str, end: &str) -> Option<&'a str> {
    path.strip_suffix(end)?.strip_suffix('/')
}

/// `path` as seen from `folder`, with `.` and `..` resolved.
pub(super) fn join(folder: &str, path: &str) -> String {
    /// No system has longer paths, and a chain of `cd`s must not grow one without end.
    const LONGEST_FOLDER: usize = 4096;
    let folder = &folder[..folder.floor_char_boundary(LONGEST_FOLDER)];
    let path = if path.contains('\\') { Cow::Owned(path.replace('\\', "/")) } else { Cow::Borrowed(path) };
    let folder = if is_absolute(&path) { "" } else { folder };
    let mut joined = String::with_capacity(folder.len() + path.len() + 1);
    joined.push_str(if path.starts_with('/') { "/" } else { folder });
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && !matches!(base_name(&joined), "" | "..") {
            joined.truncate(joined.rfind('/').map_or(0, |slash| slash.max(1)));
        } else {
            if !joined.is_empty() && !joined.ends_with('/') {
                joined.push('/');
            }
            joined.push_str(part);
        }
    }
    joined
}

fn name_parts(name: &str) -> impl Iterator<Item = &str> {
    words(name).flat_map(|word| word.split('_'))
}

pub(crate) fn has_test_name(path: &str) -> bool {
    let name = base_name(path);
    let in_test_folder = path
        .split('/')
        .rev()
        .skip(1)
        .any(|folder| matches!(folder, "test" | "tests" | "testing" | "__tests__" | "spec"));
    in_test_folder
        || name_parts(name).any(|part| {
            matches!(part, "test" | "tests" | "spec" | "conftest") || part.ends_with("Test") || part.ends_with("Tests")
        })
}

pub(super) fn has_scratch_name(path: &str) -> bool {
    const STARTS: [&str; 9] = ["repro", "debug", "verify", "scratch", "tmp", "temp", "demo", "bak", "backup"];
    let name = base_name(path);
    let is_scratch_word = |part: &str| STARTS.contains(&part) || part.starts_with("reproduc");
    path.starts_with("/tmp/")
        || path.starts_with("/var/folders/")
        || path.contains("/AppData/Local/Temp/")
        || name.ends_with(".log")
        || name.ends_with(".orig")
        || name_parts(name).any(is_scratch_word)
        || path.split_once('/').is_some_and(|(folder, _)| name_parts(folder).any(is_scratch_word))
}

pub(super) fn is_prose(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, extension)| {
        matches!(extension, "md" | "mdx" | "rst" | "adoc")
            || (extension == "txt" && (stem.contains("docs/") || stem.contains("README")))
    })
}
