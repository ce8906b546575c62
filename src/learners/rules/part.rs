//! PART: a decision list whose rules are the best leaves of partial C4.5 trees (Frank and Witten 1998,
//! *Generating accurate rule sets without global optimization*).

use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Decision, Learner, Model, Predictions, Result, descend};
use crate::learners::trees::c45::{self, Candidates, Estimator, Pruning, Search, Splitting};
use crate::learners::trees::outline;
use crate::learners::trees::parts::{self, Branches, Case, Tally, Test, Values};
use crate::numeric::{Random, entropy, tolerant};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.rules.PART",
    summary: "A list of rules, each taken from a partial C4.5 tree.",
    revision: 1,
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
                (parts::grouped_by_class(&growing), parts::grouped_by_class(&held_out))
            }
            _ => (parts::grouped_by_class(&data), Vec::new()),
        };
        let search = Search::new(self.splitting, data.rows());
        let (candidates, values) = (search.all_attributes(), Values::of(data.rows()));
        let mut partial = PartialTree { options: self, context, data: &data, search, scratch: Vec::new() };
        let mut rules = Vec::new();
        while !growing.is_empty() {
            let mut rule = partial.expand(&mut growing.clone(), &mut held_out.clone(), &candidates)?.rule;
            rule.conditions.reverse();
            for cases in [&mut growing, &mut held_out] {
                cases.retain_mut(|case| {
                    let covered = rule.coverage(&values, case.row);
                    case.weight *= 1.0 - covered;
                    tolerant::lt(covered, 1.0)
                });
            }
            rules.push(rule);
        }
        Ok(Arc::new(DecisionList { rules, columns: data.columns().to_vec(), class: data.class().clone() }))
    }
}

struct PartialTree<'a> {
    options: &'a Part,
    context: &'a Context,
    data: &'a View,
    search: Search<'a>,
    scratch: Vec<Case>,
}

struct Expansion {
    /// The path to the heaviest leaf, from the leaf upwards.
    rule: Rule,
    /// What the node costs, if it ended as a leaf.
    leaf_cost: Option<f64>,
}

impl PartialTree<'_> {
    fn expand(&mut self, cases: &mut [Case], held_out: &mut [Case], candidates: &Candidates) -> Result<Expansion> {
        self.context.check()?;
        let (tally, classes) = self.count(cases);
        let majority = Tally::majority(&classes);
        let own_cost = self.cost(tally, majority, held_out);
        let best = self.search.best(cases, tally, &classes, candidates);
        let leaf = Expansion {
            rule: Rule { conditions: Vec::new(), classes, weight: tally.weight },
            leaf_cost: Some(own_cost),
        };
        let Some((test, candidates)) = best else { return Ok(leaf) };

        let branches = Branches::deal_by_weight(&test, self.data.columns(), cases, &mut self.scratch);
        let mut held_branches = Branches::deal(&test, self.data.columns(), held_out, &mut self.scratch);
        let shares = branches.known_shares(cases);
        held_branches.set_shares(shares.iter().copied());
        let (mut waiting, mut light_cost) = (Vec::new(), 0.0);
        for branch in 0..branches.count() {
            let (own, classes) = branches.visit(branch, cases, |cases| self.count(cases));
            if tolerant::lt(own.weight, self.options.splitting.least_weight.max(2.0 * tolerant::EPSILON)) {
                let majority = if tolerant::eq(own.weight, 0.0) { majority } else { Tally::majority(&classes) };
                light_cost += held_branches.visit(branch, held_out, |held_out| self.cost(own, majority, held_out));
            } else {
                waiting.push((branch, entropy::entropy(classes)));
            }
        }

        let (mut rules, mut leaves_cost) = (Vec::new(), Some(light_cost));
        while let Some(cost) = leaves_cost.filter(|_| !waiting.is_empty()) {
            let (branch, _) = waiting.remove(purest(&waiting));
            let child = branches.visit(branch, cases, |cases| {
                held_branches.visit(branch, held_out, |held_out| descend(|| self.expand(cases, held_out, &candidates)))
            })?;
            leaves_cost = child.leaf_cost.map(|child| cost + child);
            rules.push((branch, child.rule));
        }
        let is_pruned = leaves_cost.is_some_and(|leaves| match self.options.pruning {
            Pruning::None => false,
            Pruning::Estimated(_) => Estimator::prefers(own_cost, leaves),
            Pruning::HeldOut { .. } => tolerant::le(own_cost, leaves),
        });
        if is_pruned || rules.is_empty() {
            return Ok(leaf);
        }
        rules.sort_by_key(|&(branch, _)| branch);
        let weights: Vec<f64> = rules.iter().map(|(_, rule)| rule.weight).collect();
        let (branch, mut rule) = rules.swap_remove(tolerant::scan_max(&weights, -1.0));
        rule.conditions.push(Condition { test, branch, share: shares[branch] });
        Ok(Expansion { rule, leaf_cost: None })
    }

    fn count(&self, cases: &[Case]) -> (Tally, Vec<f64>) {
        let mut classes = vec![0.0; self.data.class_count()];
        (Tally::count(cases, &mut classes), classes)
    }

    fn cost(&self, tally: Tally, majority: usize, held_out: &[Case]) -> f64 {
        match self.options.pruning {
            Pruning::Estimated(estimator) => estimator.errors(tally),
            _ => held_out.iter().filter(|case| case.class as usize != majority).map(|case| case.weight).sum(),
        }
    }
}

