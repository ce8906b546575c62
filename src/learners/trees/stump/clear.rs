//! A split from the screen's sums alone, where no rounding could make it vote otherwise.

use super::exact::Split;
use super::merits::Contender;
use super::model::{Condition, Question};
use super::screen_classes::Pair;
use crate::data::View;
use crate::numeric;
use fearless_simd::prelude::*;

/// The split of the contenders, if they all divide any rows alike, and a class leads each group by more than `margin`.
#[inline(always)]
pub fn split<S: Simd>(data: &View, contenders: &[Contender], pairs: &[Pair<S>], margin: f64) -> Option<Split> {
    let (question, first_rows) = sole_question(data, contenders)?;
    let (column, width) = (&data.columns()[question.attribute], data.class_count());
    let missing_rows = column.groups().get(column.codes().levels as usize);
    let (mut groups, mut known) = (vec![0.0; 3 * width], vec![0.0; width]);
    for (pair, classes) in pairs.iter().map(|pair| &pair.by_row).zip((0..width).step_by(2)) {
        let (first, missing) = (pair.sum(first_rows), pair.sum(missing_rows));
        for class in classes..width.min(classes + 2) {
            known[class] = (pair.total - missing)[class % 2].max(0.0);
            let own = [first[class % 2], (known[class] - first[class % 2]).max(0.0), missing[class % 2]];
            groups[class..].iter_mut().step_by(width).zip(own).for_each(|(cell, weight)| *cell = weight);
        }
    }
    let is_clear = |weights: &[f64]| {
        let bar = weights[numeric::first_max(weights)] - margin;
        weights.iter().filter(|&&weight| weight >= bar).count() == 1
    };
    let split = Split { question, groups, known };
    (split.groups.chunks(width).take(2).all(is_clear) && is_clear(split.for_missing())).then_some(split)
}

/// Also returns the rows of the table that meet it.
fn sole_question<'a>(data: &'a View, contenders: &[Contender]) -> Option<(Question, &'a [u32])> {
    let (&(attribute, first), &(last_attribute, last)) = contenders.first().zip(contenders.last())?;
    if last_attribute != attribute {
        return None;
    }
    let column = &data.columns()[attribute];
    let (codes, groups) = (column.codes(), column.groups());
    if column.is_nominal() {
        let question = Question { attribute, condition: Condition::Equals(first) };
        return (first == last).then(|| (question, groups.get(first as usize)));
    }
    let (low, high) = groups.items().split_at(groups.starts()[first as usize + 1] as usize);
    let members = data.rows().members();
    let own_code = |&row: &u32| members[row as usize].then(|| codes.of_row[row as usize]);
    let (below, above) = (low.iter().rev().find_map(own_code)?, high.iter().find_map(own_code)?);
    (last < above).then(|| {
        let threshold = (codes.numbers[below as usize] + codes.numbers[above as usize]) / 2.0;
        (Question { attribute, condition: Condition::AtMost(threshold) }, low)
    })
}
