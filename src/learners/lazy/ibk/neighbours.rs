//! Finding each query's exact neighbours among the rows that an index cannot rule out.

use super::distance::Distance;
use super::index::LEAF;
use super::nearest::{Nearest, Neighbour, is_close};
use super::probe::Probe;
use super::ranges::Ranges;
use super::rough::{Ruler, Savings};
use super::search::{TEAM, Visitor};
use super::space::{Shortlist, Space};
use super::stretch::Stretch;
use crate::data::{Groups, Rows};
use crate::learner::{Context, Predictions, Result};
use crate::numeric::simd::with_simd;
use std::sync::{Arc, OnceLock};

/// How many queries one task takes.
pub const BATCH: usize = 256;

/// Turns a query's position and neighbours into numbers.
type Answer<'a> = dyn Fn(usize, &mut [Neighbour], &mut [f64]) + Sync + 'a;

/// What is wanted for each query.
pub struct Request<'a> {
    pub k: usize,
    /// Whether the queries are the training rows, and none is its own neighbour.
    pub leave_out: bool,
    /// Whether an answer depends on the distances themselves, and not only on their order and ties.
    pub reads_distances: bool,
    /// How many numbers an answer has.
    pub width: usize,
    pub answer: &'a Answer<'a>,
}

/// Some queries against one training set.
pub struct Finder<'a> {
    distance: &'a Distance,
    space: Arc<Space>,
    /// Each point's positions among the training rows.
    positions: Groups,
    /// Each query's point, and which of `ranges` hold for it.
    queries: Vec<(u32, u32)>,
    ranges: Vec<Ranges>,
    /// For each of `ranges`; none where they are unlikely to pay.
    stretches: Vec<OnceLock<Option<Arc<Stretch>>>>,
    /// Where points that pass the index can first be measured roughly.
    savings: Option<Savings>,
    tiles_pay: bool,
}

impl<'a> Finder<'a> {
    /// Whether the table's index serves, so that none is built for these queries alone.
    pub fn shares_index(attributes: &[usize], training: &Rows, queries: &Rows) -> bool {
        // With more attributes than rows all distances are alike, and bounds under the table's ranges rule out few.
        let own_index_pays = queries.len() >= training.len() && attributes.len() > training.len();
        let is_fair_share = 8 * training.len() >= training.table().row_count();
        Arc::ptr_eq(training.table(), queries.table()) && is_fair_share && !own_index_pays
    }

    /// Widens `ranges` by the queries.
    pub fn new(
        distance: &'a Distance,
        attributes: &[usize],
        training: &Rows,
        queries: &Rows,
        ranges: &mut Ranges,
    ) -> Self {
        let shared =
            Self::shares_index(attributes, training, queries).then(|| Space::of_table(distance, attributes, training));
        let own_points: Vec<u32>;
        let (space, points) = match shared.filter(|space| space.widest.contains(ranges)) {
            Some(space) => (space, (training.ids(), queries.ids())),
            None => {
                let parts: &[&Rows] = if std::ptr::eq(training, queries) { &[training] } else { &[training, queries] };
                let space = Arc::new(Space::new(distance, attributes, parts, ranges.clone()));
                own_points = (0..space.point_count() as u32).collect();
                (space, (&own_points[..training.len()], &own_points[own_points.len() - queries.len()..]))
            }
        };
        let positions = Groups::of_positions(points.0, space.point_count());
        let (mut versions, is_final) = (vec![ranges.clone()], ranges.contains(&space.widest));
        let version = |&point: &u32| {
            if !is_final && with_simd!(_ => ranges.widen(space.point(point))) {
                versions.push(ranges.clone());
            }
            (point, versions.len() as u32 - 1)
        };
        let (queries, tiles_pay) = (points.1.iter().map(version).collect(), space.expects_most(queries.len()));
        let stretches =
            vec![OnceLock::new(); if Stretch::may_pay(&space.index, &positions) { versions.len() } else { 0 }];
        let savings = (distance.is_scaled && space.index.has_sieve()).then(|| Savings::new(space.width));
        Self { distance, space, positions, queries, stretches, ranges: versions, savings, tiles_pay }
    }

