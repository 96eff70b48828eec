//! A rollout together with the others that it draws on: the one it was forked from, and its subagents'.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_model::{DamageKind, Run, Source};

use super::rollout::{Rollout, header};
use crate::NESTING_LIMIT;
use crate::bookmark::{self, Reader};
use crate::json::{Document, Node};
use crate::log::Log;

pub fn read(log: &Log) -> Vec<Run> {
    bookmark::read(log, Box::new(Rollouts { ended: Vec::new(), current: Rollout::new() }), log.records())
}

/// Rollouts that were saved one after another are a run each.
#[derive(Clone)]
struct Rollouts {
    ended: Vec<Rollout>,
    current: Rollout,
}

impl Reader for Rollouts {
    fn add(&mut self, log: &Log, record: Node) {
        if header(record).is_some_and(|header| self.current.is_ended_by(header)) {
            self.ended.push(std::mem::replace(&mut self.current, Rollout::new()));
        }
        self.current.builder.cover(record.span());
        self.current.add(record);
        if header(record).is_some() && !self.current.is_subagent {
            Threads::new(log).inherit(&mut self.current, record);
        }
    }

    fn copy(&self) -> Box<dyn Reader> {
        Box::new(self.clone())
    }

    fn finish(self: Box<Self>, log: &Log) -> Vec<Run> {
        let threads = Threads::new(log);
        let rollouts = self.ended.into_iter().chain([self.current]);
        let runs: Vec<_> = rollouts.map(|rollout| threads.finish(rollout, 0)).collect();
        crate::readers::joined::excuse(log, &runs);
        runs
    }
}

/// Rollout files by their thread's id.
type Index = FxHashMap<String, PathBuf>;

struct Threads<'a> {
    log: &'a Log<'a>,
    near: OnceCell<Index>,
    all: OnceCell<Index>,
}

impl<'a> Threads<'a> {
    fn new(log: &'a Log<'a>) -> Self {
        Self { log, near: OnceCell::new(), all: OnceCell::new() }
    }

    /// A fork holds none of its earlier history, only where that ends in another rollout, which may be a fork too.
    fn inherit(&self, rollout: &mut Rollout, first: Node) {
        let mut ancestors = Vec::new();
        let mut base = self.base_of(first);
        while let Some((source, end)) = base {
            let mut records = self.log.records_of(&source);
            base = records.next().and_then(|first| self.base_of(first.root()));
            ancestors.push((records, end));
        }
        if ancestors.is_empty() {
            return;
        }
        for (records, end) in ancestors.into_iter().rev() {
            let is_kept = |document: &Document| document.root().get("ordinal").number().is_none_or(|at: u64| at < end);
            records.take_while(is_kept).for_each(|document| rollout.add(document.root()));
        }
        rollout.end_inheritance();
    }

    fn base_of(&self, first: Node) -> Option<(Arc<Source>, u64)> {
        let base = first.at("payload.history_base");
        let id = base.get("thread_id").string()?;
        let source = self.open(&id);
        if source.is_none() {
            let id = trajlint_model::one_line(&id, 40);
            let message =
                format!("the history before this fork is in the rollout of thread `{id}`, which was not found");
            self.log.report(DamageKind::MissingFile, base.span(), message);
        }
        source.zip(base.get("end_ordinal_exclusive").number())
    }

    fn finish(&self, mut rollout: Rollout, depth: usize) -> Run {
        for (call, thread) in std::mem::take(&mut rollout.spawned).into_iter().filter(|_| depth < NESTING_LIMIT) {
            let Some(source) = self.open(&thread) else { continue };
            let mut subagent = Rollout::new();
            subagent.is_inside_parent = true;
            self.log.records_of(&source).for_each(|document| subagent.add(document.root()));
            let name = subagent.nickname.take().unwrap_or("subagent".into());
            let mut subagent = self.finish(subagent, depth + 1);
            if call.step.0 < rollout.builder.run.inherited_steps {
                subagent.forget_usage();
            }
            rollout.builder.run.usage = [rollout.builder.run.usage, subagent.usage].into_iter().sum();
            rollout.builder.adopt(call, name.into(), subagent);
        }
        rollout.finish()
    }

    fn open(&self, thread: &str) -> Option<Arc<Source>> {
        let near = self.near.get_or_init(|| index(self.log.files.list(self.log.folder())));
        self.log.open(near.get(thread).or_else(|| self.all.get_or_init(|| index(self.saved())).get(thread))?)
    }

    /// Codex files rollouts under `sessions/YYYY/MM/DD`, and moves them to `archived_sessions`.
    fn saved(&self) -> Vec<PathBuf> {
        let is_store = |folder: &&Path| folder.ends_with("sessions") || folder.ends_with("archived_sessions");
        let Some(store) = self.log.folder().ancestors().take(4).find(is_store) else { return Vec::new() };
        let inside = |folders: Vec<PathBuf>| folders.iter().flat_map(|folder| self.log.files.list(folder)).collect();
        let mut folders: Vec<_> = (0..3).fold(vec![store.with_file_name("sessions")], |folders, _| inside(folders));
        folders.push(store.with_file_name("archived_sessions"));
        inside(folders)
    }
}

fn index(paths: Vec<PathBuf>) -> Index {
    paths.into_iter().filter_map(|path| Some((rollout_thread(&path)?, path))).collect()
}

/// The id of the thread whose rollout has this file name.
pub fn rollout_thread(path: &Path) -> Option<String> {
    const UUID_LENGTH: usize = 36;
    let (stem, _) = path.file_name()?.to_str()?.strip_prefix("rollout-")?.split_once(".jsonl")?;
    stem.get(stem.len().checked_sub(UUID_LENGTH)?..).map(str::to_owned)
}
