//! OneR: the best rule on a single attribute (Holte 1993, *Very simple classification rules perform well on most
//! commonly used datasets*).

use super::zero_r::Prior;
use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::{first_max, text};
use crate::options::Entry;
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
        let classes: Vec<usize> = data.classes().collect();
        let mut best: Option<Rule> = None;
        for attribute in 0..data.columns().len() {
            context.check()?;
            let rule = self.rule(&data, &classes, attribute);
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
    fn rule(&self, data: &View, classes: &[usize], attribute: usize) -> Rule {
        let (column, width) = (&data.columns()[attribute], data.class_count());
        let codes = column.codes();
        let mut counts = vec![0_u32; (codes.levels as usize + 1) * width];
        for (&row, class) in data.ids().iter().zip(classes) {
            counts[codes.of_row[row as usize] as usize * width + class] += 1;
        }
        let (known, missing) = counts.split_at(codes.levels as usize * width);
        let (class, column) = (data.class().clone(), column.clone());
        let mut rule = Rule { attribute, column, class, thresholds: Vec::new(), answers: Vec::new(), correct: 0 };
        if rule.column.is_nominal() {
            known.chunks_exact(width).for_each(|counts| rule.add_group(counts));
        } else {
            let (mut bucket, mut previous) = (vec![0; width], None);
            for (counts, &number) in known.chunks_exact(width).zip(&codes.numbers) {
                if counts.iter().all(|&count| count == 0) {
                    continue;
                }
                let leader = first_max(&bucket);
                if let Some(previous) =
                    previous.filter(|_| bucket[leader] >= self.bucket && first_max(counts) != leader)
                {
                    rule.thresholds.push((previous + number) / 2.0);
                    rule.add_group(&bucket);
                    bucket.fill(0);
                }
                bucket.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
                previous = Some(number);
            }
            rule.add_group(&bucket);
        }
        rule.add_group(missing);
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
    fn add_group(&mut self, counts: &[u32]) {
        self.answers.push(first_max(counts));
        self.correct += counts[first_max(counts)];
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
