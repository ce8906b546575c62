//! Corners of the metrics, on cases small enough to work out by hand.

use super::Metric::*;
use super::splits::Split;
use super::*;
use crate::data::{Column, Dataset};
use crate::learner::Predictions;
use std::sync::Arc;

/// A row's class, its weight and the answer for it. An answer of one number makes the class numeric.
type Row<const WIDTH: usize> = (u32, f64, [f64; WIDTH]);

const FIRST: [f64; 2] = [1.0, 0.0];
const SECOND: [f64; 2] = [0.0, 1.0];
const NEITHER: [f64; 2] = [0.0, 0.0];

fn dataset<const WIDTH: usize>(rows: &[Row<WIDTH>]) -> Dataset {
    let (classes, labels) = (rows.iter().map(|row| row.0), (0..WIDTH).map(|label| label.to_string()));
    let class = match WIDTH {
        1 => Column::numeric("y", classes.map(f64::from).collect()),
        _ => Column::nominal("y", labels.collect::<Vec<_>>(), classes.collect()),
    };
    Dataset::new(vec![Arc::new(class)], 0, Some(rows.iter().map(|row| row.1).collect()))
}

/// Pools folds of two rows, which all train on every row.
fn pooled<const WIDTH: usize>(rows: &[Row<WIDTH>]) -> Totals {
    let (data, all) = (dataset(rows), (0..rows.len() as u32).collect::<Vec<_>>());
    let target = Target { data: &data, metrics: &Metric::ALL.map(|m| if m.suits(WIDTH == 1) { m } else { Mae }) };
    let mut totals = Totals::empty(target);
    for (test, rows) in all.chunks(2).zip(rows.chunks(2)) {
        let fold = TestFold::new(&data, 1, 1, &Split { train: all.clone(), test: test.to_vec() });
        let predictions = Predictions::new(WIDTH, rows.iter().flat_map(|row| row.2).collect());
        totals.merge(&Totals::of_fold(target, &fold, &predictions, false));
    }
    totals
}

#[track_caller]
fn assert_scores(totals: &Totals, positive: Option<usize>, expected: &[(Metric, f64)]) {
    for &(metric, value) in expected {
        let score = totals.score(metric, positive);
        assert!((score.value - value).abs() < 1e-12, "{metric:?} is {score:?}, not {value}");
    }
}

/// The metrics that the split leaves undefined, and those that the classifier does.
fn undefined<const WIDTH: usize>(rows: &[Row<WIDTH>], positive: Option<usize>) -> [Vec<Metric>; 2] {
    let totals = pooled(rows);
    [Undefined::Split, Undefined::Classifier].map(|cause| {
        let suited = Metric::ALL.into_iter().filter(|metric| metric.suits(WIDTH == 1));
        suited.filter(|&metric| totals.score(metric, positive).undefined == Some(cause)).collect()
    })
}

#[test]
fn an_unclassified_row_is_wrong_and_outside_the_matrix() {
    let totals = pooled(&[(0, 1.0, FIRST), (1, 1.0, SECOND), (1, 1.0, [0.75, 0.25]), (1, 1.0, NEITHER)]);
    // The prior is (1/3, 2/3). Its errors on the three answered rows are 2/3, 1/3 and 1/3, spread over four rows.
    let errors = [(Mae, 0.25), (Rmse, f64::sqrt(0.1875)), (Rae, 0.75), (Rrse, f64::sqrt(0.1875 * 6.0))];
    assert_scores(&totals, Some(1), &errors);
    let loss = (f64::ln(4.0) + f64::ln(1e15)) / 4.0;
    assert_scores(&totals, Some(1), &[(Accuracy, 0.5), (Recall, 0.5), (Kappa, 0.4), (LogLoss, loss)]);
    assert_scores(&totals, Some(1), &[(RocAuc, 2.5 / 3.0)]);
}

