//! Finding each query's exact neighbours among the rows that an index cannot rule out.

use super::distance::{Distance, Ranges};
use super::index::Index;
use super::search::Visitor;
use crate::data::{Groups, Rows};
use crate::learner::{Context, Predictions, Result};
use crate::numeric::simd;
use fearless_simd::Simd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

/// How many queries one task takes.
const BATCH: usize = 256;
/// A table's index assumes that a fold has some of an incomplete attribute's this many lowest and highest values.
const EXTREMES: usize = 8;
/// How many rows a shortlist holds before ties, and the most that are worth keeping with them.
const SHORTLIST: (usize, usize) = (12, 200);

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub distance: f64,
    /// A position among the training rows, or in a shortlist a point.
    pub item: u32,
}

/// The k nearest so far in ascending order, with all that tie with the last.
struct Nearest {
    k: usize,
    found: Vec<Neighbour>,
}

impl Nearest {
    #[inline]
    fn radius(&self) -> f64 {
        self.found.get(self.k - 1).map_or(f64::INFINITY, |last| last.distance)
    }

    #[inline]
    fn offer(&mut self, new: Neighbour) {
        let radius = self.radius();
        if new.distance == radius {
            self.found.push(new);
        } else if new.distance < radius {
            self.found.insert(self.found.partition_point(|old| old.distance <= new.distance), new);
            let radius = self.radius();
            self.found.truncate(self.found.partition_point(|old| old.distance <= radius));
        }
    }
}

/// As a visitor it gathers the points of the lowest bounds.
impl Visitor for Nearest {
    #[inline(always)]
    fn visit(&mut self, point: u32, bound: f32) -> f32 {
        self.offer(Neighbour { distance: bound.into(), item: point });
        self.radius() as f32
    }
}

/// Every point whose bound from one point is at most `horizon`, in ascending order.
struct Shortlist {
    points: Vec<(f32, u32)>,
    horizon: f32,
}

/// Rows as points, with an index that is valid for any ranges between `narrowest` and `widest`.
struct Space {
    width: usize,
    values: Vec<f64>,
    narrowest: Ranges,
    widest: Ranges,
    index: Index,
    /// A point that is asked about twice will be asked about often, as in repeated runs, and gets a shortlist.
    shortlists: Vec<(AtomicBool, OnceLock<Shortlist>)>,
}

impl Space {
    fn new(distance: &Distance, attributes: &[usize], parts: &[&Rows], narrowest: Ranges) -> Self {
        let (width, count) = (attributes.len(), parts.iter().map(|rows| rows.len()).sum());
        let mut values = Vec::with_capacity(count * width);
        for rows in parts {
            for &row in rows.ids() {
                values.extend(attributes.iter().map(|&attribute| rows.columns()[attribute].value(row)));
            }
        }
        let mut widest = narrowest.clone();
        values.chunks_exact(width.max(1)).for_each(|point| _ = widest.widen(point));
        let index = Index::new(distance, &values, count, &narrowest, &widest);
        Self { width, values, narrowest, widest, index, shortlists: (0..count).map(|_| Default::default()).collect() }
    }

    fn of_table(distance: &Distance, attributes: &[usize], training: &Rows) -> Arc<Self> {
        let table = training.table();
        table.memo().get_by((distance.is_squared, distance.is_scaled, attributes.to_vec()), || {
            let mut narrowest = Ranges::of(&Rows::new(table.clone(), Vec::new()), attributes);
            for (at, &attribute) in attributes.iter().enumerate().filter(|&(_, &at)| table.columns()[at].has_missing())
            {
                let mut known: Vec<f64> =
                    table.columns()[attribute].numbers().iter().copied().filter(|x| !x.is_nan()).collect();
                if let Some(last) = known.len().checked_sub(EXTREMES).filter(|&last| last >= EXTREMES) {
                    narrowest.lows[at] = *known.select_nth_unstable_by(EXTREMES - 1, f64::total_cmp).1;
                    narrowest.highs[at] = *known.select_nth_unstable_by(last, f64::total_cmp).1;
                }
            }
            Self::new(distance, attributes, &[&Rows::all(table.clone())], narrowest)
        })
    }

    #[inline]
    fn point(&self, point: u32) -> &[f64] {
        &self.values[point as usize * self.width..][..self.width]
    }

    fn shortlist(&self, point: u32) -> Option<&Shortlist> {
        let (was_asked, shortlist) = &self.shortlists[point as usize];
        if !was_asked.load(Ordering::Relaxed) {
            was_asked.store(true, Ordering::Relaxed);
            return None;
        }
        Some(shortlist.get_or_init(|| {
            let mut nearest = Nearest { k: SHORTLIST.0, found: Vec::new() };
            simd::with_simd!(simd => self.index.search(simd, point, &mut nearest));
            if nearest.found.len() > SHORTLIST.1 {
                return Shortlist { points: Vec::new(), horizon: -1.0 };
            }
            let points = nearest.found.iter().map(|near| (near.distance as f32, near.item)).collect();
            Shortlist { points, horizon: nearest.radius() as f32 }
        }))
    }
}

/// Turns a query's position and neighbours into numbers.
pub type Answer<'a> = dyn Fn(usize, &mut [Neighbour], &mut [f64]) + Sync + 'a;

