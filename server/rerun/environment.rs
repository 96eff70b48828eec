//! What is installed in a checkout knows the checkout's path: a virtualenv's `pip`, `PATH`, a package in editable mode.
//! Left so, the copy's programs would run the checkout's code and change its files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use trajlint_project::links;

use crate::paths::Substitution;

/// A file that records where it was installed is small.
const LARGEST_RECORD: u64 = 4 << 20;

/// The Python environment that the user's shell has activated.
pub fn active_python() -> Option<PathBuf> {
    let folder = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().find_map(std::env::var_os)?;
    links::real(Path::new(&folder)).ok()
}

/// A virtualenv's `python` is a link to the system's, and nothing in it works without that.
pub fn is_interpreter(link: &Path) -> bool {
    let is_python = link.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"));
    is_python && link.is_file() && link.ancestors().nth(2).is_some_and(|folder| folder.join("pyvenv.cfg").is_file())
}

/// Makes each of `files` in `copy` name the copy where it names `root`.
pub fn relocate<'a>(root: &Path, copy: &Path, files: impl Iterator<Item = &'a Path>) -> Result<()> {
    let substitution = Substitution::of(root, copy)?;
    // `/app` can be anything in a file, such as a route.
    let is_unmistakable = root.iter().count() > 2;
    for file in files.filter(|file| is_unmistakable || is_launcher(file) || is_import_path(file)) {
        let path = copy.join(file);
        if path.metadata()?.len() > LARGEST_RECORD {
            continue;
        }
        let bytes = std::fs::read(&path)?;
        if !substitution.occurs_in(&bytes) {
            continue;
        }
        match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => rewrite(&path, &substitution.apply(&text))?,
            // `pip.exe` has its interpreter's path built in. `python -m pip` does without it.
            _ if is_launcher(file) && file.extension().is_some_and(|ending| ending == "exe") => {
                std::fs::remove_file(path)?
            }
            _ => {}
        }
    }
    Ok(())
}

/// A package manager's files can be read-only.
fn rewrite(path: &Path, text: &str) -> std::io::Result<()> {
    let permissions = path.metadata()?.permissions();
    std::fs::remove_file(path)?;
    std::fs::write(path, text)?;
    std::fs::set_permissions(path, permissions)
}

fn is_launcher(file: &Path) -> bool {
    file.parent().is_some_and(|folder| ["bin", ".bin", "Scripts"].iter().any(|name| folder.ends_with(name)))
}

/// How Python finds a package that is installed in editable mode.
fn is_import_path(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".pth") || name.ends_with(".egg-link") || name.starts_with("__editable__")
}

/// The variables that must change for programs in `copy`. A place that the copy lacks stays as it is.
pub fn variables(root: &Path, copy: &Path) -> Vec<(OsString, OsString)> {
    let in_copy = |path: &Path| {
        let place = copy.join(links::inside(root, path).filter(|_| path.is_absolute())?);
        place.exists().then(|| place.components().collect::<PathBuf>())
    };
    let editable: Vec<_> = editable_sources(root).iter().filter_map(|folder| in_copy(folder)).collect();
    let mut all: std::collections::BTreeMap<_, _> = std::env::vars_os().collect();
    all.entry("PYTHONPATH".into()).or_default();

    let mut changed = Vec::new();
    for (name, value) in all {
        let old: Vec<_> = if value.is_empty() { Vec::new() } else { std::env::split_paths(&value).collect() };
        let mut new: Vec<_> = old.iter().map(|path| in_copy(path).unwrap_or_else(|| path.clone())).collect();
        if name == "PYTHONPATH" {
            new.extend(editable.iter().cloned());
        }
        if new != old && !is_agents_home(&name) {
            changed.extend(std::env::join_paths(new).ok().map(|value| (name, value)));
        }
    }
    changed
}

/// The fork is put where these say now.
fn is_agents_home(name: &OsString) -> bool {
    ["HOME", "USERPROFILE", "CODEX_HOME", "CLAUDE_CONFIG_DIR"].iter().any(|known| name == known)
}

/// The folders under `root` from which an active environment elsewhere imports. `PYTHONPATH` comes before them.
fn editable_sources(root: &Path) -> Vec<PathBuf> {
    let Some(environment) = active_python().filter(|folder| links::inside(root, folder).is_none()) else {
        return Vec::new();
    };
    let list = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let libraries = list(environment.join("lib")).chain([environment.join("Lib")]);
    let records = libraries.flat_map(|library| list(library.join("site-packages"))).filter(|file| is_import_path(file));
    let mut sources = Vec::new();
    for text in records.filter_map(|file| std::fs::read_to_string(file).ok()) {
        for line in text.lines() {
            // setuptools lists each package's own folder in a dictionary; the others write the folder above it.
            if line.starts_with("MAPPING") {
                sources.extend(line.split('\'').filter_map(|package| Path::new(package).parent().map(Path::to_owned)));
            } else {
                sources.push(line.into());
            }
        }
    }
    sources.retain(|folder| folder.is_absolute());
    sources
}
