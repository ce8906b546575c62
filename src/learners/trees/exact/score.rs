//! Scoring one attribute with Weka's sums, in the order of the cases given.

use super::Split;
use super::target::{Moments, Target, split_error, squared_error};
use crate::data::{Codes, View};
use crate::learners::trees::parts::{Case, Form, Test};
use crate::numeric::{self, entropy, tolerant};
use std::ops::RangeInclusive;

/// Writes a node's splits, one at a time.
pub struct Scorer<'a> {
    target: Target<'a>,
    /// RandomTree shares missing values equally where the known class weights are negligible, not just where 0.
    equal_if_negligible: bool,
    pub split: Split,
    /// For a numeric class, the split's gain.
    saved_error: f64,
    missing: Vec<Case>,
    sweep: Vec<f64>,
    /// Each label's sums and a bit for whether it occurs. Both are all zeros between uses.
    by_label: Vec<f64>,
    is_reached: Vec<u64>,
}

impl<'a> Scorer<'a> {
    pub fn new(data: &'a View, equal_if_negligible: bool) -> Self {
        let (target, split) = (Target::of(data), Split::default());
        Self {
            target,
            equal_if_negligible,
            split,
            saved_error: 0.0,
            missing: Vec::new(),
            sweep: Vec::new(),
            by_label: Vec::new(),
            is_reached: Vec::new(),
        }
    }

    /// Narrows the tables to the classes of the node at hand.
    pub fn set_classes(&mut self, classes: &[u32]) {
        if let Target::Classes { present, places } = &mut self.target {
            present.clear();
            for (place, &class) in (0..).zip(classes) {
                present.push(class);
                places[class as usize] = place;
            }
        }
    }

    pub fn gain(&self) -> f64 {
        let (Target::Classes { present, .. }, table) = (&self.target, &self.split.table) else {
            return self.saved_error;
        };
        entropy::class_entropy(table, present.len()) - entropy::conditional_entropy(table, present.len())
    }

    /// The test with a branch for each label.
    pub fn by_label(&mut self, attribute: usize, codes: &Codes, cases: impl Iterator<Item = Case>) {
        let (Split { test, table, branches, .. }, width) = (&mut self.split, self.target.width());
        *test = Test { attribute, form: Form::Labels(codes.levels) };
        let (labels, of_row) = (codes.levels as usize, &codes.of_row[..]);
        let (mut missing, is_reached) = (std::mem::take(&mut self.missing), &mut self.is_reached);
        missing.clear();
        self.by_label.resize(self.by_label.len().max(labels * width), 0.0);
        is_reached.resize(is_reached.len().max(labels / 64 + 1), 0);
        let (sums, mut known) = (&mut self.by_label[..], 0.0);
        for case in cases {
            let label = of_row[case.row as usize] as usize;
            if label < labels {
                is_reached[label / 64] |= 1 << (label % 64);
                self.target.add(&mut sums[label * width..], &case);
                known += case.weight;
            } else {
                missing.push(case);
            }
        }
        branches.clear();
        for (first, bits) in (0..).step_by(64).zip(&mut is_reached[..labels / 64 + 1]) {
            while *bits != 0 {
                branches.push(first + bits.trailing_zeros());
                *bits &= *bits - 1;
            }
        }
        let weights = sums[..labels * width].chunks_exact(width).map(|sums| self.target.weight(sums));
        if known < 1.0 && shares_equally(weights.fold(0.0, |total, weight| total + weight), self.equal_if_negligible) {
            *branches = (0..codes.levels).collect();
        }
        table.clear();
        for &label in &*branches {
            table.extend(sums[label as usize * width..][..width].iter_mut().map(std::mem::take));
        }
        let total = |at: usize| table.iter().skip(at).step_by(3).fold(0.0, |sum, term| sum + term);
        let overall = if let Target::Numbers(_) = self.target { [0, 1, 2].map(total) } else { [0.0; 3] };
        self.complete(overall, &missing);
        self.missing = missing;
    }

    /// The first best of the cuts after the given ranks, if there is any. The cases are sorted by the attribute.
    pub fn by_cut(&mut self, attribute: usize, codes: &Codes, cases: &[Case], ranks: RangeInclusive<u32>) -> bool {
        let of_row = &codes.of_row[..];
        let code = |case: &Case| of_row[case.row as usize];
        let (known, missing) = cases.split_at(cases.partition_point(|case| code(case) < codes.levels));
        let (cut, overall) = match self.target {
            Target::Classes { .. } => (self.sweep_classes(known, code, ranks), [0.0; 3]),
            Target::Numbers(numbers) => {
                let overall = self.target.moments(known);
                (sweep_numbers(known, numbers, overall, code, &mut self.split.table), overall)
            }
        };
        let Some(cut) = cut else { return false };
        self.split.set_cut(attribute, codes, code(&known[cut]), code(&known[cut + 1]));
        self.complete(overall, missing);
        true
    }

