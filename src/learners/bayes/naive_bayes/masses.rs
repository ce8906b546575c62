//! The normal mass of a grid step around an offset from the mean.

use crate::numeric::java_exp::WHOLE;
use crate::numeric::normal;
use crate::numeric::simd::LANES;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x4};

/// Far above the mean both terms round to 1, and far below they do not; Weka's predictions depend on that.
#[inline(always)]
pub fn mass<S: Simd>(offsets: f64x8<S>, step: f64, deviations: f64x8<S>) -> f64x8<S> {
    let [upper, lower] = normal::cdf([(offsets + step / 2.0) / deviations, (offsets - step / 2.0) / deviations]);
    upper - lower
}

/// Masses under one deviation. Between nearby grid points, rounding gives an offset of so many steps only a few forms,
/// so recent ones can be kept by their steps.
pub struct Masses {
    step: f64,
    deviation: f64,
    recent: Option<Vec<Recent>>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Recent {
    /// As bits.
    offsets: [u64; 4],
    masses: [f64; 4],
}

impl Masses {
    pub fn new(step: f64, deviation: f64, offsets_recur: bool) -> Self {
        let reach = ((8.0 * deviation / step) as usize).clamp(16, 1 << 14).next_power_of_two();
        let recent = offsets_recur.then(|| vec![Recent { offsets: [u64::MAX; 4], masses: [f64::NAN; 4] }; reach]);
        Self { step, deviation, recent }
    }

    #[inline(always)]
    pub fn of<S: Simd>(&mut self, offsets: f64x8<S>) -> f64x8<S> {
        let (simd, steps) = (offsets.token(), (offsets * (1.0 / self.step) + WHOLE).to_bits());
        let (steps, bits) = (steps.to_array(), offsets.to_bits().to_array());
        if let Some(recent) = &self.recent {
            let (mut masses, mut all_are_known) = ([0.0; LANES], true);
            for lane in 0..LANES {
                let own = &recent[steps[lane] as usize & (recent.len() - 1)];
                let place = own.place_of(simd, bits[lane]);
                (masses[lane], all_are_known) = (own.masses[place % 4], all_are_known & (place < 4));
            }
            if all_are_known {
                return f64x8::load_array(simd, masses);
            }
        }
        let masses = mass(offsets, self.step, f64x8::splat(simd, self.deviation));
        if let Some(recent) = &mut self.recent {
            for (lane, mass) in masses.to_array().into_iter().enumerate() {
                let slot = steps[lane] as usize & (recent.len() - 1);
                if recent[slot].place_of(simd, bits[lane]) >= 4 {
                    let Recent { offsets: [a, b, c, _], masses: [x, y, z, _] } = recent[slot];
                    recent[slot] = Recent { offsets: [bits[lane], a, b, c], masses: [mass, x, y, z] };
                }
            }
        }
        masses
    }
}

impl Recent {
    /// Past the end if the offset is not here.
    #[inline(always)]
    fn place_of<S: Simd>(&self, simd: S, offset: u64) -> usize {
        u64x4::load_array_ref(simd, &self.offsets).simd_eq(offset).to_bitmask().trailing_zeros() as usize
    }
}
