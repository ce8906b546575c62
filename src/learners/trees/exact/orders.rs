//! Weka's order of a node's rows, worked out only when a last bit may depend on it.
//!
//! The order of tied rows depends on every sort before. But a sort with no ties has one outcome, whatever came before,
//! so only those after the last such sort are replayed.

use super::fields::Field;
use super::members::Members;
use super::path::{Path, Slot, pair, slot_of};
use crate::data::Groups;
use crate::numeric::sort::Sorter;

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
    spare: Vec<u32>,
    /// Each place's rank in the order that the children inherit; empty until one asks.
    ranks: Vec<u32>,
}

impl Order {
    #[inline]
    pub fn forget(&mut self) {
        self.turns = None;
        self.ranks.clear();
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

    /// The node's rows, and their places in the order in which its own moments are summed.
    pub fn arrival_order(&mut self) -> (&Members, &[u32]) {
        match self.ordering {
            Ordering::ByAttribute => self.own_order(self.depth, 0),
            Ordering::Shared { .. } => self.shared_order(self.depth, 0),
        }
        self.slots[slot_of(self.depth)].in_order()
    }

    /// A node's rows, and their places in the order in which the attribute of this turn is scored.
    #[inline]
    pub fn order(&mut self, depth: usize, turn: usize) -> (&Members, &[u32]) {
        match self.ordering {
            Ordering::ByAttribute => self.own_order(depth, self.steps[depth].tried[turn] as usize),
            Ordering::Shared { .. } => self.shared_order(depth, turn + 1),
        }
        self.slots[slot_of(depth)].in_order()
    }

    fn own_order(&mut self, depth: usize, attribute: usize) {
        self.deal(depth);
        self.root_ranks.resize(self.fields.len(), Vec::new());
        let (ranks, field, rows) = (&mut self.root_ranks[attribute], &self.fields[attribute], self.data.ids());
        if ranks.is_empty() {
            let (mut positions, code) = (self.data.positions(), field.coder());
            match field.is_nominal {
                false => self.sorter.unstable_by_code(&mut positions, move |at| code(rows[at as usize])),
                true => {
                    let is_missing = |at: u32| u32::from(code(rows[at as usize]) == field.levels);
                    positions = Groups::new(0..rows.len() as u32, 2, is_missing).items().to_vec();
                }
            }
            invert(&positions, ranks);
        }
        self.slots[slot_of(depth)].inherit(ranks, &mut self.sorter);
    }

    /// Brings a node's order to what it is after so many turns.
    fn shared_order(&mut self, depth: usize, turns: usize) {
        let (mut at, mut is_known) = (depth, self.find_start(depth, turns));
        while !is_known {
            at -= 1;
            is_known = !self.deal(at).order.ranks.is_empty() || self.find_start(at, self.steps[at].tried.len());
        }
        for above in at..depth {
            if self.slots[slot_of(above)].order.ranks.is_empty() {
                self.replay(above, self.steps[above].tried.len());
                let Order { places, ranks, .. } = &mut self.slots[slot_of(above)].order;
                invert(places, ranks);
            }
            self.deal(above + 1);
            let [above, own] = pair(&mut self.slots, above + 1);
            own.inherit(&above.order.ranks, &mut self.sorter);
        }
        self.replay(depth, turns);
    }

    /// Looks for an order to replay a node's sorts from, and returns false if that takes the parent's.
    fn find_start(&mut self, depth: usize, turns: usize) -> bool {
        let known = self.deal(depth).order.turns.filter(|&known| known <= turns);
        let (slot, fields) = (&mut self.slots[slot_of(depth)], self.fields);
        for turn in (known.unwrap_or(0)..turns).rev() {
            let field = &fields[self.steps[depth].tried[turn] as usize];
            if !field.is_nominal && slot.sort_if_distinct(field, turn + 1, &mut self.sorter) {
                return true;
            }
        }
        if known.is_some() {
            return true;
        }
        // Ties in the last sort above do not count unless both rows came here.
        let (last_sort, slot) = (self.last_sort(depth, 0), &mut self.slots[slot_of(depth)]);
        if let Some(attribute) = last_sort {
            return slot.sort_if_distinct(&fields[attribute], 0, &mut self.sorter);
        }
        slot.order.turns = Some(0);
        slot.order.places.clear();
        slot.order.places.extend(0..slot.members.len as u32);
        true
    }

    fn replay(&mut self, depth: usize, turns: usize) {
        let Slot { members, order, .. } = &mut self.slots[slot_of(depth)];
        let done = order.turns.replace(turns).unwrap_or(0);
        let tried = self.steps[depth].tried[done..turns].iter().map(|&at| &self.fields[at as usize]);
        for field in tried.filter(|field| !field.is_nominal) {
            self.sorter.unstable_by_code(&mut order.places, members.coder(field));
        }
    }

    /// The last numeric attribute that was tried before this turn, here or above.
    fn last_sort(&self, depth: usize, turn: usize) -> Option<usize> {
        let tried = self.steps[..depth].iter().flat_map(|step| &step.tried).chain(&self.steps[depth].tried[..turn]);
        tried.map(|&attribute| attribute as usize).rfind(|&attribute| !self.fields[attribute].is_nominal)
    }
}

impl Slot {
    #[inline(always)]
    fn in_order(&self) -> (&Members, &[u32]) {
        (&self.members, &self.order.places)
    }

    fn inherit(&mut self, ranks: &[u32], sorter: &mut Sorter) {
        let origins = &self.members.origins[..self.members.len];
        let rank = |place: u32| ranks[origins[place as usize] as usize];
        sorter.by_distinct_code(origins.len(), ranks.len(), rank, &mut self.order.places);
        self.order.turns = Some(0);
    }

    /// If no rows tie in the column, makes their order by it the one after so many turns. Does not try where several
    /// ties are to be expected.
    #[inline]
    fn sort_if_distinct(&mut self, field: &Field, turns: usize, sorter: &mut Sorter) -> bool {
        let Self { members, order, .. } = self;
        let (count, levels, rows) = (members.len as f32, field.levels as f32 + 1.0, field.row_count() as f32);
        let code = members.coder(field);
        let is_distinct = count * (count - 1.0) * (rows - levels) <= 3.0 * levels * rows
            && sorter.by_distinct_code(members.len, field.levels as usize + 1, code, &mut order.spare);
        if is_distinct {
            std::mem::swap(&mut order.places, &mut order.spare);
            order.turns = Some(turns);
        }
        is_distinct
    }
}

fn invert(places: &[u32], ranks: &mut Vec<u32>) {
    ranks.resize(places.len(), 0);
    places.iter().zip(0..).for_each(|(&place, rank)| ranks[place as usize] = rank);
}
