//! Rows as points with an index, and what repeated queries have learnt about them. A table's folds share one.

use super::distance::Distance;
use super::index::Index;
use super::nearest::{Nearest, Neighbour};
use super::ranges::Ranges;
use super::search::{TEAM, Visitor};
use crate::data::{Rows, write_points};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

/// Shortlists assume that a fold has some of an incomplete attribute's this many lowest and highest values.
const EXTREMES: usize = 8;
/// How many rows a shortlist holds before ties, and the most that are worth keeping with them.
const SHORTLIST: (usize, usize) = (12, 200);

pub struct Space {
    pub width: usize,
    /// Shortlists hold under any ranges between these two, and the index under any within the second.
    narrowest: Ranges,
    pub widest: Ranges,
    pub index: Index,
    was_used: AtomicBool,
    /// A point that is asked about twice will be asked about often, as in repeated runs, and gets a shortlist.
    shortlists: Vec<(AtomicBool, OnceLock<Shortlist>)>,
}

/// Every point whose bound from one point is at most `horizon`, in ascending order.
pub struct Shortlist {
    pub points: Vec<(f32, u32)>,
    pub horizon: f32,
}

impl Space {
    /// `parts` are training rows and queries, or else rows that are both.
    pub fn new(distance: &Distance, attributes: &[usize], parts: &[&Rows], narrowest: Ranges) -> Self {
        let (width, count) = (attributes.len(), parts.iter().map(|rows| rows.len()).sum());
        let mut widest = narrowest.clone();
        parts.iter().for_each(|rows| widest.cover(&Ranges::of(rows, attributes)));
        let values = points_of(parts, attributes);
        let has_missing = |&attribute: &usize| parts.iter().any(|rows| rows.columns()[attribute].has_missing());
        let index = Index::new(distance, values, count, &widest, attributes.iter().map(has_missing).collect());
        let shortlists = (0..count).map(|_| Default::default()).collect();
        Self { width, narrowest, widest, index, was_used: false.into(), shortlists }
    }

    pub fn of_table(distance: &Distance, attributes: &[usize], training: &Rows) -> Arc<Self> {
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

    pub fn point_count(&self) -> usize {
        self.shortlists.len()
    }

    #[inline]
    pub fn point(&self, point: u32) -> &[f64] {
        self.index.point(point)
    }

    /// Notes a set of so many queries, and returns whether most points are likely to be queries in the end. A second
    /// set is a sign of cross-validation.
    pub fn expects_most(&self, queries: usize) -> bool {
        self.was_used.swap(true, Ordering::Relaxed) || 2 * queries >= self.point_count()
    }

    /// Whether shortlists are valid under these ranges and any wider, and likely to hold `k` training rows.
    pub fn shortlists_serve(&self, k: usize, ranges: &Ranges) -> bool {
        2 * k <= SHORTLIST.0 && ranges.contains(&self.narrowest)
    }

    #[inline]
    pub fn shortlist(&self, point: u32) -> Option<&Shortlist> {
        self.shortlists[point as usize].1.get()
    }

    /// Notes that these points are asked about, and makes shortlists for those that were before.
    pub fn ask_about(&self, points: impl Iterator<Item = u32>) {
        let is_due = |&point: &u32| {
            let (was_asked, shortlist) = &self.shortlists[point as usize];
            shortlist.get().is_none() && was_asked.swap(true, Ordering::Relaxed)
        };
        for team in points.filter(is_due).collect::<Vec<u32>>().chunks(TEAM) {
            let probe = |&point: &u32| self.index.probe(point, [&self.narrowest, &self.widest], true);
            let mut nearest: Vec<Nearest> = team.iter().map(|_| Nearest::new(SHORTLIST.0)).collect();
            self.index.search(&team.iter().map(probe).collect::<Vec<_>>(), &mut nearest);
            for (&point, nearest) in team.iter().zip(&nearest) {
                self.shortlists[point as usize].1.get_or_init(|| Shortlist::of(nearest));
            }
        }
    }
}

/// The values of these attributes, one row after the other.
pub fn points_of(parts: &[&Rows], attributes: &[usize]) -> Vec<f64> {
    let (width, mut first) = (attributes.len(), 0);
    let mut values = vec![0.0; parts.iter().map(|rows| rows.len() * width).sum()];
    for rows in parts {
        write_points(rows, attributes, f64::NAN, width, &mut values[first..]);
        first += rows.len() * width;
    }
    values
}

impl Shortlist {
    fn of(nearest: &Nearest) -> Self {
        if nearest.found.len() > SHORTLIST.1 {
            return Self { points: Vec::new(), horizon: -1.0 };
        }
        let points = nearest.found.iter().map(|near| (near.distance as f32, near.item)).collect();
        Self { points, horizon: nearest.radius() as f32 }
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