#[test]
fn a_row_counts_by_its_weight() {
    // With the weights as repeats, y is 0, 0, 2, 6 and the answers are 1, 1, 1, 5. Both have the mean 2.
    let numbers = pooled(&[(0, 2.0, [1.0]), (9, 0.0, [0.0]), (2, 1.0, [1.0]), (6, 1.0, [5.0])]);
    let expected =
        [(Mae, 1.0), (Rae, 0.5), (Rrse, f64::sqrt(4.0 / 24.0)), (Correlation, 16.0 / f64::sqrt(24.0 * 12.0))];
    assert_scores(&numbers, None, &expected);
    let classes = pooled(&[(0, 3.0, [0.5, 0.5]), (1, 2.0, [0.25, 0.75]), (1, 4.0, [0.75, 0.25])]);
    let loss = (3.0 * f64::ln(2.0) - 2.0 * f64::ln(0.75) + 4.0 * f64::ln(4.0)) / 9.0;
    assert_scores(&classes, Some(1), &[(LogLoss, loss), (RocAuc, 1.0 / 3.0), (PrAuc, 1.0 / 3.0 + 4.0 / 9.0)]);
}

#[test]
fn a_row_with_no_class_or_no_answer_adds_no_error() {
    // Of two labels, 2 is the code for a missing one.
    let classes = pooled(&[(0, 1.0, FIRST), (2, 1.0, SECOND), (1, 1.0, SECOND)]);
    assert_scores(&classes, Some(1), &[(Accuracy, 1.0), (Mae, 0.0)]);
    let numbers = pooled(&[(1, 1.0, [2.0]), (7, 1.0, [f64::NAN]), (2, 1.0, [4.0])]);
    assert_scores(&numbers, None, &[(Mae, 1.5), (Correlation, 1.0)]);
}

#[test]
fn one_predicted_class_is_noticed() {
    let is_constant = |answer| pooled(&[(0, 1.0, FIRST), (1, 1.0, answer)]).predicts_one_class();
    assert_eq!([FIRST, NEITHER, SECOND].map(is_constant), [true, true, false]);
}

#[test]
fn macro_averages_cover_the_classes_that_occur_or_are_predicted() {
    let answer = |class: usize| std::array::from_fn::<f64, 4, _>(|at| f64::from(at == class));
    let totals = pooled(&[(0, 1.0, answer(0)), (1, 1.0, answer(1)), (1, 1.0, answer(2))]);
    assert_scores(&totals, None, &[(Precision, 2.0 / 3.0), (Recall, 0.5), (BalancedAccuracy, 0.75)]);
}

#[test]
fn an_undefined_value_is_laid_to_the_split_or_the_classifier() {
    let quiet = [(0, 1.0, FIRST), (0, 1.0, FIRST)];
    let needs_both = vec![BalancedAccuracy, Kappa, Mcc, Precision, Recall, F1, RocAuc, PrAuc];
    assert_eq!(undefined(&quiet, Some(1)), [needs_both, vec![]]);
    for positive in [Some(0), None] {
        assert_eq!(undefined(&quiet, positive), [vec![BalancedAccuracy, Kappa, Mcc, Specificity, RocAuc], vec![]]);
    }
    let false_alarm = [(0, 1.0, FIRST), (0, 1.0, SECOND), (0, 1.0, NEITHER)];
    assert_eq!(undefined(&false_alarm, Some(1)), [vec![BalancedAccuracy, Mcc, Recall, F1, RocAuc, PrAuc], vec![]]);
    assert_eq!(undefined(&false_alarm[..2], Some(1)), undefined(&false_alarm, Some(1)));
    assert_eq!(undefined(&[(0, 1.0, FIRST), (1, 1.0, FIRST)], Some(1)), [vec![], vec![Mcc, Precision, F1]]);
    let silent = vec![BalancedAccuracy, Kappa, Mcc, Precision, Recall, Specificity, F1, Mae, Rmse, Rae, Rrse];
    assert_eq!(undefined(&[(0, 1.0, NEITHER), (1, 1.0, NEITHER)], Some(1)), [vec![], silent]);
    let no_third = [(0, 1.0, [1.0, 0.0, 0.0]), (1, 1.0, [0.0, 1.0, 0.0])];
    assert_eq!(undefined(&no_third, Some(2)), [vec![Mcc, Precision, Recall, F1, RocAuc, PrAuc], vec![]]);
}

