//! Weka's order of a node's rows, worked out only when a last bit may depend on it.
//!
//! The order of tied rows depends on every sort before. But a sort with no ties has one outcome, whatever came before,
//! so only those after the last such sort are replayed.

use super::path::{Path, Step};
use crate::data::{Column, Groups};
use crate::numeric::cache::warm;
use crate::numeric::simd::with_simd;
use crate::numeric::sort::{self, Sorted};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Ordering {
    /// Each attribute has an order of its own, made at the root and only filtered below it.
    ByAttribute,
    /// There is one order, which every numeric attribute tried sorts again. Equal gains go to the attribute tried
    /// first if `first_tried_wins`, and otherwise to the one declared first.
    Shared { first_tried_wins: bool },
}

impl Ordering {
    /// Among equal gains, the least of these wins.
    #[inline]
    pub fn precedence(self, turn: usize, attribute: usize) -> usize {
        if self == (Self::Shared { first_tried_wins: false }) { attribute } else { turn }
    }
}

/// What is known of a node's order.
#[derive(Default)]
pub struct Order {
    /// How many of the attributes tried have had their turn at sorting `places`, if these are known at all.
    turns: Option<usize>,
    places: Vec<u32>,
    /// Each place's rank in the order that the children inherit; empty until one asks.
    ranks: Vec<u32>,
}

impl Order {
    #[inline]
    pub fn forget(&mut self) {
        self.turns = None;
        self.ranks.clear();
    }

    fn set(&mut self, turns: usize, places: impl Iterator<Item = u32>) {
        self.turns = Some(turns);
        self.places.clear();
        self.places.extend(places);
    }
}

impl Path<'_> {
    /// Whether the nominal attribute of this turn meets the node's known rows, and the others, in training order.
    #[inline]
    pub fn is_unsorted(&self, turn: usize) -> bool {
        self.is_always_unsorted() || self.last_sort(self.depth, turn).is_none()
    }

    /// Whether that holds for any node and turn.
    #[inline]
    pub fn is_always_unsorted(&self) -> bool {
        self.ordering == Ordering::ByAttribute || !self.has_numbers
    }

    /// The last step, and its places in the order in which the node's own moments are summed.
    pub fn arrival_order(&mut self) -> (&Step, &[u32]) {
        self.deal();
        match self.ordering {
            Ordering::ByAttribute => self.own_order(self.depth, 0),
            Ordering::Shared { .. } => self.shared_order(self.depth, 0),
        }
        (&self.steps[self.depth], &self.steps[self.depth].order.places)
    }

    /// A step, and its places in the order in which the attribute of this turn is scored.
    pub fn order(&mut self, depth: usize, turn: usize) -> (&Step, &[u32]) {
        self.deal();
        match self.ordering {
            Ordering::ByAttribute => self.own_order(depth, self.steps[depth].tried[turn] as usize),
            Ordering::Shared { .. } => self.shared_order(depth, turn + 1),
        }
        (&self.steps[depth], &self.steps[depth].order.places)
    }

    fn own_order(&mut self, depth: usize, attribute: usize) {
        self.root_ranks.resize(self.data.columns().len(), Vec::new());
        let (ranks, column, rows) = (&mut self.root_ranks[attribute], &self.data.columns()[attribute], self.data.ids());
        if ranks.is_empty() {
            let mut positions = self.data.positions();
            match column.is_numeric() {
                true => sort::unstable_by_code(&mut positions, |at| column.codes().of_row[rows[at as usize] as usize]),
                false => {
                    let is_missing =
                        |at: u32| u32::from(column.codes().of_row[rows[at as usize] as usize] == column.codes().levels);
                    positions = Groups::new(0..rows.len() as u32, 2, is_missing).items().to_vec();
                }
            }
            invert(&positions, ranks);
        }
        self.steps[depth].inherit(ranks, &mut self.sorted);
    }

    /// Brings a step's order to what it is after so many turns.
    fn shared_order(&mut self, depth: usize, turns: usize) {
        let turns_at = |path: &Self, at: usize| if at == depth { turns } else { path.steps[at].tried.len() };
        let mut start = depth;
        while !self.find_start(start, turns_at(self, start)) {
            start -= 1;
        }
        for at in start..=depth {
            let turns = turns_at(self, at);
            if let ([.., above], [step, ..]) = self.steps.split_at_mut(at)
                && at > start
            {
                if above.order.ranks.is_empty() {
                    invert(&above.order.places, &mut above.order.ranks);
                }
                step.inherit(&above.order.ranks, &mut self.sorted);
            }
            self.steps[at].replay(turns, self.data.columns());
        }
    }

    /// Looks for an order to replay a step's sorts from, and returns false if that takes the parent's.
    fn find_start(&mut self, depth: usize, turns: usize) -> bool {
        let (step, columns) = (&mut self.steps[depth], self.data.columns());
        let known = step.order.turns.filter(|&known| known <= turns);
        for turn in (known.unwrap_or(0)..turns).rev() {
            let column = &columns[step.tried[turn] as usize];
            if column.is_numeric() && step.sort_if_distinct(column, &mut self.sorted) {
                step.order.set(turn + 1, self.sorted.places(0));
                return true;
            }
        }
        if known.is_some() {
            return true;
        }
        // Ties in the last sort above do not count unless both rows came here.
        let (column, step) = (self.last_sort(depth, 0).map(|attribute| &columns[attribute]), &mut self.steps[depth]);
        match column {
            None => step.order.set(0, 0..step.members().len() as u32),
            Some(column) if step.sort_if_distinct(column, &mut self.sorted) => step.order.set(0, self.sorted.places(0)),
            Some(_) => return false,
        }
        true
    }

    /// The last numeric attribute that was tried before this turn, here or above.
    fn last_sort(&self, depth: usize, turn: usize) -> Option<usize> {
        let tried = self.steps[..depth].iter().flat_map(|step| &step.tried).chain(&self.steps[depth].tried[..turn]);
        tried.map(|&attribute| attribute as usize).rfind(|&attribute| self.data.columns()[attribute].is_numeric())
    }
}

