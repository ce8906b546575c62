//! What REPTree and RandomTree share: splits by information gain or variance, compared exactly.
//!
//! Weka lets the last bit choose between equal splits. Where sums are exact in any order, its order of the rows plays
//! no part. Where they are not, that order is worked out on demand, along the [`Path`].
//!
//! For a nominal class the [`Screen`] reads a rough copy of a node's rows, its `sample`, and rules out nearly all
//! splits. The [`Search`] has the rest scored with Weka's sums, and the winner goes into the [`Tree`]. A numeric class
//! has its own screen and search, in [`numbers`]. All of them read an attribute's codes from its [`Field`].
//!
//! A random tree [draws](Draws) its attributes, and grows its smallest subtrees as [twigs](Twig).

mod draws;
mod fields;
mod held_out;
mod lanes;
mod members;
mod model;
mod numbers;
mod orders;
mod path;
mod reader;
mod route;
mod sample;
mod score;
mod screen;
mod search;
mod split;
#[cfg(test)]
mod tests;
mod tree;
mod twig;

pub use draws::Draws;
pub use fields::Field;
pub use held_out::HeldOut;
pub use orders::Ordering;
pub use split::{Split, Sums};
pub use tree::Tree;
pub use twig::Twig;

use crate::data::View;
use crate::learner::{Context, Model, Result, descend};
use crate::numeric::tolerant;
use path::Path;
use sample::{Samples, Span};
use screen::Screen;
use search::Search;
use std::cell::Cell;
use std::sync::Arc;

thread_local! {
    /// The last tree's buffers. For a shallow tree on many rows, making them takes a tenth of the time.
    static SPARE: Cell<(Samples, Screen)> = Cell::default();
    static SPARE_PATH: Cell<path::Buffers> = Cell::default();
}

/// When a node is a leaf without a search.
#[derive(Clone, Copy)]
pub struct Limits {
    pub least_weight: f64,
    pub least_variance: f64,
    pub depth: Option<usize>,
}

impl Limits {
    #[inline(always)]
    fn stop(self, weight: f64, depth: usize) -> bool {
        (weight < 2.0 * self.least_weight) | self.depth.is_some_and(|most| depth >= most)
    }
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
    pub depth: usize,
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
    criterion: Criterion,
    /// The split that was found last.
    best: Box<Split>,
}

enum Criterion {
    /// There are no samples if the rows weigh too much to be screened.
    Entropy(Box<Search>, Option<Samples>),
    Variance(Box<numbers::Search>),
}

impl<'a> Grower<'a> {
    /// Also returns the root. All rows must have a class.
    pub fn new(
        data: &'a View,
        fields: &'a [Field],
        ordering: Ordering,
        mut limits: Limits,
        context: &'a Context,
    ) -> (Self, Node) {
        let mut path = Path::new(data, fields, ordering, SPARE_PATH.take());
        let (criterion, sample, sums) = if data.class().is_numeric() {
            let (search, sums, variance) = numbers::Search::new(&mut path);
            limits.least_variance *= variance;
            (Criterion::Variance(Box::new(search)), None, sums)
        } else {
            let (mut samples, screen) = SPARE.take();
            let (sample, sums) = samples.start(data);
            (Criterion::Entropy(Box::new(Search::new(data, ordering, screen)), sample.map(|_| samples)), sample, sums)
        };
        *path.steps[0].split = Split::above_root(sums);
        let (tree, best) = (Tree::new(data), Box::default());
        let grower = Self { tree, data, context, limits, children: Vec::new(), path, criterion, best };
        let is_settled = data.is_empty() || grower.is_settled(grower.path.steps[0].split.sums(0), 0);
        (grower, Node { is_settled, sample: sample.unwrap_or_default(), ..Node::default() })
    }

