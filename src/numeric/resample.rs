//! Weighted sampling with replacement by Walker's alias method (1977), with the table laid out as Weka has it.

use super::{Random, sum};
use std::hint::select_unpredictable;

pub struct WeightedSampler {
    /// A draw in [i, i + 1) picks `i` if it is below the cut-off, and the alias otherwise.
    slots: Vec<(f64, u32)>,
    /// Every cut-off is at least this far above its slot's start: about 1, if the weights are equal.
    least_own: f64,
}

impl WeightedSampler {
    /// `None` unless the weights have a positive, finite sum.
    pub fn new(weights: &[f64]) -> Option<Self> {
        let (count, total) = (weights.len(), sum(weights));
        if !(total > 0.0 && total.is_finite()) {
            return None;
        }
        let mut slots: Vec<(f64, u32)> = weights.iter().map(|weight| (count as f64 * (weight / total), 0)).collect();
        // The light ones ascend from the front, and the others from the back.
        let (mut order, mut donor) = (vec![0; count], 0);
        for (at, slot) in slots.iter().enumerate() {
            order[select_unpredictable(slot.0 < 1.0, donor, count - 1 - (at - donor))] = at;
            donor += usize::from(slot.0 < 1.0);
        }
        if donor > 0 {
            for &light in &order[..count - 1] {
                let Some(&heavy) = order.get(donor) else { break };
                slots[light].1 = heavy as u32;
                slots[heavy].0 += slots[light].0 - 1.0;
                donor += usize::from(slots[heavy].0 < 1.0);
            }
        }
        slots.iter_mut().enumerate().for_each(|(at, slot)| slot.0 += at as f64);
        let least_own = slots.iter().enumerate().fold(1.0, |least, (at, slot)| f64::min(least, slot.0 - at as f64));
        Some(Self { slots, least_own })
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> u32 {
        let point = self.slots.len() as f64 * random.double();
        let own = point as u32;
        // Equal weights need no look in the table, which outgrows the cache.
        if self.least_own > 0.99 && point - f64::from(own) < self.least_own {
            return own;
        }
        let (cut_off, alias) = self.slots[own as usize];
        select_unpredictable(point < cut_off, own, alias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_equal_wekas() {
        let sampler = WeightedSampler::new(&[1.0, 2.0, 3.0, 4.0, 10.0]).unwrap();
        let mut random = Random::new(1);
        assert_eq!([(); 5].map(|()| sampler.draw(&mut random)), [3, 2, 1, 4, 4]);
    }

    #[test]
    fn weightless_rows_cannot_be_sampled() {
        assert!(WeightedSampler::new(&[0.0, 0.0]).is_none());
        assert!(WeightedSampler::new(&[]).is_none());
    }
}
