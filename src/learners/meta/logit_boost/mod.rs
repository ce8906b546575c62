//! LogitBoost (Friedman, Hastie and Tibshirani 2000, *Additive logistic regression: a statistical view of boosting*).

mod scores;

use super::boosting::Boosting;
use super::members;
use crate::data::{Column, Rows, View};
use crate::learner::{
    Capabilities, Context, Fitter, Iterative, LearnError, Learner, Model, Models, Predictions, Result, Rounds, Scheme,
};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{self, Random};
use crate::options::{Between, Entry, Options};
use scores::{Residuals, Scores};
use std::sync::{Arc, Mutex, PoisonError};

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.LogitBoost",
    summary: "Additive logistic regression: each round fits a regression model to each class's residuals.",
    revision: 2,
    configure: |options| Arc::new(LogitBoost::new(options)),
};

#[derive(Clone)]
struct LogitBoost {
    boosting: Boosting,
    least_change: f64,
    shrinkage: f64,
    response_bound: f64,
    estimated_priors: bool,
    base: Scheme,
}

impl LogitBoost {
    fn new(options: &mut Options) -> Self {
        let boosting = Boosting::new(options);
        if boosting.resample {
            options.omit("-P");
            if boosting.percent != 100 {
                options.refuse("-P", "`-P` cannot be combined with `-Q`");
            }
        }
        options.inert_number("-O", "Weka's threads");
        options.inert_number("-E", "Weka's threads for predicting");
        let learner = Self {
            boosting,
            least_change: options.number("-L", f64::MIN, .., "stop once the log-likelihood changes by less"),
            shrinkage: options.number("-H", 1.0, Between(0.0, None), "shrinkage"),
            response_bound: options.number("-Z", 3.0, Between(0.0, None), "bound on the responses"),
            estimated_priors: options.switch("-use-estimated-priors", "start from the class frequencies"),
            base: options.base::<dyn Learner>("-W", "DecisionStump", "the regression scheme to boost"),
        };
        if !learner.base.capabilities().numeric_class {
            options.refuse("-W", "the scheme to boost must take a numeric class");
        }
        learner
    }

    fn trains_on_all_rows(&self) -> bool {
        self.boosting.percent == 100 && !self.boosting.resample && self.base.capabilities().weights
    }
}

impl Learner for LogitBoost {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            nominal_class: true,
            numeric_class: false,
            two_classes_only: false,
            weights: true,
            ..self.base.capabilities()
        }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let mut training = Training::new(self, data, &data.rows().select(&[]));
        let shared = training.shared_rounds(data);
        let shared = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        training.model.rounds.extend(shared().iter().take(self.boosting.rounds).cloned());
        while training.advance(context)? {}
        let mut longest = shared();
        if longest.len() < training.model.rounds.len() {
            longest.clone_from(&training.model.rounds);
        }
        Ok(Arc::new(training.model))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { boosting: Boosting { seed, ..self.boosting }, ..self.clone() }))
    }

    fn as_iterative(&self) -> Option<&dyn Iterative> {
        Some(self)
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.boosting.rounds == 0 || self.base.ignores_attributes(data)
    }
}

impl Iterative for LogitBoost {
    fn start(&self, data: &View, watched: &Rows, _: &Context) -> Result<Box<dyn Rounds>> {
        Ok(Box::new(Training::new(self, data, watched)))
    }
}

struct Training {
    options: LogitBoost,
    data: View,
    /// The training rows' scores, which lag a round behind until they are needed.
    scores: Scores,
    rounds_scored: usize,
    /// The estimated priors, which the first round uses as they are and not by way of their logarithms.
    first_probabilities: Option<Vec<f64>>,
    watched: (Rows, Scores),
    residuals: Residuals,
    fitter: Option<Box<dyn Fitter>>,
    random: Random,
    model: Additive,
}

impl Training {
    fn new(options: &LogitBoost, data: &View, watched: &Rows) -> Self {
        let data = data.labelled();
        let mut start = vec![0.0; data.class_count()];
        let prior = (options.estimated_priors || data.columns().is_empty()).then(|| Prior::of(&data));
        if let Some(prior) = &prior {
            start = prior.answer().iter().map(|&probability| numeric::ln(probability)).collect();
            let mean = numeric::sum(&start) / start.len() as f64;
            start.iter_mut().for_each(|score| *score -= mean);
        }
        let model = Additive { start, shrinkage: options.shrinkage, rounds: Vec::new(), class: data.class().clone() };
        Self {
            options: options.clone(),
            scores: Scores::new(&model.start, data.len()),
            watched: (watched.clone(), Scores::new(&model.start, watched.len())),
            residuals: Residuals::new(&data, options.response_bound),
            fitter: options.trains_on_all_rows().then(|| options.base.fitter(data.rows())).flatten(),
            random: Random::new(options.boosting.seed),
            rounds_scored: 0,
            first_probabilities: prior.map(|prior| prior.answer().to_vec()),
            data,
            model,
        }
    }

