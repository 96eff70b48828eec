//! A mapping and a log, with a form feed between them; and a mapping learned from that log.
#![no_main]

use std::path::{Path, PathBuf};

use trajlint_formats::mapping::{self, Mapping};
use trajlint_model::{FileId, Source};

struct Saved<'a>(&'a str);

impl trajlint_formats::Files for Saved<'_> {
    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_inside(&self, _: &Path, _: &Path) -> bool {
        false
    }

    fn list(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn mappings(&self) -> Vec<Result<Mapping, String>> {
        vec![Mapping::parse("fuzzed", self.0)]
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (saved, log) = text.split_once('\u{c}').unwrap_or(("", &text));
    let source = Source::new(FileId::MAIN, "", log.to_owned());
    if let Some(learned) = mapping::learn(&source) {
        Mapping::parse("learned", &learned.mapping.to_toml()).expect("a learned mapping can be saved and read back");
    }
    trajlint_formats::read(source, &Saved(saved)).into_iter().for_each(trajlint_fuzz::analyse);
});
