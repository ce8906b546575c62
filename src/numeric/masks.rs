//! Work on chosen lanes. AVX-512 has an instruction for each of these; other CPUs get the same bits another way.

use super::simd::{LANES, has_wide_registers};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16, mask8x64, mask32x16, mask64x8, u8x64, u32x8};

#[repr(align(64))]
struct Factors([[f64; LANES]; 256]);

static FACTORS: Factors = {
    let (mut factors, mut at) = ([[-0.0; LANES]; 256], 0);
    while at < 256 * LANES {
        if (at / LANES) >> (at % LANES) & 1 == 1 {
            factors[at / LANES][at % LANES] = 1.0;
        }
        at += 1;
    }
    Factors(factors)
};

/// 1 in the lanes whose bits are set, and −0 in the others.
#[inline(always)]
pub fn factors<S: Simd>(simd: S, bits: u8) -> f64x8<S> {
    f64x8::load_array_ref(simd, &FACTORS.0[usize::from(bits)])
}

/// The lanes whose bits are set.
#[inline(always)]
pub fn of_bits<S: Simd>(simd: S, bits: u8) -> mask64x8<S> {
    if has_wide_registers(simd) {
        mask64x8::from_bitmask(simd, bits.into())
    } else {
        factors(simd, bits).is_sign_positive()
    }
}

/// Each of sixteen lanes' number.
#[inline(always)]
pub fn steps<S: Simd>(simd: S) -> i32x16<S> {
    i32x16::from_fn(simd, |lane| lane as i32)
}

/// The first `count` of sixteen lanes, or all.
#[inline(always)]
pub fn first<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    steps(simd).simd_lt(count as i32)
}

/// Adds `term` to the lanes whose bits are set.
#[inline(always)]
pub fn add_where<S: Simd>(sums: &mut f64x8<S>, bits: u8, term: f64) {
    *sums = of_bits(sums.token(), bits).select(*sums + term, *sums);
}

/// The same, if the term is finite, and is not negative or no sum is −0. Any other term may spoil all lanes.
#[inline(always)]
pub fn add_finite_where<S: Simd>(sums: &mut f64x8<S>, bits: u8, term: f64) {
    if has_wide_registers(sums.token()) {
        add_where(sums, bits, term);
    } else {
        // The product is exact, so it does not matter whether it is fused.
        *sums = factors(sums.token(), bits).mul_add(term, *sums);
    }
}

/// Adds the terms in the mask. The sum of the others may lose the sign of its zero.
#[inline(always)]
pub fn add_picked<S: Simd, V: SimdFloat<S>>(sums: V, mask: V::Mask, terms: V) -> V {
    let zero = V::splat(sums.token(), V::Element::default());
    if has_wide_registers(sums.token()) { mask.select(sums + terms, sums) } else { sums + mask.select(terms, zero) }
}

/// Writes the lanes in the mask one after the other, and returns how many they are. The rest of a vector's length is
/// overwritten.
#[inline(always)]
pub fn store_picked<S: Simd, V: SimdSplit<S>>(vector: V, mask: V::Mask, to: &mut [V::Element]) -> usize
where
    V::Mask: SimdMask<S, Ints: SimdSplit<S, Split = <<V::Split as SimdBase<S>>::Mask as SimdMask<S>>::Ints>>,
{
    let (to, half) = (&mut to[..V::LEN], V::LEN / 2);
    if has_wide_registers(vector.token()) {
        // Zeroing the spare lanes makes some processors wait for the last result.
        vector.compress_merge(mask, vector).store_slice(to);
        return mask.to_bitmask().count_ones() as usize;
    }
    let (vectors, masks, mut count) = (vector.split(), mask.to_vector().split(), 0);
    for (vector, mask) in [(vectors.0, masks.0), (vectors.1, masks.1)] {
        let mask = SimdMask::from_vector(mask);
        vector.compress(mask).store_slice(&mut to[count..][..half]);
        count += mask.to_bitmask().count_ones() as usize;
    }
    count
}

