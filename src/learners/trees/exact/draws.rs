//! The attributes that a random tree tries at each node.

use crate::numeric::Random;

pub struct Draws {
    random: Random,
    /// All attributes. Each draw reorders them, and the whole tree shares that order.
    pool: Vec<u32>,
    tries: usize,
    /// How many the node at hand has not drawn.
    left: usize,
    drawn: Vec<u32>,
}

impl Draws {
    pub fn new(random: Random, attributes: usize, tries: usize) -> Self {
        let drawn = vec![0; tries.min(attributes)];
        Self { random, pool: (0..attributes as u32).collect(), tries: drawn.len(), left: 0, drawn }
    }

    /// Moves to another node.
    #[inline(always)]
    pub fn start(&mut self) {
        self.left = self.pool.len();
    }

    /// The node's first attributes. If none of these gains anything, more are drawn one at a time.
    #[inline(always)]
    pub fn more(&mut self) -> Option<&[u32]> {
        let count = if self.left == self.pool.len() { self.tries } else { self.left.min(1) };
        let (pool, mut left, mut random) = (&mut self.pool[..], self.left, self.random.clone());
        for drawn in &mut self.drawn[..count] {
            let place = random.below(left);
            (*drawn, left) = (pool[place], left - 1);
            pool.swap(place, left);
        }
        (self.left, self.random) = (left, random);
        (count > 0).then(|| &self.drawn[..count])
    }
}
