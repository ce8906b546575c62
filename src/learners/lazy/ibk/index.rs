//! A single-precision index that gives lower bounds of distances.
//!
//! Points are scaled by the widest ranges that any query will meet, so one index serves all folds. They lie in the
//! leaves of a k-d tree, under boxes that are tested sixteen at a time.

use super::boxes::{Sides, boxes, span};
use super::distance::Distance;
use super::ranges::Ranges;
use super::sieve::Sieve;
use super::tiles::Tiles;
use crate::numeric::cache::warm;
use crate::numeric::first_max;
use crate::numeric::simd::with_simd;
use std::sync::OnceLock;

pub const FAN: usize = 16;
pub const PARTS: usize = 4;
pub const LEAF: usize = PARTS * FAN;
/// A leaf is abandoned after each so many axes if all its points are already too far.
pub const STRIDE: usize = 12;
/// With a sieve and this many axes, an index is *wide*: all leaves are sifted, and exact distances are put off.
pub const WIDE: usize = 8 * STRIDE;
/// The coordinate of a missing value. It is at least 1 from any other, so its term is always the query's cap.
pub const MISSING: f32 = -1.0;

/// A number for each of a leaf's points, such as their coordinates on one axis.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Strip(pub [[f32; FAN]; PARTS]);

pub struct Index {
    pub is_squared: bool,
    pub is_scaled: bool,
    /// Whether bounds are the distances themselves, as they are when all attributes are nominal.
    pub is_exact: bool,
    /// The difference that a coordinate of 1 stands for.
    pub length: f64,
    pub axes: Vec<Axis>,
    /// For each stride of axes, whether any is nominal or has missing values, so that its terms need their caps.
    pub needs_caps: Vec<bool>,
    /// Each point's place in the leaves, and the point at each place.
    places: Vec<u32>,
    pub points: Vec<u32>,
    /// The points one after the other, each with a value for every attribute.
    values: Vec<f64>,
    width: usize,
    /// A wide index makes a leaf's strips again if the sieve fails there, which saves much memory.
    leaves: Vec<OnceLock<Vec<Strip>>>,
    /// From the boxes of the leaves upwards. They hold the known values only.
    pub boxes: Vec<Vec<Sides>>,
    sieve: OnceLock<Sieve>,
    pub tiles: Option<Tiles>,
}

/// An attribute that can add to a bound. Its numbers become coordinates from 0 to 1.
pub struct Axis {
    pub attribute: usize,
    pub is_nominal: bool,
    pub has_missing: bool,
    pub origin: f64,
    pub scale: f64,
}

impl Axis {
    #[inline]
    pub fn coordinate(&self, value: f64) -> f32 {
        if value.is_nan() { MISSING } else { (((value - self.origin) * self.scale) as f32).abs() }
    }
}

impl Index {
    /// `values` holds `count` points, one after the other, and `ranges` covers them all. `has_missing` is by attribute.
    pub fn new(distance: &Distance, values: Vec<f64>, count: usize, ranges: &Ranges, has_missing: Vec<bool>) -> Self {
        let width = ranges.lows.len();
        let (axes, length) = axes(distance, ranges, has_missing);
        // The widest axes come first, so that far leaves are abandoned early.
        let mut points: Vec<u32> = (0..count as u32).collect();
        let spreads = Points { values: &values, width, axes: &axes }.spreads(&points, 512);
        let mut by_spread: Vec<(f32, Axis)> = spreads.into_iter().zip(axes).collect();
        by_spread.sort_by(|a, b| b.0.total_cmp(&a.0));
        let axes: Vec<Axis> = by_spread.into_iter().map(|(_, axis)| axis).collect();

        let (all, mut places) = (Points { values: &values, width, axes: &axes }, vec![0; count]);
        all.arrange(&mut points);
        points.iter().zip(0..).for_each(|(&point, place)| places[point as usize] = place);
        let needs_caps = |axes: &[Axis]| axes.iter().any(|axis| axis.is_nominal || axis.has_missing);
        let mut index = Self {
            is_squared: distance.is_squared,
            is_scaled: distance.is_scaled,
            is_exact: !ranges.is_nominal.contains(&false),
            length,
            needs_caps: axes.chunks(STRIDE).map(needs_caps).collect(),
            boxes: Vec::new(),
            axes,
            places,
            points,
            values,
            width,
            leaves: vec![OnceLock::new(); count.div_ceil(LEAF)],
            sieve: OnceLock::new(),
            tiles: None,
        };
        index.fill();
        index.tiles = Tiles::new(index.axes.len(), index.leaf_count()).filter(|_| index.is_wide());
        index
    }

    /// Makes the leaves, and from each at once its box and, in a wide index, its part of the sieve.
    fn fill(&mut self) {
        let mut spans = vec![(0.0, 0.0); self.leaf_count() * self.axes.len()];
        let mut sieve = self.is_wide().then(|| Sieve::new(self.axes.len(), self.leaf_count()));
        for leaf in 0..self.leaf_count() {
            let strips = self.new_strips(leaf);
            with_simd!(_ => for (own, strip) in spans[leaf * strips.len()..].iter_mut().zip(&strips) {
                *own = span(strip.0.as_flattened(), strip.0.as_flattened());
            });
            match &mut sieve {
                Some(sieve) => sieve.add_leaf(&strips),
                None => self.leaves[leaf] = strips.into(),
            }
        }
        self.sieve = sieve.map_or_else(OnceLock::new, OnceLock::from);
        self.boxes = boxes(spans, self.axes.len(), self.leaf_count());
    }

