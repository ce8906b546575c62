//! OneR: the best rule on a single attribute (Holte 1993, *Very simple classification rules perform well on most
//! commonly used datasets*).

mod counts;

use super::zero_r::Prior;
use crate::data::{Codes, Column, Rows, View};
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
        let mut best: Option<Rule> = None;
        for attribute in 0..data.columns().len() {
            context.check()?;
            let rule = self.rule(&data, attribute, &sample.cells(&data.columns()[attribute]));
            if best.as_ref().is_none_or(|best| rule.correct > best.correct) {
                best = Some(rule);
            }
        }
        Ok(match best {
            Some(rule) => Arc::new(rule),
            None => Arc::new(Prior::of(&data).certain()),
        })
    }
}

impl OneR {
    fn rule(&self, data: &View, attribute: usize, cells: &[Cell]) -> Rule {
        let (class, column) = (data.class().clone(), data.columns()[attribute].clone());
        let mut rule = Rule { attribute, column, class, thresholds: Vec::new(), answers: Vec::new(), correct: 0 };
        let Codes { levels, numbers, .. } = data.columns()[attribute].codes();
        let (known, missing) = cells.split_at(cells.partition_point(|cell| cell.code < *levels));
        let (by_code, mut value) = (known.chunk_by(|a, b| a.code == b.code), Tally::new(data));
        if rule.column.is_nominal() {
            for cells in by_code {
                rule.answers.resize(cells[0].code as usize, 0);
                rule.add_group(value.leader_of(cells));
            }
            rule.answers.resize(*levels as usize, 0);
        } else {
            let (mut bucket, mut previous) = (Tally::new(data), None);
            for cells in by_code {
                let (code, (leader, count)) = (cells[0].code as usize, bucket.leader());
                if let Some(previous) = previous.filter(|_| count >= self.bucket && value.leader_of(cells).0 != leader)
                {
                    rule.thresholds.push((numbers[previous] + numbers[code]) / 2.0);
                    rule.add_group((leader, count));
                    bucket.clear();
                }
                bucket.add(cells);
                previous = Some(code);
            }
            rule.add_group(bucket.leader());
        }
        rule.add_group(value.leader_of(missing));
        rule
    }
}

struct Rule {
    attribute: usize,
    column: Arc<Column>,
    class: Arc<Column>,
    thresholds: Vec<f64>,
    /// The class for each label or bucket, and last for a missing value.
    answers: Vec<usize>,
    correct: u32,
}

impl Rule {
    fn add_group(&mut self, (class, count): (usize, u32)) {
        self.answers.push(class);
        self.correct += count;
    }
}

impl Model for Rule {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions> {
        let column = &rows.columns()[self.attribute];
        let mut predictions = Predictions::zeros(rows.len(), self.class.labels().len());
        for (&row, answer) in rows.ids().iter().zip(predictions.rows_mut()) {
            let group = match column.value(row) {
                value if value.is_nan() => self.answers.len() - 1,
                value if column.is_nominal() => value as usize,
                value => self.thresholds.partition_point(|&threshold| threshold <= value),
            };
            answer[self.answers[group]] = 1.0;
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        let mut groups: Vec<String> = self.column.labels().iter().map(|label| format!("= {label}")).collect();
        if self.column.is_numeric() {
            groups.extend(self.thresholds.iter().map(|&threshold| format!("< {}", text::number(threshold))));
            groups.push(
                self.thresholds.last().map_or("is known".to_owned(), |&last| format!(">= {}", text::number(last))),
            );
        }
        groups.push("is missing".to_owned());
        let line = |(group, &class): (&String, &usize)| {
            format!("{} {group}: {}\n", self.column.name(), self.class.labels()[class])
        };
        Some(groups.iter().zip(&self.answers).map(line).collect())
    }
}
