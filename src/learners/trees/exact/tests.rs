//! The screen may save work but never change a tree.

use super::*;
use crate::data::{Column, Rows, Table};
use crate::numeric::Random;

/// Numbers and labels with few and with many values, a class that depends on them a little, and rare classes.
fn random_view(random: &mut Random, rows: usize, missing: f64, is_weighted: bool) -> View {
    let class_count = [2, 3, 20][random.below(3)];
    let classes: Vec<u32> = (0..rows).map(|_| (random.double().powi(4) * class_count as f64) as u32).collect();
    let labels = |count: usize| (0..count).map(|label| label.to_string()).collect::<Vec<_>>();
    let mut column = |(levels, is_nominal): (usize, bool)| {
        let mut code = |&class: &u32| {
            let code = (random.double() + 0.1 * f64::from(class)).fract().powi(2) * levels as f64;
            if random.double() < missing { levels as u32 } else { code as u32 }
        };
        let codes: Vec<u32> = classes.iter().map(&mut code).collect();
        let number = |&code: &u32| if code < levels as u32 { code.into() } else { f64::NAN };
        Arc::new(match is_nominal {
            true => Column::nominal("label", labels(levels), codes),
            false => Column::numeric("number", codes.iter().map(number).collect()),
        })
    };
    let shapes = [(4, false), (60, false), (100_000, false), (2, true), (5, true), (16, true), (70, true)];
    let table = Table::new(shapes.into_iter().map(&mut column).collect(), rows);
    let mut weight = |_| random.below(4) as f64 * if is_weighted { random.double() } else { 1.0 };
    let weights: Vec<f64> = (0..rows).map(&mut weight).collect();
    View::new(Rows::all(Arc::new(table)), Arc::new(Column::nominal("class", labels(class_count), classes)), weights)
}

/// Lists each split to the last bit.
fn grow(grower: &mut Grower, node: Node, random: &mut Random, splits: &mut Vec<String>) -> Result<()> {
    let mut attributes: Vec<u32> = (0..grower.data.columns().len() as u32).collect();
    random.shuffle(&mut attributes);
    if grower.open(node)
        && let Some(split) = grower.best_split(node, &attributes[..3])?
    {
        let rows = (0..split.branches.len()).map(|at| split.sums(at));
        let cells: Vec<_> =
            rows.flat_map(|sums| sums.keys.iter().zip(sums.values)).filter(|cell| *cell.1 != 0.0).collect();
        splits.push(format!("{} {:?} {:?} {cells:?}", split.test.attribute, split.branches, split.shares));
        grower.split(node, |grower, child| grow(grower, child, random, splits))?;
    }
    Ok(())
}

#[test]
fn screened_and_exhaustive_searches_grow_the_same_tree() {
    let (context, limits) = (Context::default(), Limits { least_weight: 0.5, least_variance: 0.0, depth: None });
    for seed in 0..72 {
        let (rows, missing) = ([30, 200, 1200][seed % 3], [0.0, 0.02, 0.2][seed / 3 % 3]);
        let data = random_view(&mut Random::new(seed as i64), rows, missing, seed / 9 % 2 == 1);
        // Every other set repeats rows, as a bag does.
        let data = if seed % 2 == 0 { data } else { data.resampled(&mut Random::new(1)) };
        let ordering = [Ordering::ByAttribute, Ordering::Shared { first_tried_wins: seed >= 36 }][seed / 18 % 2];
        let [screened, exhaustive] = [true, false].map(|screens| {
            let ((mut grower, root), mut splits) = (Grower::new(&data, ordering, limits, &context), Vec::new());
            grower.samples.take_if(|_| !screens);
            grow(&mut grower, root, &mut Random::new(1), &mut splits).unwrap();
            splits
        });
        assert!(!screened.is_empty() && screened == exhaustive, "seed {seed}");
    }
}
