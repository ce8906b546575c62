//! Growing the twigs of a random tree: subtrees on a few rows that have all their values, and whole weights.
//!
//! Most of a tree's nodes are in them. No sum there depends on the order of the rows and every logarithm is in a table,
//! so they need neither the path nor the screen, which cost more to start than such a node does to search.

mod offer;
mod rows;
mod search;

use super::draws::Draws;
use super::fields::Field;
use super::sample::Sample;
use super::{Limits, Node, Ordering, Tree};
use crate::data::Table;
use crate::numeric::simd::with_simd;
use rows::{Group, Rows, UNITS, weight};
use search::{Choice, Search};

/// A node that is still to be grown.
#[derive(Clone, Copy, Default)]
struct Bud {
    id: u32,
    depth: u32,
    units: u64,
}

pub struct Twig<'a> {
    limits: Limits,
    rows: Rows,
    /// The last is grown next.
    buds: [Bud; UNITS],
    waiting: usize,
    node: Group,
    search: Search<'a>,
}

impl<'a> Twig<'a> {
    pub fn new(table: &Table, fields: &'a [Field], ordering: Ordering, limits: Limits) -> Self {
        let (rows, search) = (Rows::new(table), Search::new(fields, ordering));
        Self { limits, rows, buds: [Bud::default(); UNITS], waiting: 0, node: Group::EMPTY, search }
    }

    /// Takes a node's rows, if they make a twig.
    #[inline]
    pub(super) fn load(&mut self, node: Node, sample: Sample) -> bool {
        let units = (sample.len <= UNITS).then(|| with_simd!(_ => self.rows.load(sample))).flatten();
        self.buds[0] = Bud { id: node.id as u32, depth: node.depth as u32, units: units.unwrap_or(0) };
        units.is_some()
    }

    /// Grows the node that was loaded. That is judged by the sums that it inherited, which may have been rounded: they
    /// must not settle it, and must be its answer so far.
    pub(super) fn grow(&mut self, tree: &mut Tree, draws: &mut Draws) {
        let root = self.buds[0].id;
        self.waiting = 1;
        with_simd!(simd => while self.waiting > 0 {
            self.waiting -= 1;
            let (bud, mut choice) = (self.buds[self.waiting % UNITS], None);
            self.node.set(bud.units, &self.rows);
            if bud.id == root || !self.limits.stop(weight(bud.units) as f64, bud.depth as usize) {
                draws.start();
                while choice.is_none() && let Some(attributes) = draws.more() {
                    choice = self.search.best(simd, &self.node, &self.rows, attributes);
                }
            }
            self.close(bud, bud.id == root, choice, tree);
        })
    }

    /// Makes the node at hand a leaf, or gives it its children. Those that are not pure become buds.
    #[inline(always)]
    fn close(&mut self, bud: Bud, has_answer: bool, choice: Option<Choice>, tree: &mut Tree) {
        let (mut sides, cell) = ([0; 2], |units| (self.rows.first_class(units).0, weight(units) as f64));
        let answer = |tree: &mut Tree| {
            if !has_answer {
                tree.set_cells(bud.id as usize, self.node.classes().map(cell))
            }
        };
        let Some((turn, cut)) = choice else { return answer(tree) };
        let offer = &self.search.offers[turn];
        let (shape, branches, units) = offer.branches(cut, &self.node, &mut sides);
        if branches.len() < shape.branch_count() {
            answer(tree);
        }
        let fork = tree.add_test(bud.id as usize, offer.attribute, shape, branches.len());
        for (place, (&units, &branch)) in units.iter().zip(branches).enumerate().rev() {
            let (own, (class, of_class)) = (weight(units) as f64, self.rows.first_class(units));
            let id = tree.add_child(fork, place, branch as u32, own / weight(bud.units) as f64);
            tree.set_pure_if(of_class == units, id, class, own);
            self.buds[self.waiting % UNITS] = Bud { id: id as u32, depth: bud.depth + 1, units };
            self.waiting += usize::from(of_class != units);
        }
    }
}
