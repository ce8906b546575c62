//! IBk's index and estimates, against a linear search.

use super::random_data;
use crate::data::{Column, Dataset, Span};
use crate::evaluation::splits::Split;
use crate::learners::tests::{parse, predict};
use crate::numeric::{Random, first_max};
use std::sync::Arc;

/// Each number modulo 3.
fn coarse(data: &Dataset) -> Dataset {
    let coarse = |column: &Arc<Column>| Arc::new(Column::computed("x", column.numbers(), |number| number % 3.0));
    let columns = data.table().columns();
    Dataset::new(columns.iter().map(coarse).chain([data.class().clone()]).collect(), columns.len(), None)
}

#[test]
fn the_nearest_neighbours_are_those_of_a_linear_search() {
    for seed in 0..36 {
        // A short, wide table has tiles, and in a table of few values rough distances soon give way to exact ones.
        let (rows, width) = [(1500, 4), (1500, 41), (1500, 131), (1500, 41), (400, 131), (400, 16)][seed as usize / 6];
        let data = random_data(seed, rows, width, [0.0, 0.1][seed as usize % 2]);
        let data = if width == 16 { coarse(&data) } else { data };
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
fn leaving_one_out_among_more_attributes_than_rows_chooses_the_k_of_a_linear_search() {
    for seed in 0..12 {
        let data = random_data(seed, 50, 131, 0.0);
        let (split, columns) = (Split { train: (10..50).collect(), test: (0..10).collect() }, data.table().columns());
        let spans: Vec<Span> = columns.iter().map(|column| Span::of(column, &data.rows(split.train.clone()))).collect();
        let distance = |a: u32, b: u32| -> f64 {
            let term = |(column, span): (&Arc<Column>, &Span)| {
                ((column.value(a) - column.value(b)) / (span.greatest - span.least)).powi(2)
            };
            columns.iter().zip(&spans).map(term).sum()
        };
        let is_wrong = |row: u32, k: usize| {
            let mut others: Vec<u32> = split.train.iter().copied().filter(|&other| other != row).collect();
            others.sort_by_cached_key(|&other| distance(row, other).to_bits());
            let mut votes = vec![0.0; data.class().labels().len()];
            others[..k].iter().for_each(|&other| votes[data.class().value(other) as usize] += 1.0);
            first_max(&votes) != data.class().value(row) as usize
        };
        let best = (1..=7).min_by_key(|&k| split.train.iter().filter(|&&row| is_wrong(row, k)).count()).unwrap();
        let [ours, expected] =
            ["IBk -K 7 -X", &format!("IBk -K {best}")].map(|scheme| predict(&parse(scheme), &data, &split).unwrap());
        assert_eq!(ours.values(), expected.values(), "seed {seed}");
    }
}

#[test]
fn short_wide_rows_have_the_neighbours_that_an_index_finds() {
    for seed in 0..48 {
        let data = random_data(seed, 60, 131, 0.0);
        let data = if seed % 2 == 0 { data } else { coarse(&data) };
        // Some rows are twins but for one column, whose steps are too fine for single precision or even to scale by.
        let (twins, step): (Vec<u32>, _) =
            ((0..60).map(|row| row % 40).collect(), if seed % 5 == 0 { 1e-316 } else { 1e-9 });
        let fine = (0..60).map(|row| if row == 30 { 1e5 * step } else { f64::from(row % 7) * step }).collect();
        let mut columns: Vec<_> = data.table().columns().iter().map(|column| Arc::new(column.gather(&twins))).collect();
        columns.extend([Arc::new(Column::numeric("x", fine)), data.class().clone()]);
        let mut random = Random::new(seed);
        let train = (0..70).map(|_| random.below(60) as u32).collect();
        let split = Split { train, test: (0..300).map(|at| at % 60).collect() };
        let distance = ["EuclideanDistance", "EuclideanDistance", "ManhattanDistance"][seed as usize % 3];
        let options = ["-K 1", "-K 5 -I", "-K 6 -X", "-K 20"][seed as usize / 12];
        let scheme = parse(&format!(r#"IBk {options} -A "LinearNNSearch -A {distance}""#));
        // A constant adds nothing to a distance, but as a label it calls for an index.
        let constants =
            [Column::numeric("x", vec![1.0; 60]), Column::nominal("n", ["a", "b"].map(String::from), vec![1; 60])];
        let [ours, expected] = constants.map(|constant| {
            predict(&scheme, &Dataset::new([&columns[..], &[Arc::new(constant)]].concat(), 132, None), &split).unwrap()
        });
        assert_eq!(ours.values(), expected.values(), "seed {seed}");
    }
}

#[test]
fn answers_stay_when_an_index_takes_over_from_the_scan() {
    let split = Split { train: (0..110).collect(), test: (110..140).collect() };
    for (seed, options) in (0..).zip(["-K 1", "-K 5 -I", "-K 6 -X"]) {
        let (data, scheme) = (random_data(seed, 140, 290, 0.0), parse(&format!("IBk {options}")));
        let first = predict(&scheme, &data, &split).unwrap();
        for turn in 1..14 {
            assert_eq!(predict(&scheme, &data, &split).unwrap().values(), first.values(), "{options}, turn {turn}");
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
