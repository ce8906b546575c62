//! Options and data that the wrappers, filters and function schemes must refuse, or get through where Weka fails.

use crate::support::{Sandbox, records};
use crate::{predict, sandbox_with};

#[test]
fn impossible_options_are_refused_before_any_fold() {
    let sandbox = sandbox_with("mixed");
    for (scheme, reason) in [
        ("CostSensitiveClassifier", "give the costs"),
        (r#"CostSensitiveClassifier -cost-matrix "[0 1; 5]""#, "a square matrix"),
        (r#"CostSensitiveClassifier -cost-matrix "[0 -1; 5 0]""#, "no mistake may cost less"),
        ("CostSensitiveClassifier -C absent.cost", "cannot read the costs"),
        ("ClassificationViaRegression -W J48", "cannot predict a number"),
        ("AttributeSelectedClassifier -E InfoGainAttributeEval -S BestFirst", "the search must be Ranker"),
        (r#"AttributeSelectedClassifier -E "ClassifierSubsetEval -H test.arff""#, "not supported"),
        (r#"AttributeSelectedClassifier -S "GeneticSearch -Z 7""#, "must be even"),
        ("DecisionTable -S Ranker", "cannot search"),
        ("FilteredClassifier -F Resample", "more than one filter"),
        (r#"FilteredClassifier -F "unsupervised.instance.Resample -Z 1e12""#, "at most"),
        (r#"FilteredClassifier -F "unsupervised.attribute.Discretize -O -F""#, "exclude each other"),
        ("MultilayerPerceptron -H 3,0", "a list of sizes"),
        ("SGDText -stemmer weka.core.stemmers.LovinsStemmer", "NullStemmer"),
        ("SMO -V 5", "`-V` cannot be"),
    ] {
        predict(&sandbox, scheme).exits(2).says(reason);
    }
}

#[test]
fn what_the_data_rule_out_fails_the_fold_with_a_reason() {
    let sandbox = sandbox_with("mixed");
    for (scheme, reason) in [
        (r#"FilteredClassifier -F "Remove -R last""#, "would drop the class"),
        (r#"FilteredClassifier -F "SMOTE -C 3""#, "not one of the classes"),
        (r#"CostSensitiveClassifier -cost-matrix "[0 1 1; 1 0 1; 1 1 0]""#, "is for 3 classes"),
        ("MultilayerPerceptron -H 100000,100000", "the limit is"),
    ] {
        predict(&sandbox, scheme).exits(1).says(reason);
    }
}

#[test]
fn a_cost_file_counts_by_its_numbers() {
    let sandbox = sandbox_with("mixed");
    let classes_with = |costs: &str| {
        let output = predict(sandbox.write("costs.cost", costs), "CostSensitiveClassifier -M -C costs.cost").exits(0);
        let mut classes: Vec<String> = records(&output.stdout).iter().map(|row| row["predicted"].clone()).collect();
        classes.dedup();
        classes
    };
    assert_eq!(classes_with("% Missing the first class is dear.\n2 2\n0 100\n1 0\n"), ["c0"]);
    assert_eq!(classes_with("2 2\n0 1\n100 0\n"), ["c1"]);
}

#[test]
fn weights_and_missing_classes_do_not_stop_the_wrappers() {
    // The class is `x > 50`, but every seventh row lacks it.
    let line = |x: usize| {
        format!(
            "{x},{},{{{}}}\n",
            if x.is_multiple_of(7) {
                "?"
            } else if x > 50 {
                "high"
            } else {
                "low"
            },
            1 + x % 3
        )
    };
    let rows: String = (1..=40).chain(61..=100).map(line).collect();
    let sandbox = Sandbox::new();
    sandbox
        .write("data.arff", format!("@relation r\n@attribute x numeric\n@attribute class {{low,high}}\n@data\n{rows}"));
    for scheme in ["FilteredClassifier", "AttributeSelectedClassifier", "ClassificationViaRegression"] {
        let rows = records(&predict(&sandbox, scheme).exits(0).stdout);
        let is_right =
            |row: &&crate::support::Record| (row["row"].parse::<usize>().unwrap() > 40) == (row["predicted"] == "high");
        assert!(rows.iter().filter(is_right).count() >= 76, "{scheme}");
    }
}
