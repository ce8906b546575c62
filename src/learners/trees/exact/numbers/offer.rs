//! From one lane of a sweep to a split.

use super::super::path::Member;
use super::super::split::{Split, share_out, shares_equally};
use super::moments::Moments;
use super::sweep::Sweep;
use crate::data::Column;

/// An attribute's best split of a node.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub sweep: &'a Sweep,
    pub lane: usize,
    pub members: &'a [Member],
    pub attribute: usize,
    pub column: &'a Column,
}

impl Offer<'_> {
    /// Writes the split, and returns its gain with the rows that lack the value. `branches` is scratch space.
    #[inline(always)]
    pub fn write(&self, split: &mut Split, branches: &mut Vec<Moments>) -> f64 {
        let (Self { sweep, lane, members, .. }, codes) = (*self, self.column.codes());
        let (code, mut overall) = (|place: u32| members[place as usize].code(codes), sweep.overall(lane));
        branches.clear();
        if self.column.is_numeric() {
            let Some([low, high]) = sweep.cut(lane) else { return f64::MIN };
            split.set_cut(self.attribute, code(low.0), code(high.0));
            branches.extend([low.1, high.1]);
        } else {
            split.set_labels(self.attribute, codes);
            for (place, moments) in sweep.labels(lane) {
                split.branches.push(code(place));
                branches.push(moments);
            }
            if shares_equally(overall.weight, false) {
                (split.branches, *branches) = (0..codes.levels).map(|label| (label, Moments::default())).unzip();
            }
        }
        share_out(branches.iter().map(|branch| branch.weight), false, &mut split.shares);
        let mut gain = sweep.gains[lane];
        if sweep.known[lane] < members.len() {
            for member in sweep.sorted.places(lane).skip(sweep.known[lane]).map(|place| &members[place as usize]) {
                branches.iter_mut().zip(&split.shares).for_each(|(own, &share)| *own = own.with_share(share, member));
                overall = overall.with_share(1.0, member);
            }
            let weighty = branches.iter().filter(|branch| branch.weight > 0.0);
            gain = overall.squared_error() - weighty.fold(0.0, |sum, branch| sum + branch.squared_error());
        }
        split.keys.clear();
        split.keys.extend([0, 1]);
        split.table.clear();
        for &branch in &*branches {
            split.table.extend([if branch.weight > 0.0 { branch } else { overall }.mean(), branch.weight]);
        }
        gain
    }
}
