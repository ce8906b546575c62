//! What REPTree and RandomTree share: splits by information gain or variance, compared exactly.
//!
//! Weka lets the last bit choose between equal splits. While weights are whole, sums are exact in any order and
//! nothing is sorted. Where they are not, Weka's order of the rows is worked out on demand, by [`Path`].

mod model;
mod path;
mod sample;
mod score;
mod screen;
mod search;
mod split;
mod tree;

pub use path::Ordering;
pub use split::{Split, Sums};
pub use tree::Tree;

use crate::data::View;
use crate::learner::{Context, Result, descend};
use crate::numeric::{self, tolerant};
use path::Path;
use sample::{Samples, Span};
use score::Target;
use search::Search;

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
    /// Whether no training row reaches it.
    pub is_empty: bool,
    /// Whether its sums and depth alone make it a leaf.
    is_settled: bool,
    depth: usize,
    sample: Span,
}

/// The split above one depth, and the children that it gives.
#[derive(Default)]
struct Level {
    split: Split,
    children: Vec<Node>,
}

/// A tree in the making, and the path from its root to the node at hand.
pub struct Grower<'a> {
    pub tree: Tree<'a>,
    data: &'a View,
    context: &'a Context,
    limits: Limits,
    /// The root is the only branch of the first. Those beyond the node at hand are kept for their buffers.
    levels: Vec<Level>,
    path: Path<'a>,
    /// None where there is nothing to screen, as for a numeric class.
    samples: Option<Samples>,
    search: Search<'a>,
}

impl<'a> Grower<'a> {
    /// Also returns the root. All rows must have a class.
    pub fn new(data: &'a View, ordering: Ordering, mut limits: Limits, context: &'a Context) -> (Self, Node) {
        let (mut path, search) = (Path::new(data, ordering), Search::new(data, ordering));
        let (samples, sample, sums) = if data.class().is_numeric() {
            let moments = Target::of(data).moments(path.training_order());
            limits.least_variance *= score::squared_error(&moments) / moments[2];
            (None, Span::default(), vec![moments[0] / moments[2], moments[2]])
        } else {
            Samples::of(data)
        };
        let levels = vec![Level { split: Split::above_root(sums), children: Vec::new() }];
        let grower = Self { tree: Tree::new(data), data, context, limits, levels, path, samples, search };
        let is_settled = data.is_empty() || grower.is_settled(grower.levels[0].split.sums(0), 0);
        (grower, Node { is_settled, sample, ..Node::default() })
    }

    /// A child inherits its sums from the split, and does not count them again.
    pub fn sums(&self, node: Node) -> Sums<'_> {
        self.levels[node.depth].split.sums(node.branch)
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
            let error = score::squared_error(&Target::of(self.data).moments(self.path.arrival_order()));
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

    /// Gives the node the split that was found last, and calls `grow` with each child.
    pub fn split(&mut self, node: Node, mut grow: impl FnMut(&mut Self, Node) -> Result<()>) -> Result<()> {
        self.add_level(node);
        let Level { split, children } = &self.levels[node.depth + 1];
        let count = children.len();
        self.path.push(split);
        descend(|| (0..count).try_for_each(|branch| grow(self, self.levels[node.depth + 1].children[branch])))?;
        self.path.pop();
        Ok(())
    }

    fn add_level(&mut self, node: Node) {
        let depth = node.depth + 1;
        self.levels.resize_with(self.levels.len().max(depth + 1), Level::default);
        std::mem::swap(&mut self.levels[depth].split, &mut self.search.best);
        let (mut children, split) = (std::mem::take(&mut self.levels[depth].children), &self.levels[depth].split);
        let first = self.tree.add_children(node.id, split);
        children.clear();
        children.extend(split.is_reached.iter().enumerate().map(|(branch, &is_reached)| {
            let is_settled = !is_reached | self.is_settled(split.sums(branch), depth);
            Node { id: first + branch, branch, is_empty: !is_reached, is_settled, depth, sample: Span::default() }
        }));
        if let Some(samples) = self.samples.as_mut().filter(|_| children.iter().any(|child| !child.is_settled)) {
            let column = self.data.columns()[split.test.attribute].codes();
            let codes = self.search.screen.codes(samples.get(node.sample), column, split.test.attribute);
            let wanted = children.iter_mut().filter(|child| !child.is_settled);
            samples.deal(
                node.sample,
                split,
                codes,
                column.levels,
                wanted.map(|child| (child.branch, &mut child.sample)),
            );
        }
        self.levels[depth].children = children;
    }

    /// Makes the node a leaf that answers with its own sums, or with its parent's if it is empty.
    pub fn make_leaf(&mut self, node: Node, parent: Node) {
        let Node { depth, branch, .. } = if node.is_empty { parent } else { node };
        self.tree.set_leaf(node.id, self.levels[depth].split.sums(branch));
    }
}
