//! Scoring every split roughly by entropy, to find the few that could be the best. A split's merit is minus the
//! entropy that it leaves, in nats and times the weight.

use super::clear;
use super::exact::Split;
use super::layout::Place;
use super::merits::{Contender, Merits};
use super::orders::Orders;
use super::sieve::Sieve;
use super::sums::ByRow;
use crate::data::View;
use crate::learner::{Context, Result};
use crate::numeric::ClassTerms;
use crate::numeric::simd::{self, LANES, separate};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};
use std::hint::select_unpredictable;
use std::ops::Range;

const FLOOR: f64 = 1e-300;

/// The contenders and, for a stump that only votes, their split if it is [`clear`].
pub fn run(
    data: &View,
    orders: &Orders,
    only_votes: bool,
    context: &Context,
) -> Result<(Vec<Contender>, Option<Split>)> {
    simd::with_simd!(simd => {
        let mut screen = Screen::new(simd, data);
        let layout = orders.layout();
        let sieve = layout.has_panels().then(|| Sieve::of_classes(&screen.weights, data.class(), screen.unsplit)).flatten();
        for batch in &layout.batches {
            let merit = screen.merits.least_bound();
            for place in batch.places(|panel| sieve.as_ref().map_or(u16::MAX, |sieve| sieve.open(panel, merit))) {
                context.check()?;
                screen.offer(place, orders.cuts(data.rows(), place.attribute));
            }
        }
        let mut contenders = Default::default();
        screen.merits.finish(1, &mut contenders);
        let [contenders, ..] = contenders;
        let clear = if only_votes { clear::split(data, &contenders, &screen.pairs, screen.margin) } else { None };
        Ok((contenders, clear))
    })
}

/// The lanes hold eight splits.
struct Screen<'a, S: Simd> {
    simd: S,
    data: &'a View,
    /// By row of the table.
    weights: Vec<f64>,
    pairs: Vec<Pair<S>>,
    weight: f64,
    /// The merit of no split.
    unsplit: f64,
    /// How far rounding can move a merit.
    margin: f64,
    merits: Merits<S>,
    terms: ClassTerms,
}

/// The weights of two classes.
pub struct Pair<S: Simd> {
    pub by_row: ByRow<f64x2<S>>,
    /// For the present attribute: in each split's first branch, and in the rows that have and that lack the value.
    firsts: Vec<f64x2<S>>,
    known: f64x2<S>,
    missing: f64x2<S>,
    /// One over `known`, unless that is lost in rounding.
    inverse: f64x2<S>,
}

impl<'a, S: Simd> Screen<'a, S> {
    #[inline(always)]
    fn new(simd: S, data: &'a View) -> Self {
        let (zero, classes) = (f64x2::splat(simd, 0.0), &data.class().codes().of_row[..]);
        let mut weights = vec![0.0; classes.len()];
        data.ids().iter().zip(data.weights()).for_each(|(&row, weight)| weights[row as usize] += weight);
        let mut pairs = Vec::with_capacity(data.class_count().div_ceil(2));
        for first in (0..data.class_count() as u32).step_by(2) {
            let mut terms = Vec::with_capacity(classes.len());
            terms.extend(classes.iter().zip(&weights).map(|(&class, &weight)| {
                f64x2::load_array(simd, [first, first + 1].map(|own| select_unpredictable(class == own, weight, 0.0)))
            }));
            let by_row = ByRow::of(terms, zero);
            pairs.push(Pair { firsts: Vec::new(), known: zero, missing: zero, inverse: zero, by_row });
        }
        let (weight, unsplit) = merit_of_group(simd, pairs.iter().map(|pair| pair.by_row.total));
        // Weka gives every split the same score if the rows weigh next to nothing.
        let margin = if weight < 1e-5 { f64::INFINITY } else { weight * (2e-10 + data.len() as f64 * 2e-14) };
        let merits = Merits::new(f64x8::splat(simd, margin));
        Self { simd, data, weights, pairs, weight, unsplit, margin, merits, terms: ClassTerms::default() }
    }

