//! A finished J48 tree.

use super::grow::{Shape, Sketch};
use crate::data::{Rows, View};
use crate::learner::{Context, Decision, Model, Predictions, Result, descend};
use crate::learners::trees::c45;
use crate::learners::trees::outline::{self, Outline};
use crate::learners::trees::parts::{self, Branches, Case, Tally, Test, Values};
use crate::numeric::tolerant;
use std::ops::Range;

pub struct Tree {
    /// The root is first, and a node's children lie together.
    nodes: Vec<Node>,
    /// Each node's class weights in turn.
    class_weights: Vec<f64>,
    laplace: bool,
    training: View,
    /// The node that answers for each training position; `None` where a missing value spread the row.
    homes: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    split: Option<(Test, usize)>,
    weight: f64,
    /// This node's part of its parent's rows with a missing value.
    share: f64,
}

/// A training position and the weight with which it reaches a node.
#[derive(Clone, Copy)]
struct Arrival {
    position: u32,
    is_whole: bool,
    weight: f64,
}

impl Tree {
    /// Sends the training rows through the final tests. Every sum runs in Weka's order, because the last
    /// bits settle ties between classes, and a stack counts the distinct probabilities.
    pub fn weigh(shape: &Shape, data: &View, laplace: bool) -> Self {
        let (nodes, class_weights) = (vec![Node::default()], vec![0.0; data.class_count()]);
        let mut tree = Self { nodes, class_weights, laplace, training: data.detached(), homes: vec![None; data.len()] };
        let (values, classes, ids) = (Values::of(data.rows()), &data.class().codes().of_row, data.ids());
        let all =
            data.weights().iter().zip(0..).map(|(&weight, position)| Arrival { position, is_whole: true, weight });
        let mut waiting = vec![(0, 0, 0, all.collect::<Vec<_>>())];
        while let Some((node, parent, source, mut arrivals)) = waiting.pop() {
            let Sketch { split, weighed_by } = shape[source];
            let branches = split.map(|(test, first)| (test, first, deal(&test, &values, ids, &arrivals)));
            // A node that has or had a test sums the rows that lack its value last.
            if let Some(column) = weighed_by.map(|at| &data.columns()[at]).filter(|column| column.has_missing()) {
                arrivals.sort_by_key(|arrival| column.is_missing(ids[arrival.position as usize]));
            }
            let class_weights = &mut tree.class_weights[node * data.class_count()..];
            let mut weight = 0.0;
            for arrival in &arrivals {
                class_weights[classes[ids[arrival.position as usize] as usize] as usize] += arrival.weight;
                weight += arrival.weight;
            }
            tree.nodes[node].weight = weight;
            let Some((test, first_source, branches)) = branches else {
                let home = Some(if tolerant::eq(weight, 0.0) { parent } else { node } as u32);
                arrivals.iter().filter(|arrival| arrival.is_whole).for_each(|a| tree.homes[a.position as usize] = home);
                continue;
            };
            let first = tree.nodes.len();
            tree.nodes[node].split = Some((test, first));
            for (branch, (share, arrivals)) in branches.into_iter().enumerate() {
                tree.nodes.push(Node { share, ..Node::default() });
                waiting.push((first + branch, node, first_source + branch, arrivals));
            }
            tree.class_weights.resize(tree.nodes.len() * data.class_count(), 0.0);
        }
        tree
    }

    /// Reduced-error pruning (Quinlan 1987).
    pub fn prune_by(&mut self, held_out: &View) {
        self.prune_node(0, 0, &mut parts::grouped_by_class(held_out), &mut Vec::new());
        self.homes.fill(None);
    }

    /// Returns the weight of the cases that the pruned subtree gets wrong.
    fn prune_node(&mut self, node: usize, parent: usize, cases: &mut [Case], scratch: &mut Vec<Case>) -> f64 {
        let majority = Tally::of(self.classes(if self.is_empty(node) { parent } else { node })).majority;
        let as_leaf = cases.iter().filter(|case| case.class as usize != majority).map(|case| case.weight).sum();
        let Some((test, first)) = self.nodes[node].split else { return as_leaf };
        let mut branches = Branches::deal(&test, self.training.columns(), cases, scratch);
        branches.set_shares(self.nodes[self.children(node)].iter().map(|child| child.share));
        let cost =
            |branch| branches.visit(branch, cases, |cases| self.prune_node(first + branch, node, cases, scratch));
        let as_tree = descend(|| (0..branches.count()).map(cost).sum());
        if tolerant::le(as_leaf, as_tree) {
            self.nodes[node].split = None;
            return as_leaf;
        }
        as_tree
    }

    fn classes(&self, node: usize) -> &[f64] {
        let count = self.training.class_count();
        &self.class_weights[node * count..][..count]
    }

    fn children(&self, node: usize) -> Range<usize> {
        self.nodes[node].split.map_or(0..0, |(test, first)| first..first + test.branch_count())
    }

    fn is_empty(&self, node: usize) -> bool {
        self.nodes[node].split.is_none() && tolerant::eq(self.nodes[node].weight, 0.0)
    }

