//! A C4.5 tree that grows, purest branch first, only until it has a subtree that pruning keeps.

use super::Part;
use super::rules::{Condition, Rule};
use crate::data::View;
use crate::learner::{Context, Result, descend};
use crate::learners::trees::c45::{self, Candidates, Cases, Estimator, Group, Pruning, Search, Table, Tables, Tally};
use crate::learners::trees::parts::{self, Case};
use crate::numeric::{entropy, simd, tolerant};

pub struct PartialTree<'a> {
    options: &'a Part,
    context: &'a Context,
    data: &'a View,
    search: Search<'a>,
    cases: Cases,
    tables: Tables,
    candidates: Candidates,
}

struct Expansion {
    /// The path to the heaviest leaf, from the leaf upwards.
    rule: Rule,
    /// The rows at that leaf.
    rows: Vec<u32>,
    /// What the node costs, if it ended as a leaf.
    leaf_cost: Option<f64>,
}

impl<'a> PartialTree<'a> {
    pub fn new(options: &'a Part, data: &'a View, growing: &[Case], context: &'a Context) -> Self {
        let ((search, candidates), mut cases) = (Search::new(options.splitting, data), Cases::new(data.class()));
        cases.start(growing.iter().map(|case| (case.row, case.weight)));
        Self { options, context, data, search, cases, tables: Tables::default(), candidates }
    }

    pub fn has_cases(&self) -> bool {
        !self.cases.rows(self.cases.root()).is_empty()
    }

    /// Goes on with a part of each of some rows, which ascend by class and row.
    pub fn shrink(&mut self, parts: Vec<(u32, f64)>) {
        self.candidates = self.search.shrink_root(&mut self.cases, &parts, self.candidates);
    }

    /// Also returns the rows at the rule's leaf.
    pub fn best_rule(&mut self, held_out: &[Case]) -> Result<(Rule, Vec<u32>)> {
        let table = self.cases.undivided(self.cases.root(), &mut self.tables);
        let Expansion { mut rule, rows, .. } = self.expand(self.cases.root(), (table, 0), held_out, self.candidates)?;
        self.tables.remove_from(table);
        rule.conditions.reverse();
        Ok((rule, rows))
    }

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
        let leaf = |cases: &Cases| Expansion {
            rows: cases.rows(group).to_vec(),
            rule: Rule { conditions: Vec::new(), classes, weight: tally.weight },
            leaf_cost: Some(own_cost),
        };
        let search = || self.search.best(&self.cases, group, tally.weight, candidates);
        let Some((test, candidates)) = self.options.splitting.may_split(tally).then(search).flatten() else {
            return Ok(leaf(&self.cases));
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
        let (mut children, mut leaves_cost) = (Vec::new(), Some(light_cost));
        while let Some(cost) = leaves_cost
            && let Some(branch) = order.next()
        {
            let own = simd::with_simd!(simd => self.cases.branch(simd, &division, branch, &self.tables));
            let child = descend(|| self.expand(own, (table, branch), &held_out[branch], candidates))?;
            leaves_cost = child.leaf_cost.map(|child| cost + child);
            children.push((branch, child));
        }
        self.cases.close(division);
        let is_pruned = leaves_cost.is_some_and(|leaves| match self.options.pruning {
            Pruning::None => false,
            Pruning::Estimated(_) => Estimator::prefers(own_cost, leaves),
            Pruning::HeldOut { .. } => tolerant::le(own_cost, leaves),
        });
        if is_pruned || children.is_empty() {
            return Ok(leaf(&self.cases));
        }
        children.sort_by_key(|&(branch, _)| branch);
        let weights: Vec<f64> = children.iter().map(|(_, child)| child.rule.weight).collect();
        let (branch, mut heaviest) = children.swap_remove(tolerant::scan_max(&weights, -1.0));
        heaviest.rule.conditions.push(Condition { test, branch, share: shares[branch] });
        Ok(Expansion { leaf_cost: None, ..heaviest })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn branches_come_in_the_order_of_repeated_scans() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let entropy = |branch| (branch, random.below(3) as f64 + random.below(6) as f64 * 0.7e-6);
            let mut branches: Vec<(usize, f64)> = (0..12).map(entropy).collect();
            let order: Vec<usize> = purest_first(&mut branches.clone()).collect();
            for branch in order {
                let lower =
                    |best: usize, at: usize| if tolerant::lt(branches[at].1, branches[best].1) { at } else { best };
                let pure = branches.iter().position(|own| tolerant::le(own.1, 0.0));
                assert_eq!(branches.remove(pure.unwrap_or((1..branches.len()).fold(0, lower))).0, branch);
            }
            assert!(branches.is_empty());
        }
    }
}
