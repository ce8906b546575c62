//! Results do not depend on the CPU's vector instructions. On a CPU without some level, that level runs as the next.

mod support;

use support::{Output, Sandbox, repository};

#[test]
fn every_vector_width_gives_the_same_bytes() {
    let schemes = [
        "J48",
        "PART",
        "RandomForest -I 5",
        "REPTree",
        "IBk -K 3",
        "AdaBoostM1",
        "LogitBoost -I 30",
        "NaiveBayes",
        "JRip",
        "Logistic",
        "SMO",
        "MultilayerPerceptron -N 10",
        "ClassificationViaRegression",
        "VotedPerceptron",
        "SGD -E 20",
    ];
    let sandbox = Sandbox::new();
    for data in ["experiments/data/credit-g.arff", "tests/data/numbers.arff", "tests/data/mixed.arff"] {
        let mut manifest =
            format!("evaluation = {{ runs = 1, folds = 3 }}\n[[datasets]]\npath = '{}'\n", repository(data));
        manifest.extend(schemes.map(|scheme| format!("[[classifiers]]\nscheme = '{scheme}'\n")));
        sandbox.write("all.toml", manifest);
        let predictions = ["avx512", "avx2", "none"].map(|level| {
            let output =
                sandbox.command(&["predictions", "all.toml", "--no-cache"]).env("TENFOLD_SIMD", level).output();
            Output::from(output.unwrap()).exits(0).prints("LogitBoost").stdout
        });
        assert!(predictions.iter().all(|own| *own == predictions[0]), "{data}");
    }
}
