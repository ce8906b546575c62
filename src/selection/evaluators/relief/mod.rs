//! ReliefFAttributeEval: a good attribute differs between near rows of different classes, and not of the same.
//!
//! Kononenko, "Estimating attributes: analysis and extensions of RELIEF", 1994; Robnik-Šikonja and Kononenko, "An
//! adaptation of Relief for attribute estimation in regression", 1997.

mod differences;
mod pairs;

use crate::data::View;
use crate::filters::Filtered;
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::Random;
use crate::numeric::simd::{LANES, add_to, with_simd};
use crate::options::Entry;
use crate::selection::{AttributeEvaluator, Evaluator};
use differences::{BLOCK, Block, PARTS, Variable, between_numbers, distances};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use pairs::{Pair, Pairing};
use std::sync::Arc;

pub static ENTRY: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.ReliefFAttributeEval",
    summary: "How well an attribute tells near rows of different classes apart.",
    revision: 2,
    configure: |options| {
        let probes = options.number("-M", -1, .., "rows to sample; -1 for all").try_into().ok();
        let (seed, neighbours) = (options.seed("-D", 1), options.number("-K", 10, 1.., "neighbours of each class"));
        let fades = options.switch("-W", "weighs neighbours by their rank") | options.is_given("-A");
        let sigma: usize = options.number("-A", 2, 1.., "how slowly that weight fades; implies -W");
        if !fades {
            options.omit("-A");
        }
        Arc::new(Evaluator::Attributes(Box::new(Relief {
            probes,
            seed,
            neighbours,
            sigma: fades.then_some(sigma as f64),
        })))
    },
};

/// Probes whose distances are summed together, so that each value is fetched once for all of them.
const BATCH: usize = 8;
/// Many classes give more pairs than memory holds, so they are summed in rounds. Each lays out all rows afresh, and
/// has about this many pairs for a row.
const PAIRS_PER_ROW: usize = 64;

struct Relief {
    probes: Option<usize>,
    seed: i64,
    neighbours: usize,
    sigma: Option<f64>,
}

impl AttributeEvaluator for Relief {
    fn capabilities(&self) -> Capabilities {
        Capabilities::EITHER_CLASS
    }

    fn merits(&self, data: &View, context: &Context) -> Result<(Vec<f64>, Option<Filtered>)> {
        let mut random = Random::new(self.seed);
        let mut probes: Vec<usize> = match self.probes.filter(|&count| count < data.len()) {
            Some(count) => (0..count).map(|_| random.int().unsigned_abs() as usize % data.len()).collect(),
            None => (0..data.len()).collect(),
        };
        let drawn = probes.len() as f64;
        probes.retain(|&probe| !data.class().is_missing(data.ids()[probe]));

        let variables: Vec<Variable> = data.columns().iter().map(|column| Variable::new(column, data)).collect();
        let class = data.class().is_numeric().then(|| Variable::new(data.class(), data));
        let (pairing, blocks) =
            (Pairing::new(data, self.neighbours, self.sigma), Vec::from_iter(variables.chunks(BLOCK)));
        let mut sums = vec![Sums::default(); blocks.len()];
        let batches_per_round = (PAIRS_PER_ROW * data.len() / BATCH / pairing.slot_count().max(1)).max(1);
        for batches in Vec::from_iter(probes.chunks(BATCH)).chunks(batches_per_round) {
            let pairs = context.map(batches.len(), |at| {
                let mut pairs = Vec::with_capacity(BATCH * pairing.slot_count());
                for (&probe, distances) in batches[at].iter().zip(distances(&variables, batches[at], data.len())) {
                    pairing.add_pairs(probe, &distances, &mut pairs);
                }
                Ok(pairs)
            })?;
            sums = context.map(blocks.len(), |at| {
                let block = Block::new(blocks[at], data.len());
                let mut sums = sums[at];
                with_simd!(simd => for pairs in &pairs {
                    self.add(simd, &mut sums, &block, class.as_ref(), pairs);
                });
                Ok(sums)
            })?;
        }
        let merit = |attribute: usize| {
            let Sums { of_class, of_attribute, of_both } = &sums[attribute / BLOCK];
            let [of_attribute, of_both] = [of_attribute, of_both].map(|sums| sums.as_flattened()[attribute % BLOCK]);
            match class {
                Some(_) => of_both / of_class - (of_attribute - of_both) / (drawn - of_class),
                None => of_attribute * (1.0 / drawn),
            }
        };
        Ok(((0..variables.len()).map(merit).collect(), None))
    }
}

/// A block's weighted differences. A nominal class needs only those of the attributes.
#[derive(Clone, Copy, Default)]
struct Sums {
    of_class: f64,
    of_attribute: [[f64; LANES]; PARTS],
    of_both: [[f64; LANES]; PARTS],
}

impl Relief {
    #[inline(always)]
    fn weigh<S: Simd>(&self, differences: f64x8<S>, pair: &Pair) -> f64x8<S> {
        if self.sigma.is_some() { differences * pair.share } else { differences / pair.share }
    }

    /// `class` is given if it is numeric.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, sums: &mut Sums, block: &Block, class: Option<&Variable>, pairs: &[Pair]) {
        for pair in pairs {
            let Some(class) = class else {
                for (part, sums) in sums.of_attribute[..block.parts].iter_mut().enumerate() {
                    add_to(sums, self.weigh(block.across(simd, pair.positions, part), pair) * pair.factor);
                }
                continue;
            };
            let [own, other] = pair.positions.map(|position| class.values[position as usize]);
            let in_class = between_numbers(f64x8::splat(simd, own), f64x8::splat(simd, other));
            let weight = self.weigh(f64x8::splat(simd, 1.0), pair);
            sums.of_class += in_class[0] * weight[0];
            for part in 0..block.parts {
                let differences = block.across(simd, pair.positions, part);
                add_to(&mut sums.of_attribute[part], differences * weight);
                add_to(&mut sums.of_both[part], in_class * differences * weight);
            }
        }
    }
}
