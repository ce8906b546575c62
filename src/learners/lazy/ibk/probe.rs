//! A query in the index's coordinates, with lower bounds of the terms that missing values give.

use super::index::{Axis, Index, LEAF, MISSING};
use super::ranges::Ranges;
use super::sieve::Rounded;
use super::stretch::Stretch;
use crate::numeric::cache::warm;
use crate::numeric::simd::with_simd;
use std::sync::Arc;

pub struct Probe {
    /// Where the query itself lies in the leaves.
    pub place: usize,
    pub coordinates: Vec<f32>,
    /// The most that each axis adds to a bound: the term for an unequal label, or for a point that lacks the value.
    pub caps: Vec<f32>,
    pub gaps: Vec<Gap>,
    /// Empty if the index has no sieve, or its tiles are to be read.
    pub rounded: Rounded,
    pub stretch: Option<Arc<Stretch>>,
}

impl Probe {
    /// The leaf that holds the query itself.
    #[inline]
    pub fn home(&self) -> usize {
        self.place / LEAF
    }
}

/// A numeric axis on which the query lacks the value. A point then differs by its way to the farther end of the range.
pub struct Gap {
    pub axis: usize,
    /// The slope and intercept of the way to the low end, and of that to the high end.
    pub lines: [(f32, f32); 2],
    pub least: f32,
    pub most: f32,
}

/// The least that a value can differ from a missing one: the greatest of two lines through the value, and of `least`.
struct Farthest {
    /// Where each line is 0, and its slope.
    lines: [(f64, f64); 2],
    least: f64,
    /// The difference between two missing values.
    most: f64,
}

impl Index {
    /// The bounds hold under any ranges between `narrowest` and `widest`. Tiles pay only if most points are queries.
    pub fn probe(&self, point: u32, [narrowest, widest]: [&Ranges; 2], tiles_pay: bool) -> Probe {
        let values = self.point(point);
        warm(values);
        let mut coordinates: Vec<f32> = self.axes.iter().map(|axis| axis.coordinate(values[axis.attribute])).collect();
        let (mut caps, mut gaps) = (vec![f32::MAX; self.axes.len()], Vec::new());
        let capped = if self.needs_caps.contains(&true) { &self.axes[..] } else { &[] };
        for (at, axis) in capped.iter().enumerate() {
            let value = values[axis.attribute];
            if axis.is_nominal {
                caps[at] = self.power(1.0 / self.length) as f32;
                // A missing label differs even from another missing label.
                coordinates[at] = if value.is_nan() { 2.0 * MISSING } else { coordinates[at] };
            } else if axis.has_missing {
                let farthest = self.farthest(axis.attribute, narrowest, widest);
                if value.is_nan() {
                    gaps.push(farthest.gap(at, axis));
                }
                caps[at] = if value.is_nan() { 0.0 } else { self.power(farthest.from(value)) as f32 };
            }
        }
        let rounded = if self.has_sieve() && !(tiles_pay && self.tiles.is_some()) {
            with_simd!(_ => Rounded::new(&coordinates))
        } else {
            Rounded::default()
        };
        Probe { place: self.place_of(point), coordinates, caps, gaps, rounded, stretch: None }
    }

    fn farthest(&self, attribute: usize, narrowest: &Ranges, widest: &Ranges) -> Farthest {
        let (low, high) = (narrowest.lows[attribute], narrowest.highs[attribute]);
        let (lowest, highest) = (widest.lows[attribute], widest.highs[attribute]);
        let level = |least: f64, most: f64| Farthest { lines: [(0.0, 0.0); 2], least, most };
        // A scaled value is least when both ends of the range are highest, and greatest when both are lowest.
        let (slopes, most) = match self.is_scaled {
            true => ([1.0 / (highest - low), -1.0 / (high - lowest)], 1.0),
            false => ([1.0 / self.length, -1.0 / self.length], (high - low).max(0.0) / self.length),
        };
        if self.is_scaled && lowest >= highest {
            level(1.0, 1.0)
        } else if low < high && slopes.iter().all(|slope| slope.is_finite()) {
            Farthest { lines: [(low, slopes[0]), (high, slopes[1])], least: most / 2.0, most }
        } else {
            level(most / 2.0, most)
        }
    }
}

impl Farthest {
    fn from(&self, value: f64) -> f64 {
        self.lines.iter().fold(self.least, |way, (zero, slope)| way.max((value - zero) * slope))
    }

    fn gap(&self, at: usize, axis: &Axis) -> Gap {
        let line = |(zero, slope): (f64, f64)| {
            let (slope, intercept) = (slope / axis.scale, (axis.origin - zero) * slope);
            // A steep line magnifies the rounding of coordinates, and is lowered by as much.
            let slack = 3e-7 * (slope.abs() + intercept.abs());
            if slack < 1.0 { (slope as f32, (intercept - slack) as f32) } else { (0.0, 0.0) }
        };
        Gap { axis: at, lines: self.lines.map(line), least: self.least as f32, most: self.most as f32 }
    }
}
