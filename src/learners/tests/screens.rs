//! The schemes that screen their candidates, against an exhaustive search on random data.

use super::{parse, predict};
use crate::data::{Column, Dataset};
use crate::evaluation::splits::Split;
use crate::learner::Context;
use crate::numeric::{Random, entropy};
use std::sync::Arc;

/// Numbers with few and with many ties and a skewed one, in turn, and a class that depends on them a little.
fn random_data(seed: i64, rows: usize, attributes: usize, missing: f64) -> Dataset {
    let mut random = Random::new(seed);
    let classes = 2 + random.below(4);
    let labels: Vec<u32> = (0..rows).map(|_| random.below(classes) as u32).collect();
    let mut column = |grid: f64, power: i32| {
        let mut number = |&label: &u32| match random.double() < missing {
            true => f64::NAN,
            false => ((random.double() + 0.05 * f64::from(label)).powi(power) * grid).round(),
        };
        Arc::new(Column::numeric(format!("x{grid}"), labels.iter().map(&mut number).collect()))
    };
    let shapes = [(5.0, 1), (40.0, 1), (1e6, 1), (1e3, 8)].into_iter().cycle().take(attributes);
    let mut columns: Vec<_> = shapes.map(|(grid, power)| column(grid, power)).collect();
    columns.push(Arc::new(Column::nominal("class", (0..classes).map(|c| c.to_string()).collect::<Vec<_>>(), labels)));
    Dataset::new(columns, attributes, None)
}

