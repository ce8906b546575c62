//! Scoring an experiment's stored folds, one pair at a time.

use crate::analysis::{Cell, ClassifierInfo, CurvePoint, DatasetInfo, PairScorer, Protocol, Status, Study};
use crate::data::Dataset;
use crate::evaluation::TestFold;
use crate::evaluation::design::{Method, Ties};
use crate::learner::Predictions;
use crate::plan::{Contender, Plan, Prepared, Set};
use crate::store::{Finished, KeyBuilder, Outcome, Pair, Store};
use rayon::prelude::*;
use std::io;
use std::sync::Arc;

pub struct Gathered {
    pub study: Study,
    /// In the order of the study's cells.
    pub receipts: Vec<Receipt>,
}

/// What is known of a pair's folds besides their scores.
#[derive(Default)]
pub struct Receipt {
    /// For each fold with predictions, their digest and the seconds that they took. Empty if the pair cannot apply.
    pub folds: Vec<Option<(Digest, f64)>>,
    pub failed: usize,
    pub missing: usize,
    /// Why folds have no predictions.
    pub trouble: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(u64);

impl Digest {
    fn of(predictions: &Predictions) -> Self {
        Self(KeyBuilder::default().numbers(predictions.values()).finish().short() >> 16)
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:012x}", self.0)
    }
}

/// A fold that the store lacks is scored as a failure.
pub fn gather(plan: &Plan, store: &Store) -> Result<Gathered, String> {
    let (mut datasets, mut cells, mut receipts) = (Vec::new(), Vec::new(), Vec::<Receipt>::new());
    let unreadable = |error: io::Error| store.unreadable(&error);
    for set in &plan.sets {
        let (prepared, shelf) = (set.load()?, store.shelf(set.key));
        let (data, index) = (&prepared.data, Arc::new(shelf.index().map_err(unreadable)?));
        let splits = set.design.all_splits(data, &prepared.ties).zip((0..).map(|number| set.design.id(number)));
        let folds: Vec<_> = splits.map(|(split, id)| TestFold::new(data, id.run, id.fold, &split)).collect();
        let scored = plan.contenders.par_iter().zip(&set.obstacles).map(|(contender, obstacle)| match obstacle {
            Some(reason) => Ok((Cell::not_applicable(reason.clone()), Receipt::default())),
            None => {
                score(plan, set, contender, data, &folds, Pair::new(&shelf, index.clone(), contender.key, set.design))
            }
        });
        for (cell, receipt) in scored.collect::<io::Result<Vec<_>>>().map_err(unreadable)? {
            cells.push(cell);
            receipts.push(receipt);
        }
        datasets.push(describe(set, &prepared));
    }
    let introduce = |contender: &Contender| ClassifierInfo {
        name: contender.name().to_owned(),
        canonical: contender.canonical.clone(),
        family: contender.classifier.family.clone(),
    };
    let study = Study {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        title: plan.title().to_owned(),
        settings: plan.settings.clone(),
        datasets,
        classifiers: plan.contenders.iter().map(introduce).collect(),
        cells,
        warnings: receipts.iter().filter_map(|receipt| receipt.trouble.clone()).chain(plan.warnings()).collect(),
    };
    Ok(Gathered { study, receipts })
}

fn score(
    plan: &Plan,
    set: &Set,
    contender: &Contender,
    data: &Dataset,
    folds: &[TestFold],
    mut pair: Pair,
) -> io::Result<(Cell, Receipt)> {
    let mut scorer = PairScorer::new(data, set.positive, &plan.settings);
    let (mut receipt, mut first_failure) = (Receipt::default(), None);
    for (number, fold) in folds.iter().enumerate() {
        let (status, reason) = match pair.take(number)? {
            Some(Finished { outcome: Outcome::Predicted(predictions), seconds, .. }) => {
                scorer.add(fold, Ok(&predictions));
                receipt.folds.push(Some((Digest::of(&predictions), seconds)));
                continue;
            }
            Some(Finished { outcome: Outcome::Failed(reason), .. }) => (Status::Failed, Some(reason)),
            Some(Finished { outcome: Outcome::TimedOut(reason), .. }) => (Status::Timeout, Some(reason)),
            None => (Status::Failed, None),
        };
        scorer.add(fold, Err(status));
        receipt.folds.push(None);
        *if reason.is_some() { &mut receipt.failed } else { &mut receipt.missing } += 1;
        first_failure = first_failure.or(reason.map(|reason| format!("{}: {reason}", set.design.id(number))));
    }
    let failed = first_failure.map(|first| format!("{} of {} folds failed ({first})", receipt.failed, folds.len()));
    let missing =
        (receipt.missing > 0).then(|| format!("{} of {} folds are not computed", receipt.missing, folds.len()));
    let troubles: Vec<_> = failed.into_iter().chain(missing).collect();
    receipt.trouble =
        (!troubles.is_empty()).then(|| format!("{} on {}: {}", contender.name(), set.name, troubles.join("; ")));
    Ok((scorer.finish(), receipt))
}

pub fn describe(set: &Set, prepared: &Prepared) -> DatasetInfo {
    let grouping = if matches!(prepared.ties, Ties::Groups(_)) { ", keeping groups of rows together" } else { "" };
    let description = set.design.describe() + grouping;
    let protocol = Protocol { description, single_test_set: set.design.method == Method::TestSet };
    let mut info = DatasetInfo::new(set.name.clone(), &prepared.data, set.positive, protocol);
    info.hash = set.content.to_string();
    info.notices.extend(set.notices.iter().cloned());
    info.curve = set.design.train_size.map(|size| CurvePoint { dataset: set.base_name.clone(), size });
    info
}