impl Step {
    fn inherit(&mut self, ranks: &[u32], sorted: &mut Sorted<1>) {
        let members = self.members();
        let rank = |place: usize| [ranks[members[place].origin as usize]];
        with_simd!(simd => sorted.sort(simd, members.len(), ranks.len() as u32, rank));
        self.order.set(0, sorted.places(0));
    }

    /// Does not try where several ties are to be expected.
    fn sort_if_distinct(&self, column: &Column, sorted: &mut Sorted<1>) -> bool {
        let (members, codes) = (self.members(), column.codes());
        let (count, levels, rows) = (members.len() as f32, codes.levels as f32 + 1.0, codes.of_row.len() as f32);
        count * (count - 1.0) * (rows - levels) <= 3.0 * levels * rows
            && with_simd!(simd => {
                sorted.sort(simd, members.len(), codes.levels, |place| [members[place].code(codes)]);
                !sorted.has_ties(0)
            })
    }

    fn replay(&mut self, turns: usize, columns: &[Arc<Column>]) {
        let done = self.order.turns.replace(turns).unwrap_or(0);
        if done == turns {
            return;
        }
        let rows: Vec<u32> = self.members().iter().map(|member| member.row).collect();
        let sorting = self.tried[done..turns].iter().map(|&attribute| &columns[attribute as usize]);
        for codes in sorting.filter(|column| column.is_numeric()).map(|column| &column.codes().of_row[..]) {
            if rows.len() > codes.len() / 8 {
                warm(codes);
            }
            sort::unstable_by_code(&mut self.order.places, |place| codes[rows[place as usize] as usize]);
        }
    }
}

fn invert(places: &[u32], ranks: &mut Vec<u32>) {
    ranks.resize(places.len(), 0);
    places.iter().zip(0..).for_each(|(&place, rank)| ranks[place as usize] = rank);
}
