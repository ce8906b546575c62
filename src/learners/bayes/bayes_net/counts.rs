//! The tables that a search scores. Rows are counted, whatever they weigh.

use super::levels;
use crate::data::{Column, Groups};
use std::sync::{Arc, OnceLock};

pub struct Training<'a> {
    pub variables: &'a [Arc<Column>],
    pub rows: &'a [u32],
    positions_by_value: Vec<OnceLock<Groups>>,
}

impl<'a> Training<'a> {
    pub fn new(variables: &'a [Arc<Column>], rows: &'a [u32]) -> Self {
        Self { variables, rows, positions_by_value: variables.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn positions_by_value(&self, variable: usize) -> &Groups {
        self.positions_by_value[variable].get_or_init(|| {
            let (column, rows) = (&self.variables[variable], self.rows);
            let codes = &column.codes().of_row;
            Groups::new(0..rows.len() as u32, levels(column), |at| codes[rows[at as usize] as usize])
        })
    }
}

/// The rows in each cell of a family's table.
pub struct Counts {
    cell_of_position: Vec<u32>,
    pub of_cell: Vec<u32>,
}

impl Counts {
    pub fn new(cell_of_position: Vec<u32>, cells: usize) -> Self {
        let mut of_cell = vec![0; cells];
        cell_of_position.iter().for_each(|&cell| of_cell[cell as usize] += 1);
        Self { cell_of_position, of_cell }
    }

    /// A plane of such counts for each value of another variable. The commonest has what the others leave.
    pub fn by_value(&self, positions: &Groups) -> Vec<u32> {
        let (cells, commonest) = (&self.cell_of_position[..], positions.largest().0);
        let (mut rest, size) = (self.of_cell.clone(), self.of_cell.len());
        let mut planes = vec![0; (positions.starts().len() - 1) * size];
        for (value, plane) in planes.chunks_exact_mut(size).enumerate().filter(|&(value, _)| value != commonest) {
            positions.get(value).iter().for_each(|&at| plane[cells[at as usize] as usize] += 1);
            rest.iter_mut().zip(plane).for_each(|(rest, count)| *rest -= *count);
        }
        planes[commonest * size..][..size].copy_from_slice(&rest);
        planes
    }

    /// The same counts without their many zeros: `width` of them for each combination that some row has, in no set order.
    pub fn occurring_by_value(&self, positions: &Groups, width: usize) -> Vec<u32> {
        let (mut counts, mut starts) = (Vec::new(), vec![None; self.of_cell.len() / width]);
        for value in 0..positions.starts().len() - 1 {
            let first = counts.len();
            for cell in positions.get(value).iter().map(|&at| self.cell_of_position[at as usize] as usize) {
                let start = starts[cell / width].filter(|&start| start >= first).unwrap_or(counts.len());
                starts[cell / width] = Some(start);
                counts.resize(counts.len().max(start + width), 0);
                counts[start + cell % width] += 1;
            }
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn every_plane_counts_its_own_rows() {
        let mut random = Random::new(1);
        for rows in 0..100 {
            let (size, levels) = (1 + random.below(12), 1 + random.below(6));
            let mut draw = |bound| (0..rows).map(|_| random.below(bound) as u32).collect::<Vec<_>>();
            let (cells, values, mut expected) = (draw(size), draw(levels), vec![0; levels * size]);
            cells.iter().zip(&values).for_each(|(&cell, &value)| expected[value as usize * size + cell as usize] += 1);
            assert_eq!(Counts::new(cells, size).by_value(&Groups::of_positions(&values, levels)), expected);
        }
    }
}
