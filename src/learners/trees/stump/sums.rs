//! Rough sums over the first branch of every split.
//!
//! The rows' terms are laid out by table row, with zeros for rows outside the training set, so that the table's own
//! lists of each code's rows serve every fold. The largest list is never read: its sum is what remains.

use super::layout::{Place, Stretches};
use crate::data::{Groups, Rows};
use crate::numeric::simd::LANES;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::{Add, Range, Sub};

/// Σ y·w and Σ w, eight of each.
#[derive(Clone, Copy)]
pub struct Moments<S: Simd>(pub f64x8<S>, pub f64x8<S>);

impl<S: Simd> Add for Moments<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Moments<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

/// A way to hold the [`Moments`] of several targets.
pub trait Packed<S: Simd>: Copy + Add<Output = Self> + Sub<Output = Self> {
    fn pack(moments: Moments<S>) -> Self;
    fn unpack(self) -> Moments<S>;
}

impl<S: Simd> Packed<S> for Moments<S> {
    #[inline(always)]
    fn pack(moments: Self) -> Self {
        moments
    }

    #[inline(always)]
    fn unpack(self) -> Self {
        self
    }
}

/// Those of four targets fit in one vector.
impl<S: Simd> Packed<S> for f64x8<S> {
    #[inline(always)]
    fn pack(moments: Moments<S>) -> Self {
        moments.0.split().0.combine(moments.1.split().0)
    }

    #[inline(always)]
    fn unpack(self) -> Moments<S> {
        let (sums, weights) = self.split();
        Moments(sums.combine(sums), weights.combine(weights))
    }
}

/// The terms of all table rows, with their total.
pub struct ByRow<T> {
    terms: Vec<T>,
    /// The same for the combinations of the latest bundle.
    by_combination: Vec<T>,
    zero: T,
    pub total: T,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> ByRow<T> {
    /// Starts new terms for the same rows as before. It leaves the total to the caller.
    #[inline(always)]
    pub fn writer(&mut self, rows: &Rows, has_repeats: bool) -> Writer<'_, T> {
        if has_repeats {
            self.terms.clear();
        }
        self.terms.resize(rows.table().row_count(), self.zero);
        Writer { terms: &mut self.terms, has_repeats }
    }

    #[inline(always)]
    pub fn of(terms: Vec<T>, zero: T) -> Self {
        let ((fours, rest), mut total) = (terms.as_chunks::<4>(), zero);
        for &[a, b, c, d] in fours {
            total = total + ((a + b) + (c + d));
        }
        for &terms in rest {
            total = total + terms;
        }
        Self { terms, by_combination: Vec::new(), zero, total }
    }

    #[inline(always)]
    pub fn sum(&self, rows: &[u32]) -> T {
        sum(self.zero, &self.terms, rows)
    }

    #[inline(always)]
    pub fn terms(&self) -> &[T] {
        &self.terms
    }

    /// Takes the next place.
    #[inline(always)]
    pub fn at<'a>(&'a mut self, place: &'a Place) -> Terms<'a, T> {
        if let Some(bundle) = &place.opens {
            self.by_combination.resize(bundle.rows.starts().len(), self.zero);
            let terms = Terms { terms: &self.terms, place, zero: self.zero, total: self.total };
            terms.sum_lists(bundle.rows.items(), bundle.rows.starts(), usize::MAX, &mut self.by_combination);
        }
        let terms = if place.is_bundled { &self.by_combination } else { &self.terms };
        Terms { terms, place, zero: self.zero, total: self.total }
    }
}

pub struct Writer<'a, T> {
    terms: &'a mut [T],
    has_repeats: bool,
}

impl<T: Copy + Add<Output = T>> Writer<'_, T> {
    #[inline(always)]
    pub fn put(&mut self, row: u32, terms: T) {
        let own = &mut self.terms[row as usize];
        *own = if self.has_repeats { *own + terms } else { terms };
    }
}

