//! The metrics, against Weka and scikit-learn, and the rules for undefined values.

use crate::support::{Sandbox, repository};
use crate::{ZERO_R_AND_ONE_R, alarms, assert_near, assert_recorded, row, run};

#[test]
fn every_metric_agrees_with_weka_or_scikit_learn() {
    let mut manifest = "[evaluation]\nruns = 1\nfolds = 3\n[analysis]\nmetrics = ['accuracy', 'balanced_accuracy', \
        'Kappa_statistic', 'mcc', 'precision', 'recall', 'specificity', 'f1', 'roc_auc', 'pr_auc', 'log_loss', 'mae', \
        'rmse', 'rae', 'rrse', 'correlation']\n[[classifiers]]\nscheme = 'ZeroR'\n[[classifiers]]\nscheme = 'DecisionStump'\n"
        .to_owned();
    for name in ["mixed", "numbers", "weighted", "regression"] {
        manifest += &format!("[[datasets]]\npath = '{}'\n", repository(&format!("tests/data/{name}.arff")));
    }
    let sandbox = Sandbox::new();
    run(&sandbox, &manifest).exits(0).prints("first by MAE on regression");
    assert_recorded(&sandbox.records("out/folds.csv"), "metrics/folds.csv", &["dataset", "classifier", "fold"]);
    let summary = sandbox.records("out/summary.csv");
    assert_recorded(&summary, "metrics/summary.csv", &["dataset", "classifier", "metric"]);
    let constant = row(&summary, &[("dataset", "regression"), ("classifier", "ZeroR"), ("metric", "correlation")]);
    assert_eq!((&*constant["mean"], &*constant["undefined"]), ("0", "3"));
}

fn rare_attacks(folds: u32) -> (Sandbox, crate::support::Output) {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", alarms([5, 1, 2, 992]));
    let head =
        format!("[evaluation]\nruns = 2\nfolds = {folds}\n[analysis]\nmetrics = ['mcc', 'accuracy', 'recall']\n");
    let output = run(&sandbox, &format!("{head}[[datasets]]\npath = 'd.csv'\n{ZERO_R_AND_ONE_R}")).exits(0);
    (sandbox, output)
}

#[test]
fn predicting_one_class_scores_zero_and_is_counted() {
    let (sandbox, output) = rare_attacks(6);
    output.prints("positive: attack").prints("none found").prints("99.4000% with an MCC of 0");
    let summary = sandbox.records("out/summary.csv");
    let mcc = row(&summary, &[("classifier", "ZeroR"), ("metric", "mcc")]);
    assert_eq!(["mean", "n", "pooled", "undefined"].map(|column| &*mcc[column]), ["0", "12", "0", "12"]);
    assert!(sandbox.records("out/comparisons.csv").iter().any(|pair| pair["metric"] == "mcc"));
}

#[test]
fn a_fold_with_no_positive_row_leaves_only_the_pooled_figure() {
    let (sandbox, output) = rare_attacks(10);
    output.says("8 of 20 folds cannot measure MCC and recall").says("up to 6 stratified folds");
    let summary = sandbox.records("out/summary.csv");
    let mcc = row(&summary, &[("classifier", "OneR"), ("metric", "mcc")]);
    assert_eq!((&*mcc["mean"], &*mcc["sd"]), ("", ""));
    assert_near(&mcc["pooled"], (5.0 * 992.0 - 2.0) / f64::sqrt(7.0 * 6.0 * 994.0 * 993.0), "MCC");
    assert!(sandbox.records("out/comparisons.csv").iter().all(|pair| pair["metric"] == "accuracy"));
    let confusion = sandbox.records("out/confusion.csv");
    assert_eq!(row(&confusion, &[("classifier", "OneR"), ("actual", "benign"), ("predicted", "attack")])["count"], "2");
}

#[test]
fn the_advice_on_folds_fits_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", alarms([3, 0, 0, 40])).write("quiet.csv", alarms([0, 0, 0, 9]));
    let advice = |key: &str| {
        let head = "[analysis]\nmetrics = ['mcc']\n[[datasets]]\npath = 'd.csv'";
        run(&sandbox, &format!("{head}\n{key}\n{ZERO_R_AND_ONE_R}")).exits(0)
    };
    advice("positive = 'benign'").says("with 3 negative rows, up to 3 stratified folds");
    advice("test = 'quiet.csv'").says("no verdict; the test rows need known and differing classes");
}
