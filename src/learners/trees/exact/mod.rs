//! What REPTree and RandomTree share: splits by information gain or variance, compared exactly.
//!
//! Weka lets the last bit choose between equal splits. While weights are whole, sums are exact in any order and
//! nothing is sorted. Where they are not, Weka's order of the rows is worked out on demand, by [`Path`].

mod model;
mod path;
mod score;
mod screen;
mod search;
mod tree;

pub use path::Ordering;
pub use score::Split;
pub use tree::Tree;

use super::parts::{self, Branches, Case};
use crate::data::View;
use crate::learner::{Context, Result, descend};
use crate::numeric::{self, tolerant};
use path::Path;
use score::Target;
use search::Search;

/// When a node is a leaf without a search.
#[derive(Clone, Copy)]
pub struct Limits {
    pub least_weight: f64,
    pub least_variance: f64,
    pub depth: Option<usize>,
}

/// A tree in the making, and the path from its root to the node at hand.
pub struct Grower<'a> {
    pub tree: Tree<'a>,
    data: &'a View,
    context: &'a Context,
    limits: Limits,
    path: Path<'a>,
    search: Search<'a>,
    scratch: Vec<Case>,
}

impl<'a> Grower<'a> {
    /// Also returns the root's cases. All rows must have a class.
    pub fn new(data: &'a View, ordering: Ordering, mut limits: Limits, context: &'a Context) -> (Self, Vec<Case>) {
        let (target, mut path) = (Target::of(data), Path::new(data, ordering));
        let (sums, cases) = if data.class().is_numeric() {
            let moments = target.moments(path.training_order());
            limits.least_variance *= score::squared_error(&moments) / moments[2];
            (vec![moments[0] / moments[2], moments[2]], path.training_order().to_vec())
        } else {
            (data.class_weights(), parts::merged_by_class(data))
        };
        let (tree, search) = (Tree::new(data, sums), Search::new(data, ordering));
        (Self { tree, data, context, limits, path, search, scratch: Vec::new() }, cases)
    }

    fn weight(&self, node: usize) -> f64 {
        if self.data.class().is_numeric() { self.tree.sums(node)[1] } else { numeric::sum(self.tree.sums(node)) }
    }

    pub fn is_leaf(&mut self, node: usize) -> bool {
        let (sums, weight) = (self.tree.sums(node), self.weight(node));
        if weight < 2.0 * self.limits.least_weight || self.limits.depth.is_some_and(|depth| self.path.depth() >= depth)
        {
            true
        } else if self.data.class().is_numeric() {
            score::squared_error(&Target::of(self.data).moments(self.path.arrival_order())) / weight
                < self.limits.least_variance
        } else {
            sums.iter().fold(false, |is_pure, &class| is_pure | (weight - class < tolerant::EPSILON))
        }
    }

    /// The split of the largest gain among these attributes, if that gain is positive. A node may ask again, with
    /// other attributes.
    pub fn best_split(&mut self, node: usize, cases: &[Case], attributes: &[u32]) -> Result<Option<Split>> {
        self.context.check()?;
        Ok(self.search.best(cases, self.weight(node), attributes, &mut self.path))
    }

    /// Gives the node its children, and calls `grow` with each one's branch, node and cases.
    pub fn split(
        &mut self,
        node: usize,
        split: &Split,
        cases: &mut [Case],
        mut grow: impl FnMut(&mut Self, usize, usize, &mut [Case]) -> Result<()>,
    ) -> Result<()> {
        let first = self.tree.add_children(node, split);
        let mut branches = Branches::deal(&split.test, self.data.columns(), cases, &mut self.scratch);
        branches.set_shares(split.shares.iter().copied());
        self.path.push(split);
        descend(|| {
            (0..branches.count()).try_for_each(|branch| {
                self.path.enter(branch);
                branches.visit(branch, cases, |cases| {
                    self.tree.set_empty(first + branch, cases.is_empty());
                    grow(self, branch, first + branch, cases)
                })
            })
        })?;
        self.path.pop();
        Ok(())
    }
}
