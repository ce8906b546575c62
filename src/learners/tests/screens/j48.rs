//! J48's cuts, and the work that it puts off or skips.

use super::{data_of_classes, random_data};
use crate::data::{Column, Dataset};
use crate::evaluation::splits::Split;
use crate::learner::Context;
use crate::learners::tests::{parse, predict};
use crate::numeric::{Random, entropy};
use std::sync::Arc;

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

/// A lone attribute of a large node is counted, and copies of it are lined up side by side.
#[test]
fn j48_grows_the_same_tree_from_copies_of_its_attributes() {
    for seed in 0..96 {
        let (mut random, rows) = (Random::new(seed), [40, 150, 700, 1100][seed as usize % 4]);
        let (classes, missing) = ([2, 5, 13][seed as usize % 3], [0.0, 0.0, 0.1][random.below(3)]);
        let data = data_of_classes(&mut random, (rows, 4, classes), missing);
        let scaled = |column: &Arc<Column>| {
            // At the least scale, many numbers are too close for a cut.
            let scale = [1.0, 1.0, 3e-8][random.below(3)];
            Arc::new(Column::numeric(column.name(), column.numbers().iter().map(|number| number * scale).collect()))
        };
        let columns: Vec<_> = data.table().columns()[1..].iter().map(scaled).collect();
        let choices: &[f64] = [&[1.0][..], &[1.0, 1.0, 2.0, 3.0], &[0.3, 1.0, 1.7]][random.below(3)];
        let weights: Vec<f64> = (0..rows).map(|_| choices[random.below(choices.len())]).collect();
        let scheme = parse(["J48 -U", "J48 -U -J", "J48 -J -M 7", "J48 -U -M 0"][random.below(4)]);
        let [alone, copied] = [1, 13].map(|copies| {
            let all: Vec<_> = columns.iter().cycle().take(3 * copies).chain([data.class()]).cloned().collect();
            let view = Dataset::new(all, 3 * copies, None).view((0..rows as u32).collect());
            scheme.train(&view.with_weights(weights.clone()), &Context::default()).unwrap().describe()
        });
        assert_eq!(alone, copied, "seed {seed}");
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
fn j48_has_no_cut_between_numbers_that_are_too_close() {
    for seed in 0..24 {
        let (mut random, rows, classes) = (Random::new(seed), 600, [2, 3, 12][seed as usize % 3]);
        let labels: Vec<u32> = (0..rows).map(|_| random.below(classes) as u32).collect();
        let steps = [20.0, 300.0, 5000.0, 1e5][seed as usize % 4];
        let mut whole = || -> Vec<f64> {
            labels.iter().map(|&label| ((random.double() + 0.2 * f64::from(label)) * steps).round()).collect()
        };
        let (wholes, names) = ([whole(), whole()], (0..classes).map(|class| class.to_string()).collect::<Vec<_>>());
        let class = Arc::new(Column::nominal("class", names, labels.clone()));
        let split = Split { train: (0..rows).collect(), test: (0..rows).collect() };
        // Cuts within a whole number would part the classes.
        let [apart, together] = [1e-7, 0.0].map(|gap| {
            let column = |wholes: &Vec<f64>| {
                let numbers = wholes.iter().zip(&labels).map(|(whole, &label)| whole + gap * f64::from(label));
                Arc::new(Column::numeric("x", numbers.collect()))
            };
            let data = Dataset::new(wholes.iter().map(column).chain([class.clone()]).collect(), 2, None);
            predict(&parse("J48 -U -doNotMakeSplitPointActualValue"), &data, &split).unwrap()
        });
        assert_eq!(apart.values(), together.values(), "seed {seed}");
    }
}
