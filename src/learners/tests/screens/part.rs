//! The work that PART keeps from rule to rule.

use super::random_data;
use crate::data::{Column, Dataset};
use crate::learner::Context;
use crate::learners::tests::parse;
use crate::numeric::Random;
use std::sync::Arc;

#[test]
fn part_makes_the_same_rules_whether_or_not_it_knows_its_sums_to_be_whole() {
    for seed in 0..60 {
        let (data, mut random) = (random_data(seed, 400, 3, 0.0), Random::new(seed));
        let mut labels = |count: usize| {
            let codes = (0..400).map(|_| random.below(count) as u32).collect();
            Arc::new(Column::nominal("label", (0..count).map(|label| label.to_string()).collect::<Vec<_>>(), codes))
        };
        let columns = [data.table().columns(), &[labels(2), labels(5), labels(60)]].concat();
        // Rows repeat, and in every other set some weigh nothing.
        let rows: Vec<u32> = (0..400).map(|_| random.below(400) as u32).collect();
        let weights: Vec<f64> = (0..400).map(|_| (seed as usize % 2 + random.below(3)) as f64).collect();
        let scheme = parse(["PART -J", "PART -U -M 1", "PART -R", "PART -B", "PART"][seed as usize % 5]);
        let learn = |extra: f64| {
            let extra = [Arc::new(Column::numeric("useless", vec![extra; 400])), data.class().clone()];
            let view = Dataset::new([&columns[..], &extra].concat(), 7, None).view(rows.clone());
            scheme.train(&view.with_weights(weights.clone()), &Context::default()).unwrap().describe()
        };
        // With a missing value anywhere, each rule finds the rows that it covers among all that are left.
        assert_eq!(learn(0.0), learn(f64::NAN), "seed {seed}");
    }
}
