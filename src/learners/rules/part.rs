//! PART: a decision list whose rules are the best leaves of partial C4.5 trees (Frank and Witten 1998,
//! *Generating accurate rule sets without global optimization*).

use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Decision, Learner, Model, Predictions, Result, descend};
use crate::learners::trees::c45::{
    self, Candidates, Cases, Estimator, Group, Pruning, Search, Splitting, Table, Tables, Tally,
};
use crate::learners::trees::outline;
use crate::learners::trees::parts::{self, Case, Question, Test, Values};
use crate::numeric::{Random, entropy, keyed, simd, tolerant};
use crate::options::Entry;
use std::borrow::Cow;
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
        let ((search, candidates), values) = (Search::new(self.splitting, &data), Values::of(data.rows()));
        let (cases, tables) = (Cases::new(data.class()), Tables::default());
        let mut partial = PartialTree { options: self, context, data: &data, search, cases, tables };
        let sums_are_whole = data.has_whole_weights() && !data.columns().iter().any(|column| column.has_missing());
        let mut rules = Vec::new();
        while !growing.is_empty() {
            let group = partial.cases.root(growing.iter().map(|case| (case.row, case.weight)));
            let table = partial.cases.undivided(group, &mut partial.tables);
            let mut rule = partial.expand(group, (table, 0), &held_out, candidates)?.rule;
            partial.tables.remove_from(table);
            rule.conditions.reverse();
            partial.cases.clear();
            if !sums_are_whole {
                rule.weigh(data.columns(), &growing);
            }
            let coverage = rule.coverage(&values);
            for cases in [&mut growing, &mut held_out] {
                cases.retain_mut(|case| {
                    let covered = coverage.of(case.row);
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
    cases: Cases,
    tables: Tables,
}

struct Expansion {
    /// The path to the heaviest leaf, from the leaf upwards.
    rule: Rule,
    /// What the node costs, if it ended as a leaf.
    leaf_cost: Option<f64>,
}

impl PartialTree<'_> {
    /// `place` is the table and branch that have the group's weights.
    fn expand(
        &mut self,
        group: Group,
        place: (Table, usize),
        held_out: &[Case],
        candidates: Candidates,
    ) -> Result<Expansion> {
        self.context.check()?;
        let (tally, classes) = self.weigh(place);
        let majority = c45::majority(&classes);
        let own_cost = self.cost(tally, majority, held_out);
        let leaf = Expansion {
            rule: Rule { conditions: Vec::new(), classes, weight: tally.weight },
            leaf_cost: Some(own_cost),
        };
        let search = || self.search.best(&self.cases, group, tally.weight, candidates);
        let Some((test, candidates)) = self.options.splitting.may_split(tally).then(search).flatten() else {
            return Ok(leaf);
        };

        let codes = self.data.columns()[test.attribute].codes();
        let division = simd::with_simd!(simd => {
            let division = self.cases.divide(simd, group, &test, codes, &mut self.tables);
            self.tables.set_shares(simd, division.table);
            division
        });
        let table = division.table;
        let shares = self.tables.shares(table).to_vec();
        let held_out = parts::deal_in_order(&test, &shares, self.data.columns(), held_out);
        let (mut waiting, mut light_cost) = (Vec::new(), 0.0);
        for (branch, held_out) in held_out.iter().enumerate() {
            if held_out.is_empty() && self.tables.tally(table, branch).weight == 0.0 {
                continue;
            }
            let (own, classes) = self.weigh((table, branch));
            if tolerant::lt(own.weight, self.options.splitting.least_weight.max(2.0 * tolerant::EPSILON)) {
                let majority = if tolerant::eq(own.weight, 0.0) { majority } else { c45::majority(&classes) };
                light_cost += self.cost(own, majority, held_out);
            } else {
                waiting.push((branch, entropy::entropy(classes)));
            }
        }

        let mut order = purest_first(&mut waiting);
        let (mut rules, mut leaves_cost) = (Vec::new(), Some(light_cost));
        while let Some(cost) = leaves_cost
            && let Some(branch) = order.next()
        {
            let own = simd::with_simd!(simd => self.cases.branch(simd, &division, branch, &self.tables));
            let child = descend(|| self.expand(own, (table, branch), &held_out[branch], candidates))?;
            leaves_cost = child.leaf_cost.map(|child| cost + child);
            rules.push((branch, child.rule));
        }
        self.cases.close(division);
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

    fn weigh(&self, (table, branch): (Table, usize)) -> (Tally, Vec<f64>) {
        (self.tables.tally(table, branch), self.tables.dense_weights(table, branch, self.data.class_count()))
    }

    fn cost(&self, tally: Tally, majority: usize, held_out: &[Case]) -> f64 {
        match self.options.pruning {
            Pruning::Estimated(estimator) => estimator.errors(tally),
            _ => held_out.iter().filter(|case| case.class as usize != majority).map(|case| case.weight).sum(),
        }
    }
}

/// The branches of one class, and then again and again the one of lowest entropy, as a scan with a tolerance finds it.
fn purest_first(branches: &mut [(usize, f64)]) -> impl Iterator<Item = usize> {
    branches.iter_mut().filter(|own| tolerant::le(own.1, 0.0)).for_each(|pure| pure.1 = -1.0);
    branches.sort_by(|a, b| a.1.total_cmp(&b.1));
    // Only entropies that are linked by steps within the tolerance can come out of order.
    branches.chunk_by_mut(|a, b| !tolerant::lt(a.1, b.1)).flat_map(|mut linked| {
        linked.sort_unstable_by_key(|&(branch, _)| branch);
        let lowest = linked.iter().fold(f64::MAX, |lowest, own| lowest.min(own.1));
        std::iter::from_fn(move || {
            let mut best = 0;
            for place in 1..linked.len() {
                if !tolerant::lt(lowest, linked[best].1) {
                    break;
                }
                best = if tolerant::lt(linked[place].1, linked[best].1) { place } else { best };
            }
            linked.get_mut(..=best)?.rotate_right(1);
            linked.split_off_first_mut().map(|&mut (branch, _)| branch)
        })
    })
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
    /// Sums the shares and the leaf's weights afresh in Weka's order, because their last bits settle ties.
    fn weigh(&mut self, columns: &[Arc<Column>], cases: &[Case]) {
        let mut cases = Cow::from(cases);
        for condition in &mut self.conditions {
            let (shares, mut branches) = c45::share_out(&condition.test, columns, &cases);
            (condition.share, cases) = (shares[condition.branch], branches.swap_remove(condition.branch).into());
        }
        self.classes.fill(0.0);
        keyed::add(&mut self.classes, cases.iter().map(|case| (case.class as usize, case.weight)));
        self.weight = cases.iter().fold(0.0, |sum, case| sum + case.weight);
    }

    fn coverage<'a>(&self, values: &Values<'a>) -> Coverage<'a> {
        Coverage(self.conditions.iter().map(|own| (own.test.on(values), own.branch as u32, own.share)).collect())
    }
}

/// A rule's conditions on one table: each one's test, branch and share.
struct Coverage<'a>(Vec<(Question<'a>, u32, f64)>);

