//! Attributes with few values, eight side by side in a *block*. Each value is a *bin*, and one masked addition counts a
//! case for eight bins. Each *step* of a block has one value of each attribute, so a test's scores are sums down the steps.

use crate::data::{Column, Table};
use crate::learners::trees::parts::Bins;
use crate::numeric::simd::LANES;
use std::ops::Range;
use std::sync::Arc;

/// The most values that an attribute in a block may have.
pub const MOST_VALUES: usize = 16;
/// The vectors of bins that are counted in one pass.
pub const PAGE: usize = 12;

/// Nominal attributes, from the one with most labels. A step has no bins for those that have run out.
pub struct LabelBlock {
    pub attributes: [u32; LANES],
    /// Each step's first bin, and a bit for each of its lanes.
    pub steps: Vec<(u32, u8)>,
    /// Each step's labels, which ascend in every lane.
    pub labels: Vec<[f64; LANES]>,
    /// The first of the bins of the rows that have a value, unless all rows have all.
    pub known: Option<usize>,
}

/// Numeric attributes. Each step is a whole vector, and the highest value has none.
pub struct NumberBlock {
    pub attributes: [u32; LANES],
    pub vectors: Range<usize>,
}

pub struct Blocks {
    pub labels: Vec<LabelBlock>,
    pub numbers: Vec<NumberBlock>,
    /// The attributes that are in no block, and can offer a test.
    pub others: Vec<u32>,
    /// How many vectors of bins the labels have, which come first, and how many there are in all.
    pub label_vectors: usize,
    pub vectors: usize,
    pub bins: Bins<PAGE>,
}

impl Blocks {
    /// `suits` is asked about each attribute that has few values.
    pub fn new(table: &Table, suits: impl Fn(usize) -> bool) -> Self {
        let columns = table.columns();
        let values: Vec<Vec<&[u32]>> = columns.iter().map(rows_of_few_values).collect();
        let (mut few, mut others): (Vec<usize>, Vec<usize>) = (0..columns.len())
            .filter(|&attribute| values[attribute].len() > 1)
            .partition(|&attribute| values[attribute].len() <= MOST_VALUES && suits(attribute));
        // A block has the steps of its longest attribute, so like goes with like.
        few.sort_by_key(|&at| (!columns[at].has_missing(), !values[at].len()));
        let (numeric, mut nominal): (Vec<usize>, Vec<usize>) = few.iter().partition(|&&at| columns[at].is_numeric());
        let (mut bins, mut count) = (Bins::new(table.row_count()), 0);
        let mut labels = Vec::new();
        for members in nominal.chunks_mut(LANES) {
            members.sort_by_key(|&attribute| !values[attribute].len());
            let (mut steps, mut codes) = (Vec::new(), Vec::new());
            for step in 0..values[members[0]].len() {
                let first = count;
                for rows in members.iter().map_while(|&attribute| values[attribute].get(step)) {
                    bins.set(count, rows);
                    count += 1;
                }
                let label = |at: usize| values[at].get(step).map_or(0.0, |rows| columns[at].value(rows[0]));
                codes.push(in_lanes(members).map(|attribute| label(attribute as usize)));
                steps.push((first as u32, u8::MAX >> (LANES - (count - first))));
            }
            let known = members.iter().any(|&attribute| columns[attribute].has_missing()).then_some(count);
            for &attribute in members.iter().filter(|_| known.is_some()) {
                values[attribute].iter().for_each(|rows| bins.set(count, rows));
                count += 1;
            }
            labels.push(LabelBlock { attributes: in_lanes(members), steps, labels: codes, known });
        }
        let (label_vectors, mut numbers) = (count.div_ceil(LANES), Vec::new());
        let mut vectors = label_vectors;
        for members in numeric.chunks(LANES) {
            let steps = values[members[0]].len() - 1;
            if steps > 4 * members.len() {
                others.extend(members);
                continue;
            }
            for (lane, values) in members.iter().map(|&attribute| &values[attribute]).enumerate() {
                let lower = (vectors..).zip(&values[..values.len() - 1]);
                lower.for_each(|(vector, rows)| bins.set(vector * LANES + lane, rows));
            }
            numbers.push(NumberBlock { attributes: in_lanes(members), vectors: vectors..vectors + steps });
            vectors += steps;
        }
        let others = others.into_iter().map(|attribute| attribute as u32).collect();
        Self { labels, numbers, others, label_vectors, vectors, bins }
    }
}

/// Spare lanes repeat the last attribute.
fn in_lanes(members: &[usize]) -> [u32; LANES] {
    std::array::from_fn(|lane| members[lane.min(members.len() - 1)] as u32)
}

/// The rows of each value that occurs, up to one more than a block takes.
fn rows_of_few_values(column: &Arc<Column>) -> Vec<&[u32]> {
    let levels = column.codes().levels as usize;
    if column.is_numeric() && levels > MOST_VALUES {
        return vec![&[]; MOST_VALUES + 1];
    }
    let values = (0..levels).map(|code| column.groups().get(code));
    values.filter(|rows| !rows.is_empty()).take(MOST_VALUES + 1).collect()
}
