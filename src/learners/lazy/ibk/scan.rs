//! Finding neighbours in a short, wide table of numbers. An index would cost more to build than it saves, so one pass
//! through the columns estimates all distances, and Weka's sums are formed only where the estimates leave a doubt.

use super::distance::Distance;
use super::nearest::{Nearest, Neighbour, is_close};
use super::neighbours::{BATCH, Request};
use super::ranges::Ranges;
use super::space::points_of;
use super::sweep::Sweep;
use crate::data::{Groups, Rows, Table};
use crate::learner::{Context, Predictions, Result};
use crate::numeric::bits::Bits;
use crate::numeric::simd::with_simd;
use std::sync::atomic::{AtomicUsize, Ordering};

/// With more rows, or fewer attributes for each, an index pays within one cross-validation.
const MOST_ROWS: usize = 320;
const ATTRIBUTES_PER_ROW: usize = 2;
/// With more than this many, it pays in the long run. It is built once the scans have cost about as much.
const FEW_ROWS: usize = 128;
const SCANS_PER_INDEX: usize = 10;

/// How often a table was to be scanned.
#[derive(Default)]
struct Scans(AtomicUsize);

pub struct Scanner<'a> {
    distance: &'a Distance,
    attributes: &'a [usize],
    training: &'a Rows,
    /// By row of the table, its positions among the training rows.
    positions: Groups,
}

/// A row that may be a neighbour.
struct Candidate {
    row: u32,
    estimate: f64,
    needs_wekas_sum: bool,
}

impl<'a> Scanner<'a> {
    pub fn suits(distance: &Distance, attributes: &[usize], training: &Rows, queries: &Rows) -> bool {
        let table = training.table();
        let is_short = table.row_count() <= MOST_ROWS.min(attributes.len() / ATTRIBUTES_PER_ROW);
        is_short && distance.is_scaled && table.is_complete_numbers() && queries.table().is_complete_numbers()
    }

    /// Counts a scan that the table's index could replace. Returns false once the index should take over.
    pub fn take_turn(table: &Table) -> bool {
        table.row_count() <= FEW_ROWS
            || table.memo().get(Scans::default).0.fetch_add(1, Ordering::Relaxed) < SCANS_PER_INDEX
    }

    pub fn new(distance: &'a Distance, attributes: &'a [usize], training: &'a Rows) -> Self {
        let positions = Groups::of_positions(training.ids(), training.table().row_count());
        Self { distance, attributes, training, positions }
    }

    /// Completes `ranges`, and widens them by the queries.
    pub fn answer_each(
        &self,
        queries: &Rows,
        ranges: &mut Ranges,
        request: &Request,
        context: &Context,
    ) -> Result<Predictions> {
        let mut answers = Predictions::zeros(queries.len(), request.width);
        let mut slots = answers.rows_mut().zip(0..);
        for batch in queries.ids().chunks(BATCH) {
            let batch = Rows::new(queries.table().clone(), batch.to_vec());
            let (sweep, after) = Sweep::new(self.distance, self.attributes, self.training, &batch, ranges, context)?;
            let before = std::mem::replace(ranges, after);
            let candidates: Vec<_> = (0..batch.len()).map(|query| self.candidates(&sweep, query, request)).collect();
            let distances = self.distances(&batch, &candidates, before, context)?;
            for ((candidates, distances), (answer, position)) in candidates.iter().zip(distances).zip(&mut slots) {
                let mut nearest = Nearest::new(request.k);
                for (candidate, distance) in candidates.iter().zip(distances) {
                    let items = self.positions.get(candidate.row as usize).iter();
                    let others = items.filter(|&&item| !(request.leave_out && item == position));
                    others.for_each(|&item| nearest.offer(Neighbour { distance, item }));
                }
                (request.answer)(position as usize, &mut nearest.found, answer);
            }
        }
        drop(slots);
        Ok(answers)
    }

    fn candidates(&self, sweep: &Sweep, query: usize, request: &Request) -> Vec<Candidate> {
        let (estimates, members) = (sweep.estimates(query), self.training.members());
        let rows = (0..members.len()).filter(|&row| members[row]);
        let mut near: Vec<_> =
            rows.map(|row| Neighbour { distance: estimates[row].into(), item: row as u32 }).collect();
        let is_spoilt = near.iter().any(|near| near.distance.is_nan());
        if !is_spoilt {
            let last = request.k.saturating_add(request.leave_out.into()).min(near.len()) - 1;
            let by_distance = |a: &Neighbour, b: &Neighbour| a.distance.total_cmp(&b.distance);
            let reach = sweep.blurred(near.select_nth_unstable_by(last, by_distance).1.distance);
            near.retain(|near| near.distance <= reach);
            near.sort_unstable_by(by_distance);
        }
        let is_close = |at: usize| is_close(&near, at, |estimate| sweep.blurred(estimate));
        let candidate = |(at, own): (usize, &Neighbour)| Candidate {
            row: own.item,
            estimate: own.distance,
            needs_wekas_sum: is_spoilt || request.reads_distances || is_close(at),
        };
        near.iter().enumerate().map(candidate).collect()
    }

    /// For each query's candidates, Weka's sums where they are needed and otherwise the estimates.
    fn distances(
        &self,
        queries: &Rows,
        candidates: &[Vec<Candidate>],
        mut ranges: Ranges,
        context: &Context,
    ) -> Result<Vec<Vec<f64>>> {
        let mut distances: Vec<Vec<f64>> =
            candidates.iter().map(|own| own.iter().map(|candidate| candidate.estimate).collect()).collect();
        let needy = candidates.iter().flatten().filter(|candidate| candidate.needs_wekas_sum);
        let needed = Bits::of(self.training.table().row_count(), needy.map(|candidate| candidate.row as usize));
        if needed.is_empty() {
            return Ok(distances);
        }
        let rows = Rows::new(self.training.table().clone(), needed.iter().map(|row| row as u32).collect());
        let (width, points) = (self.attributes.len(), points_of(&[queries, &rows], self.attributes));
        let (points, mut terms, rank): (Vec<_>, _, _) =
            (points.chunks(width).collect(), vec![0.0; width], needed.ranks());
        for ((query, candidates), distances) in points.iter().zip(candidates).zip(&mut distances) {
            context.check()?;
            with_simd!(_ => {
                ranges.widen(query);
                for (own, distance) in candidates.iter().zip(distances).filter(|(own, _)| own.needs_wekas_sum) {
                    let point = points[queries.len() + rank(own.row as usize) as usize];
                    *distance = self.distance.between(query, point, &ranges, &mut terms);
                }
            });
        }
        Ok(distances)
    }
}
