//! Trying a subtree in its parent's place.

use super::shape::{Fork, Shape};
use crate::data::Column;
use crate::learner::descend;
use crate::learners::trees::c45::{Cases, Division, Estimator, Group, Tables};
use crate::numeric::{bits, masks, simd};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::sync::Arc;

pub struct Trial<'a, S> {
    pub simd: S,
    pub estimator: Estimator,
    pub columns: &'a [Arc<Column>],
    pub shape: &'a Shape,
    /// By node, the estimated errors of the leaves at and below it.
    pub estimates: &'a [f64],
    pub cases: &'a mut Cases,
    pub tables: &'a mut Tables,
    /// An estimate above this is of no interest.
    pub limit: f64,
}

/// Whether the cases that are sent join the subtree's own, or replace them.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    Joins,
    Replaces,
}

enum Stop {
    PastLimit,
    /// Joining would change the shares of a missing value.
    MissingValue,
}

impl<S: Simd> Trial<'_, S> {
    /// The estimated errors of a branch's subtree, were all the fork's cases to go through it; infinite past the
    /// limit. `has_spread` says whether the fork or the subtree shares out a case. More cases then change the shares,
    /// which can lower a leaf's estimate.
    pub fn estimate(&mut self, fork: &Fork, branch: usize, group: Group, has_spread: bool) -> f64 {
        let (simd, node, mut outcome) = (self.simd, fork.first + branch, Err(Stop::MissingValue));
        if !has_spread {
            let others = simd::with_simd!(@ simd, simd => self.cases.other_branches(simd, group, branch));
            outcome = self.send(node, others, Arrival::Joins, self.estimates[node]);
        }
        if let Err(Stop::MissingValue) = outcome {
            outcome = self.send(node, group, Arrival::Replaces, 0.0);
        }
        outcome.unwrap_or(f64::INFINITY)
    }

    /// Sends cases through an inner node, and adds what they do to its leaves to `estimate`.
    fn send(&mut self, node: usize, group: Group, arrival: Arrival, estimate: f64) -> Result<f64, Stop> {
        let Some(fork) = self.shape.below(node) else { return Ok(estimate) };
        descend(|| {
            simd::with_simd!(@ self.simd, simd => {
                let codes = self.columns[fork.test.attribute].codes();
                let division = self.cases.divide(simd, group, &fork.test, codes, self.tables);
                let outcome = self.send_on(fork, &division, arrival, estimate);
                self.tables.remove_from(division.table);
                self.cases.close(division);
                outcome
            })
        })
    }

    #[inline(always)]
    fn send_on(&mut self, fork: &Fork, division: &Division, arrival: Arrival, mut estimate: f64) -> Result<f64, Stop> {
        let (simd, table, zero) = (self.simd, division.table, f64x8::splat(self.simd, 0.0));
        if arrival == Arrival::Joins && !division.missing.is_empty() {
            return Err(Stop::MissingValue);
        }
        for first in table.vectors() {
            let (mut tallies, mut before) = (self.tables.tallies(simd, table, first), zero);
            let reached = (tallies.weight.is_sign_positive() & table.is_branch(simd, first)).to_bitmask();
            if arrival == Arrival::Joins {
                tallies = self.tables.joint_tallies(simd, fork.table, table, first);
                before = simd::load(simd, self.estimates, fork.first + first);
            }
            let inner = self.shape.inner_nodes(simd, fork.first + first);
            let is_leaf = masks::of_bits(simd, (reached & !inner) as u8);
            estimate += simd::sum(is_leaf.select(self.estimator.errors_of_each(tallies) - before, zero));
            // More cases never lower a leaf's estimate.
            if estimate > self.limit {
                return Err(Stop::PastLimit);
            }
            for branch in bits::ones(reached & inner).map(|lane| first + lane) {
                let own = self.cases.branch(simd, division, branch, self.tables);
                estimate = self.send(fork.first + branch, own, arrival, estimate)?;
            }
        }
        Ok(estimate)
    }
}
