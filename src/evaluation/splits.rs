//! The rows of each fold, exactly as Weka's Experimenter draws them.

use crate::data::{Dataset, cut_fold, stratify};
use crate::numeric::Random;

/// One fold's rows, in the order in which a scheme sees them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub train: Vec<u32>,
    pub test: Vec<u32>,
}

fn shuffled_rows(data: &Dataset, random: &mut Random) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..data.row_count() as u32).collect();
    random.shuffle(&mut rows);
    rows
}

fn stratified(mut rows: Vec<u32>, data: &Dataset, folds: usize) -> Vec<u32> {
    if data.class().is_nominal() {
        let classes = &data.class().codes().of_row;
        stratify(&mut rows, folds, |row| classes[row as usize]);
    }
    rows
}

/// The folds of one run. They come in turn, because one generator shuffles all their training rows.
pub fn cross_validation(data: &Dataset, folds: usize, run: u32) -> impl Iterator<Item = Split> + use<> {
    let mut random = Random::new(run.into());
    let rows = stratified(shuffled_rows(data, &mut random), data, folds);
    (0..folds).map(move |fold| {
        let (mut train, test) = cut_fold(&rows, folds, fold);
        random.shuffle(&mut train);
        Split { train, test }
    })
}

/// One run's random split, stratified if the class is nominal.
pub fn random_split(data: &Dataset, train_percent: f64, run: u32) -> Split {
    let mut random = Random::new(run.into());
    let mut rows = shuffled_rows(data, &mut random);
    // A fractional row goes to the training set with that probability.
    let mut train_size = |rows: usize| {
        let exact = rows as f64 * train_percent / 100.0;
        (exact as usize + usize::from(random.double() < exact.fract())).min(rows)
    };
    if !data.class().is_nominal() {
        let test = rows.split_off(train_size(rows.len()));
        return Split { train: rows, test };
    }
    let classes = data.class().codes();
    let mut groups = vec![Vec::new(); classes.levels as usize + 1];
    rows.iter().for_each(|&row| groups[classes.of_row[row as usize] as usize].push(row));
    let mut split = Split { train: Vec::new(), test: Vec::new() };
    for group in groups {
        let (train, test) = group.split_at(train_size(group.len()));
        split.train.extend(train);
        split.test.extend(test);
    }
    random.shuffle(&mut split.train);
    random.shuffle(&mut split.test);
    split
}

/// Weka 3.2's shuffle, which never leaves a row in its place.
fn rows_shuffled_as_in_2001(data: &Dataset, run: u32) -> Vec<u32> {
    let mut random = Random::new(run.into());
    let mut rows: Vec<u32> = (0..data.row_count() as u32).collect();
    for last in (1..rows.len()).rev() {
        rows.swap(last, (random.double() * last as f64) as usize);
    }
    rows
}

/// Weka 3.2's folds, whose training rows are not shuffled again.
pub fn folds_of_2001(data: &Dataset, folds: usize, run: u32) -> impl Iterator<Item = Split> + use<> {
    let rows = stratified(rows_shuffled_as_in_2001(data, run), data, folds);
    (0..folds).map(move |fold| cut_fold(&rows, folds, fold)).map(|(train, test)| Split { train, test })
}

/// Weka 3.2's random split, which is not stratified.
pub fn split_of_2001(data: &Dataset, train_percent: f64, run: u32) -> Split {
    let mut train = rows_shuffled_as_in_2001(data, run);
    let test = train.split_off((train.len() as f64 * train_percent / 100.0).round() as usize);
    Split { train, test }
}
