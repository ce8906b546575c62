//! DecisionTable: a look-up table over the subset of attributes that predicts best in cross-validation.
//!
//! Kohavi, "The power of decision tables", 1995.

mod counts;
mod merit;

use crate::data::{Cells, Column, Rows, View};
use crate::filters::{Filtered, discretize};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Predictions, Result, Scheme};
use crate::numeric::bits::Bits;
use crate::numeric::{first_max, text};
use crate::options::{Configured, Entry};
use crate::selection::{Measure, Search};
use counts::Counts;
use merit::Merit;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.rules.DecisionTable",
    summary: "A look-up table over the attributes that predict best in cross-validation.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-R", "makes Weka print the table");
        let folds = options.number("-X", 1, 1.., "folds of the inner cross-validation; 1 for leave-one-out");
        let measure =
            options.optional("-E", "the measure: acc, rmse, mae or auc; by default acc, or rmse for a numeric class");
        if matches!(measure, Some(Measure::Default | Measure::F1 | Measure::PrArea | Measure::Correlation)) {
            options.refuse("-E", "the measure must be acc, rmse, mae or auc");
        }
        let uses_neighbours = options.switch("-I", "answers rows outside the table by the nearest neighbour");
        let search = options.nested("-S", "BestFirst", "the search");
        if !matches!(*search, Search::Subsets(_)) {
            options.refuse("-S", format!("{} cannot search for a table's attributes", search.entry().name()));
        }
        let fallback = uses_neighbours.then(|| options.fixed("IBk"));
        Arc::new(DecisionTable { folds, measure: measure.unwrap_or(Measure::Default), search, fallback })
    },
};

struct DecisionTable {
    folds: usize,
    measure: Measure,
    search: Configured<Search>,
    fallback: Option<Scheme>,
}

impl Learner for DecisionTable {
    fn capabilities(&self) -> Capabilities {
        Capabilities { fewest_rows: self.folds, ..Capabilities::EITHER_CLASS }.and(self.measure.capabilities())
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let Search::Subsets(search) = &*self.search else {
            return Err(LearnError::failed("the search cannot be used"));
        };
        let prior = counts::prior(data);
        let discretize = if data.class().is_nominal() { discretize::for_selection } else { discretize::ten_bins };
        let Filtered { data, transform } = discretize(&data.labelled(), context)?;

        let merit = Merit::new(data.clone(), prior.clone(), self.measure, self.folds);
        let subset = Bits::of(data.columns().len(), search.search(&merit, &data, context)?.attributes());
        let data = merit.into_rows();
        let (cells, attributes) = (Cells::of(data.rows(), &subset), subset.to_vec());
        let (counts, data) = (Counts::new(&cells, &data, prior), data.project(&attributes));

        let keys = cells.first_positions.iter().map(|&position| key(data.columns(), data.ids()[position as usize]));
        let fallback = self.fallback.as_ref().map(|scheme| scheme.train(&data, context)).transpose()?;
        let (columns, class) = (data.columns().to_vec(), data.class().clone());
        Ok(transform.before(Arc::new(LookUp {
            attributes,
            cells: keys.zip(0..).collect(),
            counts,
            fallback,
            columns,
            class,
        })))
    }
}

fn key(columns: &[Arc<Column>], row: u32) -> Vec<u32> {
    columns.iter().map(|column| column.codes().of_row[row as usize]).collect()
}

struct LookUp {
    attributes: Vec<usize>,
    cells: FxHashMap<Vec<u32>, usize>,
    counts: Counts,
    fallback: Option<Arc<dyn Model>>,
    columns: Vec<Arc<Column>>,
    class: Arc<Column>,
}

impl Model for LookUp {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let (rows, mut unmatched) = (rows.project(&self.attributes), Vec::new());
        let mut predictions = Predictions::zeros(rows.len(), self.class.labels().len().max(1));
        for ((answer, &row), position) in predictions.rows_mut().zip(rows.ids()).zip(0..) {
            let cell = self.cells.get(&key(rows.columns(), row)).copied();
            self.counts.answer(cell, answer);
            unmatched.extend(cell.is_none().then_some(position));
        }
        if let Some(fallback) = &self.fallback {
            let (answers, width) = (fallback.predict(&rows.select(&unmatched), context)?, predictions.width());
            for (&position, answer) in unmatched.iter().zip(answers.rows()) {
                predictions.values_mut()[position as usize * width..][..width].copy_from_slice(answer);
            }
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        let outcome = |cell: Option<usize>| {
            let mut answer = vec![0.0; self.class.labels().len().max(1)];
            self.counts.answer(cell, &mut answer);
            self.class.labels().get(first_max(&answer)).cloned().unwrap_or_else(|| text::number(answer[0]))
        };
        let value = |(column, &code): (&Arc<Column>, &u32)| {
            format!(
                "{} = {}",
                column.name(),
                column.labels().get(code as usize).map_or("?", |label| label.trim_matches('\''))
            )
        };
        let mut cells: Vec<_> = self.cells.iter().filter(|(key, _)| !key.is_empty()).collect();
        cells.sort_unstable();
        let line = |(key, &cell): (&Vec<u32>, &usize)| {
            format!(
                "{}: {}\n",
                self.columns.iter().zip(key).map(value).collect::<Vec<_>>().join(" and "),
                outcome(Some(cell))
            )
        };
        let otherwise = match self.fallback {
            Some(_) if !cells.is_empty() => "as the nearest neighbour".to_owned(),
            _ => outcome(self.cells.get(&Vec::new()).copied()),
        };
        Some(format!(
            "{}otherwise: {otherwise}\n\nRules: {}\n",
            cells.into_iter().map(line).collect::<String>(),
            self.cells.len()
        ))
    }
}