    pub fn answer_each(&self, request: &Request, context: &Context) -> Result<Predictions> {
        let &Request { width, answer, .. } = request;
        // Queries that lie together in the index need the same parts of it. Folds start at different leaves, so that
        // their threads seldom wait for the same tile.
        let (index, leaves) = (&self.space.index, self.space.index.leaf_count());
        let leaf = |&(point, _): &(u32, u32)| index.place_of(point) / LEAF;
        let shift = self.queries.first().map_or(0, |first| leaves - leaf(first));
        let turn = |query: u32| ((leaf(&self.queries[query as usize]) + shift) % leaves) as u32;
        let order = Groups::new(0..self.queries.len() as u32, leaves, turn);
        let batches: Vec<&[u32]> = order.items().chunks(BATCH).collect();
        let answers = context.map(batches.len(), |batch| {
            let (batch, mut answers) = (batches[batch], Predictions::zeros(batches[batch].len(), width));
            self.find(batch, request, context, &mut |at, neighbours| {
                answer(batch[at] as usize, neighbours, &mut answers.values_mut()[at * width..][..width]);
            })?;
            Ok(answers)
        })?;
        let mut predictions = Predictions::zeros(self.queries.len(), width);
        for (&position, numbers) in order.items().iter().zip(answers.iter().flat_map(Predictions::rows)) {
            predictions.values_mut()[position as usize * width..][..width].copy_from_slice(numbers);
        }
        Ok(predictions)
    }

    /// Calls `found` with each query's place in the batch and its neighbours.
    fn find(
        &self,
        batch: &[u32],
        request: &Request,
        context: &Context,
        found: &mut dyn FnMut(usize, &mut [Neighbour]),
    ) -> Result<()> {
        let new_query = || Query::new(self, request);
        let mut unanswered: Vec<usize> = (0..batch.len()).collect();
        if self.space.shortlists_serve(request.k, &self.ranges[0]) {
            self.space.ask_about(batch.iter().map(|&position| self.queries[position as usize].0));
            let mut query = new_query();
            unanswered.retain(|&at| {
                query.start(batch[at]);
                let is_answered = self.space.shortlist(query.point).is_some_and(|shortlist| query.settle(shortlist));
                if is_answered {
                    found(at, query.neighbours());
                }
                !is_answered
            });
        }
        let mut queries = Vec::new();
        for team in unanswered.chunks(TEAM) {
            context.check()?;
            queries.resize_with(team.len(), new_query);
            queries.iter_mut().zip(team).for_each(|(query, &at)| query.start(batch[at]));
            self.space.index.search(&queries.iter().map(Query::probe).collect::<Vec<_>>(), &mut queries);
            queries.iter_mut().zip(team).for_each(|(query, &at)| found(at, query.neighbours()));
        }
        Ok(())
    }
}

struct Query<'a> {
    finder: &'a Finder<'a>,
    request: &'a Request<'a>,
    position: u32,
    point: u32,
    ranges: &'a Ranges,
    nearest: Nearest,
    terms: Vec<f64>,
    /// The finder's, if this query measures roughly.
    savings: Option<&'a Savings>,
    ruler: Ruler,
    /// How many points were measured roughly, and those of them that were near.
    measured: usize,
    candidates: Vec<Neighbour>,
}

impl<'a> Query<'a> {
    fn new(finder: &'a Finder<'a>, request: &'a Request<'a>) -> Self {
        let (ranges, nearest) = (&finder.ranges[0], Nearest::new(request.k));
        let (terms, savings, ruler, measured, candidates) = Default::default();
        Self { finder, request, position: 0, point: 0, ranges, nearest, terms, savings, ruler, measured, candidates }
    }

