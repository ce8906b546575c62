//! PART: a decision list whose rules are the best leaves of partial C4.5 trees (Frank and Witten 1998,
//! *Generating accurate rule sets without global optimization*).

mod partial_tree;
mod rules;

use crate::data::View;
use crate::learner::{Capabilities, Context, Learner, Model, Result};
use crate::learners::trees::c45::{self, Pruning, Splitting};
use crate::learners::trees::parts::{self, Values};
use crate::numeric::Random;
use crate::options::Entry;
use partial_tree::PartialTree;
use rules::DecisionList;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.rules.PART",
    summary: "A list of rules, each taken from a partial C4.5 tree.",
    revision: 2,
    configure: |options| {
        let (splitting, pruning) = c45::read_options(options);
        Arc::new(Part { splitting, pruning })
    },
};

struct Part {
    splitting: Splitting,
    pruning: Pruning,
}

impl Learner for Part {
    fn capabilities(&self) -> Capabilities {
        Capabilities { fewest_rows: 0, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = data.labelled();
        let (mut growing, mut held_out) = match self.pruning {
            Pruning::HeldOut { folds, seed } => {
                let (growing, held_out) = c45::hold_out(&data.shuffled(&mut Random::new(seed)), folds)?;
                (parts::in_order(&growing), parts::in_order(&held_out))
            }
            _ => (parts::in_order(&data), Vec::new()),
        };
        let (mut partial, values) = (PartialTree::new(self, &data, &growing, context), Values::of(data.rows()));
        let sums_are_whole = data.has_whole_weights() && !data.columns().iter().any(|column| column.has_missing());
        let mut rules = Vec::new();
        while partial.has_cases() {
            let (mut rule, rows) = partial.best_rule(&held_out)?;
            if sums_are_whole {
                partial.shrink(rows.into_iter().map(|row| (row, 0.0)).collect());
            } else {
                let places = rule.weigh(data.columns(), &growing);
                let mut parts = rule.remove_covered(&values, &mut growing, places);
                parts.sort_unstable_by_key(|(case, _)| (case.class, case.row));
                parts.dedup_by_key(|(case, _)| case.row);
                partial.shrink(parts.into_iter().map(|(case, part)| (case.row, part)).collect());
            }
            let places = rule.met_by(&values, held_out.len(), |place| held_out[place].row);
            rule.remove_covered(&values, &mut held_out, places);
            rules.push(rule);
        }
        Ok(Arc::new(DecisionList { rules, columns: data.columns().to_vec(), class: data.class().clone() }))
    }
}
