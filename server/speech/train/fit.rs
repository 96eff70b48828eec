//! Logistic regression by AdaGrad, and the packing of its weights into a model's bytes.

use rustc_hash::FxHashMap;
use trajlint_speech::features::{BIAS, Family, Features};
use trajlint_speech::model::{STEP, place};

/// Keeps a rare feature's first steps small, so that common ones explain what they can.
const DAMPING: f32 = 0.05;
/// The share of an example's features that each step leaves out, so that no sentence rests on one of them.
const DROPOUT_PERCENT: usize = 35;
/// Pulls every weight towards zero.
const DECAY: f32 = 0.002;

#[derive(Clone)]
pub struct Example {
    pub features: Features,
    /// `None` where the answer is not known.
    pub targets: Vec<Option<bool>>,
    pub weight: f32,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub buckets: usize,
    /// The log-odds of a sentence whose features are all unknown. They are fixed: learned ones come out near zero,
    /// since the written data is rich in positives, and then any short, strange line does something.
    pub bias: f32,
    /// How many times a positive counts, since each output has far more negatives.
    pub positive_weight: f32,
    pub epochs: usize,
    pub rate: f32,
}

/// A generator of our own, so that no new version of a library changes the weights.
pub struct Random(u64);

impl Random {
    pub fn seeded(seed: &str) -> Self {
        Self(seed.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(31).wrapping_add(byte.into())))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}

/// Fits all the features of `families`, keeps the two strongest of each bucket, and fits those again.
pub fn fit<const N: usize>(examples: &[Example], settings: Settings, families: &[Family]) -> Vec<u8> {
    let buckets = settings.buckets;
    let mut all: Vec<u32> = examples.iter().flat_map(|example| example.features.hashes()).copied().collect();
    all.sort_unstable();
    all.dedup();
    all.retain(|feature| *feature != BIAS && families.iter().any(|family| family.holds(*feature)));
    all.insert(0, BIAS);

    let strength = |row: &[f32; N]| row.iter().map(|weight| weight * weight).sum::<f32>();
    let mut ranked: Vec<_> =
        all.iter().copied().zip(descend::<N>(examples, &all, settings).iter().map(strength)).collect();
    ranked[1..].sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut filled = vec![0; buckets];
    let (mut kept, mut slots) = (Vec::new(), Vec::new());
    for (feature, _) in ranked {
        let bucket = place(feature, buckets).0;
        if filled[bucket] < 2 {
            kept.push(feature);
            slots.push(2 * bucket + filled[bucket]);
            filled[bucket] += 1;
        }
    }

    let mut tags = vec![[0; 2]; 2 * buckets];
    let mut rows = vec![[0; N]; 2 * buckets];
    for (index, weights) in descend::<N>(examples, &kept, settings).into_iter().enumerate() {
        tags[slots[index]] = place(kept[index], buckets).1;
        rows[slots[index]] = weights.map(|weight| ((weight / STEP).round() as i8).cast_unsigned());
    }
    [tags.as_flattened(), rows.as_flattened()].concat()
}

/// The weights of `features`, of which the first is the bias.
fn descend<const N: usize>(examples: &[Example], features: &[u32], settings: Settings) -> Vec<[f32; N]> {
    let numbers: FxHashMap<u32, usize> = features.iter().copied().zip(0..).collect();
    let numbered = |example: &Example| -> Vec<usize> {
        example.features.hashes().iter().filter_map(|feature| numbers.get(feature).copied()).collect()
    };
    let mut order: Vec<_> = examples.iter().map(|example| (example, numbered(example))).collect();
    let mut weights = vec![[0f32; N]; features.len()];
    weights[0] = [settings.bias; N];
    let mut squares = vec![[DAMPING; N]; features.len()];
    let mut random = Random::seeded("order");
    let mut active = Vec::new();
    for _ in 0..settings.epochs {
        for last in (1..order.len()).rev() {
            order.swap(last, random.below(last + 1));
        }
        for (example, present) in &order {
            let value = example.features.scale() * 100.0 / (100 - DROPOUT_PERCENT) as f32;
            active.clear();
            active.extend(present.iter().filter(|_| random.below(100) >= DROPOUT_PERCENT).map(|&row| (row, value)));
            let errors = errors(example, &active, &weights, settings);
            for &(row, value) in &active {
                let (row_weights, row_squares) = (&mut weights[row], &mut squares[row]);
                for output in 0..N {
                    let gradient = errors[output] * value + DECAY * example.weight * row_weights[output];
                    row_squares[output] += gradient * gradient;
                    row_weights[output] -= settings.rate * gradient / row_squares[output].sqrt();
                }
            }
        }
    }
    weights
}

fn errors<const N: usize>(
    example: &Example,
    active: &[(usize, f32)],
    weights: &[[f32; N]],
    settings: Settings,
) -> [f32; N] {
    let mut scores = [settings.bias; N];
    for &(row, value) in active {
        for (score, weight) in scores.iter_mut().zip(weights[row]) {
            *score += weight * value;
        }
    }
    std::array::from_fn(|output| {
        let probability = 1.0 / (1.0 + (-scores[output].max(-20.0)).exp());
        match example.targets[output] {
            Some(true) => (probability - 1.0) * example.weight * settings.positive_weight,
            Some(false) => probability * example.weight,
            None => 0.0,
        }
    })
}
