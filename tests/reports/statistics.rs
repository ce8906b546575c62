//! The tests, against SciPy, statsmodels and baycomp.

use crate::support::Sandbox;
use crate::{ZERO_R_AND_ONE_R, alarms, assert_near, assert_recorded, fixture, row, run};

const PAIR: [&str; 3] = ["dataset", "classifier", "against"];

fn analyse(name: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("import '{}' --out out {options}", fixture(&format!("statistics/{name}.csv")))).exits(0);
    sandbox
}

/// Analyses each classifier's scores in one column, with one line for each run and data set.
fn analyse_scores(column: &str, scores: &[(&str, &str, &[f64])], options: &str) -> Sandbox {
    let mut text = format!(
        "Key_Dataset,Key_Scheme,Key_Run,Key_Fold,Number_of_training_instances,Number_of_testing_instances,{column}\n"
    );
    for (dataset, scheme, scores) in scores {
        text.extend(
            scores
                .iter()
                .zip(0..)
                .map(|(score, at)| format!("{dataset},{scheme},{},{},9,1,{score}\n", at / 2 + 1, at % 2 + 1)),
        );
    }
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", text).run(&format!("import scores.csv --out out {options}")).exits(0);
    sandbox
}

#[test]
fn pairs_agree_with_the_references_through_ties_zero_variance_and_a_missing_fold() {
    for name in ["several", "one"] {
        let ours = analyse(name, "").records("out/comparisons.csv");
        assert_eq!(2 * assert_recorded(&ours, &format!("statistics/{name}-comparisons.csv"), &PAIR), ours.len());
        for pair in &ours {
            let key =
                [("dataset", &*pair["dataset"]), ("classifier", &pair["against"]), ("against", &pair["classifier"])];
            let mirror = row(&ours, &key);
            assert_near(&mirror["ci_low"], -pair["ci_high"].parse::<f64>().unwrap(), key);
            assert_eq!((&mirror["p"], &mirror["p_better"]), (&pair["p"], &pair["p_worse"]));
            assert_eq!(mirror["verdict"] == "win", pair["verdict"] == "loss");
        }
    }
}

#[test]
fn tests_across_data_sets_agree_with_the_references() {
    for name in ["several", "tied", "untied"] {
        let sandbox = analyse(name, "");
        for (file, keys) in [("friedman", &["metric"][..]), ("wilcoxon", &PAIR[1..]), ("ranks", &["classifier"])] {
            assert_recorded(
                &sandbox.records(&format!("out/{file}.csv")),
                &format!("statistics/{name}-{file}.csv"),
                keys,
            );
        }
    }
}

#[test]
fn too_few_data_sets_are_not_called_a_tie() {
    assert!(analyse("one", "").read("out/report.md").contains("One data set is too few"));
    let scores: [(&str, &str, &[f64]); 4] =
        [("a", "A", &[1.0]), ("a", "B", &[2.0]), ("b", "A", &[1.0]), ("b", "B", &[3.0])];
    let sandbox = analyse_scores("Percent_correct", &scores, "");
    // Six equal signs are the fewest with a two-sided probability under 0.05: 2/64.
    assert!(sandbox.read("out/report.md").contains("for 1 pair, it needs 6"));
    assert_eq!(sandbox.records("out/friedman.csv")[0]["can_reject"], "false");
    assert_eq!(sandbox.records("out/wilcoxon.csv")[0]["verdict"], "too few data sets");
    assert!(sandbox.records("out/comparisons.csv").is_empty());
}

#[test]
fn agreement_on_few_data_sets_is_not_called_certain() {
    let report = |second: &[f64]| {
        let sets = ["a", "b", "c"].map(|set| [(set, "A", &[1.0][..]), (set, "B", second), (set, "C", &[3.0])]);
        analyse_scores("Percent_correct", sets.as_flattened(), "").read("out/report.md")
    };
    // Two more data sets repeat the first's order once in 6², or once in 3² if two classifiers tie.
    assert!(report(&[2.0]).contains("differ in accuracy (χ² = 6.00; p = 0.028,"));
    assert!(report(&[1.0]).contains("no difference in accuracy (χ² = 6.00; p = 0.111,"));
}

