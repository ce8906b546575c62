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
        let merit = |variable: &Variable| match &class {
            Some(class) => self.regression_merit(variable, class, &pairs, drawn),
            None => {
                pairs.iter().fold(0.0, |score, pair| score + pair.factor * self.weigh(variable.across(pair), pair))
                    * (1.0 / drawn)
            }
        };
        Ok((context.map(variables.len(), |attribute| Ok(merit(&variables[attribute])))?, None))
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

    fn weigh(&self, difference: f64, pair: &Pair) -> f64 {
        if self.sigma.is_some() { difference * pair.share } else { difference / pair.share }
    }

    fn regression_merit(&self, variable: &Variable, class: &Variable, pairs: &[Pair], probes: f64) -> f64 {
        let (mut of_class, mut of_attribute, mut of_both) = (0.0, 0.0, 0.0);
        for pair in pairs {
            let weight = self.weigh(1.0, pair);
            of_class += class.across(pair) * weight;
            of_attribute += variable.across(pair) * weight;
            of_both += class.across(pair) * variable.across(pair) * weight;
        }
        of_both / of_class - (of_attribute - of_both) / (probes - of_class)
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
        let values: Vec<f64> = data.ids().iter().map(|&row| scaled(column.value(row))).collect();
        let unknown_label = column.is_nominal().then(|| 1.0 - 1.0 / column.labels().len().max(1) as f64);
        Self { is_complete: !values.iter().any(|value| value.is_nan()), values, unknown_label }
    }

    fn across(&self, pair: &Pair) -> f64 {
        let mut difference = [0.0];
        let [own, other] = pair.positions.map(|position| self.values[position as usize]);
        self.add_differences(own, &[other], &mut difference);
        difference[0]
    }

    #[inline(always)]
    fn add_differences(&self, own: f64, others: &[f64], sums: &mut [f64]) {
        #[inline(always)]
        fn add(others: &[f64], sums: &mut [f64], difference: impl Fn(f64) -> f64) {
            for (sum, &other) in sums.iter_mut().zip(others) {
                *sum += difference(other);
            }
        }
        // A missing number is taken to be as far away as it could be.
        let farthest = |known: f64| if known.is_nan() { 1.0 } else { known.max(1.0 - known) };
        match self.unknown_label {
            Some(unknown) => {
                add(others, sums, |other| if (own - other).is_nan() { unknown } else { f64::from(own != other) })
            }
            None if self.is_complete => add(others, sums, |other| (own - other).abs()),
            None if own.is_nan() => add(others, sums, farthest),
            None => add(others, sums, |other| if other.is_nan() { farthest(own) } else { (own - other).abs() }),
        }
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
