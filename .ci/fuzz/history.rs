//! Any text as a log and, after a form feed, as a file to blame on it.
#![no_main]

use trajlint_analysis::authorship::SourceFile;
use trajlint_analysis::{Analysis, Settings};
use trajlint_formats::skim::Layout;
use trajlint_model::{FileId, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(layout) = Layout::of(bytes) {
        _ = (layout.may_lead_elsewhere(bytes), layout.writing_calls(bytes));
    }
    let text = String::from_utf8_lossy(bytes);
    let (log, now) = text.split_once('\u{c}').unwrap_or((&text, ""));
    let source = Source::new(FileId::MAIN, "", log.to_owned());
    let Ok(trace) = trajlint_formats::read(source, &trajlint_formats::NoFiles) else { return };
    let analysis = Analysis::new(&trace, 0, &Settings::default());
    analysis.objections();
    for (key, known) in analysis.facts().files.iter() {
        let file = SourceFile::new(known.path.clone(), known.name.clone(), now);
        assert_eq!(file.claims(analysis.run(), analysis.facts(), &|_| None).len(), file.lines.len());
        analysis.history(key).net_change(0..analysis.run().steps.len());
    }
});
