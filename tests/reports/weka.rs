//! Files that Weka 3.9.7's Experimenter wrote.

use crate::support::{Sandbox, repository};
use crate::{fixture, run};

fn import(sandbox: &Sandbox, file: &str, options: &str) -> crate::support::Output {
    sandbox.run(&format!("import '{}' {options}", fixture(&format!("weka/{file}"))))
}

/// Both folders have the same folds, in the same order, with the same scores to Weka's six decimals.
fn assert_same_folds(sandbox: &Sandbox, folders: [&str; 2], metric: &str, count: usize) {
    let [ours, theirs] = folders.map(|folder| sandbox.records(&format!("{folder}/folds.csv")));
    assert_eq!((ours.len(), theirs.len()), (count, count));
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert!(
            ["run", "fold", "n_train", "n_test"].iter().all(|&key| ours[key] == theirs[key]),
            "{ours:?} {theirs:?}"
        );
        let [a, b] = [ours, theirs].map(|row| row[metric].parse::<f64>().unwrap());
        assert!((a - b).abs() < 1e-6, "{ours:?} {theirs:?}");
    }
}

#[test]
fn an_imported_setup_gives_the_scores_that_weka_got_from_it() {
    let cases = [
        ("cv", "experiments/data", "breast-cancer.arff", "accuracy", 32),
        ("split", "tests/data", "regression.arff", "rmse", 8),
    ];
    for (name, folder, data, metric, folds) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(data, std::fs::read(repository(&format!("{folder}/{data}"))).unwrap());
        run(&sandbox, &import(&sandbox, &format!("{name}.xml"), "").exits(0).stdout).exits(0);
        import(&sandbox, &format!("{name}.arff"), "--out weka").exits(0);
        assert_same_folds(&sandbox, ["out", "weka"], metric, folds);
        sandbox.run("import out/weka.arff --out back").exits(0);
        assert_same_folds(&sandbox, ["out", "back"], metric, folds);
    }
}

#[test]
fn results_read_the_same_from_arff_and_csv() {
    let sandbox = Sandbox::new();
    import(&sandbox, "cv.arff", "--metric mcc,accuracy --out a").exits(0).prints("J48 -U -M 2");
    import(&sandbox, "cv.csv", "--metric mcc,accuracy --out b --baseline IBk").exits(0).prints("worse than IBk");
    assert_same_folds(&sandbox, ["a", "b"], "mcc", 32);
}

#[test]
fn what_cannot_be_imported_is_refused() {
    let (sandbox, read) = (Sandbox::new(), |name: &str| std::fs::read_to_string(fixture(name)).unwrap());
    import(&sandbox, "cv.csv", "--metric log_loss").exits(2).says("no column `Log_loss`");
    import(&sandbox, "cv.csv", "--baseline IBK").exits(2).says("did you mean `IBk`?");
    let results = read("weka/cv.csv");
    sandbox.write("twice.csv", format!("{results}{}\n", results.lines().last().unwrap()));
    sandbox.run("import twice.csv").exits(2).says("is there twice");
    sandbox.write("other.xml", read("weka/cv.xml").replace("CrossValidationResult", "DatabaseResult"));
    sandbox.run("import other.xml").exits(2).says("other.xml:").says("`DatabaseResultProducer` has no counterpart");
    sandbox.run(&format!("import '{}'", repository("tests/data/mixed.arff"))).exits(2).says("no column `Key_Dataset`");
}
