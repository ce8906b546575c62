//! Screens and unsorted rows may save work but never change a tree.

use super::split::Shape;
use super::*;
use crate::data::{Column, Rows, Table};
use crate::learner::Learner;
use crate::learners::trees::parts::{Case, Form, Test, deal_in_order, in_order};
use crate::numeric::{Random, sort};
use crate::options::Registry;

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

/// The same rows with a numeric class that follows the nominal one. Few decimals make equal gains common.
fn with_numbers(data: &View, random: &mut Random, offset: f64, step: f64) -> View {
    let mut number = |row| offset + (data.class().value(row) + random.below(5) as f64) * step;
    let numbers = (0..data.class().row_count() as u32).map(&mut number).collect();
    data.with_class(Arc::new(Column::numeric("class", numbers)))
}

fn draw(grower: &Grower, random: &mut Random, count: usize) -> Vec<u32> {
    let mut attributes: Vec<u32> = (0..grower.data.columns().len() as u32).collect();
    random.shuffle(&mut attributes);
    attributes[..count].to_vec()
}

/// Lists each split and leaf to the last bit.
fn grow(grower: &mut Grower, node: Node, screens: bool, random: &mut Random, lines: &mut Vec<String>) -> Result<()> {
    let count = 2 + random.below(4);
    let (attributes, is_open) = (draw(grower, random, count), grower.open(node));
    match &mut grower.criterion {
        Criterion::Variance(search) if !screens => search.margin = f64::INFINITY,
        _ => {}
    }
    if is_open && let Some(split) = grower.best_split(node, &attributes)? {
        lines.push(format!("{} {:?} {:?} {:?}", split.attribute, split.shape, split.branches, split.shares));
        return grower.split(node, |grower, child| grow(grower, child, screens, random, lines));
    }
    let Sums { keys, values } = grower.sums(node);
    lines.push(format!("{:?}", keys.iter().zip(values).filter(|cell| *cell.1 != 0.0).collect::<Vec<_>>()));
    Ok(())
}

#[test]
fn screened_and_exhaustive_searches_grow_the_same_tree() {
    let (context, limits) = (Context::default(), Limits { least_weight: 0.5, least_variance: 0.0, depth: None });
    for seed in 0..288 {
        let (rows, missing) = ([30, 200, 1200][seed % 3], [0.0, 0.02, 0.2][seed / 3 % 3]);
        let data = random_view(&mut Random::new(seed as i64), rows, missing, seed / 9 % 2 == 1);
        // Every other set repeats rows, as a bag does.
        let data = if seed % 2 == 0 { data } else { data.resampled(&mut Random::new(1)) };
        let data = match seed / 72 {
            0 => data,
            kind => {
                with_numbers(&data, &mut Random::new(seed as i64), [0.0, 0.0, 1e5][kind - 1], [1.0, 0.1, 0.1][kind - 1])
            }
        };
        let ordering = [Ordering::ByAttribute, Ordering::Shared { first_tried_wins: seed % 72 >= 36 }][seed / 18 % 2];
        let fields = Field::all_of(data.rows().table());
        let [screened, exhaustive] = [true, false].map(|screens| {
            let ((mut grower, root), mut splits) =
                (Grower::new(&data, &fields, ordering, limits, &context), Vec::new());
            if let Criterion::Entropy(_, samples) = &mut grower.criterion {
                samples.take_if(|_| !screens);
            }
            grow(&mut grower, root, screens, &mut Random::new(1), &mut splits).unwrap();
            splits
        });
        assert!(!screened.is_empty() && screened == exhaustive, "seed {seed}");
    }
}

/// A random tree with no twigs.
fn grow_by_path(grower: &mut Grower, node: Node, draws: &mut Draws) -> Result<()> {
    let is_open = grower.open(node);
    grower.make_leaf(node);
    draws.start();
    while is_open && let Some(attributes) = draws.more() {
        if grower.best_split(node, attributes)?.is_some() {
            return grower.split(node, |grower, child| grow_by_path(grower, child, draws));
        }
    }
    Ok(())
}

