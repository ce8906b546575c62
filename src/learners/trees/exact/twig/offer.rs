//! What one attribute offers at a node of a twig.
//!
//! A split's *merit* is minus its conditional entropy in nats, times the node's weight, in fixed point. It is exactly 0
//! if all branches are pure.

use super::super::fields::Field;
use super::super::lanes::LANES;
use super::super::split::Shape;
use super::rows::{Group, Rows, UNITS, weight};
use crate::numeric::bits::Bits;
use crate::numeric::entropy;
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;
use std::sync::LazyLock;

/// Merits that are further apart than this compare as Weka's gains do, and one that far above the node's own gains
/// enough. Each has two terms for a unit at most, and a term is off by a half.
pub const MARGIN: i32 = 4 * UNITS as i32;
pub const NO_SPLIT: i32 = i32::MIN;

/// For each weight and each part of it, n·ln n of the part and of the rest together.
pub struct Terms([[i32; UNITS + 1]; UNITS + 1]);

pub static TERMS: LazyLock<Terms> = LazyLock::new(|| {
    let term = |n: usize| (entropy::x_ln_x(n as f64) * f64::from(1 << 21)).round() as i32;
    Terms(std::array::from_fn(|all| std::array::from_fn(|part| term(part) + term(all.saturating_sub(part)))))
});

impl Terms {
    #[inline(always)]
    fn of(&self, units: u64) -> i32 {
        self.0[0][weight(units)]
    }

    /// The merit of keeping some of the node's rows together.
    #[inline(always)]
    pub fn merit(&self, units: u64, node: &Group) -> i32 {
        node.classes().fold(-self.of(units), |merit, class| merit + self.of(units & class))
    }
}

/// The units of each label, and which labels have any. All zeros between uses.
#[derive(Default)]
pub struct ByLabel(Vec<u64>, Bits);

#[derive(Clone)]
#[repr(align(64))]
pub struct Offer {
    /// For a numeric attribute, each row's code above its first unit.
    keys: [i32; UNITS],
    /// Those keys in ascending order, or the labels that rows have.
    sorted: [i32; UNITS],
    /// The units up to each of the sorted rows, or those of each label.
    units: [u64; UNITS],
    /// Of the cut after each of the sorted rows.
    merits: [i32; UNITS],
    len: usize,
    /// 0 for a numeric attribute.
    labels: u32,
    pub attribute: usize,
    pub best: i32,
}

#[inline(always)]
fn code(key: i32) -> u32 {
    key as u32 / UNITS as u32
}

impl Offer {
    pub const NONE: Self = {
        let (none, units) = ([0; UNITS], [0; UNITS]);
        Self { keys: none, sorted: none, units, merits: none, len: 0, labels: 0, attribute: 0, best: NO_SPLIT }
    };

    #[inline(always)]
    pub fn read(&mut self, attribute: usize, field: &Field, node: &Group, rows: &Rows, by_label: &mut ByLabel) {
        let (ByLabel(by_label, reached), labels, mut len) = (by_label, field.levels as usize, 0);
        (self.attribute, self.labels) = (attribute, if field.is_nominal { field.levels } else { 0 });
        // Rows may lack the value of an attribute that has just one.
        let codes = rows.codes(if labels > 1 { node.units } else { 0 }, field);
        if field.is_nominal {
            by_label.resize(by_label.len().max(labels), 0);
            reached.make_room(labels);
            for (first, label) in codes {
                by_label[label as usize] |= rows.own_and_kin(first).0;
                reached.insert(label as usize);
            }
            reached.drain(labels, |label| {
                (self.sorted[len % UNITS], self.units[len % UNITS]) =
                    (label as i32, std::mem::take(&mut by_label[label]));
                len += 1;
            });
        } else {
            for (first, code) in codes {
                self.keys[len % UNITS] = (code * UNITS as u32) as i32 | first as i32;
                len += 1;
            }
        }
        self.len = len;
    }

    /// `unsplit` is the node's own merit.
    #[inline(always)]
    pub fn score<S: Simd>(&mut self, simd: S, node: &Group, unsplit: i32, rows: &Rows, terms: &Terms) {
        if self.labels > 0 {
            let merit = self.units[..self.len].iter().fold(0, |merit, &units| merit + terms.merit(units, node));
            self.best = select_unpredictable(self.len < 2, NO_SPLIT, merit);
            return;
        }
        self.sort(simd);
        let (mut low, mut inner, mut best) = (0, unsplit + terms.of(node.units), NO_SPLIT);
        let (sorted, sides) = (&self.sorted[..self.len], &terms.0[weight(node.units)]);
        for ((pair, merit), units) in sorted.windows(2).zip(&mut self.merits).zip(&mut self.units) {
            let (own, kin) = rows.own_and_kin(pair[0] as usize);
            let of_class = &terms.0[weight(node.units & kin)];
            inner += of_class[weight((low | own) & kin)] - of_class[weight(low & kin)];
            low |= own;
            *merit = select_unpredictable(code(pair[0] ^ pair[1]) == 0, NO_SPLIT, inner - sides[weight(low)]);
            (*units, best) = (low, best.max(*merit));
        }
        self.best = best;
    }

    /// Puts each key at the number of those below it.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, simd: S) {
        let keys = &self.keys[..self.len];
        for (own, listed) in self.keys.as_chunks::<LANES>().0.iter().zip(keys.chunks(LANES)) {
            let (own, mut ranks) = (i32x16::load_array_ref(simd, own), i32x16::splat(simd, 0));
            for &other in keys {
                ranks -= own.simd_gt(other).to_vector();
            }
            for (&key, &rank) in listed.iter().zip(ranks.as_slice()) {
                self.sorted[rank as usize % UNITS] = key;
            }
        }
    }

    /// A bit for each of its splits that reaches the bar, as its best does. A nominal attribute has just one.
    #[inline(always)]
    pub fn cuts<S: Simd>(&self, simd: S, bar: i32) -> u64 {
        let mut cuts = 0;
        for (at, merits) in (0..self.len).step_by(LANES).zip(self.merits.as_chunks::<LANES>().0) {
            cuts |= i32x16::load_array_ref(simd, merits).simd_ge(bar).to_bitmask() << at;
        }
        select_unpredictable(self.labels > 0, 1, cuts & !(u64::MAX << (self.len - 1)))
    }

    /// The shape of one of its splits, the branches that rows take, and their units, which a cut writes to `sides`.
    #[inline(always)]
    pub fn branches<'a>(&'a self, cut: usize, node: &Group, sides: &'a mut [u64; 2]) -> (Shape, &'a [i32], &'a [u64]) {
        if self.labels > 0 {
            return (Shape::Labels(self.labels), &self.sorted[..self.len], &self.units[..self.len]);
        }
        *sides = [self.units[cut % UNITS], node.units ^ self.units[cut % UNITS]];
        let [low, high] = [cut, cut + 1].map(|at| code(self.sorted[at % UNITS]));
        (Shape::Cut { low, high }, &[0, 1], sides)
    }
}
