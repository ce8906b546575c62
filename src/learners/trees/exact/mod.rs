//! What REPTree and RandomTree share: splits by information gain or variance, compared exactly.
//!
//! Weka lets the last bit choose between equal splits. While weights are whole, sums are exact in any order and
//! nothing is sorted. Where they are not, Weka's order of the rows is worked out on demand, by [`Path`].
//!
//! At each node the [`Screen`] reads a rough copy of the rows, its `sample`, and rules out nearly all splits. The
//! [`Search`] has the rest scored with Weka's sums, and the winner goes into the [`Tree`].

mod lanes;
mod model;
mod path;
mod sample;
mod score;
mod screen;
mod search;
mod split;
mod target;
#[cfg(test)]
mod tests;
mod tree;

pub use path::Ordering;
pub use split::{Split, Sums};
pub use tree::Tree;

use crate::data::View;
use crate::learner::{Context, Model, Result, descend};
use crate::numeric::{self, tolerant};
use path::Path;
use sample::{Samples, Span};
use screen::Screen;
use search::Search;
use std::cell::Cell;
use std::sync::Arc;
use target::{Target, squared_error};

thread_local! {
    /// The last tree's buffers. For a shallow tree on many rows, making them takes a tenth of the time.
    static SPARE: Cell<(Samples, Screen)> = Cell::default();
}

/// When a node is a leaf without a search.
#[derive(Clone, Copy)]
pub struct Limits {
    pub least_weight: f64,
    pub least_variance: f64,
    pub depth: Option<usize>,
}

/// A node on the path from the root, or one of its children.
#[derive(Clone, Copy, Default)]
pub struct Node {
    /// Its number in the [`Tree`].
    pub id: usize,
    pub branch: usize,
    /// Its place among the branches that rows take.
    place: usize,
    /// Whether its sums and depth alone make it a leaf.
    is_settled: bool,
    depth: usize,
    sample: Span,
}

/// A tree in the making, and the path from its root to the node at hand.
pub struct Grower<'a> {
    pub tree: Tree<'a>,
    data: &'a View,
    context: &'a Context,
    limits: Limits,
    /// The children of the nodes on the path.
    children: Vec<Node>,
    path: Path<'a>,
    /// None where there is nothing to screen, as for a numeric class.
    samples: Option<Samples>,
    search: Search<'a>,
}

impl<'a> Grower<'a> {
    /// Also returns the root. All rows must have a class.
    pub fn new(data: &'a View, ordering: Ordering, mut limits: Limits, context: &'a Context) -> (Self, Node) {
        let (mut samples, screen) = SPARE.take();
        let (mut path, search) = (Path::new(data, ordering), Search::new(data, ordering, screen));
        let (sample, sums) = if data.class().is_numeric() {
            let moments = Target::of(data).moments(path.training_order());
            limits.least_variance *= squared_error(&moments) / moments[2];
            (None, vec![moments[0] / moments[2], moments[2]])
        } else {
            samples.start(data)
        };
        let (samples, sample) = (sample.map(|_| samples), sample.unwrap_or_default());
        path.set_root_sums(sums);
        let grower = Self { tree: Tree::new(data), data, context, limits, children: Vec::new(), path, samples, search };
        let is_settled = data.is_empty() || grower.is_settled(grower.path.split(0).sums(0), 0);
        (grower, Node { is_settled, sample, ..Node::default() })
    }

    /// A child inherits its sums from the split, and does not count them again.
    pub fn sums(&self, node: Node) -> Sums<'_> {
        self.path.split(node.depth).sums(node.place)
    }

    #[inline]
    fn is_settled(&self, sums: Sums, depth: usize) -> bool {
        let (weight, is_pure) = if self.data.class().is_numeric() {
            (sums.values[1], false)
        } else {
            let weight = numeric::sum(sums.values);
            (weight, sums.values.iter().fold(false, |is_pure, &class| is_pure | (weight - class < tolerant::EPSILON)))
        };
        is_pure | (weight < 2.0 * self.limits.least_weight) | self.limits.depth.is_some_and(|most| depth >= most)
    }

    /// Whether the node at hand is to be searched for a split.
    pub fn open(&mut self, node: Node) -> bool {
        if node.is_settled {
            return false;
        }
        self.path.enter(node.branch);
        if self.data.class().is_numeric() {
            let error = squared_error(&Target::of(self.data).moments(self.path.arrival_order()));
            if error / self.sums(node).values[1] < self.limits.least_variance {
                return false;
            }
        }
        if let Some(samples) = &self.samples {
            self.search.start(samples.get(node.sample), node.depth);
        }
        true
    }

    /// The split of the largest gain among these attributes, if that gain is positive. An open node may ask again,
    /// with other attributes.
    pub fn best_split(&mut self, node: Node, attributes: &[u32]) -> Result<Option<&Split>> {
        self.context.check()?;
        let sample = self.samples.as_ref().map(|samples| samples.get(node.sample));
        Ok(self.search.best(sample, attributes, &mut self.path))
    }

    /// Gives the node the split that was found last, and calls `grow` with each child that rows reach. The others
    /// answer as the node does if it was made a leaf before. Returns the first branch's number in the tree.
    pub fn split(&mut self, node: Node, mut grow: impl FnMut(&mut Self, Node) -> Result<()>) -> Result<usize> {
        let (first, waiting) = (self.tree.add_children(node.id, &self.search.best), self.children.len());
        self.path.push(&mut self.search.best);
        self.list_children(node, first);
        descend(|| (waiting..self.children.len()).try_for_each(|at| grow(self, self.children[at])))?;
        self.children.truncate(waiting);
        self.path.pop();
        Ok(first)
    }

    fn list_children(&mut self, node: Node, first: usize) {
        let (depth, split, waiting) = (node.depth + 1, self.path.split(node.depth + 1), self.children.len());
        for (place, &branch) in split.branches.iter().enumerate() {
            let (branch, is_settled) = (branch as usize, self.is_settled(split.sums(place), depth));
            self.children.push(Node { id: first + branch, branch, place, is_settled, depth, sample: Span::default() });
        }
        let children = &mut self.children[waiting..];
        if let Some(samples) = self.samples.as_mut().filter(|_| children.iter().any(|child| !child.is_settled)) {
            let column = &self.data.columns()[split.test.attribute];
            let codes = self.search.screen.codes(samples.get(node.sample), column, split.test.attribute);
            let wanted =
                children.iter_mut().filter(|child| !child.is_settled).map(|child| (child.place, &mut child.sample));
            samples.deal(node.sample, split, codes, column.codes().levels, wanted);
        }
    }

    /// Makes the node a leaf that answers with its own sums.
    pub fn make_leaf(&mut self, node: Node) {
        self.tree.set_leaf(node.id, self.path.split(node.depth).sums(node.place));
    }

    /// `smoothing` is a count that is added to each class in an answer.
    pub fn finish(self, smoothing: f64) -> Arc<dyn Model> {
        SPARE.set((self.samples.unwrap_or_default(), self.search.screen));
        self.tree.finish(smoothing)
    }
}
