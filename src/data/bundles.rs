//! Attributes that together take few combinations of values. What has to be summed by each of them can be summed by
//! combination first, with one visit to each row.

use super::{Cells, Column, Groups, Rows, Table};
use crate::numeric::bits::Bits;
use std::sync::Arc;

/// A bundle has at least this many rows for each combination.
const ROWS_PER_COMBINATION: usize = 16;
/// An attribute is tried in this many of the latest bundles.
const TRIES: usize = 4;

pub struct Bundle {
    /// The rows of each combination.
    pub rows: Groups,
    /// Each attribute, with a column that has a row for each combination and the attribute's own codes.
    pub members: Vec<(usize, Arc<Column>)>,
}

pub struct Bundles {
    pub bundles: Vec<Arc<Bundle>>,
    /// The attributes that are in none.
    pub others: Vec<usize>,
}

impl Bundles {
    pub fn new(table: &Arc<Table>) -> Self {
        let all = Rows::all(table.clone());
        let empty = Draft { attributes: Vec::new(), combinations: Cells::of(&all, &Bits::default()) };
        let (columns, rows) = (table.columns(), table.row_count());
        let (most, mut drafts) = (rows / ROWS_PER_COMBINATION, Vec::<Draft>::new());
        for (attribute, column) in columns.iter().enumerate() {
            if column.codes().levels as usize >= most {
                continue;
            }
            let latest = drafts.len().saturating_sub(TRIES);
            let joined = (latest..drafts.len()).filter_map(|at| Some((at, drafts[at].with(attribute, &all, most)?)));
            match joined.min_by_key(|(at, joined)| joined.combinations.count() * 64 / drafts[*at].combinations.count())
            {
                Some((at, joined)) => drafts[at] = joined,
                None => drafts.extend(empty.with(attribute, &all, most)),
            }
        }
        // Without a bundle, each attribute's commonest value can be had by subtraction.
        let visits = |&attribute: &usize| rows - columns[attribute].groups().largest().1;
        drafts.retain(|draft| {
            let with_bundle = rows + draft.combinations.count() * (draft.attributes.len() + 4);
            3 * with_bundle < 2 * draft.attributes.iter().map(visits).sum::<usize>()
        });
        let mut is_bundled = vec![false; columns.len()];
        drafts.iter().flat_map(|draft| &draft.attributes).for_each(|&attribute| is_bundled[attribute] = true);
        let others = (0..columns.len()).filter(|&attribute| !is_bundled[attribute]).collect();
        Self { bundles: drafts.into_iter().map(|draft| Arc::new(draft.finish(columns))).collect(), others }
    }
}

struct Draft {
    attributes: Vec<usize>,
    combinations: Cells,
}

impl Draft {
    /// The bundle with one more attribute, unless that makes more than `most` combinations.
    fn with(&self, attribute: usize, all: &Rows, most: usize) -> Option<Self> {
        let combinations = self.combinations.refined_within(all, attribute, most)?;
        Some(Self { attributes: [&self.attributes[..], &[attribute]].concat(), combinations })
    }

    fn finish(self, columns: &[Arc<Column>]) -> Bundle {
        let Self { attributes, combinations: Cells { of_position: combinations, first_positions: examples } } = self;
        let rows = Groups::of_positions(&combinations, examples.len());
        let members = attributes.into_iter().map(|at| (at, Arc::new(columns[at].gather(&examples)))).collect();
        Bundle { rows, members }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_combination_has_the_codes_of_its_rows() {
        let column = |value: fn(u32) -> f64| Arc::new(Column::numeric("x", (0..3000).map(value).collect()));
        let columns = vec![
            column(|row| f64::from(row % 4)),
            column(f64::from),
            column(|row| if row % 5 == 0 { f64::NAN } else { f64::from(row % 5) }),
            column(|row| f64::from(row % 6)),
        ];
        let Bundles { bundles, others } = Bundles::new(&Arc::new(Table::new(columns.clone(), 3000)));
        assert_eq!((bundles.len(), others), (1, vec![1]));
        assert_eq!(bundles[0].rows.starts().len() - 1, 60, "the least common multiple");
        for (attribute, by_combination) in &bundles[0].members {
            for combination in 0..60 {
                for &row in bundles[0].rows.get(combination) {
                    assert_eq!(by_combination.code(combination as u32), columns[*attribute].code(row));
                }
            }
        }
    }
}
