//! NaiveBayes's shared counts, against counting afresh.

use crate::data::{Column, Dataset};
use crate::learner::Context;
use crate::learners::tests::parse;
use crate::numeric::Random;
use std::sync::Arc;

#[test]
fn naive_bayes_counts_the_labels_of_any_rows_with_any_whole_weights() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let mut column = |labels: usize| {
            let codes = (0..100).map(|_| random.below(labels + 1) as u32).collect();
            Arc::new(Column::nominal("x", (0..labels).map(|label| label.to_string()).collect::<Vec<_>>(), codes))
        };
        let columns: Vec<_> = [2, 5, 3, 4, 2, 3].map(&mut column).into();
        let (data, class) = (Dataset::new(columns.clone(), 5, None), &columns[5]);
        for changed in [0.1, 0.9] {
            let rows: Vec<u32> =
                (0..100).map(|row| if random.double() < changed { random.below(100) as u32 } else { row }).collect();
            let weights: Vec<f64> =
                (0..100).map(|_| if random.double() < changed { random.below(4) as f64 } else { 1.0 }).collect();
            let weigh = |test: &dyn Fn(u32) -> bool| {
                rows.iter().zip(&weights).filter(|case| test(*case.0)).map(|case| case.1).sum::<f64>()
            };
            let product = |own: usize| {
                let is_own = |row: u32| class.code(row) == Some(own);
                let factor = |x: &Arc<Column>| {
                    let known = weigh(&|row| is_own(row) && x.code(row).is_some()) + x.labels().len() as f64;
                    x.code(0)
                        .map_or(1.0, |label| (weigh(&|row| is_own(row) && x.code(row) == Some(label)) + 1.0) / known)
                };
                (weigh(&is_own) + 1.0) * columns[..5].iter().map(factor).product::<f64>()
            };
            let (view, context) = (data.view(rows.clone()).with_weights(weights.clone()), Context::default());
            let ours =
                parse("NaiveBayes").train(&view, &context).unwrap().predict(&data.rows(vec![0]), &context).unwrap();
            assert!((ours.values()[0] - product(0) / (0..3).map(product).sum::<f64>()).abs() < 1e-12, "seed {seed}");
        }
    }
}
