//! The sieve's distances between the points of two leaves, kept for the queries of both and for all later folds.

use super::index::{FAN, LEAF, Strip};
use super::sieve::Sieve;
use std::array::from_fn;
use std::sync::OnceLock;

/// For each leaf, a tile for every leaf up to it. A tile has a strip for each of the later leaf's points.
pub struct Tiles(Vec<OnceLock<Vec<Strip>>>);

impl Tiles {
    /// None if they would take more memory than the points do.
    pub fn new(axes: usize, leaves: usize) -> Option<Self> {
        (leaves * LEAF <= 4 * axes).then(|| Self(vec![OnceLock::new(); leaves * (leaves + 1) / 2]))
    }

    /// From the point at a place in the leaves to the points of a leaf.
    #[inline(always)]
    pub fn distances(&self, sieve: &Sieve, place: usize, leaf: usize) -> Strip {
        let (home, lane) = (place / LEAF, place % LEAF);
        let (earlier, later) = (home.min(leaf), home.max(leaf));
        let tile = &self.0[later * (later + 1) / 2 + earlier].get_or_init(|| sieve.between(later, earlier))[..LEAF];
        match home == later {
            true => tile[lane],
            false => Strip(from_fn(|part| from_fn(|at| tile[part * FAN + at].0.as_flattened()[lane]))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn a_tile_serves_the_points_of_both_its_leaves() {
        // Corners of the cube need no rounding, so their distances are whole numbers of steps.
        let (mut random, axes, leaves) = (Random::new(1), 301, 3);
        let mut corner = |_| (0..axes).map(|_| random.below(2) as f32).collect();
        let points: Vec<Vec<f32>> = (0..leaves * LEAF).map(&mut corner).collect();
        let (mut sieve, tiles) = (Sieve::new(axes, leaves), Tiles::new(axes, leaves).unwrap());
        for leaf in points.chunks(LEAF) {
            let strip = |axis: usize| Strip(from_fn(|part| from_fn(|lane| leaf[part * FAN + lane][axis])));
            sieve.add_leaf(&(0..axes).map(strip).collect::<Vec<_>>());
        }
        for (place, leaf) in (0..points.len()).map(|place| (place, random.below(leaves))) {
            for (found, other) in
                tiles.distances(&sieve, place, leaf).0.as_flattened().iter().zip(&points[leaf * LEAF..])
            {
                let unequal = points[place].iter().zip(other).filter(|(a, b)| a != b).count();
                assert!((found / (2896.0 * 2896.0) - unequal as f32).abs() < 1e-3, "{place} to leaf {leaf}");
            }
        }
    }
}
