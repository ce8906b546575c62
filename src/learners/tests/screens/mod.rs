//! The schemes that screen their candidates, against an exhaustive search on random data.

mod ibk;
mod j48;
mod naive_bayes;
mod part;
mod smo;
mod stumps;

use crate::data::{Column, Dataset};
use crate::numeric::Random;
use std::sync::Arc;

/// Numbers with few and with many ties and a skewed one, in turn, and a class that depends on them a little.
fn random_data(seed: i64, rows: usize, attributes: usize, missing: f64) -> Dataset {
    let mut random = Random::new(seed);
    let classes = 2 + random.below(4);
    data_of_classes(&mut random, (rows, attributes, classes), missing)
}

fn data_of_classes(random: &mut Random, (rows, attributes, classes): (usize, usize, usize), missing: f64) -> Dataset {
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
