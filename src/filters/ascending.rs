//! A column's rows in order of value.

use crate::data::Column;

pub trait Ascending {
    fn ascending(&self) -> Vec<u32>;
}

impl Ascending for Column {
    fn ascending(&self) -> Vec<u32> {
        let codes = self.codes();
        let mut starts = vec![0; codes.levels as usize + 2];
        codes.of_row.iter().for_each(|&code| starts[code as usize + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut order = vec![0; codes.of_row.len()];
        for (&code, row) in codes.of_row.iter().zip(0..) {
            order[starts[code as usize]] = row;
            starts[code as usize] += 1;
        }
        order
    }
}
