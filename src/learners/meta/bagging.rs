//! Bagging (Breiman 1996, *Bagging predictors*).

use super::members::{self, Average};
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Result};
use crate::numeric::Random;
use crate::options::{Entry, Options};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.Bagging",
    summary: "The average of models that are each trained on their own resample.",
    revision: 1,
    configure: |options| {
        let (members, percent) = read_sizes(options, 10);
        let seed = options.seed("-S", 1);
        let copies_as_weights =
            options.switch("-represent-copies-using-weights", "give a row drawn twice the weight 2");
        let base = options.base::<dyn Learner>("-W", "REPTree", "the scheme to bag").shared();
        if copies_as_weights && !base.capabilities().weights {
            options.refuse("-represent-copies-using-weights", "the scheme to bag takes no weights");
        }
        Arc::new(Bagging { members, percent, seed, copies_as_weights, base })
    },
};

#[derive(Clone)]
pub struct Bagging {
    pub members: usize,
    pub percent: u32,
    pub seed: i64,
    pub copies_as_weights: bool,
    pub base: Arc<dyn Learner>,
}

/// The number of members and the size of a bag.
pub fn read_sizes(options: &mut Options, members: usize) -> (usize, u32) {
    options.inert_switch("-O", "Weka's printout of the out-of-bag error");
    options.inert_switch("-store-out-of-bag-predictions", "keeps Weka's out-of-bag predictions");
    options.inert_switch("-output-out-of-bag-complexity-statistics", "Weka's printout of out-of-bag statistics");
    options.inert_switch("-print", "Weka's printout of the members");
    (members::count(options, members), options.number("-P", 100, 1..=100, "size of a bag, in percent of the rows"))
}

impl Bagging {
    fn bag(&self, data: &View, member: usize) -> Result<View> {
        let size = (data.len() as f64 * (f64::from(self.percent) / 100.0)) as usize;
        // Java adds the seed and the member's number in 32 bits.
        let mut random = Random::new((self.seed as i32).wrapping_add(member as i32).into());
        let drawn = data.draw(size, &mut random).ok_or_else(|| LearnError::failed("the rows to bag weigh nothing"))?;
        if !self.copies_as_weights {
            return Ok(View::new(data.rows().select(&drawn), data.class().clone(), vec![1.0; size]));
        }
        let mut counts = vec![0_u32; data.len()];
        drawn.iter().for_each(|&position| counts[position as usize] += 1);
        let (mut positions, mut kept) = (data.positions(), 0);
        for (position, &count) in (0..).zip(&counts) {
            positions[kept] = position;
            kept += usize::from(count > 0);
        }
        let weights: Arc<[f64]> = positions[..kept].iter().map(|&position| counts[position as usize].into()).collect();
        Ok(View::new(data.rows().select(&positions[..kept]), data.class().clone(), weights))
    }
}

impl Learner for Bagging {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: true, ..self.base.capabilities() }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let mut seeds = Random::new(self.seed);
        let learners: Vec<_> = (0..self.members).map(|_| members::reseeded(&self.base, &mut seeds)).collect();
        let members = context.map(self.members, |member| learners[member].train(&self.bag(data, member)?, context))?;
        Ok(Arc::new(Average { members, classes: data.class_count() }))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}
