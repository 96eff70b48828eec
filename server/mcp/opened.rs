//! The run that was last asked about. An agent makes many calls on one run, so it is read once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use trajlint_analysis::Analysis;
use trajlint_llm::{Inspector, Redacted};
use trajlint_project::config::{self, Config};
use trajlint_project::{Project, Stamps, read_file};

use crate::reach::Reach;

pub struct Opened {
    pub project: Project,
    pub offline: Analysis,
    text: Redacted,
    log: PathBuf,
    run: usize,
    /// Of the log, the files around it and the settings.
    stamps: Stamps,
}

#[derive(Default)]
pub struct LastOpened(Mutex<Option<Arc<Opened>>>);

impl LastOpened {
    /// `path` may be relative to the project.
    pub fn open(&self, reach: &Reach, path: &Path, run: usize) -> Result<Arc<Opened>> {
        // Calls that come together wait for one reading.
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let log = reach.resolve(path)?;
        last.take_if(|last| last.log != log || last.run != run || !last.stamps.are_current());
        let opened = last.clone().map_or_else(|| Opened::read(reach, log, run).map(Arc::new), Ok);
        Ok(last.insert(opened.with_context(|| path.display().to_string())?).clone())
    }
}

impl Opened {
    fn read(reach: &Reach, log: PathBuf, run: usize) -> Result<Self> {
        let stamps = Mutex::new(Stamps::default());
        let note = |path: &Path| stamps.lock().unwrap_or_else(PoisonError::into_inner).add(path);
        [&reach.root, &config::user_folder()?].iter().for_each(|folder| note(&folder.join(config::FILE_NAME)));
        Config::load(&reach.root)?.weights.iter().chain([&log]).for_each(|path| note(path));
        let project = Project::open(&reach.root)?;
        let trace = project.load_noting(&log, read_file(&log)?, &note)?;
        ensure!(run < trace.runs.len(), "there is no run {run}; the file holds {}", trace.runs.len());
        let offline = project.analyse_offline(&trace, run);
        let stamps = stamps.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Self { text: Redacted::new(&offline), project, offline, log, run, stamps })
    }

    /// Stored answers and cases are looked up afresh, since any process can change them.
    pub fn inspect<T>(&self, look: impl FnOnce(&Inspector) -> T) -> T {
        look(&Inspector::over(&self.project.with_stored_verdicts(self.offline.clone()), &self.text))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{File, write};
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_run_is_kept_until_it_or_its_settings_change() {
        let folder = tempfile::tempdir().unwrap();
        // Verdicts are looked for in the folders above a log too.
        let root = folder.path().join("a/b/c/d/e");
        std::fs::create_dir_all(root.join(".git")).unwrap();
        let (reach, last) = (Reach::new(&root, &[]).unwrap(), LastOpened::default());
        let open = || last.open(&reach, Path::new("run.json"), 0).unwrap();
        let log = |answer| {
            format!(r#"[{{"role": "user", "content": "Hi"}}, {{"role": "assistant", "content": "{answer}"}}]"#)
        };
        let write_long_ago = |name: &str, text: &str| {
            write(root.join(name), text).unwrap();
            for path in root.join(name).ancestors().take_while(|path| path.starts_with(folder.path())) {
                File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            }
        };

        write_long_ago("run.json", &log("one"));
        assert!(Arc::ptr_eq(&open(), &open()));
        write_long_ago("trajlint.toml", "rules.loop = 'off'");
        assert!(open().project.config.rules.contains_key("loop"));
        for answer in ["two", "six"] {
            write(root.join("run.json"), log(answer)).unwrap();
            assert_eq!(open().offline.run().steps[0].message.decode(), answer);
        }
    }
}