#[test]
fn a_tree_of_one_test_has_the_least_entropy_of_any_cut() {
    for seed in 0..40 {
        let data = random_data(seed, [20, 150, 2500][seed as usize % 3], 4, 0.0);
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
fn j48_cuts_a_number_where_the_entropy_is_least_with_few_classes_or_many() {
    for seed in 0..60 {
        let (mut random, rows) = (Random::new(seed), [60, 400][seed as usize % 2]);
        let (classes, grid) = ([2, 5, 12, 30][seed as usize % 4], [30.0, 1e6, 1e6][seed as usize % 3]);
        let labels: Vec<u32> = (0..rows).map(|_| random.below(classes) as u32).collect();
        let number = |&label: &u32| match random.double() {
            ..0.05 => f64::NAN,
            noise => ((noise + f64::from(label) / classes as f64) * grid).round(),
        };
        let column = Arc::new(Column::numeric("x", labels.iter().map(number).collect()));
        let weights: Vec<f64> = (0..rows).map(|_| 0.5 + random.double()).collect();
        let known: Vec<usize> = column
            .ascending()
            .iter()
            .map(|&row| row as usize)
            .take_while(|&row| !column.numbers()[row].is_nan())
            .collect();
        let mut table = vec![0.0; 2 * classes];
        known.iter().for_each(|&row| table[classes + labels[row] as usize] += weights[row]);
        let least_side = (0.1 * table.iter().sum::<f64>() / classes as f64).max(2.0);
        let mut best = (f64::MAX, 0.0);
        for pair in known.windows(2) {
            table[labels[pair[0]] as usize] += weights[pair[0]];
            table[classes + labels[pair[0]] as usize] -= weights[pair[0]];
            let (number, entropy) = (column.numbers()[pair[0]], entropy::conditional_entropy(&table, classes));
            let is_allowed = table.chunks(classes).all(|side| side.iter().sum::<f64>() >= least_side);
            if is_allowed && number < column.numbers()[pair[1]] && entropy < best.0 {
                best = (entropy, number);
            }
        }
        let class = Column::nominal("class", (0..classes).map(|c| c.to_string()).collect::<Vec<_>>(), labels);
        let data = Dataset::new(vec![column, Arc::new(class)], 1, None).view((0..rows).collect()).with_weights(weights);
        let tree = parse("J48 -U -O -J").train(&data, &Context::default()).unwrap().describe().unwrap();
        assert_eq!(tree.split([' ', ':', '\n']).nth(2), Some(&*best.1.to_string()), "seed {seed}");
    }
}

#[test]
fn j48_prunes_alike_whether_or_not_it_foresees_it() {
    for seed in 0..100 {
        let (data, mut random) = (random_data(seed, 200, 4, 0.0), Random::new(seed));
        let weights: Vec<f64> = (0..200).map(|_| 4.0 * random.double().powi(4)).collect();
        let scheme = parse(["J48 -J", "J48 -J -C 0.45 -M 1", "J48 -C 0.05"][seed as usize % 3]);
        let grow = |extra: f64| {
            let mut columns = data.table().columns().to_vec();
            columns.extend([Arc::new(Column::numeric("useless", vec![extra; 200])), data.class().clone()]);
            let view = Dataset::new(columns, 5, None).view((0..200).collect()).with_weights(weights.clone());
            scheme.train(&view, &Context::default()).unwrap().describe()
        };
        // With a missing value anywhere, every subtree is grown in full.
        assert_eq!(grow(0.0), grow(f64::NAN), "seed {seed}");
    }
}

#[test]
fn j48_raises_a_subtree_that_gains_by_new_shares_of_a_missing_value() {
    let column = |name, codes: [u32; 7]| Arc::new(Column::nominal(name, ["0", "1"].map(String::from), codes.into()));
    let columns = vec![
        column("a", [1, 1, 0, 0, 0, 0, 0]),
        column("b", [0, 1, 1, 0, 0, 0, 1]),
        column("c", [0, 0, 0, 0, 1, 2, 2]),
        column("class", [0, 0, 1, 0, 1, 0, 1]),
    ];
    let data = Dataset::new(columns, 3, None).view((0..7).collect());
    let data = data.with_weights([89.0, 2.0, 44.0, 8.0, 59.0, 38.0, 13.0]);
    let tree = parse("J48").train(&data, &Context::default()).unwrap().describe().unwrap();
    // Weka's tree tests b and then c.
    assert!(tree.starts_with("b = 0") && tree.contains("73.37") && !tree.contains("a = "), "{tree}");
}

#[test]
fn j48_decides_as_its_probabilities_say_under_any_weights() {
    for seed in 0..30 {
        let data = random_data(seed, 200, 4, [0.0, 0.1][seed as usize % 2]);
        // Few distinct weights make classes tie.
        let (mut random, context) = (Random::new(seed), Context::default());
        let weights: Vec<f64> = (0..150).map(|_| [0.1, 0.7, 2.3][random.below(3)]).collect();
        let scheme = parse(["J48", "J48 -U -A", "J48 -R"][seed as usize % 3]);
        let tree = scheme.train(&data.view((0..150).collect()).with_weights(weights), &context).unwrap();
        let rows = data.rows((0..200).collect());
        let (decisions, predictions) = (tree.decide(&rows, &context).unwrap(), tree.predict(&rows, &context).unwrap());
        for (at, decision) in decisions.iter().enumerate() {
            assert_eq!(Some(decision.most_probable as usize), predictions.class(at), "seed {seed}, row {at}");
        }
    }
}

#[test]
fn naive_bayes_counts_the_labels_of_any_rows_with_any_whole_weights() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let mut column = |labels: usize| {
            let codes = (0..100).map(|_| random.below(labels + 1) as u32).collect();
            Arc::new(Column::nominal("x", (0..labels).map(|label| label.to_string()).collect::<Vec<_>>(), codes))
        };
        let columns: Vec<_> = [2, 5, 3, 4, 2, 3].map(&mut column).into();
        let (data, class) = (Dataset::new(columns.clone(), 5, None), &columns[5]);
        for changed in [0.1, 0.9] {
            let rows: Vec<u32> =
                (0..100).map(|row| if random.double() < changed { random.below(100) as u32 } else { row }).collect();
            let weights: Vec<f64> =
                (0..100).map(|_| if random.double() < changed { random.below(4) as f64 } else { 1.0 }).collect();
            let weigh = |test: &dyn Fn(u32) -> bool| {
                rows.iter().zip(&weights).filter(|case| test(*case.0)).map(|case| case.1).sum::<f64>()
            };
            let product = |own: usize| {
                let is_own = |row: u32| class.code(row) == Some(own);
                let factor = |x: &Arc<Column>| {
                    let known = weigh(&|row| is_own(row) && x.code(row).is_some()) + x.labels().len() as f64;
                    x.code(0)
                        .map_or(1.0, |label| (weigh(&|row| is_own(row) && x.code(row) == Some(label)) + 1.0) / known)
                };
                (weigh(&is_own) + 1.0) * columns[..5].iter().map(factor).product::<f64>()
            };
            let (view, context) = (data.view(rows.clone()).with_weights(weights.clone()), Context::default());
            let ours =
                parse("NaiveBayes").train(&view, &context).unwrap().predict(&data.rows(vec![0]), &context).unwrap();
            assert!((ours.values()[0] - product(0) / (0..3).map(product).sum::<f64>()).abs() < 1e-12, "seed {seed}");
        }
    }
}

