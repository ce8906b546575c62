//! AdaBoost.M1 (Freund and Schapire 1996, *Experiments with a new boosting algorithm*).

use super::boosting::{self, Boosting};
use super::members;
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Decision, Iterative, Learner, Model, Predictions, Result, Rounds};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{self, Random, lanes, text, tolerant};
use crate::options::Entry;
use std::hint::select_unpredictable;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.AdaBoostM1",
    summary: "A weighted vote of models, each trained with more weight on the errors of those before it.",
    revision: 2,
    configure: |options| {
        let boosting = Boosting::new(options);
        let base = options.base::<dyn Learner>("-W", "DecisionStump", "the scheme to boost").shared();
        Arc::new(AdaBoost { boosting, base })
    },
};

/// A resample that gives a model with no error is drawn again, up to this many in all.
const RESAMPLING_TRIES: usize = 10;

#[derive(Clone)]
struct AdaBoost {
    boosting: Boosting,
    base: Arc<dyn Learner>,
}

impl Learner for AdaBoost {
    fn capabilities(&self) -> Capabilities {
        Capabilities { numeric_class: false, weights: true, ..self.base.capabilities() }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        boosting::fit_rounds(self, data, self.boosting.rounds, context)
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { boosting: Boosting { seed, ..self.boosting }, base: self.base.clone() }))
    }

    fn as_iterative(&self) -> Option<&dyn Iterative> {
        Some(self)
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.boosting.rounds == 0 || self.base.ignores_attributes(data)
    }
}

impl Iterative for AdaBoost {
    fn start(&self, data: &View, watched: &Rows, _: &Context) -> Result<Box<dyn Rounds>> {
        let mut data = data.labelled();
        let ensemble = Ensemble { classes: data.class_count(), members: Vec::new() };
        let original = data.clone();
        let resamples = self.boosting.resample || !self.base.capabilities().weights;
        if resamples {
            let total = data.total_weight();
            data = data.with_weights(data.weights().iter().map(|weight| weight / total).collect::<Arc<[f64]>>());
        }
        let (random, classes) = (Random::new(self.boosting.seed), data.classes().map(|class| class as u32).collect());
        Ok(Box::new(Training {
            options: self.clone(),
            wrong: vec![0.0; data.len()],
            original,
            data,
            classes,
            watched: watched.clone(),
            resamples,
            random,
            ensemble,
        }))
    }
}

struct Training {
    options: AdaBoost,
    /// The rows with their own weights, whose prior answers while there is no member.
    original: View,
    data: View,
    classes: Vec<u32>,
    /// Room for the weight of each row that is wrongly predicted.
    wrong: Vec<f64>,
    watched: Rows,
    resamples: bool,
    random: Random,
    ensemble: Ensemble,
}

impl Training {
    fn train_member(&mut self, context: &Context) -> Result<Arc<dyn Model>> {
        let (base, data) = (&self.options.base, self.options.boosting.heaviest(&self.data));
        if self.resamples {
            base.train(&data.resampled(&mut self.random), context)
        } else if self.ensemble.members.is_empty() {
            members::reseeded(base, &mut self.random).train(&data, context)
        } else {
            // Only the first member can end up alone, and give the probabilities.
            members::reseeded(base, &mut self.random).train_voter(&data, context)
        }
    }

    /// The weight of the wrongly predicted rows, and of all.
    fn weigh(&mut self, decisions: &[Decision]) -> (f64, f64) {
        let rows = decisions.iter().zip(&self.classes).zip(self.data.weights());
        lanes::vectorized(
            #[inline(always)]
            || {
                for (wrong, ((decision, &class), &weight)) in self.wrong.iter_mut().zip(rows) {
                    let is_wrong = (decision.most_probable != class) & (decision.most_probable != Decision::NONE);
                    *wrong = select_unpredictable(is_wrong, weight, 0.0);
                }
            },
        );
        (numeric::sum(&self.wrong), self.data.total_weight())
    }

    fn reweight(&mut self, decisions: &[Decision], factor: f64, total: f64) {
        let mut weights: Arc<[f64]> = self.data.weights().into();
        lanes::vectorized(
            #[inline(always)]
            || {
                let weights = Arc::make_mut(&mut weights);
                for (weight, (decision, &class)) in weights.iter_mut().zip(decisions.iter().zip(&self.classes)) {
                    *weight *= select_unpredictable(decision.label == class, 1.0, factor);
                }
                let raised_total = numeric::sum(weights);
                weights.iter_mut().for_each(|weight| *weight = *weight * total / raised_total);
            },
        );
        self.data = self.data.with_weights(weights);
    }
}

impl Rounds for Training {
    fn advance(&mut self, context: &Context) -> Result<bool> {
        if self.ensemble.members.len() == self.options.boosting.rounds || self.data.columns().is_empty() {
            return Ok(false);
        }
        let mut tries = 0;
        let (model, decisions, error, total) = loop {
            let model = self.train_member(context)?;
            let decisions = model.decide(self.data.rows(), context)?;
            let (wrong, total) = self.weigh(&decisions);
            tries += 1;
            if !self.resamples || tries == RESAMPLING_TRIES || !tolerant::eq(wrong / total, 0.0) {
                break (model, decisions, wrong / total, total);
            }
        };
        if tolerant::eq(error, 0.0) || !tolerant::lt(error, 0.5) {
            if self.ensemble.members.is_empty() {
                self.ensemble.members.push((model, 1.0));
            }
            return Ok(false);
        }
        let factor = (1.0 - error) / error;
        self.ensemble.members.push((model, numeric::ln(factor)));
        if self.ensemble.members.len() < self.options.boosting.rounds {
            self.reweight(&decisions, factor, total);
        }
        Ok(true)
    }

    fn watched(&mut self, context: &Context) -> Result<Predictions> {
        if self.ensemble.members.is_empty() {
            return Prior::of(&self.original).predict(&self.watched, context);
        }
        self.ensemble.predict(&self.watched, context)
    }

    fn finish(self: Box<Self>) -> Arc<dyn Model> {
        if self.ensemble.members.is_empty() { Arc::new(Prior::of(&self.original)) } else { Arc::new(self.ensemble) }
    }
}

struct Ensemble {
    classes: usize,
    /// Each round's model and its vote.
    members: Vec<(Arc<dyn Model>, f64)>,
}

impl Model for Ensemble {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        match &self.members[..] {
            [(only, _)] => only.predict(rows, context),
            members => {
                let mut votes = Predictions::zeros(rows.len(), self.classes);
                for (model, vote) in members {
                    context.check()?;
                    for (decision, votes) in model.decide(rows, context)?.into_iter().zip(votes.rows_mut()) {
                        votes[if decision.label == Decision::NONE { 0 } else { decision.label as usize }] += vote;
                    }
                }
                votes.rows_mut().for_each(|votes| _ = numeric::softmax(votes));
                Ok(votes)
            }
        }
    }

    fn describe(&self) -> Option<String> {
        let title = |round: usize, vote: f64| format!("Round {}, vote {}", round + 1, text::number(vote));
        members::describe(self.members.iter().enumerate().map(|(round, (model, vote))| (title(round, *vote), model)))
    }
}
