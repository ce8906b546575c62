//! ReliefFAttributeEval: a good attribute differs between near rows of different classes, and not of the same.
//!
//! Kononenko, "Estimating attributes: analysis and extensions of RELIEF", 1994; Robnik-Šikonja and Kononenko, "An
//! adaptation of Relief for attribute estimation in regression", 1997.

use crate::data::{Column, Kind, Span, View};
use crate::filters::Filtered;
use crate::learner::{Capabilities, Context, Result};
use crate::numeric::lanes::vectorized;
use crate::numeric::{Random, exp, first_max, sort, sum, tolerant};
use crate::options::Entry;
use crate::selection::{AttributeEvaluator, Evaluator};
use std::sync::Arc;

pub static ENTRY: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.ReliefFAttributeEval",
    summary: "How well an attribute tells near rows of different classes apart.",
    revision: 2,
    configure: |options| {
        let probes = options.number("-M", -1, .., "rows to sample; -1 for all").try_into().ok();
        let (seed, neighbours) = (options.seed("-D", 1), options.number("-K", 10, 1.., "neighbours of each class"));
        let fades = options.switch("-W", "weighs neighbours by their rank") | options.is_given("-A");
        let sigma: usize = options.number("-A", 2, 1.., "how slowly that weight fades; implies -W");
        if !fades {
            options.omit("-A");
        }
        Arc::new(Evaluator::Attributes(Box::new(Relief {
            probes,
            seed,
            neighbours,
            sigma: fades.then_some(sigma as f64),
        })))
    },
};

/// Probes whose distances are summed together, so that each value is fetched once for all of them.
const BATCH: usize = 8;
/// Rows of such a sum, few enough for the first-level cache.
const STRETCH: usize = 256;
/// Attributes whose merits are summed side by side.
const BLOCK: usize = 32;

struct Relief {
    probes: Option<usize>,
    seed: i64,
    neighbours: usize,
    sigma: Option<f64>,
}

impl AttributeEvaluator for Relief {
    fn capabilities(&self) -> Capabilities {
        Capabilities::EITHER_CLASS
    }

    fn merits(&self, data: &View, context: &Context) -> Result<(Vec<f64>, Option<Filtered>)> {
        let mut random = Random::new(self.seed);
        let mut probes: Vec<usize> = match self.probes.filter(|&count| count < data.len()) {
            Some(count) => (0..count).map(|_| random.int().unsigned_abs() as usize % data.len()).collect(),
            None => (0..data.len()).collect(),
        };
        let drawn = probes.len() as f64;
        probes.retain(|&probe| !data.class().is_missing(data.ids()[probe]));

        let variables: Vec<Variable> = data.columns().iter().map(|column| Variable::new(column, data)).collect();
        // Rows without a nominal class form a last group, which has no neighbours.
        let groups: Vec<usize> = if data.class().is_numeric() { vec![0; data.len()] } else { data.classes().collect() };
        let batches: Vec<&[usize]> = probes.chunks(BATCH).collect();
        let neighbourhoods = context.map(batches.len(), |batch| {
            let distances = distances(&variables, batches[batch], data.len());
            let around = |(&probe, distances): (&usize, &Vec<f64>)| {
                self.around(probe, distances, &groups, data.prediction_width())
            };
            Ok(batches[batch].iter().zip(&distances).map(around).collect::<Vec<_>>())
        })?;

        let pairs = self.pairs(data, probes.iter().copied().zip(neighbourhoods.into_iter().flatten()), &groups);
        let class = data.class().is_numeric().then(|| Variable::new(data.class(), data));
        let blocks: Vec<&[Variable]> = variables.chunks(BLOCK).collect();
        let merits = context.map(blocks.len(), |at| {
            let block = Block::new(blocks[at], data.len());
            Ok(vectorized(
                #[inline(always)]
                || match &class {
                    Some(class) => self.regression_merits(&block, class, &pairs, drawn),
                    None => self.class_merits(&block, &pairs, drawn),
                },
            ))
        })?;
        Ok((merits.as_flattened()[..variables.len()].to_vec(), None))
    }
}

/// A probe and one of its neighbours.
struct Pair {
    positions: [u32; 2],
    /// The neighbour's weight among those of its class; without fading, their number.
    share: f64,
    /// -1 for the probe's own class, and for any other its share of the other classes.
    factor: f64,
}

