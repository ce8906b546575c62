//! One inner fold, on which a classifier is tried with many subsets of the attributes.

use crate::data::{InnerFold, View};
use crate::filters::Transform;
use crate::learner::{BySubset, Context, Predictions, Result, Scheme};
use crate::numeric::bits::Bits;

/// A scheme may keep one number for each row, attribute and class only up to this many: 64 MB for one pass over the rows.
const MAX_KEPT: usize = 1 << 23;

pub struct SubsetFold {
    scheme: Scheme,
    fold: InnerFold,
    shared: Option<BySubset>,
}

impl SubsetFold {
    pub fn new(scheme: &Scheme, fold: InnerFold, context: &Context) -> Result<Self> {
        let InnerFold { train, test } = &fold;
        let fits_in_memory = (test.len() + train.len()) * train.columns().len() * train.prediction_width() <= MAX_KEPT;
        let may_share = fits_in_memory && scheme.capabilities().check(train).is_ok();
        let shared = if may_share { scheme.fit_all_subsets(train, test.rows(), context)? } else { None };
        Ok(Self { scheme: scheme.clone(), fold, shared })
    }

    pub fn test(&self) -> &View {
        &self.fold.test
    }

    pub fn predict(&self, subset: &Bits, context: &Context) -> Result<Predictions> {
        if let Some(shared) = &self.shared {
            return shared(subset);
        }
        let InnerFold { train, test } = &self.fold;
        let reduce = Transform::retaining(train.rows().table(), subset.iter());
        self.scheme.train(&reduce.apply_to_view(train), context)?.predict(&reduce.apply(test.rows()), context)
    }
}
