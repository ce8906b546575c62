//! The nodes from the root to the one at hand: their splits, what they tried, and their rows once these are asked for.

use super::orders::{Order, Ordering};
use super::split::{Shape, Split};
use crate::data::{Codes, View};
use crate::numeric::sort::Sorted;
use fearless_simd::f64x2;
use fearless_simd::prelude::*;
use std::ops::Range;

/// From this many rows on, the sides of a cut are counted first, to save memory.
const COUNTED: usize = 1 << 12;

/// A training row, or the fraction of one that reaches a node. A node's members are in training order, and a *place*
/// is a number among them.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Member {
    /// The class as a number.
    pub target: f64,
    pub weight: f64,
    pub row: u32,
    /// Its place in the node that hands down the order: the parent, or the root if each attribute has its own.
    pub origin: u32,
}

impl Member {
    #[inline(always)]
    pub fn target_and_weight<S: Simd>(&self, simd: S) -> f64x2<S> {
        f64x2::load_array(simd, [self.target, self.weight])
    }

    #[inline(always)]
    pub fn code(&self, codes: &Codes) -> u32 {
        codes.of_row[self.row as usize]
    }
}

pub struct Path<'a> {
    pub data: &'a View,
    pub ordering: Ordering,
    /// Steps beyond `depth` are kept for their buffers.
    pub steps: Vec<Step>,
    pub depth: usize,
    /// Where each attribute has an order of its own, each position's rank in it; empty until asked for.
    pub root_ranks: Vec<Vec<u32>>,
    pub sorted: Sorted<1>,
    pub has_numbers: bool,
}

#[derive(Default)]
pub struct Step {
    /// The split that leads here; for the root, one branch with its sums.
    pub split: Box<Split>,
    /// The attributes tried here, in turn.
    pub tried: Vec<u32>,
    pub order: Order,
    /// Whether the weights are known to be whole.
    pub is_whole: bool,
    /// The branch of the split that is being grown.
    branch: usize,
    /// The members of all its branches, and where those of each are. There are no ranges until they are dealt.
    dealt: Vec<Member>,
    ranges: Vec<Range<usize>>,
}

impl<'a> Path<'a> {
    /// `steps` may be any that are no longer needed.
    pub fn new(data: &'a View, ordering: Ordering, mut steps: Vec<Step>) -> Self {
        steps.resize_with(steps.len().max(1), Step::default);
        steps[0].ranges.clear();
        let has_numbers = data.columns().iter().any(|column| column.is_numeric());
        Self { data, ordering, has_numbers, steps, depth: 0, root_ranks: Vec::new(), sorted: Sorted::default() }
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
        step.ranges.clear();
    }

    #[inline]
    pub fn enter(&mut self, branch: usize) {
        let step = &mut self.steps[self.depth];
        step.branch = branch;
        step.tried.clear();
        step.order.forget();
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

    /// Deals the rows down to the node at hand, which is then the last step.
    #[inline]
    pub fn deal(&mut self) -> &Step {
        if self.steps[self.depth].ranges.is_empty() {
            self.deal_anew();
        }
        &self.steps[self.depth]
    }

    fn deal_anew(&mut self) {
        if self.steps[0].ranges.is_empty() {
            let rows = self.data.ids().iter().zip(self.data.weights()).zip(self.data.targets()).zip(0..);
            self.steps[0].dealt =
                rows.map(|(((&row, &weight), target), origin)| Member { target, weight, row, origin }).collect();
            self.steps[0].is_whole = self.data.has_whole_weights();
            self.steps[0].ranges.push(0..self.data.len());
        }
        let known = self.steps[..=self.depth].iter().rposition(|step| !step.ranges.is_empty()).unwrap_or(0);
        let keeps_origin = self.ordering == Ordering::ByAttribute;
        for depth in known..self.depth {
            let [above, step, ..] = &mut self.steps[depth..] else { unreachable!("the node at hand lies deeper") };
            let codes = self.data.columns()[step.split.attribute].codes();
            let members = above.members().iter().zip(0..above.members().len() as u32);
            let members =
                members.map(|(&own, place)| Member { origin: if keeps_origin { own.origin } else { place }, ..own });
            step.is_whole = above.is_whole;
            match step.split.shape {
                Shape::Cut { low, .. } => step.deal_in_two(members, codes, low),
                Shape::Labels(_) => step.deal_by_label(members, codes),
            }
        }
    }
}

impl Step {
    /// The rows must have been dealt.
    #[inline(always)]
    pub fn members(&self) -> &[Member] {
        self.members_of(self.branch)
    }

    #[inline(always)]
    pub fn members_of(&self, branch: usize) -> &[Member] {
        &self.dealt[self.ranges[branch].clone()]
    }

    #[inline(always)]
    fn make_room(&mut self, count: usize) {
        if self.dealt.len() < count {
            self.dealt.resize(count, Member::default());
        }
    }

    /// Writes each member to both sides and keeps it on one, so that there is no branch to mispredict.
    #[inline(always)]
    fn deal_in_two(&mut self, members: impl ExactSizeIterator<Item = Member> + Clone, codes: &Codes, rank: u32) {
        let takes = |side: bool| {
            let codes_here = members.clone().map(|member| member.code(codes));
            1 + codes_here.filter(|&code| (code == codes.levels) | ((code > rank) == side)).count()
        };
        let rooms = if members.len() < COUNTED { [members.len(); 2] } else { [false, true].map(takes) };
        self.make_room(rooms[0] + rooms[1]);
        let (dealt, mut ends) = (&mut self.dealt[..], [0, rooms[0]]);
        for member in members {
            let code = member.code(codes);
            if code < codes.levels {
                (dealt[ends[0]], dealt[ends[1]]) = (member, member);
                ends = [ends[0] + usize::from(code <= rank), ends[1] + usize::from(code > rank)];
            } else {
                self.is_whole = false;
                for (side, share) in [0, 1].map(|side| (side, self.split.shares[side])) {
                    dealt[ends[side]] = Member { weight: share * member.weight, ..member };
                    ends[side] += usize::from(share > 0.0);
                }
            }
        }
        self.ranges.extend([0..ends[0], rooms[0]..ends[1]]);
    }

    #[inline(always)]
    fn deal_by_label(&mut self, members: impl Iterator<Item = Member> + Clone, codes: &Codes) {
        let missing = codes.levels as usize;
        self.ranges.resize(missing + 1, 0..0);
        members.clone().for_each(|member| self.ranges[member.code(codes) as usize].end += 1);
        let (shared, mut top) = (self.ranges[missing].end, 0);
        for &branch in &self.split.branches {
            top += shared + std::mem::replace(&mut self.ranges[branch as usize], top..top).end;
        }
        self.is_whole &= shared == 0;
        self.make_room(top);
        let (dealt, ranges) = (&mut self.dealt[..], &mut self.ranges[..missing]);
        for member in members {
            if let Some(range) = ranges.get_mut(member.code(codes) as usize) {
                (dealt[range.end], range.end) = (member, range.end + 1);
                continue;
            }
            for (&branch, &share) in self.split.branches.iter().zip(&self.split.shares) {
                let range = &mut ranges[branch as usize];
                dealt[range.end] = Member { weight: share * member.weight, ..member };
                range.end += usize::from(share > 0.0);
            }
        }
    }
}
