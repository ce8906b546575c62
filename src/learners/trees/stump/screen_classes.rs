//! Scoring every split roughly by entropy, to find the few that could be the best.

use super::clear;
use super::exact::Split;
use super::merits::{Contender, Merits};
use super::orders::Orders;
use super::sums::{ByRow, separate};
use crate::data::View;
use crate::learner::{Context, Result};
use crate::numeric::simd::{self, LANES};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};

/// The contenders and, for a stump that only votes, their split if it is [`clear`].
pub fn run(
    data: &View,
    orders: &Orders,
    only_votes: bool,
    context: &Context,
) -> Result<(Vec<Contender>, Option<Split>)> {
    simd::with_simd!(simd => {
        let mut pairs = in_pairs(simd, data);
        let (contenders, margin) = screen(simd, &mut pairs, data, orders, context)?;
        let clear = if only_votes { clear::split(data, &contenders, &pairs, margin) } else { None };
        Ok((contenders, clear))
    })
}

/// The weights of each two classes.
#[inline(always)]
fn in_pairs<S: Simd>(simd: S, data: &View) -> Vec<ByRow<f64x2<S>>> {
    let (zero, classes) = (f64x2::splat(simd, 0.0), &data.class().codes().of_row[..]);
    let mut pairs: Vec<_> = (0..data.class_count().div_ceil(2)).map(|_| vec![zero; classes.len()]).collect();
    for (&row, weight) in data.ids().iter().zip(data.weights()) {
        let class = classes[row as usize] as usize;
        pairs[class / 2][row as usize].as_mut_slice()[class % 2] += weight;
    }
    let mut by_row = Vec::with_capacity(pairs.len());
    for terms in pairs {
        by_row.push(ByRow::of(terms, zero));
    }
    by_row
}

/// The lanes hold eight splits. Also returns the margin for rounding.
#[inline(always)]
fn screen<S: Simd>(
    simd: S,
    pairs: &mut [ByRow<f64x2<S>>],
    data: &View,
    orders: &Orders,
    context: &Context,
) -> Result<(Vec<Contender>, f64)> {
    const FLOOR: f64 = 1e-300;
    let zero = f64x8::splat(simd, 0.0);
    let weight: f64 = pairs.iter().map(|pair| pair.total[0] + pair.total[1]).sum();
    // Weka gives every split the same score if the rows weigh next to nothing.
    let margin = if weight < 1e-5 { f64::INFINITY } else { weight * (2e-10 + data.len() as f64 * 2e-14) };
    let (mut merits, mut firsts, mut sums) = (Merits::new(zero + margin), Vec::new(), Vec::new());
    for place in &orders.layout().places {
        context.check()?;
        let cuts = orders.cuts(place.attribute);
        sums.clear();
        sums.resize(cuts.len().div_ceil(LANES), (zero, zero));
        let (mut base, mut missing_weight) = (0.0, 0.0);
        for pair in &mut *pairs {
            let missing = pair.at(place).first_branches(&mut firsts);
            let known = pair.total - missing;
            for (code, (inner, weights)) in (cuts.start as usize..).step_by(LANES).zip(&mut sums) {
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
