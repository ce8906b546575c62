//! Ruling out attributes of a short, wide table, sixteen at a time and in single precision.
//!
//! Weights are parts of the whole. If a cut has the weight l on one side, it gains at most Q / (l·(1 − l)), where Q is
//! the square of that side's centred sum. For classes, Q adds up each one's square over its share: the bound is Pearson's χ².

use crate::data::Column;
use crate::numeric::simd::with_simd;
use crate::numeric::{ln, sum};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u64x8};

pub const WIDTH: usize = 16;
pub const MOST_ROWS: usize = 1024;
/// With more, the sums of all classes cost more than the screen's sweep.
const MOST_CLASSES: usize = 16;

/// The rows of a table in the ascending orders of some numeric attributes that have no missing values.
pub struct Panel {
    rows: Vec<[u16; WIDTH]>,
    /// After each step, a bit for each attribute whose next value is greater.
    cuts: Vec<u16>,
}

impl Panel {
    pub fn new<'a>(columns: impl Iterator<Item = &'a Column>, row_count: usize) -> Self {
        let (mut rows, mut cuts) = (vec![[0; WIDTH]; row_count], vec![0; row_count]);
        for (lane, column) in columns.enumerate() {
            rows.iter_mut().zip(column.ascending()).for_each(|(rows, &row)| rows[lane] = row as u16);
            let ends = &column.groups().starts()[1..column.codes().levels as usize];
            ends.iter().for_each(|&end| cuts[end as usize - 1] |= 1 << lane);
        }
        Self { rows, cuts }
    }
}

pub struct Sieve {
    /// By row of the table: the bits of its weight, and above them those of its centred term or of its class.
    rows: Box<[u64; MOST_ROWS]>,
    /// Each class's weight, and one over that. Empty if the rows have centred terms.
    classes: Vec<(f32, f32)>,
    /// How far rounding can move a sum of weights, and the root of Q.
    errors: (f32, f32),
    /// The merit of no split, and that of a gain of 1.
    unsplit: f64,
    unit: f64,
}

