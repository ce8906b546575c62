//! The bounds and the sorts that are put off, against Weka's whole search at every step.

use super::best::accuracy;
use super::covered::Covered;
use super::grow::Grower;
use super::rule::Relation;
use super::training::Training;
use crate::data::{Column, Dataset, View};
use crate::learner::Context;
use crate::numeric::{Random, tolerant};
use std::sync::Arc;

/// Few distinct weights and a repeated column make gains tie on paper.
fn random_view(seed: i64) -> View {
    let mut random = Random::new(seed);
    let rows = [30, 120, 500][random.below(3)];
    let classes: Vec<u32> = (0..rows).map(|_| u32::from(random.below(4) == 0)).collect();
    let mut numbers = |grid: f64| -> Vec<f64> {
        let mut number = |&class: &u32| match random.double() {
            ..0.03 => f64::NAN,
            _ => ((random.double().powi(3) + 0.1 * f64::from(class)) * grid).floor(),
        };
        classes.iter().map(&mut number).collect()
    };
    let mut columns = Vec::from([3.0, 20.0, 200.0, 1e6].map(|grid| Arc::new(Column::numeric("x", numbers(grid)))));
    columns.push(columns[seed as usize % 4].clone());
    let labels = |count: usize, codes| Arc::new(Column::nominal("n", vec![String::new(); count], codes));
    columns.extend([4, 90].map(|count| labels(count, numbers(count as f64).iter().map(|&x| x as u32).collect())));
    columns.push(labels(2, classes));
    let choices = [[1.0, 2.0, 1.0], [0.1, 0.7, 2.3], [0.0, 1e-13, 0.9]][seed as usize % 3];
    let weights: Vec<f64> = (0..rows).map(|_| choices[random.below(3)]).collect();
    Dataset::new(columns, 7, None).view((0..rows).collect()).with_weights(weights)
}

#[test]
fn a_rule_grows_as_it_would_with_all_sorts_and_sums() {
    for seed in 0..300 {
        let data = random_view(seed);
        let training = Training::new(&data, &mut Random::new(seed));
        let (mut covered, mut expected) = (Covered::new(&training, 1, &data.positions()), Vec::new());
        let mut attributes: Vec<usize> = (0..data.columns().len()).collect();
        while tolerant::gt(covered.weights.all, 0.0)
            && tolerant::lt(accuracy(covered.weights), 1.0)
            && let Some(best) = covered.keep_wekas_best(&attributes)
            && !tolerant::lt(covered.weights.positive, 0.5)
        {
            attributes.retain(|&attribute| attribute != best.attribute || best.relation != Relation::Equals);
            expected.push(best);
        }
        let ours = Grower::new(&training, 1, 0.5).grow(&data.positions(), &Context::default()).unwrap();
        assert!(ours == expected, "seed {seed}");
    }
}