    /// Returns the last case before the best cut, and leaves both sides' class weights there in the table.
    fn sweep_classes(
        &mut self,
        known: &[Case],
        code: impl Fn(&Case) -> u32,
        ranks: RangeInclusive<u32>,
    ) -> Option<usize> {
        let Target::Classes { present, places } = &self.target else { return None };
        let (width, place) = (present.len(), |case: &Case| places[case.class as usize] as usize);
        self.sweep.clear();
        self.sweep.resize(2 * width, 0.0);
        let table = &mut self.sweep[..];
        known.iter().for_each(|case| table[width + place(case)] += case.weight);
        let from = known.partition_point(|case| code(case) < *ranks.start());
        let to = known.partition_point(|case| code(case) <= *ranks.end()).min(known.len().checked_sub(1)?);
        // With one cut to choose from there is nothing to compare.
        let before = (ranks.start() < ranks.end()).then(|| entropy::class_entropy(table, width));
        let (mut best, mut best_gain) = (None, f64::MIN);
        for (at, case) in known[..to].iter().enumerate() {
            table[place(case)] += case.weight;
            table[width + place(case)] -= case.weight;
            if at >= from && code(&known[at + 1]) > code(case) {
                let gain = before.map_or(0.0, |before| before - entropy::conditional_entropy(table, width));
                if gain > best_gain {
                    (best, best_gain) = (Some(at), gain);
                    table.clone_into(&mut self.split.table);
                }
            }
        }
        best
    }

    /// Given the sums of the known rows, works out the shares and adds the rows that lack the value. `overall` are the
    /// known rows' moments.
    pub fn complete(&mut self, mut overall: Moments, missing: &[Case]) {
        let (Split { table, branches, shares, keys, .. }, width) = (&mut self.split, self.target.width());
        shares.clear();
        shares.extend((0..branches.len()).map(|at| self.target.weight(&table[at * width..][..width])));
        let total = numeric::sum(shares);
        if shares_equally(total, self.equal_if_negligible) {
            shares.fill(1.0 / branches.len() as f64);
        } else {
            shares.iter_mut().for_each(|share| *share /= total);
        }
        keys.clear();
        match &self.target {
            Target::Classes { present, places } => {
                keys.extend(present.iter().copied());
                for case in missing {
                    let place = places[case.class as usize] as usize;
                    for (branch, share) in shares.iter().enumerate() {
                        table[branch * width + place] += share * case.weight;
                    }
                }
            }
            Target::Numbers(numbers) => {
                keys.extend([0, 1]);
                for case in missing {
                    let (y, w) = (numbers[case.row as usize], case.weight);
                    for (sums, share) in table.chunks_exact_mut(3).zip(&*shares) {
                        let terms = [share * y * w, share * y * y * w, share * w];
                        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                    }
                    self.target.add(&mut overall, case);
                }
                self.saved_error = squared_error(&overall) - split_error(table);
                for branch in 0..shares.len() {
                    let (sum, weight) = (table[3 * branch], table[3 * branch + 2]);
                    let mean = if weight > 0.0 { sum / weight } else { overall[0] / overall[2] };
                    (table[2 * branch], table[2 * branch + 1]) = (mean, weight);
                }
                table.truncate(2 * shares.len());
            }
        }
    }
}

/// Whether known rows of this weight are too few to decide the shares of the others.
fn shares_equally(known: f64, if_negligible: bool) -> bool {
    !(known > 0.0 && !(if_negligible && tolerant::eq(known, 0.0)))
}

/// Returns the last case before the best cut, and leaves both sides' moments there in `table`.
fn sweep_numbers(
    known: &[Case],
    numbers: &[f64],
    overall: Moments,
    code: impl Fn(&Case) -> u32,
    table: &mut Vec<f64>,
) -> Option<usize> {
    let (mut left, mut right) = ([0.0; 3], overall);
    let (mut best, mut lowest) = (None, f64::MAX);
    for (at, pair) in known.windows(2).enumerate() {
        let (y, w) = (numbers[pair[0].row as usize], pair[0].weight);
        // Here, and nowhere else, Weka squares after weighting.
        let terms = [y * w, y * (y * w), w];
        (left, right) = ([0, 1, 2].map(|at| left[at] + terms[at]), [0, 1, 2].map(|at| right[at] - terms[at]));
        let sides = [left[0], left[1], left[2], right[0], right[1], right[2]];
        let error = split_error(&sides);
        if (error < lowest) & (code(&pair[1]) > code(&pair[0])) {
            (best, lowest) = (Some((at, sides)), error);
        }
    }
    let (cut, sides) = best?;
    sides[..].clone_into(table);
    Some(cut)
}