    /// A point's values.
    #[inline]
    pub fn point(&self, point: u32) -> &[f64] {
        &self.values[point as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn strips(&self, leaf: usize) -> &[Strip] {
        self.leaves[leaf].get_or_init(|| self.new_strips(leaf))
    }

    /// The last point fills out the last leaf.
    fn new_strips(&self, leaf: usize) -> Vec<Strip> {
        let mut strips = vec![Strip::default(); self.axes.len()];
        for part in 0..PARTS {
            let place = |lane: usize| (leaf * LEAF + part * FAN + lane).min(self.points.len() - 1);
            let points: [&[f64]; FAN] = std::array::from_fn(|lane| self.point(self.points[place(lane)]));
            points.into_iter().for_each(warm);
            for (strip, axis) in strips.iter_mut().zip(&self.axes) {
                strip.0[part]
                    .iter_mut()
                    .zip(points)
                    .for_each(|(at, point)| *at = axis.coordinate(point[axis.attribute]));
            }
        }
        strips
    }

    pub fn is_wide(&self) -> bool {
        self.axes.len() >= WIDE && self.has_sieve()
    }

    /// Whether there are enough axes for a sieve to pay, and all are plain numbers.
    pub fn has_sieve(&self) -> bool {
        self.is_squared && self.axes.len() >= STRIDE && !self.needs_caps.contains(&true)
    }

    /// Unless the index is wide it is made on first use, which in well-clustered data never comes.
    pub fn sieve(&self) -> &Sieve {
        self.sieve.get_or_init(|| {
            let mut sieve = Sieve::new(self.axes.len(), self.leaf_count());
            (0..self.leaf_count()).for_each(|leaf| sieve.add_leaf(self.strips(leaf)));
            sieve
        })
    }

    pub fn leaf_count(&self) -> usize {
        self.points.len().div_ceil(LEAF)
    }

    pub fn place_of(&self, point: u32) -> usize {
        self.places[point as usize] as usize
    }

    /// What a difference adds to a distance.
    #[inline]
    pub fn power(&self, difference: f64) -> f64 {
        if self.is_squared { difference * difference } else { difference }
    }
}

/// The axes, and the difference that a coordinate of 1 stands for.
fn axes(distance: &Distance, ranges: &Ranges, has_missing: Vec<bool>) -> (Vec<Axis>, f64) {
    let width = ranges.lows.len();
    let span = |at: usize| (ranges.highs[at] - ranges.lows[at]).max(0.0);
    let length = if distance.is_scaled { 1.0 } else { (0..width).map(span).fold(1.0, f64::max) };
    let axis = |(at, has_missing): (usize, bool)| {
        let (is_nominal, origin) = (ranges.is_nominal[at], if span(at) > 0.0 { ranges.lows[at] } else { 0.0 });
        let scale = match span(at) {
            _ if is_nominal => 1.0,
            0.0 if has_missing && distance.is_scaled => 0.0,
            0.0 | f64::INFINITY => return None,
            span if distance.is_scaled => 1.0 / span,
            _ => 1.0 / length,
        };
        scale.is_finite().then_some(Axis { attribute: at, is_nominal, has_missing, origin, scale })
    };
    (has_missing.into_iter().enumerate().filter_map(axis).collect(), length)
}

/// Points on their way into the index.
struct Points<'a> {
    values: &'a [f64],
    width: usize,
    axes: &'a [Axis],
}

impl Points<'_> {
    fn get(&self, point: u32) -> &[f64] {
        &self.values[point as usize * self.width..][..self.width]
    }

    /// How widely each axis varies over about this many pairs of the points.
    fn spreads(&self, points: &[u32], pairs: usize) -> Vec<f32> {
        let mut spreads = vec![0.0; self.axes.len()];
        for at in (0..points.len()).step_by(points.len().div_ceil(pairs).max(8)) {
            let (a, b) = (self.get(points[at]), self.get(points[(at + points.len() / 2) % points.len()]));
            [a, b].into_iter().for_each(warm);
            for (spread, axis) in spreads.iter_mut().zip(self.axes) {
                let difference = ((a[axis.attribute] - b[axis.attribute]) * axis.scale) as f32;
                *spread += if difference.is_nan() { 0.0 } else { (difference * difference).min(1.0) };
            }
        }
        spreads
    }

    /// Orders the points as the leaves of a k-d tree, whose subtrees fill whole boxes.
    fn arrange(&self, points: &mut [u32]) {
        if points.len() <= LEAF || self.axes.is_empty() {
            return;
        }
        let (axis, middle) = (&self.axes[first_max(&self.spreads(points, 96))], points.len().next_power_of_two() / 2);
        // Floats of one sign sort as their bits do, and only missing values are negative.
        let key = |&point: &u32| {
            u64::from(axis.coordinate(self.get(point)[axis.attribute]).to_bits()) << 32 | u64::from(point)
        };
        let mut keys: Vec<u64> = points.iter().map(key).collect();
        keys.select_nth_unstable(middle);
        points.iter_mut().zip(keys).for_each(|(point, key)| *point = key as u32);
        let (left, right) = points.split_at_mut(middle);
        self.arrange(left);
        self.arrange(right);
    }
}
