//! CfsSubsetEval: a good subset's attributes correlate with the class, and not with each other.
//!
//! Hall, "Correlation-based feature selection for machine learning", 1999.

mod pearson;
mod uncertainty;

use crate::data::View;
use crate::filters::discretize;
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::bits::Bits;
use crate::numeric::simd::{LANES, load, store, with_simd};
use crate::options::Entry;
use crate::selection::{Evaluator, SubsetEvaluator, SubsetMerit};
use fearless_simd::Simd;
use std::sync::{Arc, OnceLock};

pub static ENTRY: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.CfsSubsetEval",
    summary: "Prefers attributes that correlate with the class and not with each other.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-Z", "makes Weka compute all correlations first");
        options.inert_number("-P", "size of Weka's pool of threads");
        options.inert_number("-E", "Weka's threads");
        options.inert_switch("-D", "Weka's debugging output");
        Arc::new(Evaluator::Subsets(Box::new(Cfs {
            keeps_missing: options.switch("-M", "treats missing as a value of its own"),
            adds_locally_predictive: !options.switch("-L", "does not add locally predictive attributes at the end"),
        })))
    },
};

struct Cfs {
    keeps_missing: bool,
    adds_locally_predictive: bool,
}

/// Variables are the attributes and, after them, the class.
trait Correlation: Sync {
    /// `later` is the greater of the two.
    fn between(&self, later: usize, earlier: usize) -> f64;

    fn scale(&self, attribute: usize) -> f64;
}

impl SubsetEvaluator for Cfs {
    fn capabilities(&self) -> Capabilities {
        Capabilities::EITHER_CLASS
    }

    fn prepare(&self, data: &View, context: &Context) -> Result<Box<dyn SubsetMerit>> {
        let (data, count) = (data.labelled(), data.columns().len());
        let correlation: Box<dyn Correlation> = if data.class().is_nominal() {
            Box::new(uncertainty::Uncertainty::new(
                &discretize::for_selection(&data, context)?.data,
                self.keeps_missing,
            )?)
        } else {
            Box::new(pearson::Pearson::new(&data, self.keeps_missing))
        };
        Ok(Box::new(Merit {
            with_class: context.map(count, |attribute| Ok(single(correlation.between(count, attribute))))?,
            scales: (0..count).map(|attribute| correlation.scale(attribute)).collect(),
            with_others: (0..count).map(|_| OnceLock::new()).collect(),
            sums_are_exact: data.class().is_nominal(),
            adds_locally_predictive: self.adds_locally_predictive,
            correlation,
        }))
    }
}

/// Weka stores correlations in single precision.
fn single(correlation: f64) -> f64 {
    f64::from(correlation as f32)
}

struct Merit {
    correlation: Box<dyn Correlation>,
    scales: Vec<f64>,
    with_class: Vec<f64>,
    /// Made only for attributes that the search puts in a subset.
    with_others: Vec<OnceLock<Vec<f64>>>,
    /// With scales of 1, sums of single-precision numbers lose nothing, and so may be updated.
    sums_are_exact: bool,
    adds_locally_predictive: bool,
}

impl Merit {
    /// Padded with zeros to whole vectors.
    #[inline(always)]
    fn with_others(&self, own: usize) -> &[f64] {
        let with = |other: usize| match self.with_others.get(other).map(OnceLock::get) {
            Some(Some(known)) => known[own],
            Some(None) if other != own => single(self.correlation.between(own.max(other), own.min(other))),
            _ => 0.0,
        };
        self.with_others[own].get_or_init(|| (0..self.scales.len().next_multiple_of(LANES)).map(with).collect())
    }

    /// Makes the members' correlations now, where the work can be interrupted.
    fn correlate(&self, subset: &Bits, context: &Context) -> Result<()> {
        subset.iter().try_for_each(|member| context.check().map(|()| _ = self.with_others(member)))
    }

    /// The subset's covariance with the class, and its variance. The correlations of `newcomer` are not looked up.
    fn sums(&self, subset: &Bits, newcomer: Option<usize>) -> (f64, f64) {
        let (members, mut relevance, mut redundancy) = (subset.to_vec(), 0.0, 0.0);
        for (at, &own) in members.iter().enumerate() {
            let scale = self.scales[own];
            relevance += scale * self.with_class[own];
            redundancy += scale * scale;
            for &other in &members[..at] {
                let (row, column) = if newcomer == Some(own) { (other, own) } else { (own, other) };
                redundancy += 2.0 * scale * self.scales[other] * self.with_others(row)[column];
            }
        }
        (relevance, redundancy)
    }
}

