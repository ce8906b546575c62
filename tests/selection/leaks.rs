//! With random labels, whatever is fitted inside the folds must score at chance.

use crate::predict;
use crate::support::{Sandbox, records};

/// Uniform noise, with the first `rare` rows in the class `rare`.
fn noise(rows: usize, rare: usize, attributes: usize) -> Sandbox {
    // Knuth's 64-bit linear congruential generator.
    let mut state: u64 = 1;
    let mut draw = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        format!("{},", (state >> 33) % 1000)
    };
    let header: String = (0..attributes).map(|attribute| format!("@attribute x{attribute} numeric\n")).collect();
    let line =
        |row| (0..attributes).map(|_| draw()).collect::<String>() + if row < rare { "rare\n" } else { "common\n" };
    let data: String = (0..rows).map(line).collect();
    let sandbox = Sandbox::new();
    sandbox.write("data.arff", format!("@relation noise\n{header}@attribute class {{common,rare}}\n@data\n{data}"));
    sandbox
}

/// The mean of the two classes' recalls, which is 0.5 at chance.
fn balanced_accuracy(sandbox: &Sandbox, scheme: &str) -> f64 {
    let rows = records(&predict(sandbox, scheme).exits(0).stdout);
    let recall = |class: &str| {
        let own: Vec<_> = rows.iter().filter(|row| row["actual"] == class).collect();
        own.iter().filter(|row| row["predicted"] == class).count() as f64 / own.len() as f64
    };
    f64::midpoint(recall("common"), recall("rare"))
}

#[test]
fn selection_inside_folds_finds_nothing_in_noise() {
    let sandbox = noise(100, 50, 1000);
    let ranking = "--evaluator 'ReliefFAttributeEval -K 45' --search 'Ranker -N 30'";
    let inside = r#"AttributeSelectedClassifier -E "ReliefFAttributeEval -K 45" -S "Ranker -N 30" -W NaiveBayes"#;
    // Three standard errors of a share of 100 are 0.15.
    for scheme in [inside, "AttributeSelectedClassifier -W NaiveBayes", "FilteredClassifier -W NaiveBayes"] {
        let score = balanced_accuracy(&sandbox, scheme);
        assert!((score - 0.5).abs() < 0.15, "{scheme}: {score}");
    }

    // The same selection, made beforehand on all rows, shows what a leak would look like.
    let listing = sandbox.run(&format!("select data.arff {ranking}")).exits(0).stdout;
    let chosen = listing.lines().next().unwrap().split_once(": ").unwrap().1;
    let leaky =
        balanced_accuracy(&sandbox, &format!(r#"FilteredClassifier -F "Remove -V -R {chosen},last" -W NaiveBayes"#));
    assert!(leaky > 0.75, "{leaky}");
}

#[test]
fn smote_inside_folds_finds_nothing_in_noise() {
    // Had a test row been a parent, its offspring would be its nearest neighbours, and the rare recall near 1.
    let score = balanced_accuracy(&noise(600, 100, 10), r#"FilteredClassifier -F "SMOTE -P 400" -W IBk"#);
    assert!((score - 0.5).abs() < 0.08, "{score}");
}