/// For each class, the distances and positions of a probe's neighbours.
type Neighbourhood = Vec<(Vec<f64>, Vec<u32>)>;

impl Relief {
    /// A nearer row takes the slot of the first farthest one. Among ties, that is not the same as keeping the earliest.
    fn around(&self, probe: usize, distances: &[f64], groups: &[usize], group_count: usize) -> Neighbourhood {
        let mut slots: Neighbourhood = vec![Default::default(); group_count];
        let mut limits = [vec![f64::INFINITY; group_count], vec![0.0]].concat();
        for (position, (&distance, &group)) in distances.iter().zip(groups).enumerate() {
            if distance < limits[group] && position != probe {
                let (distances, positions) = &mut slots[group];
                if positions.len() < self.neighbours {
                    distances.push(distance);
                    positions.push(position as u32);
                } else {
                    let farthest = first_max(distances);
                    (distances[farthest], positions[farthest]) = (distance, position as u32);
                }
                if positions.len() == self.neighbours {
                    limits[group] = distances[first_max(distances)];
                }
            }
        }
        slots
    }

    /// In the order in which their differences are summed: probe by probe, and the probe's own class first.
    fn pairs(&self, data: &View, probes: impl Iterator<Item = (usize, Neighbourhood)>, groups: &[usize]) -> Vec<Pair> {
        let mut priors = vec![0.0; data.prediction_width()];
        data.targets().zip(groups).filter(|(class, _)| !class.is_nan()).for_each(|(_, &group)| priors[group] += 1.0);
        priors.iter_mut().for_each(|prior| *prior /= data.len() as f64);
        let mut pairs = Vec::new();
        for (probe, neighbourhood) in probes {
            let own = groups[probe];
            for group in [own].into_iter().chain((0..priors.len()).filter(|&group| group != own)) {
                let factor = match priors.len() {
                    _ if group == own => -1.0,
                    2 => 1.0,
                    _ => priors[group] / (1.0 - priors[own]),
                };
                let (distances, positions) = &neighbourhood[group];
                let pair =
                    |(slot, share): (usize, f64)| Pair { positions: [probe as u32, positions[slot]], share, factor };
                pairs.extend(self.shares(distances).into_iter().map(pair));
            }
        }
        pairs
    }

    fn shares(&self, distances: &[f64]) -> Vec<(usize, f64)> {
        let Some(sigma) = self.sigma else {
            return (0..distances.len()).map(|slot| (slot, distances.len() as f64)).collect();
        };
        let weights: Vec<f64> =
            (0..distances.len()).map(|rank| rank as f64 / sigma).map(|rank| exp(-(rank * rank))).collect();
        let total = sum(&weights);
        sort::unstable_order(distances).into_iter().zip(weights.iter().map(|weight| weight / total)).collect()
    }

    #[inline(always)]
    fn weigh(&self, difference: f64, pair: &Pair) -> f64 {
        if self.sigma.is_some() { difference * pair.share } else { difference / pair.share }
    }

    #[inline(always)]
    fn class_merits(&self, block: &Block, pairs: &[Pair], probes: f64) -> [f64; BLOCK] {
        let mut scores = [0.0; BLOCK];
        for pair in pairs {
            for (score, difference) in scores.iter_mut().zip(block.across(pair)) {
                *score += pair.factor * self.weigh(difference, pair);
            }
        }
        scores.map(|score| score * (1.0 / probes))
    }

    #[inline(always)]
    fn regression_merits(&self, block: &Block, class: &Variable, pairs: &[Pair], probes: f64) -> [f64; BLOCK] {
        let (mut of_class, mut of_attribute, mut of_both) = (0.0, [0.0; BLOCK], [0.0; BLOCK]);
        for pair in pairs {
            let [own, other] = pair.positions.map(|position| class.values[position as usize]);
            let (in_class, differences, weight) =
                (between_numbers(own, other), block.across(pair), self.weigh(1.0, pair));
            of_class += in_class * weight;
            for at in 0..BLOCK {
                of_attribute[at] += differences[at] * weight;
                of_both[at] += in_class * differences[at] * weight;
            }
        }
        std::array::from_fn(|at| of_both[at] / of_class - (of_attribute[at] - of_both[at]) / (probes - of_class))
    }
}