#[test]
fn the_test_and_the_adjustment_decide_the_verdict() {
    // The differences 2, 2, 4, 8 have mean 4 and variance 8: t is √8 = 2.83 plain, and 2.35 with 1/9 added to 1/4.
    // With three degrees of freedom, p is 0.066 and 0.100.
    let scores: [(&str, &str, &[f64]); 3] =
        [("d", "A", &[52.0, 52.0, 54.0, 58.0]), ("d", "B", &[50.0; 4]), ("d", "C", &[50.0; 4])];
    let outcome = |options: &str| {
        let sandbox = analyse_scores("Percent_correct", &scores, &format!("--alpha 0.08 {options}"));
        let (pair, ranking) = (sandbox.records("out/comparisons.csv").remove(0), sandbox.records("out/ranking.csv"));
        let wins = row(&ranking, &[("dataset", ""), ("classifier", "A")])["wins"].clone();
        (pair["t"][..4].to_owned(), pair["verdict"].clone(), wins)
    };
    assert_eq!(outcome("--test paired-t"), ("2.82".into(), "win".into(), "2".into()));
    assert_eq!(outcome("--test paired-t --adjust holm"), ("2.82".into(), "tie".into(), "0".into()));
    assert_eq!(outcome(""), ("2.35".into(), "tie".into(), "0".into()));
    // Alone, run 1 has the constant difference 2, and run 2 has one degree of freedom.
    let fragile = analyse_scores("Percent_correct", &scores, "--alpha 0.08").records("out/fragility.csv");
    assert_eq!(fragile.len(), 2);
    assert_eq!((&*fragile[0]["changes_with"], &*fragile[0]["changes_in_runs"]), ("paired-t", "1"));
}

#[test]
fn a_lower_error_wins() {
    let scores: [(&str, &str, &[f64]); 2] = [("d", "A", &[5.0, 5.1, 5.2, 5.0]), ("d", "B", &[1.0, 1.2, 1.1, 1.0])];
    let sandbox = analyse_scores("Root_mean_squared_error", &scores, "");
    let pair = sandbox.records("out/comparisons.csv").remove(0);
    assert_near(&pair["difference"], 4.0, "A less B");
    assert!(pair["verdict"] == "loss" && pair["p_worse"].starts_with("0.99"));
    assert_eq!(row(&sandbox.records("out/ranks.csv"), &[("classifier", "B")])["mean_rank"], "1");
    assert!(sandbox.read("out/report.md").contains("B ranks first by RMSE"));
}

#[test]
fn a_classifier_with_a_missing_fold_is_not_ranked() {
    let scores: [(&str, &str, &[f64]); 3] = [("d", "A", &[99.0]), ("d", "B", &[50.0, 52.0]), ("d", "C", &[60.0, 61.0])];
    let sandbox = analyse_scores("Percent_correct", &scores, "");
    for file in ["ranks", "ranking", "comparisons"] {
        assert!(sandbox.records(&format!("out/{file}.csv")).iter().all(|row| row["classifier"] != "A"), "{file}");
    }
    let report = sandbox.read("out/report.md");
    assert!(report.contains("C ranks first") && report.contains("1 of 2 folds missing"));
}

#[test]
fn one_test_set_is_judged_by_mcnemars_test() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", alarms([10, 0, 0, 20])).write("test.csv", alarms([9, 3, 1, 30]));
    let head = "[analysis]\nmetrics = ['accuracy', 'mcc']\n[[datasets]]\npath = 'train.csv'\ntest = 'test.csv'\n";
    run(&sandbox, &format!("{head}{ZERO_R_AND_ONE_R}")).exits(0).says("no verdict on MCC");
    let pairs = sandbox.records("out/comparisons.csv");
    let pair = row(&pairs, &[("classifier", "OneR")]);
    // OneR alone is right on 9 rows and ZeroR alone on 1.
    assert_near(&pair["p"], 2.0 * 11.0 / 1024.0, "two tails of ten tosses");
    assert_eq!((&*pair["verdict"], &*pair["t"]), ("win", ""));
}