impl Sieve {
    /// For squared error. `moments` are Σ y·w and Σ w by row of the table, and y is from `low` to `high`.
    pub fn of_numbers(moments: &[(f64, f64)], (low, high): (f64, f64)) -> Self {
        let (total, weight) = moments.iter().fold((0.0, 0.0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
        let mean = total / weight;
        let reach = (high - mean).max(mean - low);
        let rows = moments.iter().map(|own| (own.1 / weight, (own.0 - own.1 * mean) / (weight * reach)));
        Self::of_terms(rows, total * mean, weight * reach * reach)
    }

    /// For entropy. `weights` and `classes` are by row of the table.
    pub fn of_classes(weights: &[f64], classes: &Column, unsplit: f64) -> Option<Self> {
        let (weight, count, codes) = (sum(weights), classes.labels().len(), &classes.codes().of_row);
        if count > MOST_CLASSES {
            return None;
        }
        let (rows, mut shares) = (weights.iter().map(|own| own / weight).zip(codes), vec![0.0; count + 1]);
        rows.clone().for_each(|(share, &class)| shares[class as usize] += share);
        if count == 2 {
            let terms = [(shares[1] / shares[0]).sqrt(), -(shares[0] / shares[1]).sqrt(), 0.0];
            return Some(Self::of_terms(
                rows.map(|(share, &class)| (share, share * terms[class as usize])),
                unsplit,
                weight,
            ));
        }
        // A lighter class can add next to nothing to a gain.
        let classes = shares[..count].iter().map(|&share| (single(share), 1.0 / single(share).max(1e-12))).collect();
        Some(Self { classes, ..Self::new(rows.map(|(share, &class)| (share, class.into())), 2.0, unsplit, weight) })
    }

    fn of_terms(rows: impl ExactSizeIterator<Item = (f64, f64)> + Clone, unsplit: f64, unit: f64) -> Self {
        Self::new(rows.clone(), rows.map(|row| row.1.abs()).sum(), unsplit, unit)
    }

    /// `size` is how many times as far as a sum of weights rounding can move the root of Q.
    fn new(terms: impl ExactSizeIterator<Item = (f64, f64)>, size: f64, unsplit: f64, unit: f64) -> Self {
        let (error, mut rows) = ((terms.len() + 16) as f32 * f32::EPSILON / 2.0, Box::new([0; MOST_ROWS]));
        let bits = |number: f64| u64::from(single(number).to_bits());
        rows.iter_mut().zip(terms).for_each(|(row, (weight, term))| *row = bits(term) << 32 | bits(weight));
        Self { rows, classes: Vec::new(), errors: (error, error * size as f32 + 1e-9), unsplit, unit }
    }

    /// A bit for each of the panel's attributes that may have a cut of this merit.
    pub fn open(&self, panel: &Panel, merit: f64) -> u16 {
        let gain = (merit - self.unsplit) / self.unit;
        if !(gain > 1e-9 && gain.is_finite() && self.unit.is_normal() && self.errors.1.is_finite()) {
            return u16::MAX;
        }
        // The lighter side l gains at most l·(1 − ln l) in entropy and 2·l in squared error. So no lower l·(1 − l) will do.
        let lightest = (gain.min(1.0) / (4.0 - 4.0 * ln(gain.min(1.0)))) as f32;
        // (a + b)² ≤ 1.1·a² + 11·b², and a little is taken off for the test's own rounding.
        let (slope, noise) = ((gain / 1.101) as f32, 10.0 * self.errors.1 * self.errors.1);
        with_simd!(simd => {
            let zero = f32x16::splat(simd, 0.0);
            let (mut low, mut centred, mut by_class, mut open) = (zero, zero, [zero; MOST_CLASSES], 0);
            for (rows, cuts) in panel.rows.iter().zip(&panel.cuts) {
                let (weights, terms) = self.read(simd, rows);
                low += weights;
                let mut squares = zero + noise;
                if self.classes.is_empty() {
                    centred += terms;
                    squares = centred.mul_add(centred, squares);
                }
                for ((own, &(share, inverse)), class) in by_class.iter_mut().zip(&self.classes).zip(0_u8..) {
                    *own = terms.simd_eq(f32::from(class)).select(*own + weights, *own);
                    let centred = low.mul_add(-share, *own);
                    squares = (centred * inverse).mul_add(centred, squares);
                }
                let needed = low.mul_add(-low + 1.0, -self.errors.0).max(lightest) * slope;
                open |= cuts & squares.simd_ge(needed).to_bitmask() as u16;
            }
            open
        })
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, rows: &[u16; WIDTH]) -> (f32x16<S>, f32x16<S>) {
        let mut halves = [[0; WIDTH / 2]; 2];
        for (own, &row) in halves.as_flattened_mut().iter_mut().zip(rows) {
            *own = self.rows[usize::from(row) % MOST_ROWS];
        }
        let first: f32x16<S> = u64x8::load_array(simd, halves[0]).bitcast();
        first.deinterleave(u64x8::load_array(simd, halves[1]).bitcast::<f32x16<S>>())
    }
}

/// Subnormal numbers would be slow.
fn single(number: f64) -> f32 {
    if number.abs() < 1e-18 { 0.0 } else { number as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    /// The greatest merit of any cut, from that of a group of rows.
    fn best_merit(column: &Column, merit: &dyn Fn(&[u32]) -> f64) -> f64 {
        let ends = &column.groups().starts()[1..column.codes().levels as usize];
        let sides = ends.iter().map(|&end| column.ascending().split_at(end as usize));
        sides.map(|(low, high)| merit(low) + merit(high)).fold(f64::MIN, f64::max)
    }

    #[test]
    fn an_attribute_is_open_at_its_own_best_merit_and_mostly_closed_far_above() {
        let (mut random, mut closed, mut all) = (Random::new(1), 0, 0);
        for round in 0..300 {
            let (rows, classes) = ([5, 40, 200][round % 3] + round / 299 * 824, [0, 0, 2, 3, 16][round % 5]);
            let skew = [0, 2, 40][random.below(3)];
            let weights: Vec<f64> =
                (0..rows).map(|row| if row % 9 == 8 { 0.0 } else { 1e3 * random.double().powi(skew) }).collect();
            let labels: Vec<u32> = (0..rows).map(|_| random.below(classes.max(2)) as u32).collect();
            let targets: Vec<f64> = labels.iter().map(|&label| 7.0 + f64::from(label) * random.double()).collect();
            let mut column = |lane: usize| {
                let number = |&label: &u32| (random.below(2 << lane) + lane % 3 * label as usize) as f64;
                Column::numeric("x", labels.iter().map(number).collect())
            };
            let columns: Vec<Column> = (0..WIDTH).map(&mut column).collect();
            let merit = |group: &[u32]| {
                let (mut sums, x_ln_x) = (vec![0.0; classes.max(1)], |x: f64| if x > 0.0 { x * x.ln() } else { 0.0 });
                let weight: f64 = group.iter().map(|&row| weights[row as usize]).sum();
                for row in group.iter().map(|&row| row as usize) {
                    let (at, term) = if classes == 0 { (0, targets[row]) } else { (labels[row] as usize, 1.0) };
                    sums[at] += weights[row] * term;
                }
                match classes {
                    0 => sums[0] * sums[0] / weight.max(1e-300),
                    _ => sums.into_iter().map(x_ln_x).sum::<f64>() - x_ln_x(weight),
                }
            };
            let unsplit = merit(columns[0].ascending());
            let sieve = if classes == 0 {
                let moments: Vec<_> = targets.iter().zip(&weights).map(|(y, &weight)| (y * weight, weight)).collect();
                Sieve::of_numbers(&moments, (7.0, 8.0))
            } else {
                let class = Column::nominal("class", vec![String::new(); classes], labels.clone());
                Sieve::of_classes(&weights, &class, unsplit).unwrap()
            };
            let panel = Panel::new(columns.iter(), rows);
            assert_eq!(sieve.open(&panel, f64::INFINITY), u16::MAX, "a merit that overflowed rules nothing out");
            for (lane, column) in columns.iter().enumerate().filter(|(_, column)| column.codes().levels > 1) {
                let best = best_merit(column, &merit);
                assert_eq!(sieve.open(&panel, best) >> lane & 1, 1, "round {round}, lane {lane}");
                closed += usize::from(sieve.open(&panel, best + 4.0 * (best - unsplit)) >> lane & 1 == 0);
                all += 1;
            }
        }
        assert!(2 * closed > all, "{closed} of {all}");
    }
}
