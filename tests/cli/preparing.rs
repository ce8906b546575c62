use super::*;
use std::collections::BTreeSet;
use support::records;

/// The rows that each fold tests.
fn tested(sandbox: &Sandbox) -> Vec<Vec<usize>> {
    let rows = records(&sandbox.run("predictions m.toml").exits(0).stdout);
    let folds = rows.chunk_by(|a, b| a["fold"] == b["fold"]);
    folds.map(|fold| fold.iter().map(|row| row["row"].parse().unwrap()).collect()).collect()
}

#[test]
fn files_are_joined_relabelled_and_subsampled() {
    let label = |at: usize| ["BENIGN", "BENIGN", "BENIGN", "Web - XSS", "Web - Sql", "DoS Hulk"][at % 6];
    let keys = "class = 'Label'\nexclude = 'DoS*'\nrelabel = { BENIGN = 'benign', '*' = 'malicious' }\n\
                subsample = { max_per_class = 45 }\nignore = ['id']";
    let sandbox = with_table("id, Label,x", 60, |at| format!("{at},{},{}", label(at), at % 7), keys);
    sandbox.write("more.csv", sandbox.read("data.csv"));
    edit(&sandbox, "m.toml", "path = 'data.csv'", "paths = ['data.csv', 'more.csv']");
    let summary =
        "85 rows, 1 attribute, class `Label`; classification: benign 45, malicious 40; positive class: malicious";
    sandbox.run("run m.toml").exits(0).says(summary);
    for row in records(&sandbox.run("predictions m.toml").stdout) {
        let original = label(row["row"].parse::<usize>().unwrap() - 1);
        assert_eq!(row["actual"], if original == "BENIGN" { "benign" } else { "malicious" });
        assert_ne!(original, "DoS Hulk");
    }
}

#[test]
fn lists_grids_and_globs_get_names() {
    let sandbox = study();
    sandbox.write("more [1]/a.arff", sandbox.read("cancer.arff")).write("more [1]/b.arff", sandbox.read("cancer.arff"));
    let manifest = r#"
        datasets = [{ path = "*.arff" }]
        classifiers = [
            { scheme = "J48", params = ["", "-U"] },
            { scheme = "weka.classifiers.rules.OneR -B 3" },
            { scheme = "IBk", params = "-K {k} {weight}", grid = { weight = ["-I", "-F"], k = [3, 5] } },
            { name = "nb", scheme = "NaiveBayes", params = ["", "-K"] },
            { name = "trees-{n}", scheme = "Bagging -I {n}", grid = { n = [2] } },
        ]"#;
    let forecast = sandbox.write("more [1]/m.toml", manifest).run("run 'more [1]/m.toml' --dry-run").exits(0).stdout;
    let names: Vec<_> = forecast.lines().filter_map(|line| Some(line.split_once(" on b:")?.0)).collect();
    let neighbours = "IBk -K 3 -I|IBk -K 3 -F|IBk -K 5 -I|IBk -K 5 -F";
    assert_eq!(names.join("|"), format!("J48|J48 -U|OneR|{neighbours}|nb|nb -K|trees-2"));
}

#[test]
fn a_data_folder_is_searched_by_name() {
    let sandbox = study();
    sandbox.write("far/deep/cancer.arff", sandbox.read("cancer.arff"));
    fs::remove_file(sandbox.path("cancer.arff")).unwrap();
    sandbox.run("check study.toml").exits(2).says("there is no file cancer.arff");
    sandbox.run("check study.toml --data-dir far").exits(0).says("using far");
    sandbox.write("far/cancer.arff", "").run("check study.toml --data-dir far").exits(2).says("ambiguous");
}

#[test]
fn groups_and_duplicates_stay_in_one_fold() {
    for keys in ["group = 'patient'", "evaluation.keep_duplicates_together = true"] {
        let sandbox = with_table("patient,x,class", 90, |at| format!("p{0},{0},c{1}", at % 30, at % 2), keys);
        let patients = |rows: &Vec<usize>| rows.iter().map(|row| row % 30).collect::<BTreeSet<_>>().len();
        assert_eq!(tested(&sandbox).iter().map(patients).sum::<usize>(), 30);
    }
}

