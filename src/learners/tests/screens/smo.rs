use super::super::{bits, parse};
use super::data_of_classes;
use crate::learner::Context;
use crate::numeric::Random;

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