/// The sums of a subset that changes one attribute at a time.
struct Running<'a> {
    merit: &'a Merit,
    sums: (f64, f64),
    /// What each attribute adds, or would add, to the variance.
    redundancies: Vec<f64>,
}

impl<'a> Running<'a> {
    /// Of the empty subset.
    fn new(merit: &'a Merit) -> Self {
        Self { merit, sums: (0.0, 0.0), redundancies: vec![1.0; merit.scales.len().next_multiple_of(LANES)] }
    }

    /// With one attribute more (`sign` 1) or less (-1).
    #[inline(always)]
    fn sums_with(&self, attribute: usize, sign: f64) -> (f64, f64) {
        (self.sums.0 + sign * self.merit.with_class[attribute], self.sums.1 + sign * self.redundancies[attribute])
    }

    #[inline(always)]
    fn change<S: Simd>(&mut self, simd: S, from: &Bits, to: &Bits) {
        from.for_each_difference(
            to,
            #[inline(always)]
            |attribute| {
                let sign = sign_of_flip(from, attribute);
                self.sums = self.sums_with(attribute, sign);
                let correlations = self.merit.with_others(attribute).as_chunks::<LANES>().0;
                for (sums, correlations) in self.redundancies.as_chunks_mut::<LANES>().0.iter_mut().zip(correlations) {
                    store(load(simd, sums, 0) + load(simd, correlations, 0) * (2.0 * sign), sums, 0);
                }
            },
        );
    }
}

#[inline(always)]
fn sign_of_flip(subset: &Bits, attribute: usize) -> f64 {
    1.0 - 2.0 * f64::from(subset.contains(attribute))
}

fn merit_of((relevance, redundancy): (f64, f64)) -> f64 {
    if redundancy == 0.0 { 0.0 } else { relevance.abs() / redundancy.abs().sqrt() }
}

impl SubsetMerit for Merit {
    fn merit(&self, subset: &Bits, context: &Context) -> Result<f64> {
        self.correlate(subset, context)?;
        Ok(merit_of(self.sums(subset, None)))
    }

    fn neighbours(&self, base: &Bits, flips: &[usize], context: &Context) -> Result<Vec<f64>> {
        self.correlate(base, context)?;
        if !self.sums_are_exact {
            return Ok(flips.iter().map(|&flip| merit_of(self.sums(&base.flipped(flip), Some(flip)))).collect());
        }
        let mut running = Running::new(self);
        with_simd!(simd => running.change(simd, &Bits::new(self.scales.len()), base));
        Ok(flips.iter().map(|&flip| merit_of(running.sums_with(flip, sign_of_flip(base, flip)))).collect())
    }

    fn merits(&self, subsets: &[Bits], context: &Context) -> Result<Vec<f64>> {
        if !self.sums_are_exact {
            return context.map(subsets.len(), |at| self.merit(&subsets[at], context));
        }
        let (empty, mut used) = (Bits::new(self.scales.len()), Bits::new(self.scales.len()));
        subsets.iter().for_each(|subset| used.add_all(subset));
        self.correlate(&used, context)?;
        let (mut running, mut merits) = (Running::new(self), Vec::with_capacity(subsets.len()));
        with_simd!(simd => for (previous, subset) in [&empty].into_iter().chain(subsets).zip(subsets) {
            running.change(simd, previous, subset);
            merits.push(merit_of(running.sums));
        });
        Ok(merits)
    }

    /// Adds each attribute that correlates more with the class than with any attribute chosen so far.
    fn complete(&self, mut subset: Bits) -> Bits {
        let mut others: Vec<usize> =
            (0..self.scales.len()).filter(|&other| self.adds_locally_predictive && !subset.contains(other)).collect();
        others.sort_by(|&a, &b| self.with_class[b].total_cmp(&self.with_class[a]));
        for other in others {
            if !subset.iter().any(|member| self.with_others(member)[other] > self.with_class[other]) {
                subset.flip(other);
            }
        }
        subset
    }
}
