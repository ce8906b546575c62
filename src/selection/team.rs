//! A few subsets of attributes, kept so that they can be made and scored side by side.

use crate::numeric::bits::Bits;

pub struct Team {
    /// By attribute, a bit for each subset that holds it.
    holders: Vec<u64>,
    len: usize,
}

impl Team {
    pub const SIZE: usize = u64::BITS as usize;

    pub fn new(attributes: usize) -> Self {
        Self { holders: vec![0; attributes], len: 0 }
    }

    pub fn push(&mut self, subset: &Bits) {
        subset.iter().for_each(|attribute| self.holders[attribute] |= 1 << self.len);
        self.len += 1;
    }

    /// Adds the subset of the attributes that pass a test.
    #[inline(always)]
    pub fn push_where(&mut self, test: impl Fn(usize) -> bool) {
        let place = self.len;
        self.holders.iter_mut().enumerate().for_each(|(at, holders)| *holders |= u64::from(test(at)) << place);
        self.len += 1;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn subset(&self, place: usize) -> Bits {
        Bits::matching(&self.holders, |holders| holders >> place & 1 == 1)
    }

    /// The attributes that are in any subset, in ascending order and with their holders.
    pub fn members(&self) -> impl Iterator<Item = (usize, u64)> {
        self.holders.iter().copied().enumerate().filter(|&(_, holders)| holders != 0)
    }
}