/// A batch of queries against one training set.
pub struct Finder<'a> {
    distance: &'a Distance,
    space: Arc<Space>,
    /// Each point's positions among the training rows.
    positions: Groups,
    /// Each query's point, and which of `ranges` hold for it.
    queries: Vec<(u32, u32)>,
    ranges: Vec<Ranges>,
}

impl<'a> Finder<'a> {
    /// Widens `ranges` by the queries.
    pub fn new(
        distance: &'a Distance,
        attributes: &[usize],
        training: &Rows,
        queries: &Rows,
        ranges: &mut Ranges,
    ) -> Self {
        let shares_table =
            Arc::ptr_eq(training.table(), queries.table()) && 8 * training.len() >= training.table().row_count();
        let shared = shares_table.then(|| Space::of_table(distance, attributes, training));
        let own_points: Vec<u32>;
        let (space, points) =
            match shared.filter(|space| ranges.contains(&space.narrowest) && space.widest.contains(ranges)) {
                Some(space) => (space, (training.ids(), queries.ids())),
                None => {
                    own_points = (0..(training.len() + queries.len()) as u32).collect();
                    (
                        Arc::new(Space::new(distance, attributes, &[training, queries], ranges.clone())),
                        own_points.split_at(training.len()),
                    )
                }
            };
        let positions = Groups::new(0..training.len() as u32, space.shortlists.len(), |at| points.0[at as usize]);
        let (mut versions, is_final) = (vec![ranges.clone()], ranges.contains(&space.widest));
        let version = |&point: &u32| {
            if !is_final && ranges.widen(space.point(point)) {
                versions.push(ranges.clone());
            }
            (point, versions.len() as u32 - 1)
        };
        let queries = points.1.iter().map(version).collect();
        Self { distance, space, positions, queries, ranges: versions }
    }

    /// Gives each query an answer of `width` numbers. With `leave_out`, the queries are the training rows, and none
    /// is its own neighbour.
    pub fn answer_each(
        &self,
        k: usize,
        leave_out: bool,
        width: usize,
        context: &Context,
        answer: &Answer,
    ) -> Result<Predictions> {
        // Queries that lie together in the index need the same parts of it.
        let mut order: Vec<usize> = (0..self.queries.len()).collect();
        if self.space.index.is_large() {
            order.sort_unstable_by_key(|&query| self.space.index.place(self.queries[query].0));
        }
        let batches: Vec<&[usize]> = order.chunks(BATCH).collect();
        let answers = context.map(batches.len(), |batch| {
            let (nearest, terms) = (Nearest { k, found: Vec::new() }, vec![0.0; self.space.width]);
            let mut query = Query { finder: self, point: 0, ranges: &self.ranges[0], left_out: None, nearest, terms };
            let mut answers = Predictions::zeros(batches[batch].len(), width);
            for (&position, numbers) in batches[batch].iter().zip(answers.rows_mut()) {
                context.check()?;
                let (point, version) = self.queries[position];
                (query.point, query.ranges, query.left_out) =
                    (point, &self.ranges[version as usize], leave_out.then_some(position as u32));
                query.run();
                answer(position, &mut query.nearest.found, numbers);
            }
            Ok(answers)
        })?;
        let mut predictions = Predictions::zeros(order.len(), width);
        for (position, numbers) in order.iter().zip(answers.iter().flat_map(Predictions::rows)) {
            predictions.values_mut()[position * width..][..width].copy_from_slice(numbers);
        }
        Ok(predictions)
    }
}

struct Query<'a> {
    finder: &'a Finder<'a>,
    point: u32,
    ranges: &'a Ranges,
    left_out: Option<u32>,
    nearest: Nearest,
    terms: Vec<f64>,
}

impl Query<'_> {
    fn run(&mut self) {
        let shortlist = (2 * self.nearest.k <= SHORTLIST.0).then(|| self.finder.space.shortlist(self.point)).flatten();
        simd::with_simd!(simd => self.run_with(simd, shortlist));
    }

    #[inline(always)]
    fn run_with<S: Simd>(&mut self, simd: S, shortlist: Option<&Shortlist>) {
        if let Some(shortlist) = shortlist {
            self.nearest.found.clear();
            let mut limit = f32::INFINITY;
            for &(bound, point) in &shortlist.points {
                if bound > limit {
                    break;
                }
                limit = self.visit(point, bound);
            }
            if limit <= shortlist.horizon {
                return;
            }
        }
        self.nearest.found.clear();
        self.finder.space.index.search(simd, self.point, self);
    }
}

impl Visitor for Query<'_> {
    #[inline(always)]
    fn visit(&mut self, point: u32, bound: f32) -> f32 {
        let Finder { distance, space, positions, .. } = self.finder;
        let positions = positions.get(point as usize);
        if !positions.is_empty() {
            let distance = match space.index.is_exact {
                true => bound.into(),
                false => distance.between(space.point(self.point), space.point(point), self.ranges, &mut self.terms),
            };
            for &item in positions.iter().filter(|&&position| Some(position) != self.left_out) {
                self.nearest.offer(Neighbour { distance, item });
            }
        }
        space.index.limit(self.nearest.radius())
    }
}
