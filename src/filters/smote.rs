//! SMOTE: new rows of a rare class, each between one of its rows and a near neighbour.
//!
//! Chawla, Bowyer, Hall and Kegelmeyer, "SMOTE: synthetic minority over-sampling technique", 2002.

use super::{Filter, Filtered, MAX_PERCENT, check_size, positions_by_class};
use crate::data::{Column, Rows, Table, View};
use crate::learner::{Capabilities, Context, LearnError, Result};
use crate::numeric::{Random, first_max, lanes::vectorized, sum};
use crate::options::{Entry, Value};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Filter> = Entry {
    class: "weka.filters.supervised.instance.SMOTE",
    summary: "Adds synthetic rows of the rarest class.",
    revision: 1,
    configure: |options| {
        Arc::new(Smote {
            class: options.parsed("-C", Chosen::Rarest, "the class to add rows to, from 1; 0 for the rarest"),
            neighbours: options.number("-K", 5, 1.., "nearest neighbours to choose from"),
            percent: options.number("-P", 100.0, 0.0..=MAX_PERCENT, "new rows, as a percentage of the class"),
            seed: options.seed("-S", 1),
        })
    },
};

struct Smote {
    class: Chosen,
    neighbours: usize,
    percent: f64,
    seed: i64,
}

#[derive(Clone, Copy)]
enum Chosen {
    Rarest,
    Number(usize),
    Last,
}

impl Filter for Smote {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: false, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Filtered> {
        let mut groups = positions_by_class(data);
        let class = self.class.among(&groups)?;
        let parents = data.rows().select(&groups.swap_remove(class));
        let count = self.neighbours.min(parents.len().saturating_sub(1));
        if count == 0 {
            let label = &data.class().labels()[class];
            return Err(LearnError::Failed(format!("SMOTE needs two or more training rows of the class `{label}`")));
        }
        let added = (parents.len() as f64 * self.percent / 100.0) as usize;
        check_size(data.len() + added, data.columns().len())?;

        let attributes: Vec<Attribute> =
            data.columns().iter().map(|column| Attribute::new(column, data, &parents)).collect();
        let neighbours = context.map(parents.len(), |parent| Ok(nearest(&attributes, parents.len(), parent, count)))?;
        let mut random = Random::new(self.seed);
        let mut values = vec![Vec::new(); attributes.len()];
        let broods = self.broods(parents.len(), &mut random);
        for (parent, (&brood, neighbours)) in broods.iter().zip(&neighbours).enumerate() {
            context.check()?;
            for _ in 0..brood {
                let mate = neighbours[random.below(count)];
                for (attribute, values) in attributes.iter().zip(&mut values) {
                    values.push(attribute.inherited(parent, mate, neighbours, &mut random));
                }
            }
        }

        let added: usize = broods.iter().sum();
        let columns = data.columns().iter().zip(values).map(|(column, new)| extended(column, data.ids(), new));
        let table = Table::new(columns.collect(), data.len() + added);
        let rows = Rows::all(Arc::new(table.with_class_position(data.rows().table().class_position())));
        let classes = extended(data.class(), data.ids(), vec![class as f64; added]);
        Ok(Filtered::rows(View::new(rows, classes, [data.weights(), &vec![1.0; added]].concat())))
    }
}

impl Smote {
    /// How many new rows each parent has.
    fn broods(&self, parents: usize, random: &mut Random) -> Vec<usize> {
        let each = self.percent / 100.0;
        let mut broods = vec![each as usize; parents];
        let extra = (each.fract() * parents as f64) as usize;
        if extra > 0 {
            let mut order: Vec<usize> = (0..parents).collect();
            random.shuffle(&mut order);
            order[..extra].iter().for_each(|&parent| broods[parent] += 1);
        }
        broods
    }
}

/// One attribute of the parents.
enum Attribute {
    Numbers(Vec<f64>),
    /// `profiles` has the share of each class among a label's rows.
    Labels {
        of_parent: Vec<usize>,
        profiles: Vec<Vec<f64>>,
    },
}

impl Attribute {
    fn new(column: &Column, data: &View, parents: &Rows) -> Self {
        if column.is_numeric() {
            return Self::Numbers(parents.ids().iter().map(|&row| column.value(row)).collect());
        }
        // As in Weka, a missing label counts as the first.
        let label = |row: &u32| column.code(*row).unwrap_or(0);
        let mut profiles = vec![vec![0.0; data.class_count()]; column.labels().len().max(1)];
        let labelled = data.labelled();
        labelled.ids().iter().zip(labelled.classes()).for_each(|(row, class)| profiles[label(row)][class] += 1.0);
        for profile in &mut profiles {
            let total = sum(profile);
            profile.iter_mut().for_each(|share| *share /= total);
        }
        Self::Labels { of_parent: parents.ids().iter().map(label).collect(), profiles }
    }

