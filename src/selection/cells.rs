//! Scoring subsets by the cells into which they group the rows.

use crate::data::{Cells, Rows};
use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;

/// Scores the cells of each neighbour of `base`. An added attribute only subdivides the cells of `base`.
pub fn score_neighbouring_cells(
    rows: &Rows,
    base: &Bits,
    flips: &[usize],
    context: &Context,
    score: impl Fn(&Cells) -> f64 + Sync,
) -> Result<Vec<f64>> {
    let cells = Cells::of(rows, base);
    let unchanged = score(&cells);
    context.map(flips.len(), |at| {
        let column = &rows.columns()[flips[at]];
        Ok(match base.contains(flips[at]) {
            _ if column.codes().levels == 1 && !column.has_missing() => unchanged,
            true => score(&Cells::of(rows, &base.flipped(flips[at]))),
            false => score(&cells.refined(rows, flips[at])),
        })
    })
}
