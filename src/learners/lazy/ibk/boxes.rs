//! The boxes around an index's leaves, and around those boxes in turn.

use super::index::FAN;

/// One axis of sixteen boxes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Sides {
    pub lows: [f32; FAN],
    pub highs: [f32; FAN],
}

#[inline(always)]
pub fn span(lows: &[f32], highs: &[f32]) -> (f32, f32) {
    // Bits order the coordinates: unsigned, a missing one is last, and signed, first.
    let low = lows.iter().fold(u32::MAX, |low, at| low.min(at.to_bits()));
    let high = highs.iter().fold(i32::MIN, |high, at| high.max(at.to_bits() as i32));
    (f32::from_bits(low), f32::from_bits(high as u32))
}

/// `spans` are by leaf and axis.
pub fn boxes(mut spans: Vec<(f32, f32)>, axes: usize, leaves: usize) -> Vec<Vec<Sides>> {
    let (mut levels, mut children) = (Vec::new(), leaves);
    loop {
        let sides = |at: usize| {
            let child = |lane: usize| spans[(at / axes * FAN + lane).min(children - 1) * axes + at % axes];
            Sides { lows: std::array::from_fn(|lane| child(lane).0), highs: std::array::from_fn(|lane| child(lane).1) }
        };
        let level: Vec<Sides> = (0..children.div_ceil(FAN) * axes).map(sides).collect();
        (spans, children) =
            (level.iter().map(|sides| span(&sides.lows, &sides.highs)).collect(), children.div_ceil(FAN));
        levels.push(level);
        if children <= 1 {
            return levels;
        }
    }
}
