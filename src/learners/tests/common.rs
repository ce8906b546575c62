//! What must hold for any scheme.

use super::{bits, every_scheme, files_in, folds, load, parse, predict};
use crate::data::{Column, Dataset, Rows, Table};
use crate::evaluation::splits::Split;
use crate::learner::{Context, LearnError, Scheme};
use crate::numeric::{self, Random};
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Runs `check` on every scheme, and names all that fail it.
fn for_every_scheme(check: impl Fn(&Scheme) + Sync) {
    let fails = |(_, scheme): &(String, Scheme)| catch_unwind(AssertUnwindSafe(|| check(scheme))).is_err();
    let failed: Vec<String> = every_scheme().into_par_iter().filter(fails).map(|(text, _)| text).collect();
    assert!(failed.is_empty(), "failed:\n{}", failed.join("\n"));
}

fn with_class(data: &Dataset, class: Column) -> Dataset {
    let columns = data.table().columns().iter().cloned().chain([Arc::new(class)]).collect();
    Dataset::new(columns, data.table().columns().len(), Some(data.weights().to_vec()))
}

#[test]
fn the_canonical_string_builds_the_same_scheme() {
    for_every_scheme(|scheme| assert_eq!(parse(&scheme.canonical()).canonical(), scheme.canonical()));
}

#[test]
fn predictions_depend_on_no_test_label_and_no_other_row() {
    let sets: Vec<_> = files_in("tests/data").into_iter().map(load).collect();
    for_every_scheme(|scheme| {
        let mut fitted = 0;
        for data in &sets {
            let mut split = folds(data).next().unwrap();
            split.train.truncate(70);
            let Ok(expected) = predict(scheme, data, &split) else { continue };
            fitted += 1;
            // The training rows alone in one table, and the test rows, without their class, in another.
            let gather =
                |rows: &[u32]| -> Vec<_> { data.table().columns().iter().map(|c| Arc::new(c.gather(rows))).collect() };
            let (mut columns, weights) = (gather(&split.train), data.view(split.train.clone()).weights().to_vec());
            columns.push(Arc::new(data.class().gather(&split.train)));
            let training = Dataset::new(columns, data.table().columns().len(), Some(weights));
            let test = Rows::all(Arc::new(Table::new(gather(&split.test), split.test.len())));
            let context = Context::default();
            let isolated = scheme.train(&training.view_all(), &context).unwrap().predict(&test, &context).unwrap();
            assert_eq!(bits(&isolated), bits(&expected));
        }
        assert!(fitted > 0, "no test data suit it");
    });
}

#[test]
fn probabilities_sum_to_one() {
    let sets: Vec<_> = files_in("tests/data").into_iter().map(load).filter(|data| data.class().is_nominal()).collect();
    for_every_scheme(|scheme| {
        for predictions in sets.iter().filter_map(|data| predict(scheme, data, &folds(data).next()?).ok()) {
            for answer in predictions.rows() {
                let sum = numeric::sum(answer);
                assert!(sum == 0.0 || ((sum - 1.0).abs() < 1e-6 && answer.iter().all(|&p| p > -1e-9)), "{answer:?}");
            }
        }
    });
}

#[test]
fn a_cancelled_fold_stops() {
    let context = Context::default();
    context.cancel();
    let data = load(super::repository("tests/data/mixed.arff"));
    for_every_scheme(|scheme| assert!(matches!(scheme.train(&data.view_all(), &context), Err(LearnError::Cancelled))));
}

/// A small table with the faults that data have: constant and empty columns, gaps, huge numbers, rows of no weight.
fn awkward_data(seed: i64) -> Dataset {
    let mut random = Random::new(seed);
    let rows = [2, 3, 5, 14, 30][random.below(5)];
    let labels = |count: usize| (0..count).map(|label| format!("v{label}")).collect::<Vec<_>>();
    let column = |random: &mut Random, is_nominal: bool, fewest_labels: usize| {
        let (distinct, missing) = ([1, 2, 3, 20][random.below(4)], [0.0, 0.0, 0.3, 1.0][random.below(4)]);
        let scale = [1.0, 1.0, 1e-9, 1e100][random.below(4)];
        let codes: Vec<_> =
            (0..rows).map(|_| (random.double() >= missing).then(|| random.below(distinct) as u32)).collect();
        let name = format!("a{}", random.int());
        if is_nominal {
            Column::nominal(
                name,
                labels(distinct.min(4).max(fewest_labels)),
                codes.iter().map(|code| code.unwrap_or(u32::MAX)).collect(),
            )
        } else {
            Column::numeric(
                name,
                codes.iter().map(|code| code.map_or(f64::NAN, |code| f64::from(code) * scale)).collect(),
            )
        }
    };
    let count = random.below(5);
    let columns: Vec<_> =
        (0..=count).map(|at| Arc::new(column(&mut random, (seed as usize + at).is_multiple_of(2), 1))).collect();
    let weights = (seed % 4 == 3).then(|| (0..rows).map(|_| [0.0, 0.5, 3.0][random.below(3)]).collect());
    with_class(&Dataset::new(columns, count, weights), column(&mut random, seed % 5 != 0, 2))
}

#[test]
fn awkward_data_give_predictions_or_an_error_but_no_panic() {
    let sets: Vec<Dataset> = (0..150).map(awkward_data).collect();
    for_every_scheme(|scheme| {
        for data in &sets {
            let all: Vec<u32> = (0..data.row_count() as u32).collect();
            let split = Split { train: all[1..].to_vec(), test: all };
            if let Ok(predictions) = predict(scheme, data, &split) {
                assert_eq!(
                    (predictions.len(), predictions.width()),
                    (split.test.len(), data.class().labels().len().max(1))
                );
            }
        }
    });
}
