//! Scoring the cuts of a numeric attribute, with the penalty of Quinlan (1996).

use super::histogram::Histogram;
use super::planes::Planes;
use super::search::{Node, Offer};
use crate::data::Codes;
use crate::learners::trees::parts::Form;
use crate::numeric::simd;
use crate::numeric::tolerant::{self, EPSILON};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::Range;

/// Neighbouring values must differ by more than this to have a cut between them.
const LEAST_GAP: f64 = 1e-5;

pub fn has_close_values(codes: &Codes) -> bool {
    codes.numbers.windows(2).any(|pair| pair[0] + LEAST_GAP >= pair[1])
}

/// One numeric attribute at a node.
pub struct Attribute<'a> {
    pub index: usize,
    pub codes: &'a Codes,
    pub has_close_values: bool,
    /// The codes that occur at the node, in ascending order.
    pub present: &'a [u32],
}

#[derive(Default)]
pub struct Cuts {
    planes: Planes,
    /// Where close values have left gaps among the cuts, each cut's place in the list of codes.
    places: Vec<usize>,
}

impl Cuts {
    /// Empties the histogram, and returns the best cut if it outweighs its penalty.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        mut histogram: Histogram,
        attribute: &Attribute,
        node: &Node,
    ) -> Option<Offer> {
        let (codes, mut known_rows) = (attribute.codes, node.rows);
        let values = histogram.drop_missing(attribute.present, codes.levels);
        if values.len() < attribute.present.len() {
            let cases = node.runs.iter().flat_map(|run| *run);
            known_rows = cases.filter(|case| codes.of_row[case.row as usize] < codes.levels).count();
        }
        self.planes.accumulate(histogram, values, node.runs.len());
        if attribute.has_close_values {
            self.drop_close_cuts(values, codes);
        }
        let known = *self.planes.totals().last()?;
        let (least, side) = (node.splitting.least_weight, known * node.side_share);
        let side = if tolerant::le(side, least) {
            least
        } else if tolerant::gt(side, 25.0) {
            25.0
        } else {
            side
        };
        let cuts = self.planes.cuts_leaving(simd, side - EPSILON);
        if cuts.is_empty() || tolerant::lt(known_rows as f64, 2.0 * side) {
            return None;
        }

        let before = if known_rows == node.rows { node.entropy } else { self.planes.entropy(simd) };
        let penalty = if node.splitting.penalise_cuts { node.log_of(cuts.len()) } else { 0.0 };
        let (gained, cut) =
            self.best_cut(simd, cuts, before, penalty, EPSILON * node.weight * std::f64::consts::LN_2)?;
        let (gain, left) = ((gained - penalty) * node.per_nat, self.planes.totals()[cut]);
        if gain < EPSILON {
            return None;
        }
        let parts = [left, known - left, node.weight - known, 0.0, 0.0, 0.0, 0.0, 0.0];
        let phis = simd::x_ln_x(f64x8::load_array(simd, parts), EPSILON);
        let split = node.phi - phis[0] - phis[1] - phis[2];
        let ratio = if split.abs() < EPSILON * std::f64::consts::LN_2 { 0.0 } else { (gained - penalty) / split };
        let place = if attribute.has_close_values { self.places[cut] } else { cut };
        let (below, above) = (codes.numbers[values[place] as usize], codes.numbers[values[place + 1] as usize]);
        let number = Some((below + above) / 2.0).filter(|&middle| middle < above).unwrap_or(below);
        Some(Offer::new(attribute.index, gain, ratio, Form::AtMost { number, rank: values[place] }))
    }

    /// C4.5 scans the cuts upwards and moves on only to one that is better by `tolerance`. All in nats times weight.
    #[inline(always)]
    fn best_cut<S: Simd>(
        &mut self,
        simd: S,
        cuts: Range<usize>,
        before: f64,
        penalty: f64,
        tolerance: f64,
    ) -> Option<(f64, usize)> {
        // Cuts well below the best or the penalty are skipped. They can only have set where a long climb by steps
        // under the tolerance comes to rest, which one larger step settles.
        for slack in [30.0 * tolerance, before] {
            let ceiling = self.planes.search(simd, cuts.clone(), before - (penalty - slack).max(0.0), slack);
            let (mut best, mut best_cut, mut is_settled) = (before - ceiling, None, slack == before);
            for (cut, entropy) in self.planes.found(simd, ceiling) {
                let step = before - entropy - best;
                if step > tolerance {
                    (best, best_cut, is_settled) = (before - entropy, Some(cut), is_settled | (step > 2.0 * tolerance));
                }
            }
            if is_settled || best + tolerance < penalty {
                return best_cut.map(|cut| (best, cut));
            }
        }
        None
    }

    fn drop_close_cuts(&mut self, values: &[u32], codes: &Codes) {
        let number = |place: usize| codes.numbers[values[place] as usize];
        let is_kept = |&place: &usize| place + 1 == values.len() || number(place) + LEAST_GAP < number(place + 1);
        self.places.clear();
        self.places.extend((0..values.len()).filter(is_kept));
        self.planes.keep(&self.places);
    }
}
