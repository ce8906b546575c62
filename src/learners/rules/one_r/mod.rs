//! OneR: the best rule on a single attribute (Holte 1993, *Very simple classification rules perform well on most
//! commonly used datasets*).

mod counts;

use super::zero_r::Prior;
use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::text;
use crate::options::Entry;
use counts::{Cell, Sample, Tally};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.rules.OneR",
    summary: "Predicts from the one attribute that makes the fewest training errors.",
    revision: 1,
    configure: |options| {
        Arc::new(OneR { bucket: options.number("-B", 6, 0.., "rows of one class that close a bucket of numbers") })
    },
};

struct OneR {
    bucket: u32,
}

impl Learner for OneR {
    fn capabilities(&self) -> Capabilities {
        Capabilities { weights: false, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = data.labelled();
        let sample = Sample::new(&data);
        let (mut best, mut groups) = (None::<(usize, Grouping)>, Grouping::default());
        let mut tallies = [(); 2].map(|()| Tally::new(&data));
        for (attribute, column) in data.columns().iter().enumerate() {
            context.check()?;
            let errors_to_beat = data.len() as u32 - best.as_ref().map_or(0, |(_, best)| best.correct);
            self.group(column, &sample.cells(column), errors_to_beat, &mut tallies, &mut groups);
            if best.as_ref().is_none_or(|(_, best)| groups.correct > best.correct) {
                best = Some((attribute, groups.clone()));
            }
        }
        Ok(match best {
            Some((attribute, groups)) => Arc::new(Rule {
                attribute,
                thresholds: groups.thresholds(&data.columns()[attribute]),
                answers: groups.answers,
                column: data.columns()[attribute].clone(),
                class: data.class().clone(),
            }),
            None => Arc::new(Prior::of(&data).certain()),
        })
    }
}

impl OneR {
    /// Once numbers have made `errors_to_beat` errors it leaves `groups` unfinished, with too few correct to win. The
    /// tallies are empty between calls.
    fn group(
        &self,
        column: &Column,
        cells: &[Cell],
        errors_to_beat: u32,
        [value, bucket]: &mut [Tally; 2],
        groups: &mut Grouping,
    ) {
        let levels = &column.codes().levels;
        let (known, missing) =
            cells.split_at(cells.iter().rposition(|cell| cell.code < *levels).map_or(0, |last| last + 1));
        groups.clear();
        if column.is_nominal() {
            for cells in by_code(known) {
                groups.answers.resize(cells[0].code as usize, 0);
                groups.add(value.leader_of(cells));
            }
            groups.answers.resize(*levels as usize, 0);
        } else {
            let (mut previous, mut passed) = (known.first().map_or(0, |first| first.code), 0);
            for (at, cell) in known.iter().enumerate() {
                let (leader, count) = bucket.leader();
                if count >= self.bucket
                    && cell.code != previous
                    && by_code(&known[at..]).next().is_some_and(|cells| value.leader_of(cells).0 != leader)
                {
                    groups.cuts.push([previous, cell.code]);
                    groups.add((leader, count));
                    bucket.clear();
                    if passed - groups.correct >= errors_to_beat {
                        return;
                    }
                }
                bucket.add(cell);
                (previous, passed) = (cell.code, passed + cell.count);
            }
            groups.add(bucket.leader());
            bucket.clear();
        }
        groups.add(value.leader_of(missing));
    }
}

fn by_code(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|a, b| a.code == b.code)
}

struct Rule {
    attribute: usize,
    column: Arc<Column>,
    class: Arc<Column>,
    thresholds: Vec<f64>,
    answers: Vec<usize>,
}

/// An attribute's labels, or its buckets of numbers.
#[derive(Clone, Default)]
struct Grouping {
    /// The codes on both sides of each threshold.
    cuts: Vec<[u32; 2]>,
    /// The class for each, and last for a missing value.
    answers: Vec<usize>,
    correct: u32,
}

impl Grouping {
    fn add(&mut self, (class, count): (usize, u32)) {
        self.answers.push(class);
        self.correct += count;
    }

    fn thresholds(&self, column: &Column) -> Vec<f64> {
        let numbers = &column.codes().numbers;
        self.cuts.iter().map(|&[below, above]| (numbers[below as usize] + numbers[above as usize]) / 2.0).collect()
    }

    fn clear(&mut self) {
        self.cuts.clear();
        self.answers.clear();
        self.correct = 0;
    }
}

impl Model for Rule {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let (column, Self { thresholds, answers, .. }) = (&rows.columns()[self.attribute], self);
        let mut predictions = Predictions::zeros(rows.len(), self.class.labels().len());
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            let group = match column.value(row) {
                value if value.is_nan() => answers.len() - 1,
                value if column.is_nominal() => value as usize,
                value => thresholds.partition_point(|&threshold| threshold <= value),
            };
            answer[answers[group]] = 1.0;
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        let Self { thresholds, answers, .. } = self;
        let mut groups: Vec<String> = self.column.labels().iter().map(|label| format!("= {label}")).collect();
        if self.column.is_numeric() {
            groups.extend(thresholds.iter().map(|&threshold| format!("< {}", text::number(threshold))));
            groups.push(thresholds.last().map_or("is known".to_owned(), |&last| format!(">= {}", text::number(last))));
        }
        groups.push("is missing".to_owned());
        let line = |(group, &class): (&String, &usize)| {
            format!("{} {group}: {}\n", self.column.name(), self.class.labels()[class])
        };
        Some(groups.iter().zip(answers).map(line).collect())
    }
}
