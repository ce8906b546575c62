//! Tests that cover every registered scheme without naming it.

mod answers;
mod boosting;
mod common;
mod long_tables;
mod revisions;
mod screens;

use crate::data::Dataset;
use crate::evaluation::splits::{self, Split};
use crate::formats::{self, ReadSettings};
use crate::learner::{Context, Learner, Predictions, Result, Scheme};
use crate::options::Registry;
use std::collections::BTreeSet;
use std::path::PathBuf;

fn repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn files_in(folder: &str) -> BTreeSet<PathBuf> {
    std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn load(path: PathBuf) -> Dataset {
    formats::read(&[path], &ReadSettings::default()).unwrap().into_dataset()
}

fn parse(text: &str) -> Scheme {
    Registry::standard().parse(text).unwrap_or_else(|errors| panic!("{text}: {errors:?}"))
}

/// Each scheme with its defaults, where it has enough of them, and each option string that is checked against Weka.
fn every_scheme() -> Vec<(String, Scheme)> {
    let registry = Registry::standard();
    let names = registry.entries::<dyn Learner>().map(|entry| entry.name());
    let mut texts: BTreeSet<String> =
        names.filter(|name| registry.parse::<dyn Learner>(name).is_ok()).map(str::to_owned).collect();
    for list in files_in("tests/weka/schemes") {
        let list = std::fs::read_to_string(list).unwrap();
        texts.extend(list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned));
    }
    texts.into_iter().map(|text| (text.clone(), parse(&text))).collect()
}

fn folds(data: &Dataset) -> impl Iterator<Item = Split> {
    splits::cross_validation(data, 10, 1)
}

fn predict(scheme: &Scheme, data: &Dataset, split: &Split) -> Result<Predictions> {
    let context = Context::default();
    scheme.train(&data.view(split.train.clone()), &context)?.predict(&data.rows(split.test.clone()), &context)
}

fn bits(predictions: &Predictions) -> Vec<u64> {
    predictions.values().iter().map(|value| value.to_bits()).collect()
}
