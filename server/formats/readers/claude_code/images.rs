//! The size of a picture, from the few bytes of its base64 that say it.

/// The width and height of a PNG, GIF or JPEG.
pub fn dimensions(base64: &str) -> Option<(u32, u32)> {
    let number = |at: usize, length: usize| (at..at + length).try_fold(0, |sum, at| Some(sum << 8 | byte(base64, at)?));
    match number(0, 2)? {
        0x8950 => number(16, 4).zip(number(20, 4)),
        0x4749 => Some((number(6, 1)? | number(7, 1)? << 8, number(8, 1)? | number(9, 1)? << 8)),
        0xFFD8 => {
            let segments = std::iter::successors(Some(2), |&at| Some(at + 2 + number(at + 2, 2)? as usize));
            let frame = segments.take(64).find(|&at| matches!(number(at, 2), Some(0xFFC0..=0xFFC3)))?;
            number(frame + 7, 2).zip(number(frame + 5, 2))
        }
        _ => None,
    }
}

fn byte(base64: &str, index: usize) -> Option<u32> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digit = |at: usize| memchr::memchr(*base64.as_bytes().get(at)?, DIGITS).map(|value| value as u32);
    let (first, skipped_bits) = (index * 8 / 6, index * 8 % 6);
    Some((digit(first)? << 6 | digit(first + 1)?) >> (4 - skipped_bits) & 0xFF)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_the_header() {
        assert_eq!(super::dimensions("iVBORw0KGgoAAAANSUhEUgAACHIAAAFCCAYAAAA="), Some((2162, 322)));
        assert_eq!(super::dimensions("/9j/4AAEAAD/wAARCAFCCHID"), Some((2162, 322)));
        assert_eq!(super::dimensions("[removed]"), None);
    }
}
