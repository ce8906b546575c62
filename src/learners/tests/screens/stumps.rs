//! Trees of one test, against every cut.

use super::{data_of_classes, random_data};
use crate::data::{Column, Dataset};
use crate::evaluation::splits::Split;
use crate::learner::{Context, Planes, Responses};
use crate::learners::tests::{bits, parse, predict};
use crate::numeric::{Random, entropy};
use std::sync::Arc;

#[test]
fn a_tree_of_one_test_has_the_least_entropy_of_any_cut() {
    for seed in 0..40 {
        let shape = ([20, 150, 2500][seed as usize % 3], 4, [2, 3, 5, 30][seed as usize % 4]);
        let data = data_of_classes(&mut Random::new(seed), shape, 0.0);
        let (rows, width): (Vec<u32>, _) = ((0..data.row_count() as u32).collect(), data.class().labels().len());
        let class = |row: u32| data.class().value(row) as usize;
        let mut least = f64::MAX;
        for column in data.table().columns() {
            let (mut table, sorted) = (vec![0.0; 2 * width], column.ascending());
            sorted.iter().for_each(|&row| table[width + class(row)] += 1.0);
            for pair in sorted.windows(2) {
                (table[class(pair[0])], table[width + class(pair[0])]) =
                    (table[class(pair[0])] + 1.0, table[width + class(pair[0])] - 1.0);
                if column.value(pair[0]) < column.value(pair[1]) {
                    least = least.min(entropy::conditional_entropy(&table, width));
                }
            }
        }
        for scheme in ["DecisionStump", "RandomTree -K 4 -depth 1"] {
            // On the training rows, the mean of -log2 p is the entropy that the test leaves.
            let predictions =
                predict(&parse(scheme), &data, &Split { train: rows.clone(), test: rows.clone() }).unwrap();
            let bits: f64 = predictions.rows().zip(&rows).map(|(answer, &row)| -answer[class(row)].log2()).sum();
            assert!((bits / rows.len() as f64 - least).abs() < 1e-12, "{scheme}, seed {seed}");
        }
    }
}

#[test]
fn a_stump_on_a_number_has_the_least_squared_error_of_any_cut() {
    for seed in 0..30 {
        let source = random_data(seed, [20, 150, 6000][seed as usize % 3], 4, [0.0, 0.1][seed as usize % 2]);
        let (rows, mut random): (Vec<u32>, _) = ((0..source.row_count() as u32).collect(), Random::new(seed));
        let targets: Vec<f64> = rows.iter().map(|&row| source.class().value(row) + random.double().powi(3)).collect();
        let mut columns = source.table().columns().to_vec();
        let explained = |sum: f64, count: usize| sum * sum / count.max(1) as f64;
        let mut most = 0.0_f64;
        for column in &columns {
            let (missing, known): (Vec<u32>, Vec<u32>) =
                column.ascending().iter().partition(|&&row| column.is_missing(row));
            let [of_missing, of_known] =
                [&missing, &known].map(|rows| rows.iter().map(|&row| targets[row as usize]).sum());
            let mut low = 0.0;
            for (count, pair) in (1..).zip(known.windows(2)) {
                low += targets[pair[0] as usize];
                if column.value(pair[0]) < column.value(pair[1]) {
                    let sides = explained(low, count) + explained(of_known - low, known.len() - count);
                    most = most.max(sides + explained(of_missing, missing.len()));
                }
            }
        }
        columns.push(Arc::new(Column::numeric("y", targets)));
        let split = Split { train: rows.clone(), test: rows };
        // On the training rows, the squares of the means are what the test explains.
        let means = predict(&parse("DecisionStump"), &Dataset::new(columns, 4, None), &split).unwrap();
        assert!((means.values().iter().map(|mean| mean * mean).sum::<f64>() / most - 1.0).abs() < 1e-11, "seed {seed}");
    }
}

