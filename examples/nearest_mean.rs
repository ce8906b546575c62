//! A classifier written outside tenfold, in a program that has all of tenfold's commands.
//!
//! `cargo run --release --example nearest_mean -- run examples/nearest_mean.toml` ranks it against J48.

use std::process::ExitCode;
use std::sync::Arc;
use tenfold::{Capabilities, Context, Entry, LearnError, Learner, Model, Predictions, Registry, Rows, View};

static ENTRY: Entry<dyn Learner> = Entry {
    class: "example.NearestMean",
    summary: "Predicts the class whose mean is nearest, over the numeric attributes.",
    // Raise this whenever the predictions change, or the cache will serve the old ones.
    revision: 1,
    configure: |options| Arc::new(NearestMean { manhattan: options.switch("-M", "sum absolute differences") }),
};

struct NearestMean {
    manhattan: bool,
}

impl Learner for NearestMean {
    fn capabilities(&self) -> Capabilities {
        Capabilities::CLASSIFIER
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>, LearnError> {
        let data = data.labelled();
        let mut means = Vec::new();
        for attribute in (0..data.columns().len()).filter(|&at| data.columns()[at].is_numeric()) {
            context.check()?;
            let mut sums = vec![(0.0, 0.0); data.class_count()];
            for ((class, weight), value) in data.classes().zip(data.weights()).zip(data.rows().values(attribute)) {
                if !value.is_nan() {
                    sums[class] = (sums[class].0 + weight * value, sums[class].1 + weight);
                }
            }
            means.push((attribute, sums.iter().map(|(sum, weight)| sum / weight).collect()));
        }
        Ok(Arc::new(Means { means, class_weights: data.class_weights(), manhattan: self.manhattan }))
    }
}

struct Means {
    /// Each numeric attribute and its mean in each class.
    means: Vec<(usize, Vec<f64>)>,
    class_weights: Vec<f64>,
    manhattan: bool,
}

impl Model for Means {
    fn predict(&self, rows: &Rows, _: &Context) -> Result<Predictions, LearnError> {
        let mut predictions = Predictions::zeros(rows.len(), self.class_weights.len());
        for (position, probabilities) in predictions.rows_mut().enumerate() {
            let distance = |class: usize| -> f64 {
                let gaps = self.means.iter().map(|(attribute, means)| rows.values(*attribute)[position] - means[class]);
                gaps.filter(|gap| !gap.is_nan()).map(|gap| if self.manhattan { gap.abs() } else { gap * gap }).sum()
            };
            let seen = (0..probabilities.len()).filter(|&class| self.class_weights[class] > 0.0);
            if let Some(nearest) = seen.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
                probabilities[nearest] = 1.0;
            }
        }
        Ok(predictions)
    }
}

pub fn registry() -> Registry {
    Registry::standard().with(&[&ENTRY])
}

fn main() -> ExitCode {
    tenfold::run_with(&registry(), std::env::args_os())
}
