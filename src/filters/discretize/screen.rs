//! Finding the few cuts that could have the least class entropy, with a quick logarithm.

use crate::numeric::simd::{LANES, both_sides, load, store, with_simd};
use crate::numeric::{ClassTerms, sum};
use fearless_simd::prelude::*;

/// So few cuts are not worth screening.
const FEW_CUTS: usize = 8;

/// Some rows of one class.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub class: u32,
    pub rows: u32,
    pub weight: f64,
}

/// A cut is the number of shares on its left. Returns those within rounding of the best, each with its position.
/// `whole` is the weight of each class.
pub fn promising(
    cuts: impl ExactSizeIterator<Item = usize> + Clone,
    shares: &[Share],
    whole: &[f64],
) -> Vec<(usize, usize)> {
    if cuts.len() <= FEW_CUTS {
        return cuts.enumerate().collect();
    }
    let estimates = with_simd!(simd => estimates(simd, shares, whole));
    let least = cuts.clone().map(|cut| estimates[cut - 1]).fold(f64::INFINITY, |a, b| if b < a { b } else { a });
    // The logarithm's error, and that of sums which grow with each share.
    let margin = sum(whole) * (1e-10 + 1e-13 * shares.len() as f64);
    cuts.enumerate().filter(|&(_, cut)| estimates[cut - 1] <= least + margin).collect()
}

/// For a cut after each share, the entropy that remains in nats, times the total weight.
#[inline(always)]
fn estimates<S: Simd>(simd: S, shares: &[Share], whole: &[f64]) -> Vec<f64> {
    const FLOOR: f64 = f64::MIN_POSITIVE;
    let (mut sweep, total) = (ClassTerms::default(), sum(whole));
    sweep.sweep(simd, shares.iter().map(|share| (share.class, share.weight)), whole.len(), FLOOR);
    for at in (0..shares.len()).step_by(LANES) {
        let entropies = both_sides(load(simd, &sweep.totals, at), total, FLOOR) - load(simd, &sweep.terms, at);
        store(entropies, &mut sweep.terms, at);
    }
    sweep.terms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;
    use crate::numeric::entropy::conditional_entropy;

    #[test]
    fn every_best_cut_is_kept_and_few_others() {
        let mut random = Random::new(1);
        for round in 0..200 {
            let (classes, scale) = (2 + round % 4, [1.0, 0.001, 1e6][round % 3]);
            let share = |_| Share {
                class: random.below(classes) as u32,
                rows: 1,
                weight: (1 + random.below(3)) as f64 * scale,
            };
            let mut shares: Vec<Share> = (0..20 + round).map(share).collect();
            // A mirrored half makes ties, which only rounding settles.
            shares.extend(shares.clone().into_iter().rev());
            let table = |cut: usize| {
                let mut table = vec![0.0; 2 * classes];
                for (at, share) in shares.iter().enumerate() {
                    table[usize::from(at >= cut) * classes + share.class as usize] += share.weight;
                }
                table
            };
            let entropy = |cut: usize| conditional_entropy(&table(cut), classes);
            let least = (1..shares.len()).map(entropy).fold(f64::MAX, f64::min);
            let kept = promising(1..shares.len(), &shares, &table(0)[classes..]);
            for cut in 1..shares.len() {
                let (is_kept, excess) = (kept.contains(&(cut - 1, cut)), entropy(cut) - least);
                assert!(if is_kept { excess < 1e-8 } else { excess > 1e-12 }, "round {round}, cut {cut}");
            }
        }
    }
}