#[test]
fn a_constant_number_has_no_correlation() {
    assert_eq!(undefined(&[(3, 1.0, [1.0]), (3, 1.0, [2.0])], None), [vec![Rae, Rrse, Correlation], vec![]]);
    assert_eq!(undefined(&[(3, 1.0, [1.0])], None), [vec![Rae, Rrse, Correlation], vec![]]);
    assert_eq!(undefined(&[(1, 1.0, [0.1]), (2, 1.0, [0.1]), (4, 1.0, [0.1])], None), [vec![], vec![Correlation]]);
    assert_eq!(undefined(&[(1, 1.0, [f64::NAN])], None), [vec![], vec![Mae, Rmse, Rae, Rrse, Correlation]]);
}

#[test]
fn the_rarer_class_is_positive_and_the_second_in_a_tie() {
    let positive = |first, second| default_positive(&dataset(&[(0, first, FIRST), (1, second, FIRST)]));
    assert_eq!([positive(1.0, 2.0), positive(2.0, 1.0), positive(1.0, 1.0)], [Some(0), Some(1), Some(1)]);
    assert_eq!(default_positive(&dataset(&[(0, 1.0, [0.0; 3])])), None);
}

#[test]
fn curves_pass_through_every_threshold() {
    let rows = [(1, 1.0, [0.1, 0.9]), (0, 1.0, [0.2, 0.8]), (1, 1.0, [0.3, 0.7]), (0, 3.0, [0.6, 0.4])];
    let curves = pooled(&rows).curves(Some(1)).unwrap();
    assert_eq!(curves.roc, [[0.0, 0.0], [0.0, 0.5], [0.25, 0.5], [0.25, 1.0], [1.0, 1.0]]);
    let third = 1.0 / 3.0;
    let steps = [[0.0, 1.0], [0.5, 1.0], [0.5, 0.5], [0.5, 2.0 * third], [1.0, 2.0 * third], [1.0, third]];
    assert_eq!(curves.precision_recall, steps);
    assert!([0, 1].iter().all(|&class| pooled(&rows[..1]).curves(Some(class)).is_none()));
}

#[test]
fn a_long_curve_keeps_a_point_for_each_visible_step() {
    // Each step is 1/1024 and 13 of them pass 0.012, so 2,048 steps leave 158 points and the end.
    let rows = (0..2048).map(|at| (f64::from(at), if at % 2 == 0 { 1.0 } else { -1.0 }));
    assert_eq!(Sweep::new(rows.collect()).curves().unwrap().roc.len(), 159);
}

#[test]
fn each_metric_knows_its_kind() {
    let those = |is: fn(Metric) -> bool| Metric::ALL.into_iter().filter(|&metric| is(metric)).collect::<Vec<_>>();
    assert_eq!(those(|metric| metric.direction() == -1.0), [LogLoss, Mae, Rmse, Rae, Rrse]);
    assert_eq!(those(|metric| metric.suits(true)), [Mae, Rmse, Rae, Rrse, Correlation]);
    assert_eq!(those(|metric| !metric.suits(false)), [Correlation]);
    assert_eq!(those(Metric::has_units), [LogLoss, Mae, Rmse]);
    assert_eq!(those(Metric::is_pooled_by_default), [Mcc, Precision, Recall, F1]);
    assert_eq!(those(|metric| !metric.is_percent()), [Kappa, Mcc, F1, RocAuc, PrAuc, LogLoss, Mae, Rmse, Correlation]);
    assert_eq!([" f_MEASURE", "True_positive_rate", "auc"].map(Metric::parse), [Some(F1), Some(Recall), None]);
}
