//! RandomForest: bagged random trees (Breiman 2001, *Random forests*).

use super::random_tree::{self, RandomTree};
use crate::learner::Learner;
use crate::learners::meta::bagging::{self, Bagging};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.trees.RandomForest",
    summary: "The average of many random trees, each grown on its own resample.",
    revision: 1,
    configure: |options| {
        options.builds_on(&bagging::ENTRY);
        options.builds_on(&random_tree::ENTRY);
        let (members, percent) = bagging::read_sizes(options, 100);
        options.inert_switch("-attribute-importance", "Weka's printout of attribute importance");
        let tree = RandomTree::new(options);
        Arc::new(Bagging { members, percent, seed: tree.seed, copies_as_weights: true, base: Arc::new(tree) })
    },
};
