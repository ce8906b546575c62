//! A test with the sums of its branches.

use crate::data::Codes;
use crate::numeric::{self, tolerant};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A branch for each of this many labels.
    Labels(u32),
    /// A cut between two codes that are neighbours at the node.
    Cut { low: u32, high: u32 },
}

impl Shape {
    #[inline]
    pub fn branch_count(self) -> usize {
        if let Self::Labels(count) = self { count as usize } else { 2 }
    }
}

pub struct Split {
    pub attribute: usize,
    pub shape: Shape,
    /// The branches that any row takes, in ascending order. The shares and the table leave out the others.
    pub branches: Vec<u32>,
    /// Each branch's part of the rows that lack the value.
    pub shares: Vec<f64>,
    /// What the table's columns stand for; see [`Sums`].
    pub keys: Vec<u32>,
    /// Each branch's sums, with its share of the rows that lack the value.
    pub table: Vec<f64>,
    /// The attribute's turn, if the means in the table may still differ from Weka's in their last bits.
    pub(super) rough_turn: Option<usize>,
}

/// The weights of the classes in `keys`, which ascend; the others have none. For a numeric class, the mean and the
/// weight have the keys 0 and 1.
#[derive(Clone, Copy)]
pub struct Sums<'a> {
    pub keys: &'a [u32],
    pub values: &'a [f64],
}

impl Default for Split {
    fn default() -> Self {
        Self::above_root(Vec::new())
    }
}

impl Split {
    /// One branch, with a sum for every key.
    pub(super) fn above_root(table: Vec<f64>) -> Self {
        let (shape, keys) = (Shape::Labels(1), (0..table.len() as u32).collect());
        Self { attribute: 0, shape, branches: Vec::new(), shares: Vec::new(), keys, table, rough_turn: None }
    }

    /// The sums of `branches[at]`.
    #[inline]
    pub fn sums(&self, at: usize) -> Sums<'_> {
        Sums { keys: &self.keys, values: &self.table[at * self.keys.len()..][..self.keys.len()] }
    }

    #[inline]
    pub fn has_empty_branch(&self) -> bool {
        self.branches.len() < self.shape.branch_count()
    }

    /// Makes this a test with a branch for each label, which no row takes yet.
    #[inline]
    pub(super) fn set_labels(&mut self, attribute: usize, labels: u32) {
        (self.attribute, self.shape) = (attribute, Shape::Labels(labels));
        self.branches.clear();
    }

    #[inline]
    pub(super) fn set_cut(&mut self, attribute: usize, low: u32, high: u32) {
        (self.attribute, self.shape) = (attribute, Shape::Cut { low, high });
        self.branches.clear();
        self.branches.extend([0, 1]);
    }
}

/// A cut sends values *below* this number to the first branch.
#[inline]
pub fn threshold(codes: &Codes, low: u32, high: u32) -> f64 {
    let (below, above) = (codes.numbers[low as usize], codes.numbers[high as usize]);
    Some((above + below) / 2.0).filter(|&middle| middle > below && middle <= above).unwrap_or(above)
}

/// Whether known rows of this weight are too few to decide the shares of the others.
#[inline]
pub fn shares_equally(known: f64, if_negligible: bool) -> bool {
    !(known > 0.0 && !(if_negligible && tolerant::eq(known, 0.0)))
}

/// Writes the shares of branches whose known rows have these weights.
#[inline(always)]
pub fn share_out(weights: impl Iterator<Item = f64>, equal_if_negligible: bool, shares: &mut Vec<f64>) {
    shares.clear();
    shares.extend(weights);
    let (total, count) = (numeric::sum(shares), shares.len());
    if shares_equally(total, equal_if_negligible) {
        shares.fill(1.0 / count as f64);
    } else {
        shares.iter_mut().for_each(|share| *share /= total);
    }
}