/// The terms of one attribute's rows or combinations. The sums that they write have room for a further vector.
#[derive(Clone, Copy)]
pub struct Terms<'a, T> {
    terms: &'a [T],
    pub place: &'a Place,
    zero: T,
    total: T,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> Terms<'_, T> {
    /// Starts `firsts` with the first branch's sums for each code, and returns those of the missing values.
    #[inline(always)]
    pub fn first_branches(self, firsts: &mut Vec<T>) -> T {
        let (Place { is_numeric, commonest, .. }, groups) = (self.place, self.place.column.groups());
        let levels = groups.starts().len() - 2;
        self.make_room(firsts, levels + 2);
        if self.place.has_short_lists {
            self.running_sums(groups, *commonest, firsts);
            return self.total - levels.checked_sub(1).map_or(self.zero, |last| firsts[last]);
        }
        firsts[*commonest] = self.sum_lists(groups.items(), groups.starts(), *commonest, firsts);
        if *is_numeric {
            add_up(self.zero, &mut firsts[..levels]);
        }
        firsts[levels]
    }

    /// Starts `edges` with the sums below each stretch, and returns those of the missing values.
    #[inline(always)]
    pub fn stretch_edges(self, stretches: &Stretches, edges: &mut Vec<T>) -> T {
        let Stretches { starts, commonest, .. } = stretches;
        self.make_room(edges, starts.len());
        edges[0] = self.zero;
        edges[1 + commonest] = self.sum_lists(self.place.column.ascending(), starts, *commonest, &mut edges[1..]);
        add_up(self.zero, &mut edges[..starts.len() - 1]);
        edges[starts.len() - 1]
    }

    /// Those of `cuts` that lie in a stretch, and their first branches' sums.
    #[inline(always)]
    pub fn within<'f>(
        self,
        stretches: &Stretches,
        stretch: usize,
        (edges, firsts): (&[T], &'f mut Vec<T>),
        cuts: &Range<u32>,
    ) -> (Range<u32>, &'f [T]) {
        let (start, end, groups) = (stretches.codes[stretch], stretches.codes[stretch + 1], self.place.column.groups());
        let own = cuts.start.clamp(start, end)..cuts.end.clamp(start, end);
        let count = if own.is_empty() { 0 } else { (own.end - start) as usize };
        self.make_room(firsts, (end - start) as usize);
        self.sum_lists(groups.items(), &groups.starts()[start as usize..][..=count], usize::MAX, firsts);
        add_up(edges[stretch], &mut firsts[..count]);
        (own.clone(), &firsts[(own.start - start) as usize..])
    }

    #[inline(always)]
    fn make_room(self, sums: &mut Vec<T>, count: usize) {
        if sums.len() < count + LANES {
            sums.resize(count + LANES, self.zero);
        }
    }

    /// Sums each list but one, and returns what remains.
    #[inline(always)]
    fn sum_lists(self, rows: &[u32], starts: &[u32], skipped: usize, sums: &mut [T]) -> T {
        let mut rest = self.total;
        for (list, (bounds, own)) in starts.windows(2).zip(sums).enumerate() {
            if list != skipped {
                *own = sum(self.zero, self.terms, &rows[bounds[0] as usize..bounds[1] as usize]);
                rest = rest - *own;
            }
        }
        rest
    }

    /// The sums up to each code. Lists this short would end unpredictably, so all rows are run through as one list
    /// on each side of the commonest code.
    #[inline(always)]
    fn running_sums(self, groups: &Groups, commonest: usize, firsts: &mut Vec<T>) {
        let (rows, starts) = (groups.items(), groups.starts());
        let (below, above) = (&rows[..starts[commonest] as usize], &rows[starts[commonest + 1] as usize..]);
        let room = starts.len() + LANES;
        if firsts.len() <= room + below.len().max(above.len()) {
            firsts.resize(room + below.len().max(above.len()) + 1, self.zero);
        }
        let (firsts, running) = firsts.split_at_mut(room);
        self.accumulate(below, running);
        for (first, &end) in firsts[..commonest].iter_mut().zip(&starts[1..]) {
            *first = running[end as usize];
        }
        self.accumulate(above, running);
        let start = self.total - running[above.len()];
        for (first, &end) in firsts[commonest..].iter_mut().zip(&starts[commonest + 1..]) {
            *first = start + running[(end - starts[commonest + 1]) as usize];
        }
    }

    /// Writes the sum of each prefix of the rows, from the empty one.
    #[inline(always)]
    fn accumulate(self, rows: &[u32], running: &mut [T]) {
        let (terms, (pairs, odd)) = (self.terms, rows.as_chunks::<2>());
        let mut sum = self.zero;
        running[0] = sum;
        for (&[a, b], sums) in pairs.iter().zip(running[1..].as_chunks_mut::<2>().0) {
            let first = terms[a as usize];
            *sums = [sum + first, sum + (first + terms[b as usize])];
            sum = sums[1];
        }
        if let [last] = *odd {
            running[rows.len()] = sum + terms[last as usize];
        }
    }
}

#[inline(always)]
fn sum<T: Copy + Add<Output = T>>(mut sum: T, terms: &[T], rows: &[u32]) -> T {
    let (fours, rest) = rows.as_chunks::<4>();
    for &[a, b, c, d] in fours {
        sum = sum + ((terms[a as usize] + terms[b as usize]) + (terms[c as usize] + terms[d as usize]));
    }
    for &row in rest {
        sum = sum + terms[row as usize];
    }
    sum
}

/// Turns sums into running totals.
#[inline(always)]
fn add_up<T: Copy + Add<Output = T>>(mut total: T, sums: &mut [T]) {
    for sum in sums {
        total = total + *sum;
        *sum = total;
    }
}
