//! Experiments from end to end, through the binary.

#[path = "../support/mod.rs"]
mod support;

mod caching;
mod checking;
#[cfg(unix)]
mod commands;
mod downloads;
mod errors;
mod manual;
#[cfg(unix)]
mod overnight;
mod preparing;
mod verifying;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use support::{Sandbox, repository};

/// 20 folds each of J48 and NaiveBayes on `cancer.arff`.
const STUDY: &str = r#"
[evaluation]
runs = 2

[[datasets]]
path = "cancer.arff"

[[classifiers]]
scheme = "J48"

[[classifiers]]
scheme = "NaiveBayes"
"#;

/// A folder with `study.toml` and its data: 286 rows, 201 of them of the first class.
fn study() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY);
    sandbox.write("cancer.arff", fs::read(repository("experiments/data/breast-cancer.arff")).unwrap());
    sandbox
}

/// A folder with `m.toml`, which runs ZeroR once on `data.csv` with these further keys for the data set.
fn with_table(header: &str, rows: usize, row: impl Fn(usize) -> String, keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", (0..rows).fold(format!("{header}\n"), |text, at| text + &row(at) + "\n"));
    let start = "evaluation.runs = 1\nclassifiers = [{ scheme = 'ZeroR' }]\n[[datasets]]\npath = 'data.csv'";
    sandbox.write("m.toml", format!("{start}\n{keys}\n"));
    sandbox
}

fn edit(sandbox: &Sandbox, name: &str, from: &str, to: &str) {
    let text = sandbox.read(name);
    assert!(text.contains(from), "no {from:?} in {name}");
    sandbox.write(name, text.replacen(from, to, 1));
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn copy_folder(from: &str, to: &Sandbox, name: &str) {
    for path in files_under(Path::new(from)) {
        let inside = Path::new(name).join(path.strip_prefix(from).unwrap());
        to.write(inside.to_str().unwrap(), fs::read(path).unwrap());
    }
}

#[track_caller]
fn assert_same_results(sandbox: &Sandbox, a: &str, b: &str) {
    let [a, b] = [a, b].map(|folder| {
        let files = files_under(&sandbox.path(folder)).into_iter().filter(|path| !path.ends_with("timings.csv"));
        files.map(|path| (path.file_name().unwrap().to_owned(), fs::read(path).unwrap())).collect::<BTreeMap<_, _>>()
    });
    assert!(a.len() > 8 && a.keys().eq(b.keys()), "{:?} against {:?}", a.keys(), b.keys());
    a.iter().for_each(|(name, bytes)| assert!(*bytes == b[name], "{name:?} differs"));
}