    fn start(&mut self, position: u32) {
        let (point, version) = self.finder.queries[position as usize];
        let ranges = &self.finder.ranges[version as usize];
        let is_ruler_set = self.savings.is_some() && std::ptr::eq(ranges, self.ranges);
        self.savings = self.finder.savings.as_ref().filter(|savings| savings.remain());
        if self.savings.is_some() && !is_ruler_set {
            self.ruler.set(ranges);
        }
        (self.position, self.point, self.ranges, self.measured) = (position, point, ranges, 0);
        self.nearest.clear();
        self.candidates.clear();
    }

    fn probe(&self) -> Probe {
        let Finder { space, queries, stretches, tiles_pay, .. } = self.finder;
        let new_stretch = || Stretch::new(&space.index, &space.widest, self.ranges).map(Arc::new);
        let stretch = stretches.get(queries[self.position as usize].1 as usize);
        let probe = space.index.probe(self.point, [self.ranges; 2], *tiles_pay);
        Probe { stretch: stretch.and_then(|stretch| stretch.get_or_init(new_stretch).clone()), ..probe }
    }

    /// Whether the shortlist is sure to have held all the neighbours.
    fn settle(&mut self, shortlist: &Shortlist) -> bool {
        let mut limit = f32::INFINITY;
        for &(bound, point) in &shortlist.points {
            if bound > limit {
                break;
            }
            limit = self.visit(point, bound);
        }
        limit <= shortlist.horizon
    }

    /// Not inlined, so that the search's loops stay small.
    #[inline(never)]
    fn distance_to(&mut self, point: u32) -> f64 {
        let Finder { distance, space, .. } = self.finder;
        self.terms.resize(space.width, 0.0);
        with_simd!(_ => distance.between(space.point(self.point), space.point(point), self.ranges, &mut self.terms))
    }

    /// Keeps the point as a candidate, unless it is clearly too far.
    #[inline(never)]
    fn rough_distance_to(&mut self, point: u32) -> f64 {
        let space = &self.finder.space;
        let rough = self.ruler.between(space.point(self.point), space.point(point));
        let distance = rough.unwrap_or_else(|| self.distance_to(point));
        self.measured += 1;
        if distance <= self.ruler.blurred(self.nearest.radius()) {
            self.candidates.push(Neighbour { distance, item: point });
        }
        distance
    }

    #[inline(always)]
    fn offer(&mut self, point: u32, distance: f64) {
        for &item in self.finder.positions.get(point as usize) {
            if !(self.request.leave_out && item == self.position) {
                self.nearest.offer(Neighbour { distance, item });
            }
        }
    }

    /// After a search. Rough distances give way to Weka's wherever the answer could tell them apart.
    fn neighbours(&mut self) -> &mut [Neighbour] {
        if let Some(savings) = self.savings {
            let (reach, mut exact) = (self.ruler.blurred(self.nearest.radius()), 0);
            self.candidates.retain(|candidate| candidate.distance <= reach);
            self.candidates.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
            self.nearest.clear();
            for at in 0..self.candidates.len() {
                let Neighbour { distance, item: point } = self.candidates[at];
                let must_be_exact =
                    self.request.reads_distances || is_close(&self.candidates, at, |rough| self.ruler.blurred(rough));
                let distance = if must_be_exact { self.distance_to(point) } else { distance };
                self.offer(point, distance);
                exact += usize::from(must_be_exact);
            }
            savings.add(self.finder.space.width, [self.measured, self.candidates.len(), exact]);
        }
        &mut self.nearest.found
    }
}

impl Visitor for Query<'_> {
    #[inline(always)]
    fn visit(&mut self, point: u32, bound: f32) -> f32 {
        let (Finder { space, positions, .. }, is_rough) = (self.finder, self.savings.is_some());
        if !positions.get(point as usize).is_empty() {
            let distance = match is_rough {
                true => self.rough_distance_to(point),
                false if space.index.is_exact => bound.into(),
                false => self.distance_to(point),
            };
            self.offer(point, distance);
        }
        let radius = self.nearest.radius();
        space.index.limit(if is_rough { self.ruler.blurred(radius) } else { radius })
    }
}
