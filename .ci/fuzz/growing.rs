//! Any text as a log that grows at each `~`. Reading on must give what reading from the start gives.
#![no_main]

use trajlint_analysis::{Analysis, Settings};
use trajlint_formats::{Bookmark, NoFiles};
use trajlint_model::{FileId, Source};

fn all_of(analysis: &Analysis) -> String {
    let histories = Vec::from_iter(analysis.facts().files.iter().map(|(key, file)| (file, analysis.history(key))));
    format!("{:?} {histories:?} {:?}", analysis.facts().steps, analysis.findings())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut text, mut bookmark, mut earlier) = (String::new(), Bookmark::default(), None);
    for added in String::from_utf8_lossy(bytes).splitn(8, '~') {
        text += added;
        let source = || Source::new(FileId::MAIN, "", text.clone());
        let continued = trajlint_formats::read_on(source(), &NoFiles, &mut bookmark);
        let whole = trajlint_formats::read(source(), &NoFiles);
        assert_eq!(format!("{continued:?}"), format!("{whole:?}"));
        let (Ok(continued), Ok(whole)) = (continued, whole) else { continue };
        let analysis = Analysis::after(earlier.as_ref(), &continued, 0, &Settings::default());
        assert_eq!(all_of(&analysis), all_of(&Analysis::new(&whole, 0, &Settings::default())));
        earlier = Some(analysis);
    }
});