    #[inline(always)]
    fn offer(&mut self, place: &Place, cuts: Range<u32>) {
        let (values, rows) = (place.column.codes().numbers.len(), place.column.row_count());
        let is_swept = !place.is_bundled && ClassTerms::is_quicker(self.data.class_count(), values, rows);
        for pair in &mut self.pairs {
            pair.missing = match is_swept {
                true => pair.by_row.sum(place.column.missing_rows()),
                false => pair.by_row.at(place).first_branches(&mut pair.firsts),
            };
            pair.known = pair.by_row.total - pair.missing;
            pair.inverse = f64x2::splat(self.simd, 1.0) / pair.known.max(self.margin);
        }
        let (mut known, mut of_missing) = ((self.weight, self.unsplit), 0.0);
        if place.has_missing {
            known = merit_of_group(self.simd, self.pairs.iter().map(|pair| pair.known));
            of_missing = merit_of_group(self.simd, self.pairs.iter().map(|pair| pair.missing)).1;
        }
        if is_swept {
            self.offer_swept(place, cuts, known.0, of_missing);
        } else {
            self.offer_summed(place, cuts, known, of_missing);
        }
    }

    /// A gain is at most Pearson's χ², which takes no logarithm and rules out most splits.
    #[inline(always)]
    fn offer_summed(&mut self, place: &Place, cuts: Range<u32>, (known, unsplit): (f64, f64), of_missing: f64) {
        let (zero, slack) = (f64x8::splat(self.simd, 0.0), self.margin * 4.0 * self.pairs.len() as f64);
        let mut needed = self.merits.least_bound() - unsplit - of_missing;
        for code in cuts.clone().step_by(LANES) {
            let (mut first, mut squares) = (zero, zero + slack);
            for pair in &self.pairs {
                let (even, odd) = separate(&pair.firsts[code as usize..]);
                first += even + odd;
                squares += even * even * pair.inverse[0] + odd * odd * pair.inverse[1];
            }
            // This is χ² times the weights of both branches. A NaN rules nothing out.
            let spread = (squares * known - first * first) * known;
            let is_split = simd::first_lanes(self.simd, (cuts.end - code) as usize);
            if !(is_split & !spread.simd_lt(first * (-first + known) * needed)).any_true() && needed > 0.0 {
                continue;
            }
            let mut merits = -simd::both_sides(first, known, FLOOR) + of_missing;
            for pair in &self.pairs {
                let (even, odd) = separate(&pair.firsts[code as usize..]);
                merits += simd::both_sides(even, pair.known[0], FLOOR) + simd::both_sides(odd, pair.known[1], FLOOR);
            }
            self.merits.offer(place.attribute, code, is_split.select(merits, zero + f64::NEG_INFINITY));
            needed = self.merits.least_bound() - unsplit - of_missing;
        }
    }

    #[inline(always)]
    fn offer_swept(&mut self, place: &Place, cuts: Range<u32>, known: f64, of_missing: f64) {
        let (simd, column, classes) = (self.simd, &place.column, &self.data.class().codes().of_row);
        let ends = &column.groups().starts()[1..=column.codes().levels as usize];
        let rows = column.ascending()[..ends.last().map_or(0, |&end| end as usize)].iter();
        let rows = rows.map(|&row| (classes[row as usize], self.weights[row as usize]));
        self.terms.sweep(simd, rows, self.data.class_count() + 1, FLOOR);
        self.merits.offer_codes(
            place.attribute,
            cuts.clone(),
            #[inline(always)]
            |distance| {
                let (mut inner, mut low) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
                for (lane, &end) in ends[cuts.start as usize + distance..].iter().take(LANES).enumerate() {
                    (inner[lane], low[lane]) =
                        (self.terms.terms[end as usize - 1], self.terms.totals[end as usize - 1]);
                }
                inner - simd::both_sides(low, known, FLOOR) + of_missing
            },
        );
    }
}

/// The weight and merit of a group that has these class weights.
#[inline(always)]
fn merit_of_group<S: Simd>(simd: S, pairs: impl Iterator<Item = f64x2<S>>) -> (f64, f64) {
    let (mut weight, mut inner) = (0.0, 0.0);
    for pair in pairs {
        let terms = simd::x_ln_x(f64x8::block_splat(pair), FLOOR);
        (weight, inner) = (weight + (pair[0] + pair[1]), inner + (terms[0] + terms[1]));
    }
    (weight, inner - simd::x_ln_x(f64x8::splat(simd, weight), FLOOR)[0])
}