#[test]
fn time_ordered_folds_test_on_the_future() {
    let keys = "time = 'day'\nevaluation = { folds = 2, runs = 5 }";
    let sandbox = with_table("day,x,class", 9, |at| format!("2024-03-{},{at},c{}", 20 - at, at % 2), keys);
    assert_eq!(tested(&sandbox), [[6, 5, 4], [3, 2, 1]]);
    sandbox.run("run m.toml").exits(0);
    let sizes: Vec<_> = sandbox.records("results/m/folds.csv").iter().map(|row| row["n_train"].clone()).collect();
    assert_eq!(sizes, ["3", "6"]);
}

#[test]
fn a_test_file_is_tested_once_and_never_trained_on() {
    let keys = "test = 'later.csv'\nevaluation.runs = 5";
    let sandbox = with_table("x,class", 4, |at| format!("{at},{}", ["a", "a", "a", "b"][at]), keys);
    sandbox.write("later.csv", "x,class\n1,b\n2,b\n3,b\n4,b\n5,a\n");
    assert_eq!(tested(&sandbox), [[1, 2, 3, 4, 5]]);
    sandbox.run("run m.toml").exits(0).says("1 folds");
    assert_eq!(sandbox.records("results/m/folds.csv")[0]["accuracy"], "0.2");
}

#[test]
fn a_learning_curve_cuts_the_training_rows_only() {
    let sandbox = with_table("x,class", 50, |at| format!("{at},c{}", at % 2), "evaluation.train_sizes = [4, 45]");
    sandbox.run("run m.toml").exits(0);
    let folds = sandbox.records("results/m/folds.csv");
    let sizes = folds.iter().map(|row| format!("{} {} {}", row["dataset"], row["n_train"], row["n_test"]));
    assert!(sizes.collect::<BTreeSet<_>>().iter().eq(["data@4 4 5", "data@45 45 5"]));
}

#[test]
fn regression_has_numbers_and_no_probabilities() {
    let sandbox = with_table("x,y", 3, |at| format!("{at},{at}.5"), "evaluation.folds = 3");
    let output = sandbox.run("predictions m.toml").exits(0).prints("classifier,run,fold,row,actual,predicted\n");
    output.prints(",1,0.5,2.0\n").prints(",2,1.5,1.5\n").prints(",3,2.5,1.0\n");
    sandbox.run("run m.toml").exits(0).says("regression");
    assert_eq!(sandbox.records("results/m/summary.csv")[0]["metric"], "rmse");
}

/// The UCI paper prints these means for breast-cancer, from splits, and for credit-g, from cross-validation.
#[test]
fn the_protocol_of_2001_gives_the_papers_figures() {
    let (sandbox, credit) = (study(), repository("experiments/data/credit-g.arff"));
    let manifest = format!(
        "evaluation.protocol = 'weka-3.2'\nclassifiers = [{{ scheme = 'ZeroR' }}, {{ scheme = 'IBk' }}]\n\
         datasets = [{{ path = 'cancer.arff', evaluation.method = 'split' }}, {{ path = '{credit}' }}]"
    );
    sandbox.write("m.toml", manifest).run("run m.toml").exits(0).prints("68.35").prints("70.52").prints("72.38");
}

#[test]
fn a_model_is_printed() {
    let sandbox = study();
    sandbox.run("model study.toml --classifier J48").exits(0).prints("all rows (286)").prints("node-caps");
    sandbox.run("model study.toml --classifier J48 --run 2 --fold 10").exits(0).prints("run 2, fold 10 (258)");
    sandbox.run("model study.toml --classifier J48 --fold 11").exits(2).says("no run 1, fold 11");
    sandbox.run("model study.toml").exits(2).says("J48, NaiveBayes");
}

#[test]
fn a_column_that_decides_the_folds_may_be_ignored_too() {
    let table = |keys: &str| with_table("day,x,class", 60, |at| format!("{},{at}.5,c{}", at % 12, at % 5), keys);
    for key in ["group = 'day'", "time = 'day'"] {
        assert_eq!(tested(&table(&format!("{key}\nignore = 'day'"))), tested(&table(key)));
    }
}
