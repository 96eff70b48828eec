//! Inspect AI's `.eval` log, which is a zip archive with a member for each sample.

use std::io;

use rawzip::{CompressionMethod, ZipArchive};
use rustc_hash::FxHashSet;
use trajlint_formats::{ReadError, SIZE_LIMIT};

use crate::LoadError;
use crate::load::{damaged, read_on, read_zstd};

/// The log's header and then its samples, a line each. `None` for an archive of anything else.
pub(crate) fn inspect_log(bytes: &[u8]) -> Option<Result<Vec<u8>, LoadError>> {
    let archive = ZipArchive::from_slice(bytes).ok()?;
    let (mut entries, mut members) = (archive.entries(), Vec::new());
    while let Some(entry) = entries.next_entry().ok()? {
        let name = String::from_utf8_lossy(entry.file_path().as_ref()).into_owned();
        members.push((name, entry.wayfinder(), entry.compression_method()));
    }
    // A member that is written again is appended, so the last of a name stands.
    let (newest_first, mut seen) = (members.iter().rev(), FxHashSet::default());
    let named = |wanted: &str| newest_first.clone().find(|(name, ..)| name == wanted);
    // An evaluation that is still running has only the journal's header.
    let header = named("header.json").or_else(|| named("_journal/start.json"))?;
    let samples: Vec<_> = newest_first.filter(|(name, ..)| is_sample(name) && seen.insert(name)).collect();
    // The stated sizes spare unpacking gigabytes in vain. If they are false, `read_on` still stops at the limit.
    let stated = samples.iter().map(|(_, place, _)| place.uncompressed_size_hint()).fold(0, u64::saturating_add);
    if stated > SIZE_LIMIT as u64 {
        return Some(Err(ReadError::TooLarge.into()));
    }
    let mut text = Vec::new();
    let read = std::iter::once(header).chain(samples.into_iter().rev()).try_for_each(|&(_, place, method)| {
        let packed = archive.get_entry(place).map_err(io::Error::other)?.data();
        match method {
            CompressionMethod::STORE => read_on(packed, &mut text)?,
            CompressionMethod::DEFLATE => read_on(flate2::read::DeflateDecoder::new(packed), &mut text)?,
            CompressionMethod::ZSTD => read_zstd(packed, &mut text)?,
            other => return Err(io::Error::other(format!("unknown method {other:?}"))),
        }
        text.push(b'\n');
        Ok(())
    });
    Some(read.map(|()| text).map_err(|error| damaged(error).into()))
}

fn is_sample(name: &str) -> bool {
    name.starts_with("samples/") && name.rsplit('/').next().is_some_and(|file| file.contains("_epoch_"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn archive(members: &[(&str, CompressionMethod, &str)]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
        for &(name, method, text) in members {
            let mut deflated = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
            deflated.write_all(text.as_bytes()).unwrap();
            let packed = match method {
                CompressionMethod::DEFLATE => deflated.finish().unwrap(),
                CompressionMethod::ZSTD => {
                    ruzstd::encoding::compress_to_vec(text.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest)
                }
                _ => text.into(),
            };
            let (mut entry, config) = archive.new_file(name).compression_method(method).start().unwrap();
            let mut writer = config.wrap(&mut entry);
            writer.write_all(&packed).unwrap();
            let (_, descriptor) = writer.finish().unwrap();
            entry.finish(descriptor).unwrap();
        }
        archive.finish().unwrap();
        bytes
    }

    #[test]
    fn a_log_reads_as_its_header_and_the_last_copy_of_each_sample() {
        let bytes = archive(&[
            ("_journal/start.json", CompressionMethod::STORE, "start"),
            ("samples/1_epoch_1.json", CompressionMethod::STORE, "old"),
            ("samples/2_epoch_1.json", CompressionMethod::DEFLATE, "two"),
            ("samples/1_epoch_1.json", CompressionMethod::ZSTD, "one"),
            ("summaries.json", CompressionMethod::STORE, "summaries"),
            ("header.json", CompressionMethod::STORE, "header"),
        ]);
        assert_eq!(crate::read_all(&bytes[..], 0).unwrap(), "header\ntwo\none\n");
    }

    #[test]
    fn a_log_whose_samples_state_too_much_text_is_refused_packed() {
        let names = ["header.json", "samples/1_epoch_1.json", "samples/2_epoch_1.json"];
        let mut bytes = archive(&names.map(|name| (name, CompressionMethod::STORE, "{}")));
        let listed: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"PK\x01\x02")).collect();
        for size in listed.into_iter().map(|entry| entry + 24) {
            bytes[size..size + 4].copy_from_slice(&3_000_000_000_u32.to_le_bytes());
        }
        assert!(matches!(inspect_log(&bytes), Some(Err(LoadError::Content(ReadError::TooLarge)))));
    }

    #[test]
    fn another_archive_is_left_packed() {
        assert!(inspect_log(&archive(&[("run.json", CompressionMethod::STORE, "{}")])).is_none());
    }
}