#[test]
fn stumps_that_are_fitted_together_are_those_fitted_alone() {
    let (stump, context) = (parse("DecisionStump"), Context::default());
    for seed in 0..44 {
        let (count, mut random) = (2 + seed as usize % 11, Random::new(seed));
        let data = random_data(seed, [200, 900, 3000][seed as usize % 3], 4, [0.0, 0.1][seed as usize % 2]);
        let rows = data.rows((0..data.row_count() as u32).filter(|row| row % 7 != 0).collect());
        let planes = Planes::zeros(count, rows.len());
        let mut responses = Responses { targets: planes.clone(), weights: planes };
        for response in 0..count {
            let target = |&row: &u32| data.class().value(row) * response as f64 + random.double();
            responses.targets.get_mut(response).copy_from_slice(&rows.ids().iter().map(target).collect::<Vec<_>>());
            responses.weights.get_mut(response).fill_with(|| random.double().powi(4));
        }
        let together = stump.fitter(&rows).unwrap().fit_each(&responses, &context).unwrap().each();
        for (response, model) in together.iter().enumerate() {
            let alone = stump.train(&responses.get(response).view(&rows), &context).unwrap();
            let [model, alone] = [model, &alone].map(|model| bits(&model.predict(&rows, &context).unwrap()));
            assert!(model == alone, "seed {seed}, response {response}");
        }
    }
}

#[test]
fn a_stump_has_the_least_entropy_under_uneven_weights_and_missing_values() {
    for seed in 0..120 {
        let (mut random, rows) = (Random::new(seed), [12, 90, 700][seed as usize % 3]);
        let data = data_of_classes(&mut random, (rows, 6, [2, 3, 7, 12][seed as usize % 4]), 0.2);
        let (scale, width) = ([1e-3, 1.0, 1e120][random.below(3)], data.class().labels().len());
        let class = |row: u32| data.class().value(row) as usize;
        // Some classes weigh next to nothing.
        let weight = |row| scale * (0.1 + random.double()) * [1.0, 1.0, 1e-12][class(row) % 3];
        let weights: Vec<f64> = (0..rows as u32).map(weight).collect();
        let entropy_of = |group: &dyn Fn(u32) -> usize| {
            let mut table = vec![0.0; 3 * width];
            (0..rows as u32).for_each(|row| table[group(row) * width + class(row)] += weights[row as usize] / scale);
            entropy::conditional_entropy(&table, width)
        };
        let mut least = f64::MAX;
        for column in data.table().columns() {
            for cut in &column.codes().numbers {
                let group = |row| if column.is_missing(row) { 2 } else { usize::from(column.value(row) > *cut) };
                least = least.min(entropy_of(&group));
            }
        }
        let (view, context) = (data.view((0..rows as u32).collect()).with_weights(weights.clone()), Context::default());
        let stump = parse("DecisionStump").train(&view, &context).unwrap();
        let predictions = stump.predict(view.rows(), &context).unwrap();
        let bits = predictions.rows().zip(0..).map(|(answer, row)| -answer[class(row)].max(1e-300).log2());
        let mean = bits.zip(&weights).map(|(bits, weight)| bits * weight).sum::<f64>() / weights.iter().sum::<f64>();
        assert!((mean - least).abs() < 1e-8, "seed {seed}: {mean} against {least}");
    }
}

#[test]
fn a_weightless_row_whose_square_overflows_spoils_no_other_sum() {
    let label = Column::nominal("x", ["a", "b"].map(String::from), vec![0, 0, 1, 1, 2]);
    let class = Column::numeric("y", vec![1.0, 3.0, 10.0, 20.0, 1e160]);
    let data = Dataset::new(vec![Arc::new(label), Arc::new(class)], 1, Some(vec![1.0, 1.0, 1.0, 1.0, 0.0]));
    let stump = parse("DecisionStump").train(&data.view_all(), &Context::default()).unwrap();
    assert_eq!(stump.predict(&data.rows(vec![0, 2]), &Context::default()).unwrap().values(), [2.0, 15.0]);
}
