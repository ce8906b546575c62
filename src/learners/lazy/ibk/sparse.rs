//! Finding neighbours where most values are zeros. No index is needed: the distances to all training rows are
//! estimated from their other values, and Weka's sums are formed only for the nearest.

use super::distance::Distance;
use super::estimates::Estimates;
use super::index::WIDE;
use super::listing::Listing;
use super::nearest::{Nearest, Neighbour};
use super::neighbours::{BATCH, Request};
use super::ranges::Ranges;
use crate::data::{Groups, Rows};
use crate::learner::{Context, Predictions, Result};
use crate::numeric::bits::Bits;
use crate::numeric::simd::LANES;

/// A row costs as much as this many attributes do in an index, and so does each value that is not zero.
const ROW_COST: f64 = 32.0;
const ENTRY_COST: f64 = 8.0;
/// The latter where the index would be wide.
const ENTRY_COST_IF_WIDE: f64 = 14.0;
/// Among more rows than this, an index can skip most by an attribute that is seldom zero.
const MANY_ROWS: usize = 20_000;

/// Some queries against one training set.
pub struct SparseFinder<'a> {
    distance: &'a Distance,
    training: Listing,
    /// Each training point's positions.
    positions: Groups,
    queries: Listing,
    /// The attributes whose range even a zero would widen.
    without_zero: Vec<usize>,
    /// The ranges before each batch, and after the last.
    ranges: Vec<Ranges>,
    /// Estimates that differ by more than this are in the order of their distances.
    margin: f64,
}

impl<'a> SparseFinder<'a> {
    /// Whether there are so many zeros that an index would be slower.
    pub fn suits(distance: &Distance, attributes: &[usize], training: &Rows) -> bool {
        let rows = training.table().row_count();
        let is_wide = attributes.len() >= WIDE && distance.is_squared && training.table().is_complete_numbers();
        let entry_cost = if is_wide { ENTRY_COST_IF_WIDE } else { ENTRY_COST };
        let mut spare = (attributes.len() as f64 - ROW_COST) / entry_cost * rows as f64;
        spare > 0.0
            && attributes.iter().all(|&attribute| {
                let column = &training.columns()[attribute];
                let entries = column.nonzero_count();
                spare -= entries as f64;
                spare > 0.0 && !(rows > MANY_ROWS && column.is_numeric() && 2 * entries > rows)
            })
    }

    /// Widens `ranges` by the queries.
    pub fn new(
        distance: &'a Distance,
        attributes: &[usize],
        training: &Rows,
        queries: &Rows,
        ranges: &mut Ranges,
    ) -> Self {
        let (training, queries) = (Listing::new(training, attributes), Listing::new(queries, attributes));
        let positions = Groups::of_positions(&training.point_at, training.point_count);
        let without_zero = (0..attributes.len()).filter(|&at| ranges.lacks(at, 0.0)).collect();
        let mut finder = Self { distance, training, positions, queries, without_zero, ranges: Vec::new(), margin: 0.0 };
        for batch in finder.queries.point_at.chunks(BATCH) {
            finder.ranges.push(ranges.clone());
            batch.iter().for_each(|&query| finder.widen(ranges, query));
        }
        finder.ranges.push(ranges.clone());
        finder.margin = Estimates::margin(distance, ranges);
        finder
    }

    fn widen(&self, ranges: &mut Ranges, query: u32) {
        self.queries.point(query).for_each(|(at, value)| ranges.widen_one(at, value));
        for &at in self.without_zero.iter().filter(|&&at| !self.queries.lists(query, at)) {
            ranges.widen_one(at, 0.0);
        }
    }

    /// The attributes whose range may lack zero, or grows within a batch.
    fn unsteady(&self, batch: usize) -> Bits {
        let (before, after, width) = (&self.ranges[batch], &self.ranges[batch + 1], self.training.width());
        let growing = (0..width).filter(|&at| before.get(at) != after.get(at));
        Bits::of(width, growing.chain(self.without_zero.iter().copied()))
    }

    pub fn answer_each(&self, request: &Request, context: &Context) -> Result<Predictions> {
        let answers = context.map(self.ranges.len() - 1, |batch| self.answer_batch(batch, request, context))?;
        Ok(Predictions::new(request.width, answers.concat()))
    }

    fn answer_batch(&self, batch: usize, request: &Request, context: &Context) -> Result<Vec<f64>> {
        let (mut ranges, mut position) = (self.ranges[batch].clone(), batch * BATCH);
        let mut estimates = Estimates::new(self.distance, &self.training, &ranges, self.unsteady(batch));
        let mut answers = Vec::new();
        for team in self.queries.point_at[position..].chunks(LANES).take(BATCH / LANES) {
            context.check()?;
            estimates.make(&self.queries, team, &ranges);
            let candidates = estimates.least(request.k.saturating_add(request.leave_out.into()), self.margin);
            for (&query, candidates) in team.iter().zip(candidates) {
                self.widen(&mut ranges, query);
                let (mut nearest, left_out) = (Nearest::new(request.k), request.leave_out.then_some(position as u32));
                for point in candidates {
                    let distance = self.distance_between(query, point, &ranges);
                    let items = self.positions.get(point as usize).iter().filter(|&&item| Some(item) != left_out);
                    items.for_each(|&item| nearest.offer(Neighbour { distance, item }));
                }
                let first = answers.len();
                answers.resize(first + request.width, 0.0);
                (request.answer)(position, &mut nearest.found, &mut answers[first..]);
                position += 1;
            }
        }
        Ok(answers)
    }

    /// Weka's sum. Two zeros add nothing to it.
    fn distance_between(&self, query: u32, point: u32, ranges: &Ranges) -> f64 {
        let (mut own, mut other) = (self.queries.point(query).peekable(), self.training.point(point).peekable());
        let mut sum = 0.0;
        while let Some(at) = own.peek().into_iter().chain(other.peek()).map(|entry| entry.0).min() {
            let entries = [own.next_if(|entry| entry.0 == at), other.next_if(|entry| entry.0 == at)];
            let [a, b] = entries.map(|entry| entry.map_or(0.0, |entry| entry.1));
            sum += self.distance.term(a, b, ranges.get(at), ranges.is_nominal[at]);
        }
        sum
    }
}