#[test]
fn twigs_are_the_subtrees_that_the_path_grows() {
    let (registry, context) = (crate::learners::trees::register(Registry::default()), Context::default());
    for seed in 0..120 {
        let random = &mut Random::new(seed as i64);
        let data = random_view(random, [12, 60, 500][seed % 3], [0.0, 0.01][seed / 3 % 2], false);
        let data =
            data.with_weights(data.weights().iter().map(|weight| weight + (seed % 5) as f64).collect::<Vec<_>>());
        let (tries, first_tried_wins) = (1 + random.below(7), random.below(2) == 0);
        let limits = Limits {
            least_weight: [1.0, 4.5][random.below(2)],
            least_variance: 0.0,
            depth: Some(4 << random.below(4)),
        };
        let fields = Field::all_of(data.rows().table());
        let (mut grower, root) = Grower::new(&data, &fields, Ordering::Shared { first_tried_wins }, limits, &context);
        grow_by_path(&mut grower, root, &mut Draws::new(data.data_seeded(1), fields.len(), tries)).unwrap();
        let (least, depth, switch) =
            (limits.least_weight, limits.depth.unwrap(), ["", "-B"][usize::from(first_tried_wins)]);
        let scheme =
            registry.parse::<dyn Learner>(&format!("RandomTree -K {tries} -M {least} -depth {depth} {switch}"));
        let unseen = random_view(random, 200, 0.1, false);
        let [expected, grown] = [grower.finish(0.0), scheme.unwrap().train(&data, &context).unwrap()]
            .map(|model| (model.describe(), format!("{:?}", model.predict(unseen.rows(), &context).unwrap().values())));
        assert!(grown == expected, "seed {seed}");
    }
}

/// Makes every sort at every node, and now and then asks the path for its order.
fn follow(grower: &mut Grower, node: Node, mut cases: Vec<Case>, random: &mut Random) -> Result<()> {
    let (attributes, columns) = (draw(grower, random, 3), grower.data.columns());
    if !grower.open(node) || grower.best_split(node, &attributes)?.is_none() {
        return Ok(());
    }
    for (turn, column) in attributes.iter().map(|&attribute| &columns[attribute as usize]).enumerate() {
        if column.is_numeric() {
            sort::unstable_by(&mut cases, |case| column.value(case.row));
        }
        if random.below(8) == 0 {
            let (members, places) = grower.path.order(node.depth, turn);
            let own = places.iter().map(|&place| members.case(place));
            assert!(own.map(|own| (own.row, own.weight)).eq(cases.iter().map(|case| (case.row, case.weight))));
        }
    }
    let (split, mut shares) = (&grower.best, vec![0.0; grower.best.shape.branch_count()]);
    split.branches.iter().zip(&split.shares).for_each(|(&branch, &share)| shares[branch as usize] = share);
    let form = match split.shape {
        Shape::Labels(count) => Form::Labels(count),
        Shape::Cut { low, .. } => Form::AtMost { number: f64::NAN, rank: low },
    };
    let dealt = deal_in_order(&Test { attribute: split.attribute, form }, &shares, columns, &cases);
    grower.split(node, |grower, child| follow(grower, child, dealt[child.branch].clone(), random))
}

#[test]
fn orders_on_demand_are_those_of_sorting_at_every_node() {
    let (context, limits) = (Context::default(), Limits { least_weight: 0.5, least_variance: 0.0, depth: None });
    for seed in 0..40 {
        let random = &mut Random::new(seed as i64);
        let data = random_view(random, [60, 900][seed % 2], [0.0, 0.05][seed / 2 % 2], false);
        let data = if seed < 20 { data } else { with_numbers(&data, random, 0.0, 0.1) };
        let fields = Field::all_of(data.rows().table());
        let (mut grower, root) =
            Grower::new(&data, &fields, Ordering::Shared { first_tried_wins: false }, limits, &context);
        follow(&mut grower, root, in_order(&data), random).unwrap();
    }
}

/// Tests of eight labels are never sparse, and those of a hundred times as many always are.
#[test]
fn labels_that_no_row_has_change_no_prediction() {
    let (registry, context) = (crate::learners::trees::register(Registry::default()), Context::default());
    for seed in 0..24 {
        let random = &mut Random::new(seed as i64);
        let data = random_view(random, 400, [0.0, 0.1][seed % 2], seed / 2 % 2 == 1);
        let data = if seed < 12 { data } else { with_numbers(&data, random, 0.0, 0.1) };
        let data = data.with_weights(data.weights().iter().map(|weight| weight + 1.0).collect::<Vec<_>>());
        let [dense, sparse] = [8, 800].map(|count| {
            let relabel = |column: &Arc<Column>| {
                let labels: Vec<String> = (0..count).map(|label| label.to_string()).collect();
                let code = |row| column.code(row).map_or(u32::MAX, |code| code as u32 % 8);
                Arc::new(Column::nominal("label", labels, (0..400).map(code).collect()))
            };
            let table = Table::new(data.columns().iter().map(relabel).collect(), 400);
            let fold = data.relocated(Rows::all(Arc::new(table)), data.class().clone()).fold(2, 0, None);
            ["RandomTree", "REPTree", "REPTree -P"].map(|scheme| {
                let model = registry.parse::<dyn Learner>(scheme).unwrap().train(&fold.train, &context).unwrap();
                model.predict(fold.test.rows(), &context).unwrap().values().to_vec()
            })
        });
        assert!(dense == sparse, "seed {seed}");
    }
}
