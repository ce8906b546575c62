//! The public API, through the example that implements a learner outside the crate.

#[path = "../examples/nearest_mean.rs"]
#[expect(dead_code, reason = "the example's `main`")]
mod example;
mod support;

use std::process::ExitCode;
use support::Sandbox;

#[test]
fn an_outside_learner_is_ranked_against_j48() {
    // The classes lie at -1, 0 and 1 and at 9, 10 and 11 in x, so any mean or threshold parts them. A large y that
    // says nothing of the class misleads a distance, but not a tree.
    let row =
        |at: i32| format!("{},{},{}\n", at % 2 * 10 + at % 3 - 1, at * at % 97 * 1000, ["a", "b"][at as usize % 2]);
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", format!("x,y,class\n{}", (0..120).map(row).collect::<String>())).write(
        "own.toml",
        r#"
        datasets = [{ name = "clean", path = "data.csv", ignore = ["y"] }, { name = "noisy", path = "data.csv" }]
        classifiers = [{ scheme = "NearestMean" }, { scheme = "J48" }]
        "#,
    );
    let (manifest, out) = (sandbox.path("own.toml"), sandbox.path("out"));
    let arguments = ["own", "run", manifest.to_str().unwrap(), "--no-cache", "--out", out.to_str().unwrap()];
    assert_eq!(tenfold::run_with(&example::registry(), arguments), ExitCode::SUCCESS);

    let ranking = sandbox.records("out/ranking.csv");
    let net = |dataset: &str| {
        let line = ranking.iter().find(|line| line["dataset"] == dataset && line["classifier"] == "NearestMean");
        line.unwrap()["net"].clone()
    };
    assert_eq!([net("clean"), net("noisy"), net("")], ["0", "-1", "-1"]);
}
