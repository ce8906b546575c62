//! J48: the decision tree of C4.5 (Quinlan 1993, *C4.5: Programs for Machine Learning*).

mod grow;
mod held_out;
mod raise;
mod rough;
mod shape;
mod tree;
mod walk;
mod weigh;

use super::c45::{self, Pruning, Splitting};
use crate::data::View;
use crate::learner::{Capabilities, Context, Learner, Model, Result};
use crate::options::{Entry, Options};
use std::sync::Arc;
use tree::Tree;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.trees.J48",
    summary: "A pruned C4.5 decision tree.",
    revision: 1,
    configure: |options| Arc::new(J48::new(options)),
};

#[derive(Clone, Copy, PartialEq)]
struct J48 {
    splitting: Splitting,
    pruning: Pruning,
    collapse: bool,
    raise: bool,
    laplace: bool,
}

impl J48 {
    fn new(options: &mut Options) -> Self {
        let (splitting, pruning) = c45::read_options(options);
        let collapse = !options.switch("-O", "keep subtrees that do not lower the training error");
        let raise = !options.switch("-S", "no subtree raising");
        let laplace = options.switch("-A", "Laplace's correction of the probabilities");
        options.inert_switch("-L", "keeps Weka's training data after the fit");
        if pruning == Pruning::None && !raise {
            options.refuse("-S", "`-S` has no use in an unpruned tree");
        }
        Self { splitting, pruning, collapse: collapse && !matches!(pruning, Pruning::HeldOut { .. }), raise, laplace }
    }

    fn build(&self, data: &View, context: &Context) -> Result<Tree> {
        let labelled = data.labelled();
        let Pruning::HeldOut { folds, .. } = self.pruning else {
            return Ok(Tree::new(grow::grow(self, data, &labelled, context)?, None, &labelled, self.laplace));
        };
        let (growing, held_out) = c45::hold_out(&labelled, folds)?;
        let mut grown = grow::grow(self, data, &growing, context)?;
        let exact = weigh::weigh(&grown.shape, &grown.tables, &growing, weigh::Extent::All);
        held_out::prune(&mut grown.shape, &exact, &held_out);
        grown.homes.clear();
        Ok(Tree::new(grown, Some(exact), &growing, self.laplace))
    }
}

impl Learner for J48 {
    fn capabilities(&self) -> Capabilities {
        Capabilities { fewest_rows: 0, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        // The plain tree is also the first round of boosting on the same rows.
        Ok(data.memo().try_get_by(*self, || self.build(data, context))?)
    }
}
