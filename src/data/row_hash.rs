//! The hash of a row as Weka writes it, from which several schemes seed their generators.

use super::{Column, Table};
use crate::numeric::text::Hash;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// By row, the hashes of the cells before the class and after it. In a wide table, writing a row out takes longer than
/// growing a random tree.
#[derive(Default)]
struct Hashed(Mutex<FxHashMap<u32, [Hash; 2]>>);

pub fn row_hash(table: &Table, class: &Column, row: u32) -> i32 {
    let hashed = table.memo().get(Hashed::default);
    let known = || hashed.0.lock().unwrap_or_else(PoisonError::into_inner);
    let found = known().get(&row).copied();
    let [before, after] = found.unwrap_or_else(|| around_class(table, row));
    known().insert(row, [before, after]);
    before.then_text(&class.weka_text(row)).then(after).value
}

fn around_class(table: &Table, row: u32) -> [Hash; 2] {
    let (before, after) = table.columns().split_at(table.class_position());
    let cell = |column: &Arc<Column>| column.weka_text(row);
    [
        before.iter().map(cell).fold(Hash::EMPTY, |hash, cell| hash.then_text(&cell).then_text(",")),
        after.iter().map(cell).fold(Hash::EMPTY, |hash, cell| hash.then_text(",").then_text(&cell)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_hashed_with_the_class_that_is_asked_about_in_its_place() {
        let numbers = |last: f64| Arc::new(Column::numeric("x", vec![0.0, last]));
        let classes = [("7", numbers(7.0)), ("?", numbers(f64::NAN))];
        for (position, layout) in ["C,1.5,-2", "1.5,C,-2", "1.5,-2,C"].into_iter().enumerate() {
            let table = Table::new(vec![numbers(1.5), numbers(-2.0)], 2).with_class_position(position);
            assert_eq!(row_hash(&table, &classes[0].1, 0), Hash::EMPTY.then_text("0,0,0").value);
            for (text, class) in &classes {
                assert_eq!(row_hash(&table, class, 1), Hash::EMPTY.then_text(&layout.replace('C', text)).value);
            }
        }
    }
}
