//! Metrics, statistics and reports. `scripts/record-answers.py` records the reference answers.

#[path = "../support/mod.rs"]
mod support;

mod claims;
mod metrics;
mod output;
mod statistics;
mod weka;

use support::{Record, Sandbox, records, repository};

fn fixture(name: &str) -> String {
    repository(&format!("tests/reports/{name}"))
}

/// Runs a manifest, with its results in `out/`.
fn run(sandbox: &Sandbox, manifest: &str) -> support::Output {
    sandbox.write("m.toml", manifest).run("run m.toml --out out")
}

/// The one row that has all these values.
#[track_caller]
fn row<'a>(rows: &'a [Record], key: &[(&str, &str)]) -> &'a Record {
    let found: Vec<&Record> = rows.iter().filter(|row| key.iter().all(|&(name, value)| row[name] == value)).collect();
    assert_eq!(found.len(), 1, "rows with {key:?}");
    found[0]
}

#[track_caller]
fn assert_near(ours: &str, expected: f64, place: impl std::fmt::Debug) {
    let is_near = ours.parse::<f64>().is_ok_and(|ours| (ours - expected).abs() <= 1e-9 * expected.abs().max(1.0));
    assert!(is_near, "{ours} is not {expected}: {place:?}");
}

/// Every filled cell of a recorded file must be in our row with the same `keys`. Returns how many rows it has.
#[track_caller]
fn assert_recorded(ours: &[Record], recorded: &str, keys: &[&str]) -> usize {
    let expected = records(&std::fs::read_to_string(fixture(recorded)).unwrap());
    for expected in &expected {
        let key: Vec<(&str, &str)> = keys.iter().map(|&name| (name, expected[name].as_str())).collect();
        let ours = row(ours, &key);
        for (column, value) in expected.iter().filter(|(_, value)| !value.is_empty()) {
            match value.parse() {
                Ok(number) => assert_near(&ours[column], number, (recorded, &key, column)),
                Err(_) => assert_eq!(ours[column], *value, "{recorded}: {column} of {key:?}"),
            }
        }
    }
    expected.len()
}

/// A CSV file in which `x` is `loud` for the hits and false alarms, so that OneR's confusion matrix is known.
fn alarms([hits, misses, false_alarms, rejections]: [usize; 4]) -> String {
    let rows = [
        ("quiet,benign\n", rejections),
        ("loud,attack\n", hits),
        ("quiet,attack\n", misses),
        ("loud,benign\n", false_alarms),
    ];
    "x,class\n".to_owned() + &rows.map(|(row, count)| row.repeat(count)).concat()
}

const ZERO_R_AND_ONE_R: &str = "[[classifiers]]\nscheme = 'ZeroR'\n[[classifiers]]\nscheme = 'OneR'\n";
