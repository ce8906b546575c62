//! CVParameterSelection: a grid search by inner cross-validation (Kohavi 1995, *Wrappers for performance enhancement
//! and oblivious decision graphs*).

use super::contest;
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Result, Scheme};
use crate::numeric::Random;
use crate::options::{Entry, Options, Value};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.CVParameterSelection",
    summary: "Tunes a scheme's numeric options by an inner cross-validation.",
    revision: 1,
    configure: |options| Arc::new(ParameterSelection::new(options)),
};

const MOST_COMBINATIONS: f64 = 10_000.0;

#[derive(Clone)]
struct ParameterSelection {
    parameters: Vec<Parameter>,
    folds: usize,
    seed: i64,
    base: Scheme,
}

impl ParameterSelection {
    fn new(options: &mut Options) -> Self {
        let selection = Self {
            parameters: options.list("-P", "an option of the scheme to tune"),
            folds: options.number("-X", 10, 2.., "inner folds"),
            seed: options.seed("-S", 1),
            base: options.base("-W", "ZeroR", "the scheme to tune"),
        };
        if selection.parameters.iter().map(|parameter| parameter.steps).product::<f64>() > MOST_COMBINATIONS {
            options.refuse("-P", format!("there are more than {MOST_COMBINATIONS} combinations to try"));
        } else if let Err(reason) = selection.candidates(None) {
            options.refuse("-P", reason);
        }
        selection
    }

    /// Every combination, the first parameter varying slowest. Without `data`, a bound that depends on them is low.
    fn candidates(&self, data: Option<&View>) -> Result<Vec<Arc<dyn Learner>>> {
        let mut combinations = vec![Vec::new()];
        for parameter in &self.parameters {
            let high = match (parameter.high, data) {
                (High::Number(number), _) => number,
                (High::Attributes, Some(data)) => (data.columns().len() + 1) as f64,
                (High::Rows, Some(data)) => (data.len() - data.len().div_ceil(self.folds)) as f64,
                (_, None) => parameter.low,
            };
            let settings: Vec<_> =
                parameter.values(high).map(|value| (format!("-{}", parameter.name), value)).collect();
            let extend = |before: &Vec<_>| {
                settings.iter().map(|setting| [&before[..], std::slice::from_ref(setting)].concat()).collect::<Vec<_>>()
            };
            combinations = combinations.iter().flat_map(extend).collect();
        }
        let build = |values: &Vec<_>| self.base.with_values(values).map(|scheme| scheme.shared());
        let candidates: std::result::Result<Vec<_>, _> = combinations.iter().map(build).collect();
        candidates.map_err(|errors| {
            LearnError::Failed(format!("{}; {}", errors[0], errors[0].hint.as_deref().unwrap_or("see `-P`")))
        })
    }
}

impl Learner for ParameterSelection {
    fn capabilities(&self) -> Capabilities {
        self.base.capabilities().and(contest::capabilities(self.folds))
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let searched = data.labelled().shuffled(&mut Random::new(self.seed)).stratified(self.folds);
        let candidates = self.candidates(Some(&searched))?;
        candidates[contest::winner(&candidates, &searched, self.folds, context)?].train(data, context)
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}

#[derive(Clone)]
struct Parameter {
    name: String,
    low: f64,
    high: High,
    steps: f64,
    is_rounded: bool,
}

#[derive(Clone, Copy)]
enum High {
    Number(f64),
    Attributes,
    Rows,
}

impl Parameter {
    /// Weka adds the step again and again, so rounding can lose the last value.
    fn values(&self, high: f64) -> impl Iterator<Item = String> {
        let step = (high - self.low) / (self.steps - 1.0);
        let values = std::iter::successors(Some(self.low), move |&value| {
            Some(value + step).filter(|&next| next > value && next <= high)
        });
        values.map(|value| if self.is_rounded { value.round_ties_even() } else { value }.to_string())
    }
}

impl Value for Parameter {
    const KIND: &'static str =
        "an option's letter, lowest value, highest value (or A, I), steps, and R to round: \"C 0.1 0.5 5\"";

    fn read(word: &str) -> Option<Self> {
        let parts: Vec<&str> = word.split_whitespace().collect();
        let ([name, low, high, steps] | [name, low, high, steps, "R"]) = parts[..] else { return None };
        let low = f64::read(low)?;
        let high = match high {
            "A" => High::Attributes,
            "I" => High::Rows,
            number => High::Number(f64::read(number).filter(|&high| high >= low)?),
        };
        let steps = f64::read(steps).filter(|&steps| steps >= 1.0)?;
        Some(Self { name: name.to_owned(), low, high, steps, is_rounded: parts.len() == 5 })
    }

    fn spell(&self) -> String {
        let high = match self.high {
            High::Number(number) => number.spell(),
            High::Attributes => "A".to_owned(),
            High::Rows => "I".to_owned(),
        };
        format!(
            "{} {} {high} {}{}",
            self.name,
            self.low.spell(),
            self.steps.spell(),
            if self.is_rounded { " R" } else { "" }
        )
    }
}
