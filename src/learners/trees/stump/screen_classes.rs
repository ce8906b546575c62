//! Scoring every split roughly by entropy, to find the few that could be the best.

use super::clear;
use super::exact::Split;
use super::merits::{Contender, Merits};
use super::orders::Orders;
use super::sums::{ByRow, separate};
use crate::data::{Codes, Column, View};
use crate::learner::{Context, Result};
use crate::numeric::ClassTerms;
use crate::numeric::simd::{self, LANES};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};
use std::hint::select_unpredictable;

const FLOOR: f64 = 1e-300;

/// The contenders and, for a stump that only votes, their split if it is [`clear`].
pub fn run(
    data: &View,
    orders: &Orders,
    only_votes: bool,
    context: &Context,
) -> Result<(Vec<Contender>, Option<Split>)> {
    simd::with_simd!(simd => {
        let mut weights = vec![0.0; data.class().row_count()];
        data.ids().iter().zip(data.weights()).for_each(|(&row, weight)| weights[row as usize] += weight);
        let mut pairs = in_pairs(simd, data, &weights);
        let (contenders, margin) = screen(simd, (&weights, &mut pairs), data, orders, context)?;
        let clear = if only_votes { clear::split(data, &contenders, &pairs, margin) } else { None };
        Ok((contenders, clear))
    })
}

/// The weights of each two classes.
#[inline(always)]
fn in_pairs<S: Simd>(simd: S, data: &View, weights: &[f64]) -> Vec<ByRow<f64x2<S>>> {
    let (zero, classes) = (f64x2::splat(simd, 0.0), &data.class().codes().of_row[..]);
    let mut pairs = Vec::new();
    for first in (0..data.class_count() as u32).step_by(2) {
        let mut terms = Vec::with_capacity(classes.len());
        terms.extend(classes.iter().zip(weights).map(|(&class, &weight)| {
            f64x2::load_array(simd, [first, first + 1].map(|own| select_unpredictable(class == own, weight, 0.0)))
        }));
        pairs.push(ByRow::of(terms, zero));
    }
    pairs
}

/// The lanes hold eight splits. Also returns the margin for rounding.
#[inline(always)]
fn screen<S: Simd>(
    simd: S,
    (by_row, pairs): (&[f64], &mut [ByRow<f64x2<S>>]),
    data: &View,
    orders: &Orders,
    context: &Context,
) -> Result<(Vec<Contender>, f64)> {
    let zero = f64x8::splat(simd, 0.0);
    let weight: f64 = pairs.iter().map(|pair| pair.total[0] + pair.total[1]).sum();
    // Weka gives every split the same score if the rows weigh next to nothing.
    let margin = if weight < 1e-5 { f64::INFINITY } else { weight * (2e-10 + data.len() as f64 * 2e-14) };
    let (mut merits, mut firsts, mut sums) = (Merits::new(zero + margin), Vec::new(), Vec::new());
    let mut terms = ClassTerms::default();
    for place in &orders.layout().places {
        context.check()?;
        let cuts = orders.cuts(place.attribute);
        sums.clear();
        sums.resize(cuts.len().div_ceil(LANES), (zero, zero));
        let (mut base, mut missing_weight) = (0.0, 0.0);
        let is_swept = !place.is_bundled
            && ClassTerms::is_quicker(data.class_count(), place.column.codes().numbers.len(), by_row.len());
        if is_swept {
            sweep(simd, &mut terms, (&place.column, cuts.start), (data.class().codes(), by_row), &mut sums);
        }
        for pair in &mut *pairs {
            let missing = match is_swept {
                true => pair.sum(place.column.missing_rows()),
                false => pair.at(place).first_branches(&mut firsts),
            };
            let (known, unswept) = (pair.total - missing, if is_swept { &mut [] } else { &mut sums[..] });
            for (code, (inner, weights)) in (cuts.start as usize..).step_by(LANES).zip(unswept) {
                let (even, odd) = separate(&firsts[code..]);
                *inner += simd::both_sides(even, known[0], FLOOR) + simd::both_sides(odd, known[1], FLOOR);
                *weights += even + odd;
            }
            if place.column.has_missing() {
                let phis = simd::x_ln_x(f64x8::block_splat(missing), FLOOR);
                (base, missing_weight) = (base + phis[0] + phis[1], missing_weight + missing[0] + missing[1]);
            }
        }
        base -= simd::x_ln_x(zero + missing_weight, FLOOR)[0];
        merits.offer_codes(
            place.attribute,
            cuts,
            #[inline(always)]
            |distance| {
                let (inner, weights) = sums[distance / LANES];
                inner - simd::both_sides(weights, weight - missing_weight, FLOOR) + base
            },
        );
    }
    let mut contenders = Default::default();
    merits.finish(1, &mut contenders);
    Ok((std::mem::take(&mut contenders[0]), margin))
}

/// Writes the classes' terms and the low side's weight for each cut of a number, from the code `first` on.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    terms: &mut ClassTerms,
    (column, first): (&Column, u32),
    (classes, weights): (&Codes, &[f64]),
    sums: &mut [(f64x8<S>, f64x8<S>)],
) {
    let ends = &column.groups().starts()[1..=column.codes().levels as usize];
    let known = &column.ascending()[..ends.last().map_or(0, |&end| end as usize)];
    let rows = known.iter().map(|&row| (classes.of_row[row as usize], weights[row as usize]));
    terms.sweep(simd, rows, classes.levels as usize + 1, FLOOR);
    for ((inner, low), ends) in sums.iter_mut().zip(ends[first as usize..].chunks(LANES)) {
        for (lane, &end) in ends.iter().enumerate() {
            (inner[lane], low[lane]) = (terms.terms[end as usize - 1], terms.totals[end as usize - 1]);
        }
    }
}
