use super::super::{bits, parse};
use super::data_of_classes;
use crate::data::{Column, Dataset};
use crate::learner::Context;
use crate::numeric::Random;
use std::sync::Arc;

#[test]
fn many_rows_get_the_answers_that_a_few_at_a_time_get() {
    // The 4,950 pairs of classes leave room for 224 rows in a batch.
    let (data, context) = (data_of_classes(&mut Random::new(1), (500, 3, 100), 0.02), Context::default());
    let model = parse("SMO -C 50").train(&data.view_all(), &context).unwrap();
    let answers = |rows: &[u32]| bits(&model.predict(&data.rows(rows.to_vec()), &context).unwrap());
    let all: Vec<u32> = (0..500).collect();
    assert!(answers(&all) == all.chunks(50).flat_map(answers).collect::<Vec<_>>());
    assert_ne!(answers(&[0]), answers(&[499]));
}

/// Negating all attributes changes no product, but only those of zeros and ones are counted.
#[test]
fn long_rows_of_indicators_get_the_answers_of_their_negatives() {
    let [counted, multiplied] = [1.0, -1.0].map(|one| {
        let (mut random, context) = (Random::new(1), Context::default());
        let column = |_| Arc::new(Column::numeric("x", (0..60).map(|_| one * random.below(2) as f64).collect()));
        let class = Column::nominal("class", ["a", "b", "c"].map(String::from), (0..60).map(|row| row % 3).collect());
        let data = Dataset::new((0..700).map(column).chain([Arc::new(class)]).collect(), 700, None);
        let model = parse("SMO -N 2 -M").train(&data.view((0..45).collect()), &context).unwrap();
        bits(&model.predict(&data.rows((0..60).collect()), &context).unwrap())
    });
    assert_eq!(counted, multiplied);
}
