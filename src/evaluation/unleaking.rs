//! Folds for rows that are not independent: groups stay whole, and the future stays out of training.

use super::splits::Split;
use crate::data::Dataset;
use crate::numeric::Random;

/// Cross-validation in which no group is split. Needs at least as many groups as folds.
pub fn grouped_folds(data: &Dataset, groups: &[u32], folds: usize, run: u32) -> impl Iterator<Item = Split> + use<> {
    let mut random = Random::new(run.into());
    let part_of_row = deal_groups(data, groups, &vec![1.0; folds], &mut random);
    (0..folds).map(move |fold| hold_out(&part_of_row, fold, &mut random))
}

/// A random split in which no group is split. Needs at least two groups.
pub fn grouped_split(data: &Dataset, groups: &[u32], train_percent: f64, run: u32) -> Split {
    let mut random = Random::new(run.into());
    let part_of_row = deal_groups(data, groups, &[train_percent, 100.0 - train_percent], &mut random);
    hold_out(&part_of_row, 1, &mut random)
}

fn hold_out(part_of_row: &[usize], part: usize, random: &mut Random) -> Split {
    let (test, mut train): (Vec<u32>, _) =
        (0..part_of_row.len() as u32).partition(|&r| part_of_row[r as usize] == part);
    random.shuffle(&mut train);
    Split { train, test }
}

/// Takes the groups in random order, and gives each to the part that is shortest of the group's classes.
fn deal_groups(data: &Dataset, groups: &[u32], shares: &[f64], random: &mut Random) -> Vec<usize> {
    let class = data.class();
    let stratum = |row: u32| if class.is_nominal() { class.codes().of_row[row as usize] as usize } else { 0 };
    let mut rows: Vec<u32> = (0..groups.len() as u32).collect();
    let mut totals = vec![0.0; class.labels().len() + 1];
    rows.iter().for_each(|&row| totals[stratum(row)] += 1.0);
    rows.sort_by_key(|&row| groups[row as usize]);
    let mut members: Vec<&[u32]> = rows.chunk_by(|&a, &b| groups[a as usize] == groups[b as usize]).collect();
    random.shuffle(&mut members);

    let (mut counts, mut sizes) = (vec![vec![0.0; totals.len()]; shares.len()], vec![0; shares.len()]);
    let mut part_of_row = vec![0; groups.len()];
    for group in members {
        let crowding = |part: usize| {
            let fullness = |&row: &u32| counts[part][stratum(row)] / (totals[stratum(row)] * totals[stratum(row)]);
            group.iter().map(fullness).sum::<f64>() / shares[part]
        };
        // The size breaks ties, so empty parts are filled first.
        let parts = (0..shares.len()).map(|part| (crowding(part), sizes[part], part));
        let part = parts.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map_or(0, |best| best.2);
        sizes[part] += group.len();
        for &row in group {
            counts[part][stratum(row)] += 1.0;
            part_of_row[row as usize] = part;
        }
    }
    part_of_row
}

/// Cuts the rows into `folds + 1` periods. Each fold tests on one period and trains on all before it. Rows of one
/// moment stay together, so there must be more moments than folds.
pub fn time_ordered(times: &[u32], folds: usize) -> impl Iterator<Item = Split> + use<> {
    let mut rows: Vec<u32> = (0..times.len() as u32).collect();
    rows.sort_by_key(|&row| times[row as usize]);
    let changes: Vec<usize> =
        (1..rows.len()).filter(|&at| times[rows[at - 1] as usize] != times[rows[at] as usize]).collect();
    let (mut cuts, mut next) = (Vec::new(), 0);
    for fold in 1..=folds {
        let even = changes.partition_point(|&at| at < rows.len() * fold / (folds + 1));
        let change = even.max(next).min(changes.len() + fold - 1 - folds);
        cuts.push(changes[change]);
        next = change + 1;
    }
    cuts.push(rows.len());
    (0..folds).map(move |at| Split { train: rows[..cuts[at]].to_vec(), test: rows[cuts[at]..cuts[at + 1]].to_vec() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Column;
    use std::sync::Arc;

    fn two_classes(codes: Vec<u32>) -> Dataset {
        Dataset::new(vec![Arc::new(Column::nominal("class", ["a".to_owned(), "b".to_owned()], codes))], 0, None)
    }

    #[test]
    fn groups_stay_whole_and_every_row_is_tested_once() {
        for seed in 0..200 {
            let mut random = Random::new(seed);
            let folds = 2 + random.below(5);
            let count = folds + random.below(8);
            let groups: Vec<u32> =
                (0..60).map(|row| if row < count { row } else { random.below(count) } as u32).collect();
            let data = two_classes((0..60).map(|_| random.below(3) as u32).collect());
            let mut splits: Vec<_> = grouped_folds(&data, &groups, folds, seed as u32).collect();
            let mut tested: Vec<u32> = splits.iter().flat_map(|split| split.test.clone()).collect();
            tested.sort_unstable();
            assert_eq!(tested, (0..60).collect::<Vec<_>>());
            splits.push(grouped_split(&data, &groups, 66.0, seed as u32));
            for Split { train, test } in splits {
                assert!(!train.is_empty() && !test.is_empty() && train.len() + test.len() == 60);
                assert!(train.iter().all(|&a| test.iter().all(|&b| groups[a as usize] != groups[b as usize])));
            }
        }
    }

    #[test]
    fn grouped_folds_share_out_a_rare_class() {
        let data = two_classes((0..100).map(|row| u32::from(row < 10)).collect());
        let groups: Vec<u32> = (0..100).map(|row| row / 2).collect();
        for split in grouped_folds(&data, &groups, 5, 1) {
            assert_eq!((split.test.len(), split.test.iter().filter(|&&row| row < 10).count()), (20, 2));
        }
    }

    #[test]
    fn training_rows_are_strictly_earlier_than_test_rows() {
        for seed in 0..200 {
            let mut random = Random::new(seed);
            let folds = 2 + random.below(5);
            let mut times: Vec<u32> = (0..=folds as u32).collect();
            times.extend((0..random.below(40)).map(|_| random.below(3).pow(3) as u32));
            random.shuffle(&mut times);
            for Split { train, test } in time_ordered(&times, folds) {
                let time = |row: &u32| times[*row as usize];
                assert!(train.iter().map(time).max().unwrap() < test.iter().map(time).min().unwrap());
            }
        }
    }
}
