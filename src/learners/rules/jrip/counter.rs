//! The search for a condition, with weights summed in any order. Only a value that some positive row has can win.

use super::best::Best;
use super::bounds::Case;
use super::rule::{Condition, Relation};
use super::training::{Training, Weights};
use crate::numeric::bits::Bits;
use std::hint::select_unpredictable;
use std::ops::{Add, AddAssign, Sub};

/// The commonest code is counted in this many spare cells in turn, so that its additions do not wait for each other.
const SPARE: usize = 8;

/// Positive and negative weight side by side, so that one addition serves both.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Stake {
    positive: f64,
    negative: f64,
}

impl Stake {
    fn weights(self) -> Weights {
        Weights { all: self.positive + self.negative, positive: self.positive, negative: self.negative }
    }
}

impl Add for Stake {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { positive: self.positive + other.positive, negative: self.negative + other.negative }
    }
}

impl AddAssign for Stake {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Stake {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { positive: self.positive - other.positive, negative: self.negative - other.negative }
    }
}

pub struct Counter {
    of_position: Vec<Stake>,
    /// Zeros between uses.
    of_code: Vec<Stake>,
    /// Room for the codes that a positive row has, each with the stake below it and its own.
    candidates: Vec<(u32, Stake, Stake)>,
}

impl Counter {
    pub fn new(training: &Training, class: usize) -> Self {
        let (data, zero) = (training.data, Stake::default());
        let stake = |(&weight, &own): (&f64, &usize)| match own == class {
            true => Stake { positive: weight, ..zero },
            false => Stake { negative: weight, ..zero },
        };
        let most_levels = data.columns().iter().map(|column| column.codes().levels as usize).max().unwrap_or(0);
        Self {
            of_position: data.weights().iter().zip(&training.classes).map(stake).collect(),
            of_code: vec![zero; most_levels + 1 + SPARE],
            candidates: vec![(0, zero, zero); most_levels + 1],
        }
    }

    pub fn search(
        &mut self,
        training: &Training,
        attributes: impl Iterator<Item = usize>,
        covered: &[u32],
        best: &mut Best,
    ) {
        let stakes: Vec<Stake> = covered.iter().map(|&position| self.of_position[position as usize]).collect();
        let (ids, scale) = (training.data.ids(), 1.0 / best.whole.all);
        let case = |(&position, stake): (&u32, &Stake)| Case {
            row: ids[position as usize],
            is_positive: stake.positive > 0.0,
            share: (stake.weights().all * scale) as f32,
        };
        let bounds = training.binned.bounds(&covered.iter().zip(&stakes).map(case).collect::<Vec<_>>(), best.whole);
        let mut open: Vec<usize> = attributes.collect();
        // Floats of one sign sort as their bits do.
        open.sort_unstable_by_key(|&attribute| bounds[attribute].to_bits());
        while let Some(attribute) = open.pop().filter(|&attribute| bounds[attribute] >= best.least_contending()) {
            self.count(training, attribute, covered, &stakes, best);
        }
    }

    fn count(&mut self, training: &Training, attribute: usize, covered: &[u32], stakes: &[Stake], best: &mut Best) {
        let (column, codes) = (&training.data.columns()[attribute], training.codes(attribute));
        let (levels, commonest) = (column.codes().levels as usize, training.commonest[attribute] as usize);
        let (of_code, codes) =
            (&mut self.of_code[..=levels + SPARE], covered.iter().map(|&position| codes[position as usize] as usize));
        for (turn, (code, &stake)) in codes.clone().zip(stakes).enumerate() {
            of_code[select_unpredictable(code == commonest, levels + 1 + turn % SPARE, code)] += stake;
        }
        of_code[commonest] = of_code[levels + 1..].iter_mut().map(std::mem::take).fold(Stake::default(), Stake::add);
        of_code[levels] = Stake::default();
        let (mut below, mut count) = (Stake::default(), 0);
        let mut list = |code: usize| {
            let own = std::mem::take(&mut of_code[code]);
            self.candidates[count] = (code as u32, below, own);
            (below, count) = (below + own, count + usize::from(own.positive > 0.0));
        };
        if levels < 4 * covered.len() {
            (0..levels).for_each(list);
        } else {
            Bits::of(levels + 1, codes).iter().for_each(&mut list);
        }
        let known = below;
        for &(code, below, own) in &self.candidates[..count] {
            let condition = |relation| Condition { attribute, code, relation };
            if column.is_nominal() {
                best.offer(condition(Relation::Equals), own.weights());
            } else {
                best.offer(condition(Relation::AtLeast), (known - below).weights());
                best.offer(condition(Relation::AtMost), (below + own).weights());
            }
        }
    }
}
