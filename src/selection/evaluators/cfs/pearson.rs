//! Correlation for a numeric class: Pearson's, with a nominal attribute standing for its indicators.

use super::Correlation;
use crate::data::{Column, View};
use crate::numeric::Moments;
use crate::numeric::first_max;
use rustc_hash::FxHashMap;

pub struct Pearson {
    variables: Vec<Variable>,
    rows: f64,
}

/// A missing value counts as the mean or the commonest label, unless it is a label of its own.
enum Variable {
    Centred { values: Vec<f64>, squares: f64 },
    Labels { codes: Vec<usize>, counts: Vec<f64> },
}

impl Pearson {
    pub fn new(data: &View, keeps_missing: bool) -> Self {
        let columns = data.columns().iter().chain([data.class()]);
        Self {
            variables: columns.map(|column| Variable::new(column, data, keeps_missing)).collect(),
            rows: data.len() as f64,
        }
    }

    /// The sum of squares of a centred indicator.
    fn squares(&self, count: f64) -> f64 {
        count * (1.0 - count / self.rows)
    }
}

impl Variable {
    fn new(column: &Column, data: &View, keeps_missing: bool) -> Self {
        let mut values = column.values(data.ids());
        if column.is_numeric() {
            let mean = Moments::of(&[&values], data.weights())[0].mean;
            values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value - mean });
            return Self::Centred { squares: products(&values, &values), values };
        }
        let mut counts = vec![0.0; column.labels().len() + 1];
        values.iter().filter(|label| !label.is_nan()).for_each(|&label| counts[label as usize] += 1.0);
        let substitute = if keeps_missing { counts.len() - 1 } else { first_max(&counts) };
        counts[substitute] += values.iter().filter(|label| label.is_nan()).count() as f64;
        let code = |label: f64| if label.is_nan() { substitute } else { label as usize };
        Self::Labels { codes: values.into_iter().map(code).collect(), counts }
    }
}

fn products(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

impl Correlation for Pearson {
    fn between(&self, later: usize, earlier: usize) -> f64 {
        use Variable::{Centred, Labels};
        // To Weka, two attributes whose correlation is unknown are fully redundant.
        let unknown = f64::from(later + 1 < self.variables.len());
        let pearson =
            |products: f64, squares: f64| if squares > 0.0 { products.abs() / squares.sqrt() } else { unknown };
        let weighted: f64 = match (&self.variables[later], &self.variables[earlier]) {
            (Centred { values: a, squares: a_squares }, Centred { values: b, squares: b_squares }) => {
                return pearson(products(a, b), a_squares * b_squares);
            }
            (Centred { values, squares }, Labels { codes, counts })
            | (Labels { codes, counts }, Centred { values, squares }) => {
                let mut sums = vec![0.0; counts.len()];
                codes.iter().zip(values).for_each(|(&code, value)| sums[code] += value);
                let total: f64 = sums.iter().sum();
                let term = |(sum, &count): (&f64, &f64)| {
                    count / self.rows * pearson(sum - total * count / self.rows, squares * self.squares(count))
                };
                sums.iter().zip(counts).map(term).sum()
            }
            (Labels { codes: a, counts: a_counts }, Labels { codes: b, counts: b_counts }) => {
                let mut joint: FxHashMap<(usize, usize), f64> = FxHashMap::default();
                a.iter().zip(b).for_each(|(&a, &b)| *joint.entry((a, b)).or_default() += 1.0);
                let mut joint: Vec<_> = joint.into_iter().collect();
                joint.sort_unstable_by_key(|&(pair, _)| pair);
                let term = |((a, b), both): ((usize, usize), f64)| {
                    let (a, b) = (a_counts[a], b_counts[b]);
                    both / self.rows * pearson(both - a * b / self.rows, self.squares(a) * self.squares(b))
                };
                joint.into_iter().map(term).sum()
            }
        };
        if weighted == 0.0 { unknown } else { weighted }
    }

    fn scale(&self, attribute: usize) -> f64 {
        let squares = match &self.variables[attribute] {
            Variable::Centred { squares, .. } => *squares,
            Variable::Labels { counts, .. } => {
                counts.iter().map(|&count| count / self.rows * self.squares(count)).sum()
            }
        };
        if squares > 0.0 { (squares / self.rows).sqrt() } else { 1.0 }
    }
}
