//! RandomTree: an unpruned tree that tries a few randomly drawn attributes at each node (Breiman 2001, *Random
//! forests*).

use super::exact::{Draws, Field, Grower, Limits, Node, Ordering, Twig};
use crate::data::View;
use crate::learner::{Capabilities, Context, Learner, Model, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric;
use crate::options::{Entry, Options};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.trees.RandomTree",
    summary: "An unpruned tree that tries a few random attributes at each node.",
    revision: 2,
    configure: |options| Arc::new(RandomTree::new(options)),
};

#[derive(Clone, Copy)]
pub struct RandomTree {
    attributes: i32,
    limits: Limits,
    first_drawn_wins: bool,
    pub seed: i64,
}

impl RandomTree {
    pub fn new(options: &mut Options) -> Self {
        let attributes = options.number("-K", 0, .., "attributes to try at each node; below 1, log2 of all plus 1");
        let limits = Limits {
            least_weight: options.number("-M", 1.0, 0.0.., "a node of less than twice this weight is a leaf"),
            least_variance: options.number("-V", 0.001, 0.0.., "a node with less of the class's variance is a leaf"),
            depth: usize::try_from(options.number("-depth", 0, .., "greatest depth; 0 for any"))
                .ok()
                .filter(|&depth| depth > 0),
        };
        let first_drawn_wins = options.switch("-B", "equal gains go to the attribute drawn first");
        Self { attributes, limits, first_drawn_wins, seed: options.seed("-S", 1) }
    }
}

impl Learner for RandomTree {
    fn capabilities(&self) -> Capabilities {
        Capabilities::EITHER_CLASS
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let (data, count) = (data.labelled(), data.columns().len());
        if count == 0 {
            return Ok(Arc::new(Prior::of(&data)));
        }
        let tries =
            if self.attributes < 1 { numeric::log2(count as f64) as usize + 1 } else { self.attributes as usize };
        let mut draws = Draws::new(data.data_seeded(self.seed), count, tries);
        let ordering = Ordering::Shared { first_tried_wins: self.first_drawn_wins };
        let fields = Field::all_of(data.rows().table());
        let (mut grower, root) = Grower::new(&data, &fields, ordering, self.limits, context);
        grow(&mut grower, &mut Twig::new(data.rows().table(), &fields, ordering, self.limits), &mut draws, root)?;
        Ok(grower.finish(0.0))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..*self }))
    }
}

fn grow(grower: &mut Grower, twig: &mut Twig, draws: &mut Draws, node: Node) -> Result<()> {
    if grower.grow_twig(node, twig, draws) {
        return Ok(());
    }
    if grower.open(node) {
        draws.start();
        while let Some(attributes) = draws.more() {
            if let Some(split) = grower.best_split(node, attributes)? {
                if split.has_empty_branch() {
                    grower.make_leaf(node);
                }
                return grower.split(node, |grower, child| grow(grower, twig, draws, child));
            }
        }
    }
    grower.make_leaf(node);
    Ok(())
}
