//! Evaluators that train a classifier on the attributes in question.
//!
//! Kohavi and John, "Wrappers for feature subset selection", 1997.

use crate::data::{InnerFold, View};
use crate::filters::Filtered;
use crate::learner::{Capabilities, Context, LearnError, Result, Scheme};
use crate::numeric::bits::Bits;
use crate::numeric::{Random, sum};
use crate::options::{Between, Entry, Options};
use crate::selection::subset_fold::SubsetFold;
use crate::selection::{AttributeEvaluator, Evaluator, Measure, Scores, SubsetEvaluator, SubsetMerit};
use std::sync::Arc;

pub static WRAPPER: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.WrapperSubsetEval",
    summary: "A classifier's cross-validated performance on a subset.",
    revision: 1,
    configure: |options| {
        let testing = Testing::CrossValidation {
            folds: options.number("-F", 5, 2.., "folds"),
            spread: options.number(
                "-T",
                0.01,
                ..,
                "repeats while the runs' relative deviation is above this; negative for one run",
            ),
            seed: options.seed("-R", 1),
        };
        Arc::new(Evaluator::Subsets(Box::new(Trial::from_options(testing, options))))
    },
};

pub static SINGLE_FIT: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.ClassifierSubsetEval",
    summary: "A classifier's performance on a subset, on the training rows or a part held out.",
    revision: 1,
    configure: |options| {
        let uses_training_rows = options.switch("-T", "scores on the training rows, as it does by default");
        let splits = options.switch("-percentage-split", "scores on a part that is held out");
        let percent = options.number("-P", 90.0, Between(0.0, Some(100.0)), "percentage of rows to train on");
        let seed = options.seed("-S", 1);
        let file = options.optional::<String>("-H", "not supported: a file of test rows");
        if file.is_some_and(|file| !file.starts_with("Click to set")) {
            options.refuse("-H", "a file of test rows is not supported; use `-percentage-split`");
        }
        if uses_training_rows && splits {
            options.refuse("-T", "`-T` and `-percentage-split` exclude each other");
        }
        ["-H"].iter().chain(if splits { &[][..] } else { &["-P", "-S"] }).for_each(|flag| options.omit(flag));
        let testing = if splits { Testing::Split { percent, seed } } else { Testing::TrainingRows };
        Arc::new(Evaluator::Subsets(Box::new(Trial::from_options(testing, options))))
    },
};

pub static ONE_R: Entry<Evaluator> = Entry {
    class: "weka.attributeSelection.OneRAttributeEval",
    summary: "The accuracy of OneR on one attribute.",
    revision: 1,
    configure: |options| {
        let (seed, folds) = (options.seed("-S", 1), options.number("-F", 10, 2.., "folds"));
        let uses_training_rows = options.switch("-D", "scores on the training rows");
        let bucket: usize = options.number("-B", 6, 0.., "OneR's bucket size");
        Arc::new(Evaluator::Attributes(Box::new(Trial {
            scheme: options.fixed(&format!("OneR -B {bucket}")),
            testing: if uses_training_rows {
                Testing::TrainingRows
            } else {
                Testing::CrossValidation { folds, spread: -1.0, seed }
            },
            measure: Measure::Accuracy,
            focus: None,
        })))
    },
};

const MOST_RUNS: usize = 5;

#[derive(Clone)]
struct Trial {
    scheme: Scheme,
    testing: Testing,
    measure: Measure,
    /// A class's number from 1, or its label.
    focus: Option<String>,
}

#[derive(Clone, Copy)]
enum Testing {
    TrainingRows,
    Split { percent: f64, seed: i64 },
    CrossValidation { folds: usize, spread: f64, seed: i64 },
}

impl Trial {
    fn from_options(testing: Testing, options: &mut Options) -> Self {
        let measure =
            options.parsed("-E", Measure::Default, "the measure; by default acc, or rmse for a numeric class");
        let focus = options.optional("-IRClass", "the class, by number or label, that f-meas, auc and auprc are of");
        Self { testing, measure, focus, scheme: options.base("-B", "ZeroR", "the classifier") }
    }