    /// Ten rounds are the start of a hundred, so schemes that differ only in their number keep the most that any has
    /// made. That takes a fitter's models, since others may change when they predict.
    fn shared_rounds(&self, data: &View) -> Arc<Mutex<Vec<Arc<dyn Models>>>> {
        let LogitBoost { least_change, shrinkage, response_bound, estimated_priors, ref base, .. } = self.options;
        if self.fitter.is_none() || least_change > 0.0 {
            return Arc::default();
        }
        data.memo().get_by((shrinkage, response_bound, estimated_priors, base.canonical()), Mutex::default)
    }

    fn catch_up(&mut self, context: &Context) -> Result<()> {
        for round in &self.model.rounds[self.rounds_scored..] {
            self.model.add_round(&**round, self.data.rows(), &mut self.scores, context)?;
        }
        self.rounds_scored = self.model.rounds.len();
        Ok(())
    }

    fn mean_log_loss(&self) -> f64 {
        let probabilities = self.scores.probabilities();
        let rows = probabilities.rows().zip(self.data.classes()).zip(self.data.weights());
        rows.fold(0.0, |loss, ((row, class), weight)| loss - weight * numeric::ln(row[class]))
            / self.data.total_weight()
    }

    fn train_round(&mut self, context: &Context) -> Result<Box<dyn Models>> {
        let LogitBoost { boosting, base, .. } = &self.options;
        let first_probabilities = self.first_probabilities.as_deref().filter(|_| self.model.rounds.is_empty());
        let responses = self.residuals.update(&self.scores, first_probabilities);
        if self.options.trains_on_all_rows() {
            let fit = |class: usize| base.fit(&responses.get(class).view(self.data.rows()), context);
            return match &mut self.fitter {
                Some(fitter) => fitter.fit_each(responses, context),
                None => Ok(Box::new(context.map(responses.count(), fit)?)),
            };
        }
        let views = (0..responses.count()).map(|class| responses.get(class).view(self.data.rows()));
        let sample = |data: View| {
            if boosting.percent < 100 { boosting.heaviest(&data) } else { data.resampled(&mut self.random) }
        };
        Ok(Box::new(views.map(sample).map(|data| base.train(&data, context)).collect::<Result<Vec<_>>>()?))
    }
}

impl Rounds for Training {
    fn advance(&mut self, context: &Context) -> Result<bool> {
        if self.model.rounds.len() == self.options.boosting.rounds || self.data.columns().is_empty() {
            return Ok(false);
        }
        self.catch_up(context)?;
        let loss = (self.options.least_change > 0.0).then(|| self.mean_log_loss());
        let round = self.train_round(context)?;
        if !self.watched.0.is_empty() {
            self.model.add_round(&*round, &self.watched.0, &mut self.watched.1, context)?;
        }
        self.model.rounds.push(round.into());
        let Some(loss) = loss else { return Ok(true) };
        self.catch_up(context)?;
        let has_converged = (loss - self.mean_log_loss()).abs() < self.options.least_change;
        Ok(!has_converged)
    }

    fn watched(&mut self, _: &Context) -> Result<Predictions> {
        Ok(self.watched.1.probabilities())
    }

    fn finish(self: Box<Self>) -> Arc<dyn Model> {
        Arc::new(self.model)
    }
}

struct Additive {
    start: Vec<f64>,
    shrinkage: f64,
    /// Each round's model for each class, or for the first of two.
    rounds: Vec<Arc<dyn Models>>,
    class: Arc<Column>,
}

impl Additive {
    fn add_round(&self, round: &dyn Models, rows: &Rows, scores: &mut Scores, context: &Context) -> Result<()> {
        context.check()?;
        round.predict(rows, &mut scores.steps, context)?;
        if scores.add_steps(self.shrinkage) {
            Ok(())
        } else {
            Err(LearnError::failed("a model inside LogitBoost gave no number"))
        }
    }
}

impl Model for Additive {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let mut scores = Scores::new(&self.start, rows.len());
        self.rounds.iter().try_for_each(|round| self.add_round(&**round, rows, &mut scores, context))?;
        Ok(scores.probabilities())
    }

    fn describe(&self) -> Option<String> {
        let rounds: Vec<_> = self.rounds.iter().map(|round| round.each()).collect();
        members::describe(rounds.iter().zip(1..).flat_map(|(models, round)| {
            models
                .iter()
                .zip(self.class.labels())
                .map(move |(model, label)| (format!("Round {round}, class {label}"), model))
        }))
    }
}
