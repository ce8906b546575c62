//! CfsSubsetEval: a good subset's attributes correlate with the class, and not with each other.
//!
//! Hall, "Correlation-based feature selection for machine learning", 1999.

mod pearson;
mod uncertainty;

use crate::data::View;
use crate::filters::discretize;
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::bits::Bits;
use crate::numeric::masks::add_where;
use crate::numeric::simd::{LANES, with_simd};
use crate::options::Entry;
use crate::selection::{Evaluator, SubsetEvaluator, SubsetMerit, Team};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::sync::{Arc, OnceLock};

pub static ENTRY: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.CfsSubsetEval",
    summary: "Prefers attributes that correlate with the class and not with each other.",
    revision: 2,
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

/// A sum of single-precision numbers is exact in double precision below this many times the least of them.
const EXACT_RANGE: f64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) as f64;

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
            has_unit_scales: data.class().is_nominal(),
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
    /// All correlations are then 0, or between 1e-6 and 1.
    has_unit_scales: bool,
    adds_locally_predictive: bool,
}

impl Merit {
    fn with_others(&self, own: usize) -> &[f64] {
        let with = |other: usize| match self.with_others[other].get() {
            Some(known) => known[own],
            None if other == own => 0.0,
            None => single(self.correlation.between(own.max(other), own.min(other))),
        };
        self.with_others[own].get_or_init(|| (0..self.scales.len()).map(with).collect())
    }

    /// Makes the members' correlations now, where the work can be interrupted.
    fn correlate(&self, mut members: impl Iterator<Item = usize>, context: &Context) -> Result<()> {
        members.try_for_each(|member| context.check().map(|()| _ = self.with_others(member)))
    }

    /// The merits of `count` subsets, which are made as they are needed.
    fn of_each(&self, count: usize, subset: impl Fn(usize) -> Bits + Sync, context: &Context) -> Result<Vec<f64>> {
        let team = |number: usize| {
            let mut team = Team::new(self.scales.len());
            (number * Team::SIZE..count).take(Team::SIZE).for_each(|at| team.push(&subset(at)));
            context.check().map(|()| self.of_team(&team))
        };
        Ok(context.map(count.div_ceil(Team::SIZE), team)?.concat())
    }

    /// The merit after each flip by updating the sums of `base`, where no sum is rounded and so any order will do.
    fn updated(&self, base: &Bits, flips: &[usize]) -> Vec<Option<f64>> {
        // By attribute: what it adds or would add to the variance, and the least of those correlations that is not 0.
        let (mut shares, mut leasts) = (vec![1.0; self.scales.len()], vec![0.5_f64; self.scales.len()]);
        let (mut relevance, mut redundancy, mut least) = (0.0, 0.0, 0.5_f64);
        with_simd!(_ => for member in base.iter() {
            (relevance, redundancy) = (relevance + self.with_class[member], redundancy + shares[member]);
            least = least.min(leasts[member]);
            for ((share, least), &correlation) in shares.iter_mut().zip(&mut leasts).zip(self.with_others(member)) {
                *share += 2.0 * correlation;
                *least = if correlation > 0.0 && correlation < *least { correlation } else { *least };
            }
        });
        let flipped = |&flip: &usize| {
            let sign = if base.contains(flip) { -1.0 } else { 1.0 };
            let is_exact = relevance + 1.0 < EXACT_RANGE * 1e-6
                && redundancy + shares[flip] < EXACT_RANGE * least.min(leasts[flip]);
            is_exact.then(|| merit_of(relevance + sign * self.with_class[flip], redundancy + sign * shares[flip]))
        };
        flips.iter().map(flipped).collect()
    }

    /// Sums each subset's covariance with the class, and its variance, in a lane of its own and in Weka's order. Each
    /// subset may have one member whose correlations are not yet made.
    fn of_team(&self, team: &Team) -> Vec<f64> {
        let member =
            |(at, holders): (usize, u64)| (at, holders, self.scales[at], self.with_others[at].get().map(Vec::as_slice));
        let members: Vec<_> = team.members().map(member).collect();
        let mut merits = Vec::with_capacity(Team::SIZE);
        with_simd!(simd => {
            let [mut relevance, mut redundancy] = [[f64x8::splat(simd, 0.0); Team::SIZE / LANES]; 2];
            for (at, &(own, holders, scale, row)) in members.iter().enumerate() {
                add_for_holders(&mut relevance, holders, scale * self.with_class[own]);
                add_for_holders(&mut redundancy, holders, scale * scale);
                for &(other, other_holders, other_scale, other_row) in &members[..at] {
                    let correlation = row.map(|row| row[other]).or_else(|| other_row.map(|row| row[own]));
                    // No subset holds two such members.
                    let Some(correlation) = correlation else { continue };
                    add_for_holders(&mut redundancy, holders & other_holders, 2.0 * scale * other_scale * correlation);
                }
            }
            for (relevance, redundancy) in relevance.into_iter().zip(redundancy) {
                let (relevance, redundancy) = (relevance.to_array(), redundancy.to_array());
                merits.extend(std::array::from_fn::<_, LANES, _>(|lane| merit_of(relevance[lane], redundancy[lane])));
            }
        });
        merits.truncate(team.len());
        merits
    }
}