/// A column by position: numbers scaled to between 0 and 1, or label positions.
struct Variable {
    values: Vec<f64>,
    /// For a nominal attribute, the difference where a value is missing.
    unknown_label: Option<f64>,
    is_complete: bool,
}

impl Variable {
    fn new(column: &Column, data: &View) -> Self {
        let Span { least, greatest } = Span::of(column, data.rows());
        let scaled = |value: f64| match column.kind() {
            Kind::Date => 0.0,
            Kind::Numeric if tolerant::eq(greatest, least) => value * 0.0,
            Kind::Numeric => (value - least) / (greatest - least),
            Kind::Nominal | Kind::Text => value,
        };
        let values: Vec<f64> = column.values(data.ids()).into_iter().map(scaled).collect();
        let unknown_label = column.is_nominal().then(|| 1.0 - 1.0 / column.labels().len().max(1) as f64);
        Self { is_complete: !values.iter().any(|value| value.is_nan()), values, unknown_label }
    }

    #[inline(always)]
    fn add_differences(&self, own: f64, others: &[f64], sums: &mut [f64]) {
        #[inline(always)]
        fn add(others: &[f64], sums: &mut [f64], difference: impl Fn(f64) -> f64) {
            for (sum, &other) in sums.iter_mut().zip(others) {
                *sum += difference(other);
            }
        }
        match self.unknown_label {
            Some(unknown) => add(others, sums, |other| between_labels(own, other, unknown)),
            None if self.is_complete => add(others, sums, |other| (own - other).abs()),
            None if own.is_nan() => add(others, sums, |other| between_numbers(f64::NAN, other)),
            None => add(others, sums, |other| between_numbers(own, other)),
        }
    }
}

#[inline(always)]
fn between_labels(a: f64, b: f64, unknown: f64) -> f64 {
    if a.is_nan() | b.is_nan() { unknown } else { f64::from(a != b) }
}

/// A missing number is taken to be as far away as it could be.
#[inline(always)]
fn between_numbers(a: f64, b: f64) -> f64 {
    let known = if a.is_nan() { b } else { a };
    let farthest = if known > 1.0 - known { known } else { 1.0 - known };
    let unknown = if known.is_nan() { 1.0 } else { farthest };
    if a.is_nan() | b.is_nan() { unknown } else { (a - b).abs() }
}

/// Some variables by position, filled out with zeros.
struct Block {
    values: Vec<[f64; BLOCK]>,
    /// NaN for a number.
    unknown_labels: [f64; BLOCK],
    are_complete_numbers: bool,
}

impl Block {
    fn new(variables: &[Variable], rows: usize) -> Self {
        let are_complete_numbers = variables.iter().all(|own| own.is_complete && own.unknown_label.is_none());
        let mut block =
            Self { are_complete_numbers, values: vec![[0.0; BLOCK]; rows], unknown_labels: [f64::NAN; BLOCK] };
        for (at, variable) in variables.iter().enumerate() {
            block.values.iter_mut().zip(&variable.values).for_each(|(row, &value)| row[at] = value);
            block.unknown_labels[at] = variable.unknown_label.unwrap_or(f64::NAN);
        }
        block
    }

    #[inline(always)]
    fn across(&self, pair: &Pair) -> [f64; BLOCK] {
        let (a, b) = (&self.values[pair.positions[0] as usize], &self.values[pair.positions[1] as usize]);
        let mut differences = [0.0; BLOCK];
        for (at, &unknown) in self.unknown_labels.iter().enumerate() {
            differences[at] = match unknown.is_nan() {
                _ if self.are_complete_numbers => (a[at] - b[at]).abs(),
                true => between_numbers(a[at], b[at]),
                false => between_labels(a[at], b[at], unknown),
            };
        }
        differences
    }
}

/// From each probe to every row.
fn distances(variables: &[Variable], probes: &[usize], rows: usize) -> Vec<Vec<f64>> {
    let mut distances = vec![vec![0.0; rows]; probes.len()];
    vectorized(
        #[inline(always)]
        || {
            for start in (0..rows).step_by(STRETCH) {
                let stretch = start..rows.min(start + STRETCH);
                for variable in variables {
                    for (&probe, sums) in probes.iter().zip(&mut distances) {
                        variable.add_differences(
                            variable.values[probe],
                            &variable.values[stretch.clone()],
                            &mut sums[stretch.clone()],
                        );
                    }
                }
            }
        },
    );
    distances
}
