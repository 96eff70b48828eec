//! Finding bytes that come every few places, such as escapes and the starts of words. For those, starting `memchr`
//! anew costs more than the search.

/// A bit for each of up to 64 bytes. `holds` should have no branches, so that it becomes a few vector instructions.
#[inline]
pub fn mask(block: &[u8], holds: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(holds(byte)));
    // The product gathers the low bits of eight bytes in its top byte.
    let gathered =
        flags.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
    gathered.rev().fold(0, |mask, bits| mask << 8 | bits)
}

/// The places of the bits that are set, lowest first.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// The offsets in `bytes` that `find` picks, as it is given one block of 64 after another.
#[inline]
pub fn offsets(bytes: &[u8], mut find: impl FnMut(&[u8]) -> u64) -> impl Iterator<Item = usize> {
    let (mut blocks, mut base, mut bits) = (bytes.chunks(64).enumerate(), 0, 0u64);
    std::iter::from_fn(move || {
        while bits == 0 {
            let (index, block) = blocks.next()?;
            (base, bits) = (index * 64, find(block));
        }
        let offset = base + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(offset)
    })
}
