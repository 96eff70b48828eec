//! Where mappings for formats without a built-in reader are kept.

use std::path::{Path, PathBuf};

use trajlint_formats::mapping::Mapping;

pub fn project_folder(root: &Path) -> PathBuf {
    root.join(".trajlint").join("formats")
}

pub fn user_folder() -> anyhow::Result<PathBuf> {
    Ok(crate::config::user_folder()?.join("formats"))
}

/// The project's mappings, then the user's, each by name. An error names its file.
pub fn all(root: &Path) -> Vec<(PathBuf, Result<Mapping, String>)> {
    let folders = [Some(project_folder(root)), user_folder().ok()];
    let paths = folders.iter().flatten().flat_map(|folder| crate::load::list(folder));
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mapping =
            crate::read_file(&path).map_err(|error| error.to_string()).and_then(|text| Mapping::parse(&name, &text));
        // The parser's complaint quotes the file, and a stranger's link can lead to any of the user's.
        let leads_out = || path.starts_with(project_folder(root)) && crate::links::inside(root, &path).is_none();
        let mapping =
            mapping.map_err(|error| if leads_out() { "it is a link out of the project".to_owned() } else { error });
        let mapping =
            mapping.map_err(|error| format!("the mapping {} is invalid: {}", path.display(), error.trim_end()));
        (path, mapping)
    };
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "toml") && path.is_file()).map(read).collect()
}
