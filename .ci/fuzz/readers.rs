//! Any text as a log.
#![no_main]

use trajlint_model::{FileId, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::new(FileId::MAIN, "", String::from_utf8_lossy(bytes).into_owned());
    trajlint_formats::read(source, &trajlint_formats::NoFiles).into_iter().for_each(trajlint_fuzz::analyse);
});
