use super::*;
use crate::data::{Column, Dataset};
use crate::numeric::Random;
use std::sync::Arc;

/// The weight of the root, and its test in words.
fn search_root(search: &mut Search, cases: &Cases, candidates: Candidates) -> (f64, Option<String>) {
    let weight = cases.runs(cases.root()).iter().map(|run| run.weight).sum();
    let test = search.best(cases, cases.root(), weight, candidates);
    (weight, test.map(|(test, _)| test.describe(search.columns, 0)))
}

#[test]
fn a_shrunk_root_has_the_test_of_one_that_starts_with_what_is_left() {
    for seed in 0..40 {
        let (mut random, rows) = (Random::new(seed), 300);
        let mut column = |(number, labels): (usize, usize)| {
            let codes = (0..rows).map(|_| random.below(labels + usize::from(number % 3 == 1)) as u32);
            Arc::new(match number {
                2 | 5 | 8 => Column::numeric(number.to_string(), codes.map(f64::from).collect()),
                _ => Column::nominal(number.to_string(), vec![String::new(); labels], codes.collect()),
            })
        };
        let columns = [2, 3, 4, 5, 6, 3, 40, 2, 100, 3].into_iter().enumerate().map(&mut column).collect();
        let data = Dataset::new(columns, 9, None).view((0..rows).collect::<Vec<u32>>());
        let splitting = Splitting { least_weight: 2.0, binary: seed % 2 == 0, penalise_cuts: false, midpoints: true };
        let start = |weights: &[f64]| {
            let mut cases = Cases::new(data.class());
            cases.start((0..).zip(weights.iter().copied()).filter(|case| case.1 > 0.0));
            (cases, Search::new(splitting, &data))
        };
        let mut weights: Vec<f64> = (0..rows).map(|_| 0.5 + random.double()).collect();
        let (mut cases, (mut search, mut candidates)) = start(&weights);
        while cases.rows(cases.root()).len() > 20 {
            let part = |&row: &u32| (random.below(8) == 0).then(|| (row, random.below(2) as f64 * random.double()));
            let parts: Vec<(u32, f64)> = cases.rows(cases.root()).iter().filter_map(part).collect();
            parts.iter().for_each(|&(row, part)| weights[row as usize] *= part);
            candidates = search.shrink_root(&mut cases, &parts, candidates);
            let (fresh_cases, (mut fresh_search, all)) = start(&weights);
            let expected = search_root(&mut fresh_search, &fresh_cases, all);
            let (weight, test) = search_root(&mut search, &cases, candidates);
            assert_eq!((cases.rows(cases.root()), test), (fresh_cases.rows(fresh_cases.root()), expected.1));
            assert!((weight - expected.0).abs() < 1e-10, "seed {seed}");
        }
    }
}