#[test]
fn the_nearest_neighbours_are_those_of_a_linear_search() {
    for seed in 0..24 {
        let data = random_data(seed, 1500, [4, 41, 131, 41][seed as usize / 6], [0.0, 0.1][seed as usize % 2]);
        let k = [1, 1, 4][seed as usize % 3];
        // Few training rows have much narrower ranges than the index.
        let end = if seed < 14 { 1500 } else { 400 };
        let (split, columns) =
            (Split { train: (100..end as u32).collect(), test: (0..100).collect() }, data.table().columns());
        let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let range = |column: &Arc<Column>| column.numbers()[100..end].iter().copied().fold((f64::MAX, f64::MIN), widen);
        let (mut ranges, mut expected): (Vec<_>, Vec<f64>) = (columns.iter().map(range).collect(), Vec::new());
        for &query in &split.test {
            ranges.iter_mut().zip(columns).for_each(|(range, column)| *range = widen(*range, column.value(query)));
            let difference = |row: u32, column: &Column, (low, high): (f64, f64)| match [query, row]
                .map(|row| (column.value(row) - low) / (high - low))
            {
                [a, b] if a.is_nan() && b.is_nan() => 1.0,
                [missing, known] | [known, missing] if missing.is_nan() => known.max(1.0 - known),
                [a, b] => a - b,
            };
            let distance = |row: u32| {
                columns.iter().zip(&ranges).map(|(c, &range)| difference(row, c, range).powi(2)).sum::<f64>()
            };
            let mut distances: Vec<f64> = split.train.iter().map(|&row| distance(row)).collect();
            let radius = *distances.select_nth_unstable_by(k - 1, f64::total_cmp).1;
            let mut votes = vec![1.0 / split.train.len() as f64; data.class().labels().len()];
            split
                .train
                .iter()
                .filter(|&&row| distance(row) <= radius)
                .for_each(|&row| votes[data.class().value(row) as usize] += 1.0);
            expected.extend(votes.iter().map(|vote| vote / votes.iter().sum::<f64>()));
        }
        // The second time, each query is answered from its shortlist.
        for _ in 0..2 {
            let predictions = predict(&parse(&format!("IBk -K {k}")), &data, &split).unwrap();
            assert!(predictions.values().iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "seed {seed}");
        }
    }
}

#[test]
fn sparse_rows_have_the_neighbours_that_an_index_finds() {
    for seed in 0..24 {
        let (mut random, rows) = (Random::new(seed), 400);
        let missing = [0.0, 0.004][seed as usize % 2];
        let mut value = |at: usize| match random.double() {
            draw if draw < missing => f64::NAN,
            // The first two columns have few zeros or none, so that a query can bring the first.
            draw if at < 2 => {
                if draw > 0.995 {
                    0.0
                } else {
                    1e6 + random.below(3) as f64
                }
            }
            draw if draw > 0.97 => [1.0, 2.0, -0.3, random.double() * 9.0][random.below(2 + 2 * (at % 2))],
            _ => 0.0,
        };
        let mut values: Vec<Vec<f64>> = (0..120).map(|at| (0..rows).map(|_| value(at)).collect()).collect();
        let labels = |name: &str, codes| Arc::new(Column::nominal(name, ["a", "b", "c"].map(String::from), codes));
        let codes = |values: &[f64]| values.iter().map(|&value| value.min(3.0) as u32).collect();
        let mut columns: Vec<_> = values.drain(..100).map(|numbers| Arc::new(Column::numeric("x", numbers))).collect();
        columns.extend(values.iter().map(|values| labels("label", codes(values))));
        columns.push(labels("class", (0..rows).map(|_| random.below(3) as u32).collect()));
        // Constant columns add nothing to a distance, but make the rows dense.
        let constant = Arc::new(Column::numeric("constant", vec![1.0; rows]));
        let dense = Dataset::new([columns.clone(), vec![constant; 120]].concat(), 120, None);
        let split = Split { train: (0..150).map(|_| random.below(120) as u32).collect(), test: (100..400).collect() };
        let distance = ["EuclideanDistance", "ManhattanDistance", "EuclideanDistance -D"][seed as usize % 3];
        let options = ["-K 1", "-K 5", "-K 6 -X", "-K 200"][seed as usize / 6];
        let scheme = parse(&format!(r#"IBk {options} -A "LinearNNSearch -A \"{distance}\"""#));
        let [ours, expected] = [Dataset::new(columns, 120, None), dense].map(|data| predict(&scheme, &data, &split));
        assert_eq!(ours.unwrap().values(), expected.unwrap().values(), "seed {seed}");
    }
}
