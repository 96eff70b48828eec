//! The step that wrote each line of a file, among many logs.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_analysis::authorship::{Author, SourceFile};
use trajlint_analysis::facts::Facts;
use trajlint_fixes::Workspace;
use trajlint_model::Trace;

use super::sieve::Sieve;
use super::{Session, Sessions, Spot};
use crate::links;

pub struct Blames {
    /// For each line of the file. The lines of one call share their value.
    pub lines: Vec<Option<Arc<Blamed>>>,
    /// One for each log that could not be read.
    pub errors: Vec<anyhow::Error>,
}

pub struct Blamed {
    pub session: Session,
    pub author: Author,
    /// The call's record.
    pub spot: Spot,
}

impl Sessions<'_> {
    /// `text` is what the file at `path` holds, on the disk or in an editor.
    pub fn blame(&self, path: &Path, text: &str) -> Blames {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let name = links::inside(&self.project.root, &path).unwrap_or_else(|| path.clone());
        let [path, name] = [path, name].map(|path| path.to_string_lossy().replace('\\', "/"));
        let file = SourceFile::new(path, name, text);
        let mut blames = Blames { lines: vec![None; file.lines.len()], errors: Vec::new() };
        for claims in self.sift(Some(Sieve::for_file(&file)), |trace, index| self.claims(&file, trace, index)) {
            match claims {
                Ok(claims) => claims.into_iter().for_each(|(line, claim)| blames.consider(line, claim)),
                Err(error) => blames.errors.push(error),
            }
        }
        blames
    }

    /// The indices of the lines that one run wrote.
    fn claims(&self, file: &SourceFile, trace: &Trace, index: usize) -> Option<Vec<(usize, Arc<Blamed>)>> {
        let run = &trace.runs[index];
        let facts = Facts::new(run);
        let claims = file.claims(run, &facts, &|name| Workspace::read(self.project, &self.project.root.join(name)));
        if claims.iter().all(Option::is_none) {
            return None;
        }
        let (shown, redactor) = self.shown(run);
        let session = Session::of(trace, index, &shown);
        let (mut by_call, mut lines) = (FxHashMap::default(), Vec::new());
        for (line, claim) in claims.into_iter().enumerate() {
            let Some(claim) = claim else { continue };
            let blamed = by_call.entry((claim.call, claim.file)).or_insert_with(|| {
                let mut author = Author::new(&shown, &facts, claim);
                if let Some(redactor) = &redactor {
                    let texts = author.edits.iter_mut().flat_map(|(old, new)| [old, new]);
                    texts.for_each(|text| *text = redactor.redact(text).into_owned());
                }
                author.time = author.time.or(session.heading.time);
                Arc::new(Blamed {
                    session: session.clone(),
                    author,
                    spot: Spot::new(trace, run.call(claim.call).record),
                })
            });
            lines.push((line, blamed.clone()));
        }
        Some(lines)
    }
}

impl Blames {
    /// The last step to write a line to this very file is its author. A copy of a session ties with its original,
    /// which is the older log and so comes later.
    fn consider(&mut self, line: usize, claim: Arc<Blamed>) {
        let rank = |it: &Blamed| (it.author.moved_from.is_none(), !it.author.is_inherited, it.author.time);
        if self.lines[line].as_ref().is_none_or(|known| rank(&claim) >= rank(known)) {
            self.lines[line] = Some(claim);
        }
    }
}
