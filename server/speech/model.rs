//! A linear model with `N` outputs, read in place from its bytes.
//!
//! The bytes are a table of buckets, each with two 16-bit tags, and then a row of `N` signed bytes for every tag.
//! The tags let a feature that training never saw count for nothing, where plain hashing would give it another's weight.

use crate::features::{BIAS, Features};

/// What one step of a stored weight is worth, in log-odds.
pub const STEP: f32 = 0.125;

#[derive(Clone, Copy, Debug)]
pub struct Model<'a, const N: usize> {
    buckets: &'a [[u8; 4]],
    rows: &'a [[u8; N]],
}

impl<'a, const N: usize> Model<'a, N> {
    pub const fn new(bytes: &'a [u8]) -> Self {
        let (tags, rows) = bytes.split_at(bytes.len() / (4 + 2 * N) * 4);
        Self { buckets: tags.as_chunks().0, rows: rows.as_chunks().0 }
    }

    /// The log-odds of each output.
    pub fn scores(&self, features: &Features) -> [f32; N] {
        let mut sums = [0i32; N];
        for &feature in features.hashes() {
            if let Some(row) = self.row(feature) {
                for (sum, weight) in sums.iter_mut().zip(row) {
                    *sum += i32::from(weight.cast_signed());
                }
            }
        }
        let bias = self.row(BIAS).unwrap_or(&[0; N]);
        let scale = features.scale();
        std::array::from_fn(|output| (sums[output] as f32 * scale + f32::from(bias[output].cast_signed())) * STEP)
    }

    fn row(&self, feature: u32) -> Option<&[u8; N]> {
        let (bucket, tag) = place(feature, self.buckets.len());
        let [a, b, c, d] = *self.buckets.get(bucket)?;
        let second = [c, d] == tag;
        if second | ([a, b] == tag) { self.rows.get(2 * bucket + usize::from(second)) } else { None }
    }
}

/// A feature's bucket and tag.
pub fn place(feature: u32, buckets: usize) -> (usize, [u8; 2]) {
    let bucket = (u64::from(feature) * buckets as u64) >> 32;
    (bucket as usize, (feature as u16).to_le_bytes())
}
