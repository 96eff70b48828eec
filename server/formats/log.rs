//! A log while it is being read: its records, the files around it and the damage found so far.

use std::cell::{Cell, Ref, RefCell};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use trajlint_model::{Damage, DamageKind, FileId, Run, Source, Span, Text, Trace};

use crate::bookmark::{Place, Reader, is_settled};
use crate::json::{Document, Records, scan_ahead};
use crate::mapping::Mapping;

/// From this many bytes on, a second thread for the scan saves more than it costs.
const LARGE: usize = 1 << 20;

/// The files around a log.
pub trait Files {
    /// A file that a harness's layout names.
    fn read(&self, path: &Path) -> Option<String>;

    /// Whether `path` is still inside `folder` once links are followed.
    fn is_inside(&self, path: &Path, folder: &Path) -> bool;

    /// What a folder holds, sorted.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// The saved mappings, or what is wrong with each. Asked for only when no built-in format fits.
    fn mappings(&self) -> Vec<Result<Mapping, String>> {
        Vec::new()
    }

    /// A path to `folder` that names its ancestors, by which a harness's layout is known.
    fn locate(&self, folder: &Path) -> PathBuf {
        folder.to_owned()
    }
}

/// For a log that has no place on a disk.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_inside(&self, _: &Path, _: &Path) -> bool {
        false
    }

    fn list(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

pub struct Log<'a> {
    pub files: &'a dyn Files,
    source: Arc<Source>,
    folder: PathBuf,
    sources: RefCell<Vec<Arc<Source>>>,
    opened: RefCell<FxHashSet<PathBuf>>,
    /// The records that detection has looked at, kept so that none is scanned twice.
    sample: RefCell<Vec<Document>>,
    rest: RefCell<Records>,
    damage: RefCell<Vec<Damage>>,
    /// The files that were asked for and could not be opened.
    missed: RefCell<Vec<PathBuf>>,
    /// The other files as an earlier reading had them, by their ids.
    neighbours: Vec<Arc<Source>>,
    wants_place: Cell<bool>,
    place: Cell<Option<Place>>,
}

impl<'a> Log<'a> {
    pub fn new(source: Arc<Source>, files: &'a dyn Files) -> Self {
        let (sources, rest) = (RefCell::new(vec![source.clone()]), RefCell::new(Records::new(&source)));
        let folder = files.locate(source.path().parent().unwrap_or(Path::new("")));
        let (opened, sample, damage, missed, neighbours, wants_place, place) = Default::default();
        Self { files, source, folder, sources, opened, sample, rest, damage, missed, neighbours, wants_place, place }
    }

    /// For a log that will be read again.
    pub fn keeping_place(source: Arc<Source>, files: &'a dyn Files, neighbours: Vec<Arc<Source>>) -> Self {
        Self { neighbours, wants_place: true.into(), ..Self::new(source, files) }
    }

    /// `reader` has had all records.
    pub fn keep_place(&self, reader: &dyn Reader) {
        if self.wants_place.get() && self.damage().iter().all(|damage| is_settled(damage, &self.source)) {
            let (source, damage) = (self.source.clone(), self.damage().clone());
            let (opened, missed) = (self.sources.borrow()[1..].to_vec(), self.missed.take());
            self.place.set(Some(Place { source, reader: reader.copy(), damage, opened, missed }));
        }
    }

    /// Takes over what had been found up to `place`, and gives its reader.
    pub fn return_to(&self, place: Place) -> Box<dyn Reader> {
        self.damage.replace(place.damage);
        self.missed.replace(place.missed);
        place.reader
    }

    pub fn take_place(&self) -> Option<Place> {
        self.place.take()
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds the next record to the sample, if there is one.
    pub fn grow_sample(&self) -> Option<Ref<'_, Document>> {
        let document = self.next_of(&mut self.rest.borrow_mut())?;
        self.sample.borrow_mut().push(document);
        Ref::filter_map(self.sample(), |sample| sample.last()).ok()
    }