    /// The sums of the node at hand. A child inherits them from the split, and does not count them again.
    pub fn sums(&mut self, node: Node) -> Sums<'_> {
        self.confirm_sums(node);
        self.path.steps[node.depth].split.sums(node.place)
    }

    #[inline]
    fn confirm_sums(&mut self, node: Node) {
        if let Criterion::Variance(search) = &mut self.criterion {
            search.confirm_mean(&mut self.path, node.place);
        }
    }

    #[inline]
    fn is_settled(&self, sums: Sums, depth: usize) -> bool {
        let (weight, is_pure) = if self.data.class().is_numeric() {
            (sums.values[1], false)
        } else {
            let add =
                |(weight, most): (f64, f64), &class: &f64| (weight + class, if class > most { class } else { most });
            let (weight, most) = sums.values.iter().fold((0.0, f64::MIN), add);
            (weight, weight - most < tolerant::EPSILON)
        };
        is_pure | self.limits.stop(weight, depth)
    }

    /// Grows all of the node's subtree if it is a twig, and returns whether it is.
    #[inline]
    pub fn grow_twig(&mut self, node: Node, twig: &mut Twig, draws: &mut Draws) -> bool {
        let Criterion::Entropy(_, Some(samples)) = &self.criterion else { return false };
        let is_twig = !node.is_settled && twig.load(node, samples.get(node.sample));
        if is_twig {
            self.make_leaf(node);
            twig.grow(&mut self.tree, draws);
        }
        is_twig
    }

    /// Whether the node at hand is to be searched for a split.
    pub fn open(&mut self, node: Node) -> bool {
        if node.is_settled {
            return false;
        }
        self.path.enter(node.place);
        match &mut self.criterion {
            Criterion::Entropy(search, samples) => {
                samples.iter().for_each(|samples| search.start(samples.get(node.sample), node.depth));
                true
            }
            Criterion::Variance(search) => {
                let weight = self.path.steps[node.depth].split.sums(node.place).values[1];
                search.open(&mut self.path, weight, self.limits.least_variance)
            }
        }
    }

    /// The split of the largest gain among these attributes, if that gain is positive. An open node may ask again,
    /// with other attributes.
    pub fn best_split(&mut self, node: Node, attributes: &[u32]) -> Result<Option<&Split>> {
        self.context.check()?;
        let is_found = match &mut self.criterion {
            Criterion::Entropy(search, samples) => {
                let sample = samples.as_ref().map(|samples| samples.get(node.sample));
                search.best(sample, attributes, &mut self.path, &mut self.best)
            }
            Criterion::Variance(search) => search.best(attributes, &mut self.path, &mut self.best),
        };
        Ok(is_found.then_some(&self.best))
    }

    /// Gives the node the split that was found last, and calls `grow` with each child that rows reach. The others
    /// answer as the node does if it was made a leaf before.
    pub fn split(&mut self, node: Node, mut grow: impl FnMut(&mut Self, Node) -> Result<()>) -> Result<()> {
        let waiting = self.children.len();
        self.path.push(&mut self.best);
        self.list_children(node);
        descend(|| (waiting..self.children.len()).try_for_each(|at| grow(self, self.children[at])))?;
        self.children.truncate(waiting);
        self.path.pop();
        Ok(())
    }

    fn list_children(&mut self, node: Node) {
        let (depth, split, waiting) = (node.depth + 1, &self.path.steps[node.depth + 1].split, self.children.len());
        let fork = self.tree.add_test(node.id, split.attribute, split.shape, split.branches.len());
        for (place, (&branch, &share)) in split.branches.iter().zip(&split.shares).enumerate() {
            let id = self.tree.add_child(fork, place, branch, share);
            let (branch, is_settled) = (branch as usize, self.is_settled(split.sums(place), depth));
            self.children.push(Node { id, branch, place, is_settled, depth, sample: Span::default() });
        }
        let children = &mut self.children[waiting..];
        if let Criterion::Entropy(search, Some(samples)) = &mut self.criterion
            && children.iter().any(|child| !child.is_settled)
        {
            let field = &self.path.fields[split.attribute];
            let codes = search.screen.codes(samples.get(node.sample), field, split.attribute);
            let wanted =
                children.iter_mut().filter(|child| !child.is_settled).map(|child| (child.place, &mut child.sample));
            samples.deal(node.sample, split, codes, field.levels, wanted);
        }
    }

    /// Makes the node a leaf that answers with its own sums.
    pub fn make_leaf(&mut self, node: Node) {
        self.confirm_sums(node);
        self.tree.set_leaf(node.id, self.path.steps[node.depth].split.sums(node.place));
    }

    /// `smoothing` is a count that is added to each class in an answer.
    pub fn finish(self, smoothing: f64) -> Arc<dyn Model> {
        if let Criterion::Entropy(search, samples) = self.criterion {
            SPARE.set((samples.unwrap_or_default(), search.screen));
        }
        SPARE_PATH.set(self.path.into_buffers());
        self.tree.finish(smoothing)
    }
}