    fn own_answer(&self, node: usize, scale: f64, laplace: bool, answer: &mut [f64]) {
        let (classes, weight) = (self.classes(node), self.nodes[node].weight);
        let (added, total) = if laplace { (1.0, weight + classes.len() as f64) } else { (0.0, weight) };
        if tolerant::eq(total, 0.0) {
            return answer.fill(0.0);
        }
        answer
            .iter_mut()
            .zip(classes)
            .for_each(|(probability, class)| *probability = scale * ((class + added) / total));
    }

    /// Writes `scale` times the row's probabilities below `node`.
    fn answer(&self, mut node: usize, scale: f64, query: (&Values, u32, bool), answer: &mut [f64]) {
        let (values, row, laplace) = query;
        while let Some((test, first)) = &self.nodes[node].split {
            match test.branch(values, row) {
                Some(branch) if self.is_empty(first + branch) => break,
                Some(branch) => node = first + branch,
                None => {
                    let mut part = vec![0.0; answer.len()];
                    answer.fill(0.0);
                    for child in self.children(node).filter(|&child| !self.is_empty(child)) {
                        descend(|| self.answer(child, self.nodes[child].share * scale, query, &mut part));
                        answer.iter_mut().zip(&part).for_each(|(sum, part)| *sum += part);
                    }
                    return;
                }
            }
        }
        self.own_answer(node, scale, laplace, answer);
    }
}

/// Each branch's share and arrivals, in order.
fn deal(test: &Test, values: &Values, ids: &[u32], arrivals: &[Arrival]) -> Vec<(f64, Vec<Arrival>)> {
    let count = test.branch_count();
    let branch_of = |arrival: &Arrival| test.branch(values, ids[arrival.position as usize]).unwrap_or(count);
    let (mut sizes, mut known) = (vec![(0.0, 0); count + 1], 0.0);
    for arrival in arrivals {
        let branch = branch_of(arrival);
        sizes[branch] = (sizes[branch].0 + arrival.weight, sizes[branch].1 + 1);
        known += if branch < count { arrival.weight } else { 0.0 };
    }
    let share = |weight: f64, total: f64| if tolerant::eq(known, 0.0) { 1.0 / count as f64 } else { weight / total };
    let mut total = known;
    if sizes[count].1 > 0 {
        // Weka takes the shares afresh once the missing rows are shared out, which can move their last bits.
        let first_shares: Vec<f64> = sizes[..count].iter().map(|&(weight, _)| share(weight, known)).collect();
        for arrival in arrivals.iter().filter(|arrival| branch_of(arrival) == count) {
            sizes.iter_mut().zip(&first_shares).for_each(|(size, share)| size.0 += share * arrival.weight);
            total += arrival.weight;
        }
    }
    let room = |weight: f64, rows: usize| rows + if weight > 0.0 { sizes[count].1 } else { 0 };
    let mut branches: Vec<_> = sizes[..count]
        .iter()
        .map(|&(weight, rows)| (share(weight, total), Vec::with_capacity(room(weight, rows))))
        .collect();
    for arrival in arrivals {
        if let Some((_, own)) = branches.get_mut(branch_of(arrival)) {
            own.push(*arrival);
            continue;
        }
        for (share, own) in branches.iter_mut().filter(|(share, _)| tolerant::gt(*share, 0.0)) {
            own.push(Arrival { weight: *share * arrival.weight, is_whole: false, ..*arrival });
        }
    }
    branches
}

impl Model for Tree {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (values, mut predictions) = (Values::of(rows), Predictions::zeros(rows.len(), self.training.class_count()));
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            self.answer(0, 1.0, (&values, row, self.laplace), answer);
        }
        Ok(predictions)
    }

    fn decide(&self, rows: &Rows, _: &Context) -> Result<Vec<Decision>> {
        let (values, count) = (Values::of(rows), self.training.class_count());
        let (mut smoothed, mut plain) = (vec![0.0; count], vec![0.0; count]);
        let mut decide = |answer: &dyn Fn(bool, &mut [f64])| {
            answer(false, &mut plain);
            if self.laplace {
                answer(true, &mut smoothed);
            }
            c45::decide(if self.laplace { &smoothed } else { &plain }, &plain)
        };
        // Boosting asks about the training rows, most of which are known to end at one node.
        let homes = if rows.is(self.training.rows()) { &self.homes[..] } else { &[] };
        let mut at_node = vec![None; self.nodes.len()];
        let decisions = rows.ids().iter().enumerate().map(|(position, &row)| match homes.get(position) {
            Some(&Some(node)) => *at_node[node as usize]
                .get_or_insert_with(|| decide(&|laplace, answer| self.own_answer(node as usize, 1.0, laplace, answer))),
            _ => decide(&|laplace, answer| self.answer(0, 1.0, (&values, row, laplace), answer)),
        });
        Ok(decisions.collect())
    }

    fn describe(&self) -> Option<String> {
        Some(outline::write(self))
    }
}

impl Outline for Tree {
    fn branches(&self, node: usize) -> Vec<(String, usize)> {
        let Some((test, first)) = self.nodes[node].split else { return Vec::new() };
        self.children(node).map(|child| (test.describe(self.training.columns(), child - first), child)).collect()
    }

    fn leaf(&self, node: usize, parent: usize) -> String {
        let majority = Tally::of(self.classes(if self.is_empty(node) { parent } else { node })).majority;
        outline::class_leaf(self.training.class(), majority, self.classes(node))
    }
}
