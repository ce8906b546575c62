//! What a learner does for the sake of a long table must not show in its model.

use super::{bits, parse};
use crate::data::{Column, Dataset};
use crate::learner::Context;
use crate::numeric::Random;
use std::sync::Arc;

/// Noisy numbers with few and many ties, and labels. Every other seed leaves gaps.
fn noisy_columns(seed: i64, rows: usize) -> Vec<Arc<Column>> {
    let mut random = Random::new(seed);
    let classes: Vec<u32> = (0..rows).map(|_| random.below(3) as u32).collect();
    let mut values = |grid: f64| -> Vec<f64> {
        let value = |&class: &u32| match seed % 2 == 1 && random.below(50) == 0 {
            true => f64::NAN,
            false => ((random.double() + 0.2 * f64::from(class)) * grid).floor(),
        };
        classes.iter().map(value).collect()
    };
    let labels = |count: usize| (0..count).map(|label| label.to_string()).collect::<Vec<_>>();
    let mut columns: Vec<_> = [6.0, 50.0, 1e3, 1e6].map(|grid| Column::numeric("x", values(grid))).into();
    for grid in [3.0, 20.0] {
        let codes = values(grid).iter().map(|&value| if value.is_nan() { u32::MAX } else { value as u32 }).collect();
        columns.push(Column::nominal("n", labels(2 * grid as usize), codes));
    }
    columns.into_iter().chain([Column::nominal("class", labels(3), classes)]).map(Arc::new).collect()
}

#[test]
fn a_tree_on_some_rows_of_a_long_table_is_the_tree_on_those_rows_alone() {
    let schemes =
        ["J48", "J48 -B", "J48 -doNotMakeSplitPointActualValue", "AdaBoostM1 -I 3 -W J48", "Bagging -I 2 -W J48"];
    for seed in 0..4 {
        let (columns, context) = (noisy_columns(seed, 32_000), Context::default());
        let training: Vec<u32> = (0..32_000).step_by(4).collect();
        let short = Dataset::new(columns.iter().map(|column| Arc::new(column.gather(&training))).collect(), 6, None);
        let long = Dataset::new(columns, 6, None);
        for scheme in schemes {
            let [on_long, on_short] = [long.view(training.clone()), short.view_all()].map(|view| {
                let model = parse(scheme).train(&view, &context).unwrap();
                (model.describe(), bits(&model.predict(&long.rows((0..2000).collect()), &context).unwrap()))
            });
            assert!(on_long == on_short, "{scheme}, seed {seed}");
        }
    }
}