    fn accepts(&self) -> Capabilities {
        let fewest_rows = if let Testing::CrossValidation { folds, .. } = self.testing { folds } else { 1 };
        self.scheme.capabilities().and(Capabilities { fewest_rows, ..self.measure.capabilities() })
    }

    /// Every subset is tried on the same partitions, so they are drawn once.
    fn on(&self, data: &View, context: &Context) -> Result<Merit> {
        let unweighted = data.with_weights(vec![1.0; data.len()]);
        let data = if self.scheme.capabilities().weights { data } else { &unweighted };
        let (runs, spread): (Vec<Vec<InnerFold>>, f64) = match self.testing {
            Testing::TrainingRows => (vec![vec![InnerFold { train: data.clone(), test: data.clone() }]], 0.0),
            Testing::Split { percent, seed } => {
                let (shuffled, mut train) = (data.shuffled(&mut Random::new(seed)), data.positions());
                let test = train.split_off((data.len() as f64 * percent / 100.0) as usize);
                (vec![vec![InnerFold { train: shuffled.select(&train), test: shuffled.select(&test) }]], 0.0)
            }
            Testing::CrossValidation { folds, spread, seed } => {
                let mut random = Random::new(seed);
                let mut run = || {
                    let order = data.shuffled(&mut random).stratified(folds);
                    (0..folds).map(|fold| order.fold(folds, fold, Some(&mut random))).collect()
                };
                ((0..if spread < 0.0 { 1 } else { MOST_RUNS }).map(|_| run()).collect(), spread)
            }
        };
        let labels = data.class().labels();
        let find = |focus: &String| {
            let numbered = focus.parse::<usize>().ok().filter(|number| (1..=labels.len()).contains(number));
            let class = numbered.map(|number| number - 1).or_else(|| labels.iter().position(|label| label == focus));
            class.ok_or_else(|| LearnError::Failed(format!("`-IRClass {focus}` is not one of the classes")))
        };
        let focus = self.focus.as_ref().map(find).transpose()?;
        let prepared =
            |run: Vec<InnerFold>| run.into_iter().map(|fold| SubsetFold::new(&self.scheme, fold, context)).collect();
        let runs = runs.into_iter().map(prepared).collect::<Result<_>>()?;
        Ok(Merit { measure: self.measure, focus, data: data.clone(), runs, spread })
    }
}

impl SubsetEvaluator for Trial {
    fn capabilities(&self) -> Capabilities {
        self.accepts()
    }

    fn prepare(&self, data: &View, context: &Context) -> Result<Box<dyn SubsetMerit>> {
        Ok(Box::new(self.on(data, context)?))
    }

    fn racer(&self) -> Option<Scheme> {
        (!matches!(self.testing, Testing::CrossValidation { .. })).then(|| self.scheme.clone())
    }
}

impl AttributeEvaluator for Trial {
    fn capabilities(&self) -> Capabilities {
        self.accepts()
    }

    fn merits(&self, data: &View, context: &Context) -> Result<(Vec<f64>, Option<Filtered>)> {
        let count = data.columns().len();
        let merits = self.on(data, context)?.neighbours(&Bits::new(count), &(0..count).collect::<Vec<_>>(), context)?;
        Ok((merits.into_iter().map(|accuracy| accuracy * 100.0).collect(), None))
    }
}

struct Merit {
    measure: Measure,
    focus: Option<usize>,
    data: View,
    runs: Vec<Vec<SubsetFold>>,
    spread: f64,
}

impl SubsetMerit for Merit {
    fn merit(&self, subset: &Bits, context: &Context) -> Result<f64> {
        let mut values: Vec<f64> = Vec::new();
        for run in &self.runs {
            let mut scores = Scores::new(self.measure, &self.data);
            for fold in run {
                scores.add_all(fold.test(), &fold.predict(subset, context)?);
            }
            values.push(scores.value(self.focus));
            let mean = sum(&values) / values.len() as f64;
            let variance =
                values.iter().fold(0.0, |sum, value| sum + (value - mean) * (value - mean)) / values.len() as f64;
            let is_unsettled = values.len() == 1 || variance.sqrt() / mean > self.spread;
            if !is_unsettled {
                break;
            }
        }
        Ok(Scores::new(self.measure, &self.data).merit_of(sum(&values) / values.len() as f64))
    }
}
