//! A look at the start of a file, without reading the rest.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use trajlint_formats::json::Records;
use trajlint_model::{FileId, Source};

/// A first prompt can hold pictures and whole files.
const MOST_BYTES: u64 = 256 << 20;
const MOST_LINES: usize = 16;
/// How much is unpacked to tell what kind of thing a compressed file holds.
const GLIMPSE: u64 = 64 << 10;

pub fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "gz" || ending == "zst")
}

fn open(path: &Path) -> Option<Box<dyn Read>> {
    let mut file = BufReader::new(File::open(path).ok()?);
    Some(match file.fill_buf().ok()? {
        [0x1F, 0x8B, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => Box::new(ruzstd::decoding::StreamingDecoder::new(file).ok()?),
        _ => Box::new(file),
    })
}

/// Whether a line near the start opens as JSON does. An archive of other files does not count, whatever it holds.
pub fn may_hold_records(path: &Path) -> bool {
    const TAR_MARK: usize = 257;
    let mut start = Vec::new();
    // What comes before a fault in the stream is enough.
    _ = open(path).map(|file| file.take(GLIMPSE).read_to_end(&mut start));
    let is_tar = start.get(TAR_MARK..).is_some_and(|rest| rest.starts_with(b"ustar"));
    let (text, ..) = encoding_rs::UTF_8.decode(&start);
    !is_tar && text.lines().any(|line| line.trim_start().starts_with(['{', '[']))
}

/// The value at `field` in the first of a log's opening records that has one.
pub fn opening_field(log: &Path, field: &str) -> Option<String> {
    field_within(log, field, MOST_LINES)
}

pub fn field_within(log: &Path, field: &str, lines: usize) -> Option<String> {
    let mut file = BufReader::new(open(log)?.take(MOST_BYTES));
    let value_in = |bytes: Vec<u8>| {
        let source = Source::new(FileId::MAIN, "", String::from_utf8_lossy(&bytes).into_owned());
        let value = Records::new(&source).next()?.root().at(field).text();
        (!value.is_empty()).then(|| value.decode().into_owned())
    };
    if log.extension()? != "json" {
        return file.split(b'\n').map_while(Result::ok).take(lines).find_map(value_in);
    }
    let mut whole = Vec::new();
    file.read_to_end(&mut whole).ok()?;
    value_in(whole)
}