/// The first branch of one class, or else the one of lowest entropy.
fn purest(branches: &[(usize, f64)]) -> usize {
    let lower = |best: usize, at: usize| if tolerant::lt(branches[at].1, branches[best].1) { at } else { best };
    branches
        .iter()
        .position(|&(_, entropy)| tolerant::le(entropy, 0.0))
        .unwrap_or_else(|| (1..branches.len()).fold(0, lower))
}

struct Condition {
    test: Test,
    branch: usize,
    /// How far a missing value meets the condition.
    share: f64,
}

struct Rule {
    conditions: Vec<Condition>,
    classes: Vec<f64>,
    weight: f64,
}

impl Rule {
    /// The part of a row that the rule covers.
    fn coverage(&self, values: &Values, row: u32) -> f64 {
        let mut covered = 1.0;
        for condition in &self.conditions {
            match condition.test.branch(values, row) {
                Some(branch) if branch != condition.branch => return 0.0,
                Some(_) => {}
                None => covered *= condition.share,
            }
        }
        covered
    }
}

struct DecisionList {
    rules: Vec<Rule>,
    columns: Vec<Arc<Column>>,
    class: Arc<Column>,
}

impl Model for DecisionList {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (values, mut predictions) = (Values::of(rows), Predictions::zeros(rows.len(), self.class.labels().len()));
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            let mut remainder = 1.0;
            for rule in &self.rules {
                let covered = rule.coverage(&values, row);
                if !tolerant::gt(covered, 0.0) {
                    continue;
                }
                if !tolerant::eq(rule.weight, 0.0) {
                    answer
                        .iter_mut()
                        .zip(&rule.classes)
                        .for_each(|(p, class)| *p += remainder * (covered * (class / rule.weight)));
                }
                remainder *= 1.0 - covered;
                if !tolerant::gt(remainder, 0.0) {
                    break;
                }
            }
        }
        Ok(predictions)
    }

    fn decide(&self, rows: &Rows, context: &Context) -> Result<Vec<Decision>> {
        Ok(self.predict(rows, context)?.rows().map(|answer| c45::decide(answer, answer)).collect())
    }

    fn describe(&self) -> Option<String> {
        let line = |rule: &Rule| {
            let conditions: Vec<String> =
                rule.conditions.iter().map(|c| c.test.describe(&self.columns, c.branch)).collect();
            let when = if conditions.is_empty() { "otherwise".to_owned() } else { conditions.join(" and ") };
            format!("{when}: {}\n", outline::class_leaf(&self.class, Tally::majority(&rule.classes), &rule.classes))
        };
        Some(format!("{}\nRules: {}\n", self.rules.iter().map(line).collect::<String>(), self.rules.len()))
    }
}
