//! Pairing a probe with its nearest rows of each class.

use crate::data::View;
use crate::numeric::{exp, first_max, sort, sum};

/// A probe and one of its neighbours.
pub struct Pair {
    pub positions: [u32; 2],
    /// The neighbour's weight among those of its class; without fading, their number.
    pub share: f64,
    /// -1 for the probe's own class, and for any other its share of the other classes.
    pub factor: f64,
}

pub struct Pairing {
    neighbours: usize,
    sigma: Option<f64>,
    /// By position. Rows without a nominal class form a last group, which has no neighbours.
    groups: Vec<usize>,
    priors: Vec<f64>,
    /// Where each group's slots start, and where the last one's end.
    starts: Vec<usize>,
}

/// One probe's neighbours.
struct Slots {
    distances: Vec<f64>,
    positions: Vec<u32>,
    /// By group, how many are filled.
    counts: Vec<usize>,
}

impl Pairing {
    pub fn new(data: &View, neighbours: usize, sigma: Option<f64>) -> Self {
        let groups: Vec<usize> = if data.class().is_numeric() { vec![0; data.len()] } else { data.classes().collect() };
        let mut sizes = vec![0; data.prediction_width() + 1];
        groups.iter().for_each(|&group| sizes[group] += 1);
        let priors: Vec<f64> =
            sizes[..data.prediction_width()].iter().map(|&size| size as f64 / data.len() as f64).collect();
        let mut starts = vec![0];
        (0..priors.len()).for_each(|group| starts.push(starts[group] + neighbours.min(sizes[group])));
        Self { neighbours, sigma, groups, priors, starts }
    }

    /// The most pairs that a probe can have.
    pub fn slot_count(&self) -> usize {
        self.starts[self.priors.len()]
    }

    /// Adds them in the order in which their differences are summed, with the probe's own class first.
    pub fn add_pairs(&self, probe: usize, distances: &[f64], pairs: &mut Vec<Pair>) {
        let (slots, own) = (self.around(probe, distances), self.groups[probe]);
        for group in [own].into_iter().chain((0..self.priors.len()).filter(|&group| group != own)) {
            let factor = match self.priors.len() {
                _ if group == own => -1.0,
                2 => 1.0,
                _ => self.priors[group] / (1.0 - self.priors[own]),
            };
            let (first, count) = (self.starts[group], slots.counts[group]);
            let pair = |(slot, share)| Pair { positions: [probe as u32, slots.positions[first + slot]], share, factor };
            match self.sigma {
                Some(sigma) => pairs.extend(fading_shares(&slots.distances[first..][..count], sigma).map(pair)),
                None => pairs.extend((0..count).map(|slot| pair((slot, count as f64)))),
            }
        }
    }

    /// A nearer row takes the slot of the first farthest one. Among ties, that is not the same as keeping the earliest.
    fn around(&self, probe: usize, all: &[f64]) -> Slots {
        let (mut distances, mut positions) = (vec![0.0; self.slot_count()], vec![0; self.slot_count()]);
        let (mut counts, mut farthest) = (vec![0; self.priors.len()], vec![0; self.priors.len()]);
        let mut limits = [vec![f64::INFINITY; self.priors.len()], vec![0.0]].concat();
        for (position, (&distance, &group)) in all.iter().zip(&self.groups).enumerate() {
            if distance < limits[group] && position != probe {
                let (first, count) = (self.starts[group], &mut counts[group]);
                let slot = if *count < self.neighbours { first + *count } else { farthest[group] };
                (distances[slot], positions[slot]) = (distance, position as u32);
                *count = self.neighbours.min(*count + 1);
                if *count == self.neighbours {
                    farthest[group] = first + first_max(&distances[first..][..*count]);
                    limits[group] = distances[farthest[group]];
                }
            }
        }
        Slots { distances, positions, counts }
    }
}

/// Each slot, from the nearest, with its weight.
fn fading_shares(distances: &[f64], sigma: f64) -> impl Iterator<Item = (usize, f64)> {
    let weights: Vec<f64> =
        (0..distances.len()).map(|rank| rank as f64 / sigma).map(|rank| exp(-(rank * rank))).collect();
    let total = sum(&weights);
    sort::unstable_order(distances).into_iter().zip(weights.into_iter().map(move |weight| weight / total))
}
