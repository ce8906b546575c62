//! Scoring one attribute with Weka's sums, in the order of the cases given.

use crate::data::{Codes, Column, View};
use crate::learners::trees::parts::{Case, Form, Test};
use crate::numeric::{self, entropy, tolerant};
use std::ops::RangeInclusive;

/// Σ y·w, Σ y²·w and Σ w.
pub type Moments = [f64; 3];

pub fn squared_error(moments: &[f64]) -> f64 {
    moments[1] - moments[0] * moments[0] / moments[2]
}

fn split_error(table: &[f64]) -> f64 {
    table.chunks_exact(3).filter(|moments| moments[2] > 0.0).fold(0.0, |sum, moments| sum + squared_error(moments))
}

/// A scored test. A numeric one sends values *below* its number to the first branch.
pub struct Split {
    pub test: Test,
    pub gain: f64,
    pub shares: Vec<f64>,
    /// For each branch, with its share of the rows that lack the value: the class weights, or the mean and weight.
    pub table: Vec<f64>,
}

/// What the rows of a table are summed into.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// The weights of this many classes.
    Classes(usize),
    /// The [`Moments`] of these numbers.
    Numbers(&'a [f64]),
}

/// The sums of the known rows in each branch of a test.
struct Known {
    pub test: Test,
    pub table: Vec<f64>,
    /// For a numeric class, the moments of all those rows.
    pub overall: Moments,
}

impl<'a> Target<'a> {
    pub fn of(data: &'a View) -> Self {
        if data.class().is_numeric() {
            Self::Numbers(data.class().numbers())
        } else {
            Self::Classes(data.class_count())
        }
    }

    fn width(self) -> usize {
        if let Self::Classes(count) = self { count } else { 3 }
    }

    #[inline]
    fn add(self, sums: &mut [f64], case: &Case) {
        match self {
            Self::Classes(_) => sums[case.class as usize] += case.weight,
            Self::Numbers(numbers) => {
                let (y, w) = (numbers[case.row as usize], case.weight);
                sums.iter_mut().zip([y * w, y * y * w, w]).for_each(|(sum, term)| *sum += term);
            }
        }
    }

    pub fn moments(self, cases: &[Case]) -> Moments {
        let mut moments = [0.0; 3];
        cases.iter().for_each(|case| self.add(&mut moments, case));
        moments
    }

    /// The test with a branch for each label.
    pub fn by_label(self, attribute: usize, column: &Column, cases: &[Case], equal_if_negligible: bool) -> Split {
        let (codes, width) = (column.codes(), self.width());
        let (mut table, mut missing) = (vec![0.0; codes.levels as usize * width], Vec::new());
        for case in cases {
            let first = codes.of_row[case.row as usize] as usize * width;
            match table.get_mut(first..first + width) {
                Some(sums) => self.add(sums, case),
                None => missing.push(*case),
            }
        }
        let total = |at: usize| table.iter().skip(at).step_by(3).fold(0.0, |sum, term| sum + term);
        let overall = if let Self::Numbers(_) = self { [0, 1, 2].map(total) } else { [0.0; 3] };
        self.complete(
            Known { test: Test { attribute, form: Form::Labels(codes.levels) }, table, overall },
            &missing,
            equal_if_negligible,
        )
    }

    /// The first best of the cuts after the given ranks. The cases are sorted by the attribute.
    pub fn by_cut(
        self,
        attribute: usize,
        codes: &Codes,
        cases: &[Case],
        ranks: RangeInclusive<u32>,
        equal_if_negligible: bool,
    ) -> Option<Split> {
        let code = |case: &Case| codes.of_row[case.row as usize];
        let (known, missing) = cases.split_at(cases.partition_point(|case| code(case) < codes.levels));
        let (cut, table, overall) = match self {
            Self::Classes(width) => {
                sweep_classes(known, width, code, ranks).map(|(cut, table)| (cut, table, [0.0; 3]))?
            }
            Self::Numbers(numbers) => {
                let overall = self.moments(known);
                sweep_numbers(known, numbers, overall, code).map(|(cut, table)| (cut, table.to_vec(), overall))?
            }
        };
        let test = cut_between(attribute, codes, code(&known[cut]), code(&known[cut + 1]));
        Some(self.complete(Known { test, table, overall }, missing, equal_if_negligible))
    }

