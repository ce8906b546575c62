//! A test with the sums of its branches.

use crate::data::Codes;
use crate::learners::trees::parts::{Form, Test};

/// A numeric test sends values *below* its number to the first branch. Its rank holds for the node's own rows only.
pub struct Split {
    pub test: Test,
    /// The branches that any row takes, in ascending order. The shares and the table leave out the others.
    pub branches: Vec<u32>,
    /// Each branch's part of the rows that lack the value.
    pub shares: Vec<f64>,
    /// What the table's columns stand for; see [`Sums`].
    pub keys: Vec<u32>,
    /// Each branch's sums, with its share of the rows that lack the value.
    pub table: Vec<f64>,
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
        let (test, keys) = (Test { attribute: 0, form: Form::Labels(1) }, (0..table.len() as u32).collect());
        Self { test, branches: Vec::new(), shares: Vec::new(), keys, table }
    }

    /// The sums of `branches[at]`.
    #[inline]
    pub fn sums(&self, at: usize) -> Sums<'_> {
        Sums { keys: &self.keys, values: &self.table[at * self.keys.len()..][..self.keys.len()] }
    }

    pub fn has_empty_branch(&self) -> bool {
        self.branches.len() < self.test.branch_count()
    }

    /// With zeros for the empty branches.
    pub fn all_shares(&self) -> Vec<f64> {
        let mut all = vec![0.0; self.test.branch_count()];
        self.branches.iter().zip(&self.shares).for_each(|(&branch, &share)| all[branch as usize] = share);
        all
    }

    /// Makes this a cut between two codes that are neighbours at the node.
    pub(super) fn set_cut(&mut self, attribute: usize, codes: &Codes, low: u32, high: u32) {
        let (below, above) = (codes.numbers[low as usize], codes.numbers[high as usize]);
        let number = Some((above + below) / 2.0).filter(|&middle| middle > below && middle <= above).unwrap_or(above);
        self.test = Test { attribute, form: Form::AtMost { number, rank: low } };
        self.branches.clear();
        self.branches.extend([0, 1]);
    }

    /// The test with a rank that also holds for rows that the node has not seen.
    pub fn test_for_any_row(&self, codes: &Codes) -> Test {
        let Form::AtMost { number, .. } = self.test.form else { return self.test };
        let rank = codes.numbers.partition_point(|&other| other < number) as u32 - 1;
        Test { form: Form::AtMost { number, rank }, ..self.test }
    }
}