impl Coverage<'_> {
    /// The part of a row that the rule covers.
    #[inline]
    fn of(&self, row: u32) -> f64 {
        let mut covered = 1.0;
        for (question, own, share) in &self.0 {
            match question.branch(row) {
                (_, false) => covered *= share,
                (branch, true) if branch != *own => return 0.0,
                _ => {}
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
        let coverages: Vec<Coverage> = self.rules.iter().map(|rule| rule.coverage(&values)).collect();
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            let mut remainder = 1.0;
            for (rule, coverage) in self.rules.iter().zip(&coverages) {
                let covered = coverage.of(row);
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
            format!("{when}: {}\n", outline::class_leaf(&self.class, c45::majority(&rule.classes), &rule.classes))
        };
        Some(format!("{}\nRules: {}\n", self.rules.iter().map(line).collect::<String>(), self.rules.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_come_in_the_order_of_repeated_scans() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let entropy = |branch| (branch, random.below(3) as f64 + random.below(6) as f64 * 0.7e-6);
            let mut branches: Vec<(usize, f64)> = (0..12).map(entropy).collect();
            let order: Vec<usize> = purest_first(&mut branches.clone()).collect();
            for branch in order {
                let lower = |best: usize, at: usize| if tolerant::lt(branches[at].1, branches[best].1) { at } else { best };
                let pure = branches.iter().position(|own| tolerant::le(own.1, 0.0));
                assert_eq!(branches.remove(pure.unwrap_or((1..branches.len()).fold(0, lower))).0, branch);
            }
            assert!(branches.is_empty());
        }
    }
}