    pub fn sample(&self) -> Ref<'_, Vec<Document>> {
        self.sample.borrow()
    }

    /// The main file's records. They can be taken once.
    pub fn records(&self) -> impl Iterator<Item = Document> {
        let mut rest = self.rest.borrow_mut();
        let batches = (rest.left() >= LARGE).then(|| scan_ahead(rest.split_off())).into_iter().flatten();
        let ahead = batches.flat_map(|(documents, damage)| {
            self.damage.borrow_mut().extend(damage);
            documents
        });
        let here = std::iter::from_fn(|| self.next_of(&mut self.rest.borrow_mut()));
        self.sample.take().into_iter().chain(ahead).chain(here)
    }

    /// Makes these the records to be taken next, once the file's own have all been taken.
    pub fn put_back(&self, records: Vec<Document>) {
        self.sample.replace(records);
        self.wants_place.set(false);
    }

    /// The records of another file of the same run.
    pub fn records_of(&self, source: &Arc<Source>) -> impl Iterator<Item = Document> + use<'_, 'a> {
        let mut records = Records::new(source);
        std::iter::from_fn(move || self.next_of(&mut records))
    }

    fn next_of(&self, records: &mut Records) -> Option<Document> {
        let document = records.next();
        self.damage.borrow_mut().append(&mut records.damage);
        document
    }

    /// Opens a file that a harness's layout names. A file opens once, so that files which name each other cannot loop.
    pub fn open(&self, path: &Path) -> Option<Arc<Source>> {
        let mut sources = self.sources.borrow_mut();
        let is_main = path.parent() == Some(&self.folder) && path.file_name() == self.source.path().file_name();
        if is_main || !self.opened.borrow_mut().insert(path.to_owned()) {
            return None;
        }
        let Some(text) = self.files.read(path) else {
            self.missed.borrow_mut().push(path.to_owned());
            return None;
        };
        let known = self.neighbours.get(sources.len() - 1).filter(|it| it.path() == path && it.text() == text);
        let source = known.cloned().unwrap_or_else(|| Source::new(FileId(sources.len() as u32), path, text));
        sources.push(source.clone());
        Some(source)
    }

    /// Opens a file that the trace names, unless that leads out of the log's folder.
    pub fn open_named(&self, relative: impl AsRef<Path>) -> Option<Arc<Source>> {
        let stays = relative.as_ref().components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let path = self.folder().join(relative);
        if !stays {
            return None;
        }
        if !self.files.is_inside(&path, self.folder()) {
            self.missed.borrow_mut().push(path);
            return None;
        }
        self.open(&path)
    }

    pub fn open_text(&self, path: &Path) -> Text {
        self.open(path).map(|source| whole_text(&source)).unwrap_or_default()
    }

    pub fn open_json(&self, path: &Path) -> Option<Document> {
        let document = Records::new(&self.open(path)?).next();
        if document.is_none() {
            tracing::debug!("{path:?} is passed over: it holds no JSON");
        }
        document
    }

    pub fn report(&self, kind: DamageKind, span: Span, message: impl Into<String>) {
        self.add_damage(Damage::new(kind, span, message));
    }

    pub fn add_damage(&self, damage: Damage) {
        self.damage.borrow_mut().push(damage);
    }

    pub fn retain_damage(&self, is_kept: impl FnMut(&Damage) -> bool) {
        self.damage.borrow_mut().retain(is_kept);
    }

    pub fn damage(&self) -> Ref<'_, Vec<Damage>> {
        self.damage.borrow()
    }

    pub fn into_trace(self, format: &str, runs: Vec<Run>) -> Trace {
        let mut damage = self.damage.into_inner();
        damage.sort_by_key(|damage| damage.span);
        for damage in damage.iter_mut().filter(|damage| damage.span.file == FileId::MAIN) {
            damage.run = runs.partition_point(|run| run.span.start <= damage.span.start).saturating_sub(1);
        }
        let runs = runs.into_iter().map(Arc::new).collect();
        Trace { format: format.to_owned(), sources: self.sources.into_inner(), runs, damage }
    }
}

pub fn whole_text(source: &Arc<Source>) -> Text {
    Text::verbatim(source, 0..source.text().len())
}
