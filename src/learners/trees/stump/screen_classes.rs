//! Scoring every split roughly by entropy, to find the few that could be the best.

use super::merits::{Contender, Merits};
use super::orders::Orders;
use super::sums::{ByRow, separate};
use crate::data::View;
use crate::learner::{Context, Result};
use crate::numeric::simd::{self, LANES};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8};
use std::hint::select_unpredictable;

/// The classes are summed in pairs, and the lanes hold eight splits.
pub fn contenders(data: &View, orders: &Orders, context: &Context) -> Result<Vec<Contender>> {
    simd::with_simd!(simd => screen(simd, data, orders, context))
}

#[inline(always)]
fn screen<S: Simd>(simd: S, data: &View, orders: &Orders, context: &Context) -> Result<Vec<Contender>> {
    const FLOOR: f64 = 1e-300;
    let (zero, pair_count) = (f64x8::splat(simd, 0.0), data.class_count().div_ceil(2));
    let mut weights = vec![0.0; data.class().row_count()];
    data.ids().iter().zip(data.weights()).for_each(|(&row, weight)| weights[row as usize] += weight);
    let (mut pairs, mut weight) = (Vec::with_capacity(pair_count), 0.0);
    for pair in 0..pair_count as u32 {
        let mut terms = vec![f64x2::splat(simd, 0.0); weights.len()];
        for ((terms, &weight), &class) in terms.iter_mut().zip(&weights).zip(&data.class().codes().of_row) {
            let own = |member: u32| select_unpredictable(class == 2 * pair + member, weight.to_bits(), 0);
            *terms = f64x2::load_array(simd, [own(0), own(1)].map(f64::from_bits));
        }
        let by_row = ByRow::of(terms, f64x2::splat(simd, 0.0));
        weight += by_row.total[0] + by_row.total[1];
        pairs.push(by_row);
    }
    // Weka gives every split the same score if the rows weigh next to nothing.
    let margin = if weight < 1e-5 { f64::INFINITY } else { weight * (2e-10 + data.len() as f64 * 2e-14) };
    let (mut merits, mut firsts, mut sums) = (Merits::new(zero + margin), Vec::new(), Vec::new());
    for place in &orders.layout().places {
        context.check()?;
        let cuts = orders.cuts(place.attribute);
        sums.clear();
        sums.resize(cuts.len().div_ceil(LANES), (zero, zero));
        let (mut base, mut missing_weight) = (0.0, 0.0);
        for pair in &mut pairs {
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
    Ok(std::mem::take(&mut contenders[0]))
}
