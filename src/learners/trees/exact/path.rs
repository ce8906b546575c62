//! The nodes from the root to the one at hand: their splits, what they tried, and their rows once these are asked for.

use super::fields::Field;
use super::members::Members;
use super::orders::{Order, Ordering};
use super::route::Route;
use super::split::Split;
use crate::data::View;
use crate::numeric::sort::Sorter;

/// Depths this far apart take turns with one slot, but for every multiple of it. So a tree that is one long chain holds
/// the rows of few depths, and deals the others again if it comes back to them.
const SHARED_SLOTS: usize = if cfg!(test) { 4 } else { 128 };

pub struct Path<'a> {
    pub data: &'a View,
    pub fields: &'a [Field],
    pub ordering: Ordering,
    pub depth: usize,
    /// Steps beyond `depth` are kept for their buffers.
    pub steps: Vec<Step>,
    pub slots: Vec<Slot>,
    pub sorter: Sorter,
    /// Where each attribute has an order of its own, each position's rank in it; empty until asked for.
    pub root_ranks: Vec<Vec<u32>>,
    pub has_numbers: bool,
}

/// What a path leaves to the next.
pub type Buffers = (Vec<Step>, Vec<Slot>, Sorter);

#[derive(Default)]
pub struct Step {
    /// The split that leads here; for the root, one branch with its sums.
    pub split: Box<Split>,
    /// The place of the branch that is being grown.
    place: Option<usize>,
    /// The attributes tried here, in turn.
    pub tried: Vec<u32>,
}

/// Holds the rows of one of the nodes on the path, and their order.
#[derive(Default)]
pub struct Slot {
    depth: Option<usize>,
    pub members: Members,
    pub order: Order,
}

#[inline(always)]
pub fn slot_of(depth: usize) -> usize {
    let shares = depth == 0 || !depth.is_multiple_of(SHARED_SLOTS);
    if shares { depth % SHARED_SLOTS } else { SHARED_SLOTS + depth / SHARED_SLOTS }
}

impl<'a> Path<'a> {
    pub fn new(data: &'a View, fields: &'a [Field], ordering: Ordering, (mut steps, slots, sorter): Buffers) -> Self {
        steps.resize_with(steps.len().max(1), Step::default);
        steps[0].place = None;
        let has_numbers = fields.iter().any(|field| !field.is_nominal);
        let mut path =
            Self { data, fields, ordering, has_numbers, steps, slots, sorter, depth: 0, root_ranks: Vec::new() };
        path.enter(0);
        path
    }

    pub fn into_buffers(self) -> Buffers {
        (self.steps, self.slots, self.sorter)
    }

    /// Goes below the node at hand, and exchanges its split for one that is no longer needed.
    #[inline]
    pub fn push(&mut self, split: &mut Box<Split>) {
        self.depth += 1;
        if self.steps.len() == self.depth {
            self.steps.push(Step::default());
        }
        let step = &mut self.steps[self.depth];
        std::mem::swap(&mut step.split, split);
        step.place = None;
    }

    /// Makes the branch at this place of the last split the node at hand, unless it is.
    #[inline]
    pub fn enter(&mut self, place: usize) {
        let step = &mut self.steps[self.depth];
        if step.place.replace(place) != Some(place) {
            step.tried.clear();
            if let Some(slot) = self.slots.get_mut(slot_of(self.depth)) {
                slot.depth = None;
            }
        }
    }

    #[inline]
    pub fn pop(&mut self) {
        self.depth -= 1;
    }

    /// Notes that the node tries these attributes, and returns the first one's turn.
    #[inline]
    pub fn try_attributes(&mut self, attributes: &[u32]) -> usize {
        let tried = &mut self.steps[self.depth].tried;
        attributes.iter().for_each(|&attribute| tried.push(attribute));
        tried.len() - attributes.len()
    }

    /// The rows of the node at hand.
    #[inline]
    pub fn members(&mut self) -> &mut Members {
        &mut self.deal(self.depth).members
    }

    /// Deals the rows down to a node on the path.
    #[inline]
    pub fn deal(&mut self, depth: usize) -> &mut Slot {
        if !self.is_dealt(depth) {
            self.deal_anew(depth);
        }
        &mut self.slots[slot_of(depth)]
    }

    #[inline(always)]
    fn is_dealt(&self, depth: usize) -> bool {
        self.slots.get(slot_of(depth)).is_some_and(|slot| slot.depth == Some(depth))
    }

    fn deal_anew(&mut self, last: usize) {
        let first = (0..last).rfind(|&depth| self.is_dealt(depth)).map_or(0, |dealt| dealt + 1);
        for depth in first..=last {
            if self.slots.len() <= slot_of(depth) {
                self.slots.resize_with(slot_of(depth) + 1, Slot::default);
            }
            if depth == 0 {
                self.slots[0].members.set_all(self.data);
            } else {
                let ([above, own], Step { split, place, .. }) = (pair(&mut self.slots, depth), &self.steps[depth]);
                let (field, keeps_origins) = (&self.fields[split.attribute], self.ordering == Ordering::ByAttribute);
                let route = Route::new(split, place.expect("it was entered"), field.levels);
                above.members.look_up(split.attribute, field);
                own.members.deal(&mut above.members, route, split.branches.len(), keeps_origins);
            }
            let slot = &mut self.slots[slot_of(depth)];
            slot.depth = Some(depth);
            slot.order.forget();
        }
    }
}

/// The slots of a node's parent and of the node.
#[inline(always)]
pub fn pair(slots: &mut [Slot], depth: usize) -> [&mut Slot; 2] {
    slots.get_disjoint_mut([slot_of(depth - 1), slot_of(depth)]).expect("neighbours do not share a slot")
}
