//! Scoring one attribute against a nominal class, with Weka's sums in the order of the cases given.

use super::fields::Field;
use super::split::{Split, share_out, shares_equally};
use crate::learners::trees::parts::Case;
use crate::numeric::bits::Bits;
use crate::numeric::{self, entropy, keyed};
use std::ops::RangeInclusive;

/// Writes a node's splits, one at a time.
#[derive(Default)]
pub struct Scorer {
    /// The classes present at the node. The others would only add zeros to Weka's sums.
    present: Vec<u32>,
    /// Each class's place among those present.
    places: Vec<u32>,
    /// RandomTree shares missing values equally where the known class weights are negligible, not just where 0.
    equal_if_negligible: bool,
    pub split: Box<Split>,
    missing: Vec<Case>,
    sweep: Vec<f64>,
    /// All zeros between uses.
    by_label: Vec<f64>,
    /// The labels that rows have, so that a small node need not go through all of a large attribute's.
    reached: Bits,
}

impl Scorer {
    pub fn new(classes: usize, equal_if_negligible: bool) -> Self {
        let all: Vec<u32> = (0..classes as u32).collect();
        Self { present: all.clone(), places: all, equal_if_negligible, ..Self::default() }
    }

    /// Narrows the tables to the classes of the node at hand.
    pub fn set_classes(&mut self, classes: &[u32]) {
        self.present.clear();
        for (place, &class) in (0..).zip(classes) {
            self.present.push(class);
            self.places[class as usize] = place;
        }
    }

    pub fn gain(&self) -> f64 {
        let (table, width) = (&self.split.table, self.present.len());
        entropy::class_entropy(table, width) - entropy::conditional_entropy(table, width)
    }

    /// The test with a branch for each label.
    pub fn by_label(&mut self, attribute: usize, field: &Field, cases: impl Iterator<Item = Case>) {
        self.split.set_labels(attribute, field.levels);
        let (Split { table, branches, .. }, width) = (&mut *self.split, self.present.len());
        let (labels, mut missing) = (field.levels as usize, std::mem::take(&mut self.missing));
        missing.clear();
        self.by_label.resize(self.by_label.len().max(labels * width), 0.0);
        self.reached.make_room(labels);
        let (sums, code, mut known) = (&mut self.by_label[..], field.coder(), 0.0);
        for case in cases {
            let label = code(case.row) as usize;
            if label < labels {
                self.reached.insert(label);
                sums[label * width + self.places[case.class as usize] as usize] += case.weight;
                known += case.weight;
            } else {
                missing.push(case);
            }
        }
        self.reached.drain(labels, |label| branches.push(label as u32));
        let weights = sums[..labels * width].chunks_exact(width).map(numeric::sum);
        if known < 1.0 && shares_equally(weights.fold(0.0, |total, weight| total + weight), self.equal_if_negligible) {
            *branches = (0..field.levels).collect();
        }
        table.clear();
        for &label in &*branches {
            table.extend(sums[label as usize * width..][..width].iter_mut().map(std::mem::take));
        }
        self.complete(&missing);
        self.missing = missing;
    }

    /// The first best of the cuts after the given ranks, if there is any. The cases are sorted by the attribute.
    pub fn by_cut(&mut self, attribute: usize, field: &Field, cases: &[Case], ranks: RangeInclusive<u32>) -> bool {
        let of_row = field.coder();
        let code = move |case: &Case| of_row(case.row);
        let (known, missing) = cases.split_at(cases.partition_point(|case| code(case) < field.levels));
        let Some(cut) = self.sweep(known, code, ranks) else { return false };
        self.split.set_cut(attribute, code(&known[cut]), code(&known[cut + 1]));
        self.complete(missing);
        true
    }

    /// Returns the last case before the best cut, and leaves both sides' class weights there in the table.
    fn sweep(&mut self, known: &[Case], code: impl Fn(&Case) -> u32, ranks: RangeInclusive<u32>) -> Option<usize> {
        let (width, place) = (self.present.len(), |case: &Case| self.places[case.class as usize] as usize);
        self.sweep.clear();
        self.sweep.resize(2 * width, 0.0);
        let table = &mut self.sweep[..];
        keyed::add(&mut table[width..], known.iter().map(|case| (place(case), case.weight)));
        let from = known.partition_point(|case| code(case) < *ranks.start());
        let to = known.partition_point(|case| code(case) <= *ranks.end()).min(known.len().checked_sub(1)?);
        // With one cut to choose from there is nothing to compare.
        let before = (ranks.start() < ranks.end()).then(|| entropy::class_entropy(table, width));
        keyed::add(&mut table[..width], known[..from].iter().map(|case| (place(case), case.weight)));
        keyed::add(&mut table[width..], known[..from].iter().map(|case| (place(case), -case.weight)));
        let (mut best, mut best_gain) = (None, f64::MIN);
        for (at, case) in known[..to].iter().enumerate().skip(from) {
            table[place(case)] += case.weight;
            table[width + place(case)] -= case.weight;
            if code(&known[at + 1]) > code(case) {
                let gain = before.map_or(0.0, |before| before - entropy::conditional_entropy(table, width));
                if gain > best_gain {
                    (best, best_gain) = (Some(at), gain);
                    table.clone_into(&mut self.split.table);
                }
            }
        }
        best
    }

    /// Given the sums of the known rows, works out the shares and adds the rows that lack the value.
    pub fn complete(&mut self, missing: &[Case]) {
        let (Split { table, shares, keys, branches, .. }, width) = (&mut *self.split, self.present.len());
        let weights = (0..branches.len()).map(|at| numeric::sum(&table[at * width..][..width]));
        share_out(weights, self.equal_if_negligible, shares);
        keys.clear();
        keys.extend(self.present.iter().copied());
        for case in missing {
            let place = self.places[case.class as usize] as usize;
            for (branch, share) in shares.iter().enumerate() {
                table[branch * width + place] += share * case.weight;
            }
        }
    }
}