#[inline(always)]
fn add_for_holders<S: Simd>(sums: &mut [f64x8<S>; Team::SIZE / LANES], holders: u64, term: f64) {
    for (part, sums) in sums.iter_mut().enumerate() {
        // A small team fills only the first half.
        if part * LANES == Team::SIZE / 2 && holders >> (Team::SIZE / 2) == 0 {
            break;
        }
        add_where(sums, (holders >> (part * LANES)) as u8, term);
    }
}

#[inline(always)]
fn merit_of(relevance: f64, redundancy: f64) -> f64 {
    if redundancy == 0.0 { 0.0 } else { relevance.abs() / redundancy.abs().sqrt() }
}

impl SubsetMerit for Merit {
    fn merit(&self, subset: &Bits, context: &Context) -> Result<f64> {
        Ok(self.merits(std::slice::from_ref(subset), context)?[0])
    }

    fn neighbours(&self, base: &Bits, flips: &[usize], context: &Context) -> Result<Vec<f64>> {
        self.correlate(base.iter(), context)?;
        let updated = if self.has_unit_scales { self.updated(base, flips) } else { vec![None; flips.len()] };
        let others: Vec<usize> = (0..flips.len()).filter(|&at| updated[at].is_none()).collect();
        let mut summed = self.of_each(others.len(), |at| base.flipped(flips[others[at]]), context)?.into_iter();
        Ok(updated.into_iter().filter_map(|merit| merit.or_else(|| summed.next())).collect())
    }

    fn merits(&self, subsets: &[Bits], context: &Context) -> Result<Vec<f64>> {
        self.correlate(subsets.iter().flat_map(Bits::iter), context)?;
        self.of_each(subsets.len(), |at| subsets[at].clone(), context)
    }

    fn merits_of_team(&self, team: &Team, context: &Context) -> Result<Vec<f64>> {
        self.correlate(team.members().map(|(member, _)| member), context)?;
        Ok(self.of_team(team))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    struct Listed(Vec<Vec<f64>>);

    impl Correlation for Listed {
        fn between(&self, later: usize, earlier: usize) -> f64 {
            self.0[later][earlier]
        }

        fn scale(&self, attribute: usize) -> f64 {
            self.0[attribute][attribute]
        }
    }

    #[test]
    fn subsets_side_by_side_have_the_merits_of_one_at_a_time() {
        let (mut random, context) = (Random::new(1), Context::default());
        for (count, has_unit_scales) in
            [1, 5, 21, 70, 300].into_iter().flat_map(|count| [(count, false), (count, true)])
        {
            // Tiny correlations among large ones make the sums of large subsets round.
            let mut draw =
                |_| single(if has_unit_scales { random.double().powi(3) + 1e-6 } else { random.double() - 0.2 });
            let mut table: Vec<Vec<f64>> = (0..=count).map(|_| (0..count).map(&mut draw).collect()).collect();
            if has_unit_scales {
                (0..count).for_each(|at| table[at][at] = 1.0);
            } else {
                // It must harm no subset that lacks the pair.
                table[count - 1][0] = f64::NAN;
            }
            let expected = |subset: &Bits| {
                let (mut relevance, mut redundancy) = (0.0, 0.0);
                for a in subset.iter() {
                    relevance += table[a][a] * table[count][a];
                    redundancy += table[a][a] * table[a][a];
                    for b in subset.iter().take_while(|&b| b < a) {
                        redundancy += 2.0 * table[a][a] * table[b][b] * table[a][b];
                    }
                }
                if subset.is_empty() { 0.0 } else { f64::abs(relevance) / f64::abs(redundancy).sqrt() }
            };
            let merit = Merit {
                correlation: Box::new(Listed(table.clone())),
                scales: (0..count).map(|at| table[at][at]).collect(),
                with_class: table[count].clone(),
                with_others: vec![OnceLock::new(); count],
                has_unit_scales,
                adds_locally_predictive: false,
            };
            let mut subset = |_: usize| Bits::of_flags(count, (0..count).map(|_| random.below(3) == 0));
            let (base, others): (Bits, Vec<Bits>) = (subset(0), (0..150).map(subset).collect());
            let flips: Vec<usize> = (0..count).collect();
            let ours = [merit.neighbours(&base, &flips, &context).unwrap(), merit.merits(&others, &context).unwrap()];
            let subsets = flips.iter().map(|&flip| base.flipped(flip)).chain(others);
            let expected: Vec<f64> = subsets.map(|subset| expected(&subset)).collect();
            assert_eq!(format!("{:?}", ours.concat()), format!("{expected:?}"), "{count} attributes");
        }
    }
}