    #[inline(always)]
    fn add_distances(&self, from: usize, distances: &mut [f64]) {
        match self {
            Self::Numbers(numbers) => {
                let own = numbers[from];
                distances.iter_mut().zip(numbers).for_each(|(sum, other)| *sum += (own - other) * (own - other));
            }
            Self::Labels { of_parent, profiles } => {
                let own = &profiles[of_parent[from]];
                let apart = |other: &Vec<f64>| own.iter().zip(other).fold(0.0, |sum, (a, b)| sum + (a - b).abs());
                let apart: Vec<f64> = profiles.iter().map(apart).collect();
                distances.iter_mut().zip(of_parent).for_each(|(sum, &label)| *sum += apart[label]);
            }
        }
    }

    fn inherited(&self, parent: usize, mate: usize, neighbours: &[usize], random: &mut Random) -> f64 {
        match self {
            Self::Numbers(numbers) => numbers[parent] + random.double() * (numbers[mate] - numbers[parent]),
            Self::Labels { of_parent, profiles } => {
                let mut votes = vec![0.0; profiles.len()];
                neighbours.iter().chain([&parent]).for_each(|&voter| votes[of_parent[voter]] += 1.0);
                first_max(&votes) as f64
            }
        }
    }
}

/// The other parents nearest to one, nearest first. A missing number puts a row behind all others.
fn nearest(attributes: &[Attribute], parents: usize, from: usize, count: usize) -> Vec<usize> {
    let mut distances = vec![0.0; parents];
    vectorized(
        #[inline(always)]
        || {
            for attribute in attributes {
                attribute.add_distances(from, &mut distances);
            }
        },
    );
    let key = |distance: f64| if distance.is_nan() { u64::MAX } else { distance.sqrt().to_bits() };
    let mut others: Vec<(u64, usize)> =
        distances.into_iter().map(key).zip(0..).filter(|other| other.1 != from).collect();
    others.select_nth_unstable(count - 1);
    others[..count].sort_unstable();
    others[..count].iter().map(|other| other.1).collect()
}

/// A column of these rows followed by new values.
fn extended(column: &Column, rows: &[u32], added: Vec<f64>) -> Arc<Column> {
    let values = rows.iter().map(|&row| column.value(row)).chain(added);
    Arc::new(super::transform::with_values(column, values.collect()))
}

impl Chosen {
    fn among(self, groups: &[Vec<u32>]) -> Result<usize> {
        let class = match self {
            Self::Rarest => (0..groups.len()).filter(|&c| !groups[c].is_empty()).min_by_key(|&c| groups[c].len()),
            Self::Number(number) => Some(number - 1).filter(|&class| class < groups.len()),
            Self::Last => groups.len().checked_sub(1),
        };
        class.ok_or_else(|| LearnError::Failed(format!("SMOTE's `-C {}` is not one of the classes", self.spell())))
    }
}

impl Value for Chosen {
    const KIND: &'static str = "a class number, `first` or `last`";

    fn read(word: &str) -> Option<Self> {
        match word {
            "first" => Some(Self::Number(1)),
            "last" => Some(Self::Last),
            digits => usize::read(digits).map(|number| if number == 0 { Self::Rarest } else { Self::Number(number) }),
        }
    }

    fn spell(&self) -> String {
        match self {
            Self::Rarest => "0".to_owned(),
            Self::Number(number) => number.to_string(),
            Self::Last => "last".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Dataset;

    #[test]
    fn new_rows_equal_those_of_weka_3_6() {
        let nominal =
            |labels: [&str; 2], codes: [u32; 9]| Column::nominal("n", labels.map(String::from), codes.to_vec());
        let columns = [
            Column::numeric("x", vec![0.0, 4.0, 1.0, 9.0, 2.0, 3.0, 6.0, 7.0, 8.0]),
            Column::numeric("y", vec![1.0, 0.0, 3.0, 9.0, 2.0, 5.0, 1.0, 7.0, 2.0]),
            nominal(["a", "b"], [0, 1, 1, 0, 0, 0, 0, 1, 0]),
            nominal(["rare", "common"], [0, 0, 0, 0, 1, 1, 1, 1, 1]),
        ];
        let data = Dataset::new(columns.map(Arc::new).to_vec(), 3, None).view_all();
        let smote = Smote { class: Chosen::Rarest, neighbours: 2, percent: 150.0, seed: 3 };
        let output = smote.fit(&data, &Context::default()).unwrap().data;
        let line = |&row: &u32| {
            output
                .columns()
                .iter()
                .chain([output.class()])
                .map(|column| column.weka_text(row))
                .collect::<Vec<_>>()
                .join(",")
        };
        let expected = [
            "0.26848,0.231843,b,rare",
            "0.85233,1.705632,b,rare",
            "3.880729,0.81117,b,rare",
            "1.405401,2.135727,b,rare",
            "3.997439,1.380022,b,rare",
            "6.60405,4.11709,b,rare",
        ];
        assert_eq!(output.ids()[9..].iter().map(line).collect::<Vec<_>>(), expected);
    }
}
