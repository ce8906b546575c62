//! Stratifying and cutting into folds, as Weka does it for experiments and inside schemes.

use super::View;
use crate::numeric::bits::Bits;
use crate::numeric::{Random, lanes};
use std::ops::Range;

/// Groups `items` by class and deals them out, so that each of `folds` consecutive blocks gets its share.
pub fn stratify(items: &mut Vec<u32>, folds: usize, class_of: impl Fn(u32) -> u32) {
    let (mut classes, mut grouped): (Vec<u32>, _) = (items.iter().map(|&item| class_of(item)).collect(), items.clone());
    let mut end = 0;
    while let Some(&leader) = classes.get(end) {
        let first = end;
        let members = lanes::vectorized(
            #[inline(always)]
            || Bits::matching(&classes[first..], |&class| class == leader),
        );
        // Exchanging, where a stable sort would shift, disturbs the rows still waiting. Weka's folds depend on it.
        members.iter().for_each(|distance| {
            classes[first + distance] = classes[end];
            grouped.swap(end, first + distance);
            end += 1;
        });
    }
    items.clear();
    for fold in 0..folds.min(grouped.len()) {
        items.extend(grouped[fold..].iter().step_by(folds));
    }
}

/// Where the test part of the 0-based `fold` lies among `count` items.
pub fn fold_range(count: usize, folds: usize, fold: usize) -> Range<usize> {
    let start = |fold: usize| fold * (count / folds) + fold.min(count % folds);
    start(fold)..start(fold + 1)
}

/// The training and test parts of the 0-based `fold`, both in the order of `items`.
pub fn cut_fold(items: &[u32], folds: usize, fold: usize) -> (Vec<u32>, Vec<u32>) {
    let test = fold_range(items.len(), folds, fold);
    ([&items[..test.start], &items[test.end..]].concat(), items[test].to_vec())
}

/// One fold of a cross-validation inside a scheme.
pub struct InnerFold {
    pub train: View,
    pub test: View,
}

/// Folds whose training parts one generator shuffles in turn, to be taken in any order.
pub struct ShuffledFolds<'a> {
    data: &'a View,
    /// The generator as each fold finds it.
    generators: Vec<Random>,
}

impl ShuffledFolds<'_> {
    pub fn get(&self, fold: usize) -> InnerFold {
        self.data.fold(self.generators.len(), fold, Some(&mut self.generators[fold].clone()))
    }
}

impl View {
    /// Moves the generator on as though every fold's training part had been shuffled.
    pub(crate) fn shuffled_folds(&self, folds: usize, random: &mut Random) -> ShuffledFolds<'_> {
        let generator = |fold: usize| {
            let start = random.clone();
            random.skip_shuffle(self.len() - fold_range(self.len(), folds, fold).len());
            start
        };
        ShuffledFolds { data: self, generators: (0..folds).map(generator).collect() }
    }

    /// The rows stratified for `folds` folds; unchanged for a numeric class.
    #[must_use]
    pub(crate) fn stratified(&self, folds: usize) -> Self {
        if !self.class().is_nominal() {
            return self.clone();
        }
        let (mut positions, classes) = (self.positions(), &self.class().codes().of_row);
        stratify(&mut positions, folds, |at| classes[self.ids()[at as usize] as usize]);
        self.select(&positions)
    }

    /// Cuts out the 0-based `fold`, and shuffles its training part if given a generator.
    pub(crate) fn fold(&self, folds: usize, fold: usize, random: Option<&mut Random>) -> InnerFold {
        let (mut train, test) = cut_fold(&self.positions(), folds, fold);
        if let Some(random) = random {
            random.shuffle(&mut train);
        }
        InnerFold { train: self.select(&train), test: self.select(&test) }
    }
}
