//! Growing the unpruned tree in batches of nodes, since many short sorts are much quicker together than one by one.

use super::orders::{CONSTANT, Orders, partition};
use super::split::{Planes, Search, Split};
use super::values::Values;
use crate::data::View;
use crate::learner::{Context, Result};
use crate::numeric::sort::Sorter;

/// The rows of a batch stay in the cache until their subtrees are done.
const BATCH_ROWS: usize = 1024;

/// The rows at a node of the unpruned tree.
pub struct Sample {
    /// In the order that Weka leaves them in, where that matters.
    pub rows: Vec<u32>,
    /// Its split and the number of its left child, which the right one follows.
    pub split: Option<(Split, usize)>,
    /// Where its rows are in the inherited orders.
    start: usize,
}

struct Grower<'a> {
    data: &'a View,
    values: &'a [Values<'a>],
    samples: Vec<Sample>,
    /// With a class of 0 and 1 all sums are exact, so ties may come in any order, and each attribute's order is
    /// inherited from the parent. Otherwise rounding picks among splits, and all of Weka's sorts are made.
    inherited: Option<Orders<'a>>,
    /// By row of the table, its side in the last split.
    is_left: Vec<bool>,
    sorter: Sorter,
    planes: Planes,
}

/// All nodes, of which the root is the first.
pub fn grow(data: &View, may_split: impl Fn(&[u32]) -> bool, context: &Context) -> Result<Vec<Sample>> {
    let is_indicator = data.targets().all(|target| target == 0.0 || target == 1.0);
    let values: &Vec<_> = &data.columns().iter().map(|column| Values::of(column)).collect();
    let inherited = is_indicator.then(|| Orders::new(data, values));
    let samples = vec![Sample { rows: data.ids().to_vec(), split: None, start: 0 }];
    let (is_left, planes) = (vec![false; data.class().row_count()], Planes::new(data.len()));
    let mut grower = Grower { data, values, samples, inherited, is_left, sorter: Sorter::default(), planes };
    let mut waiting = Vec::from_iter(may_split(data.ids()).then_some(0));
    while !waiting.is_empty() {
        let (mut batch, mut size) = (Vec::new(), 0);
        while let Some(node) = waiting.pop_if(|node| size == 0 || size + grower.samples[*node].rows.len() <= BATCH_ROWS)
        {
            batch.push(node);
            size += grower.samples[node].rows.len();
        }
        for (&node, split) in batch.iter().zip(grower.best_splits(&batch, context)?) {
            waiting.extend(split.into_iter().flat_map(|split| grower.divide(node, split, &may_split)).flatten());
        }
    }
    Ok(grower.samples)
}

impl Grower<'_> {
    fn best_splits(&mut self, batch: &[usize], context: &Context) -> Result<Vec<Option<Split>>> {
        let (mut rows, mut stretches, mut searches) = (Vec::new(), Vec::new(), Vec::new());
        for Sample { rows: own, start, .. } in batch.iter().map(|&node| &self.samples[node]) {
            let start = if self.inherited.is_some() { *start } else { rows.len() };
            stretches.push(start..start + own.len());
            searches.push(Search::new(self.data.class().numbers(), own, self.inherited.is_some()));
            rows.extend(own);
        }
        for (attribute, (column, values)) in self.data.columns().iter().zip(self.values).enumerate() {
            context.check()?;
            let sorted = match &self.inherited {
                Some(orders) => orders.of(attribute),
                None if let Values::Ones(ones) = values => {
                    self.sorter.stretches_by_code(&mut rows, &stretches, |row| ones.contains(row as usize).into());
                    &rows
                }
                None => {
                    let codes = &column.codes().of_row[..];
                    self.sorter.stretches_by_code(&mut rows, &stretches, |row| codes[row as usize]);
                    &rows
                }
            };
            for (search, stretch) in searches.iter_mut().zip(&stretches) {
                let sorted = &sorted[stretch.clone()];
                if sorted.first() != Some(&CONSTANT) && search.may_gain_from(sorted) {
                    search.try_attribute(attribute, values, sorted, &mut self.planes);
                }
            }
        }
        if self.inherited.is_none() {
            for (&node, stretch) in batch.iter().zip(stretches) {
                self.samples[node].rows.copy_from_slice(&rows[stretch]);
            }
        }
        Ok(searches.iter().map(Search::best).collect())
    }

    /// Adds a node's children, and returns those that may be split in turn.
    fn divide(&mut self, node: usize, split: Split, may_split: impl Fn(&[u32]) -> bool) -> [Option<usize>; 2] {
        let values = self.data.columns()[split.attribute].numbers();
        let (first, Sample { rows, start, .. }) = (self.samples.len(), &self.samples[node]);
        rows.iter().for_each(|&row| self.is_left[row as usize] = values[row as usize] <= split.threshold);
        let (start, is_left) = (*start, &self.is_left[..]);
        let is_left = |row: u32| is_left[row as usize];
        let left_count = rows.iter().filter(|&&row| is_left(row)).count();
        let mut divided = vec![0; rows.len()];
        partition(rows, left_count, is_left, &mut divided);
        self.samples[node].split = Some((split, first));
        for (rows, start) in [(&divided[..left_count], start), (&divided[left_count..], start + left_count)] {
            self.samples.push(Sample { rows: rows.to_vec(), split: None, start });
        }
        let open = [first, first + 1].map(|child| may_split(&self.samples[child].rows).then_some(child));
        if let Some(orders) = self.inherited.as_mut().filter(|_| open != [None; 2]) {
            orders.divide(start..start + divided.len(), left_count, is_left);
        }
        open
    }
}