#[repr(align(32))]
struct Places([[u32; 8]; 256]);

/// For each byte, the places of its set bits.
static PLACES: Places = {
    let (mut places, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        // A clear bit's place is overwritten by that of the next set one.
        places[at / 8][((at / 8) & !(usize::MAX << (at % 8))).count_ones() as usize] = (at % 8) as u32;
        at += 1;
    }
    Places(places)
};

/// Writes `base` plus the place of each set bit, and returns how many they are. Up to 64 items are overwritten.
#[inline(always)]
pub fn list<S: Simd>(simd: S, bits: u64, base: u32, to: &mut [u32]) -> usize {
    let (to, count) = (&mut to[..64], bits.count_ones() as usize);
    if has_wide_registers(simd) {
        let places = u8x64::from_fn(simd, |lane| lane as u8).compress(mask8x64::from_bitmask(simd, bits)).to_array();
        for (part, (to, places)) in to.as_chunks_mut::<16>().0.iter_mut().zip(places.as_chunks::<16>().0).enumerate() {
            *to = places.map(|place| base + u32::from(place));
            if 16 * (part + 1) >= count {
                break;
            }
        }
        return count;
    }
    if count <= 8 {
        let mut rest = bits;
        for to in &mut to[..8] {
            (*to, rest) = (base + rest.trailing_zeros(), rest & rest.wrapping_sub(1));
        }
        return count;
    }
    let mut end = 0;
    for (byte, base) in bits.to_le_bytes().into_iter().zip((base..).step_by(8)) {
        (u32x8::load_array_ref(simd, &PLACES.0[usize::from(byte)]) + base).store_slice(&mut to[end..][..8]);
        end += byte.count_ones() as usize;
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::with_simd;
    use crate::numeric::{Random, bits};

    #[test]
    fn only_the_chosen_lanes_change_by_as_much_as_a_sign() {
        let start = [-0.0, 0.0, 0.1, -3.0, -0.0, 1e300, 5e-324, -0.0];
        for (bits, term) in (0..=u8::MAX).zip([0.0, 0.7, 1e300].into_iter().cycle()) {
            let own = |lane: usize| if bits >> lane & 1 == 1 { start[lane] + term } else { start[lane] };
            let sums = with_simd!(simd => {
                let mut sums = [f64x8::load_array(simd, start); 2];
                add_where(&mut sums[0], bits, term);
                add_finite_where(&mut sums[1], bits, term);
                sums.map(|sums| sums.to_bits().to_array())
            });
            assert_eq!(sums, [std::array::from_fn(|lane| own(lane).to_bits()); 2], "{bits:08b}");
        }
    }

    #[test]
    fn negative_terms_and_whole_vectors_go_to_the_chosen_lanes() {
        let sums = with_simd!(simd => {
            let mut sums = f64x8::splat(simd, 1.0);
            add_finite_where(&mut sums, 0b0000_0110, -0.25);
            add_picked(sums, of_bits(simd, 0b1000_0011), f64x8::splat(simd, 2.0)).to_array()
        });
        assert_eq!(sums, [3.0, 2.75, 0.75, 1.0, 1.0, 1.0, 1.0, 3.0]);
    }

    #[test]
    fn chosen_lanes_come_in_order() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let share = random.double().powi(3) * 1.1;
            let chosen = (0..64).fold(0, |bits, _| bits << 1 | u64::from(random.double() < share));
            let (mut listed, mut picked) = ([0; 64], [0; 16]);
            let counts = with_simd!(simd => [
                list(simd, chosen, 100, &mut listed),
                store_picked(steps(simd), mask32x16::from_bitmask(simd, chosen), &mut picked),
            ]);
            assert!(listed[..counts[0]].iter().map(|&place| place as usize - 100).eq(bits::ones(chosen)));
            assert!(picked[..counts[1]].iter().map(|&lane| lane as usize).eq(bits::ones(chosen & 0xFFFF)));
        }
    }
}