    /// Shares out the rows that lack the value, and works out the gain.
    fn complete(self, known: Known, missing: &[Case], equal_if_negligible: bool) -> Split {
        let (Known { test, mut table, mut overall }, width) = (known, self.width());
        let weight = |sums: &[f64]| if let Self::Classes(_) = self { numeric::sum(sums) } else { sums[2] };
        let mut shares: Vec<f64> = table.chunks_exact(width).map(weight).collect();
        let (total, equal) = (numeric::sum(&shares), 1.0 / shares.len() as f64);
        let has_weight = total > 0.0 && !(equal_if_negligible && tolerant::eq(total, 0.0));
        shares.iter_mut().for_each(|share| *share = if has_weight { *share / total } else { equal });
        let Self::Numbers(numbers) = self else {
            for case in missing {
                table
                    .chunks_exact_mut(width)
                    .zip(&shares)
                    .for_each(|(sums, share)| sums[case.class as usize] += share * case.weight);
            }
            let gain = entropy::class_entropy(&table, width) - entropy::conditional_entropy(&table, width);
            return Split { test, gain, shares, table };
        };
        for case in missing {
            let (y, w) = (numbers[case.row as usize], case.weight);
            for (sums, share) in table.chunks_exact_mut(3).zip(&shares) {
                sums.iter_mut().zip([share * y * w, share * y * y * w, share * w]).for_each(|(sum, term)| *sum += term);
            }
            self.add(&mut overall, case);
        }
        let mean = |moments: &[f64]| if moments[2] > 0.0 { moments[0] / moments[2] } else { overall[0] / overall[2] };
        let means = table.chunks_exact(3).flat_map(|moments| [mean(moments), moments[2]]).collect();
        Split { test, gain: squared_error(&overall) - split_error(&table), shares, table: means }
    }
}

/// The test for a cut between two ranks that are neighbours at a node.
pub fn cut_between(attribute: usize, codes: &Codes, low: u32, high: u32) -> Test {
    let (below, above) = (codes.numbers[low as usize], codes.numbers[high as usize]);
    let number = Some((above + below) / 2.0).filter(|&middle| middle > below && middle <= above).unwrap_or(above);
    // Held-out rows may have the values in between.
    let rank = low + codes.numbers[low as usize + 1..high as usize].partition_point(|&between| between < number) as u32;
    Test { attribute, form: Form::AtMost { number, rank } }
}

/// Returns the last case before the best cut, and both sides' class weights there.
fn sweep_classes(
    known: &[Case],
    width: usize,
    code: impl Fn(&Case) -> u32,
    ranks: RangeInclusive<u32>,
) -> Option<(usize, Vec<f64>)> {
    let mut table = vec![0.0; 2 * width];
    known.iter().for_each(|case| table[width + case.class as usize] += case.weight);
    let from = known.partition_point(|case| code(case) < *ranks.start());
    let to = known.partition_point(|case| code(case) <= *ranks.end()).min(known.len() - 1);
    // With one cut to choose from there is nothing to compare.
    let before = (ranks.start() < ranks.end()).then(|| entropy::class_entropy(&table, width));
    let (mut best, mut best_gain) = (None, f64::MIN);
    for (at, case) in known[..to].iter().enumerate() {
        table[case.class as usize] += case.weight;
        table[width + case.class as usize] -= case.weight;
        if at >= from && code(&known[at + 1]) > code(case) {
            let gain = before.map_or(0.0, |before| before - entropy::conditional_entropy(&table, width));
            if gain > best_gain {
                (best, best_gain) = (Some((at, table.clone())), gain);
            }
        }
    }
    best
}

/// Returns the last case before the best cut, and both sides' moments there.
fn sweep_numbers(
    known: &[Case],
    numbers: &[f64],
    overall: Moments,
    code: impl Fn(&Case) -> u32,
) -> Option<(usize, [f64; 6])> {
    let (mut left, mut right) = ([0.0; 3], overall);
    let (mut best, mut lowest) = (None, f64::MAX);
    for (at, pair) in known.windows(2).enumerate() {
        let (y, w) = (numbers[pair[0].row as usize], pair[0].weight);
        // Here, and nowhere else, Weka squares after weighting.
        let terms = [y * w, y * (y * w), w];
        (left, right) = ([0, 1, 2].map(|at| left[at] + terms[at]), [0, 1, 2].map(|at| right[at] - terms[at]));
        let table = [left[0], left[1], left[2], right[0], right[1], right[2]];
        let error = split_error(&table);
        if (error < lowest) & (code(&pair[1]) > code(&pair[0])) {
            (best, lowest) = (Some((at, table)), error);
        }
    }
    best
}
