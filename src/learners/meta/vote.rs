//! Vote: fixed rules for combining schemes (Kittler, Hatef, Duin and Matas 1998, *On combining classifiers*).

use super::members;
use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::{self, first_max};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.Vote",
    summary: "Combines several schemes by a fixed rule.",
    revision: 1,
    configure: |options| {
        options.inert_switch("-do-not-print", "leaves the members out of Weka's printout");
        Arc::new(Vote {
            seed: options.seed("-S", 1),
            members: members::list(options, "a scheme to combine"),
            rule: options.choice("-R", &RULES, "average, product, majority, minimum, maximum or median"),
        })
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Average,
    Product,
    Majority,
    Minimum,
    Maximum,
    Median,
}

const RULES: [(&str, Rule); 6] = [
    ("AVG", Rule::Average),
    ("PROD", Rule::Product),
    ("MAJ", Rule::Majority),
    ("MIN", Rule::Minimum),
    ("MAX", Rule::Maximum),
    ("MED", Rule::Median),
];

#[derive(Clone)]
struct Vote {
    seed: i64,
    members: Vec<Arc<dyn Learner>>,
    rule: Rule,
}

impl Learner for Vote {
    fn capabilities(&self) -> Capabilities {
        let (nominal_class, numeric_class) =
            (self.rule != Rule::Median, !matches!(self.rule, Rule::Product | Rule::Majority));
        let own = Capabilities { nominal_class, numeric_class, ..Capabilities::ANYTHING };
        Capabilities { weights: true, ..members::capabilities(&self.members).and(own) }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = data.labelled();
        let members = context.map(self.members.len(), |member| {
            let member = &self.members[member];
            member.train(&members::weighed_for(member, &data, &mut data.data_seeded(self.seed)), context)
        })?;
        Ok(Arc::new(Ballot { members, rule: self.rule, width: data.prediction_width() }))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.members.iter().all(|member| member.ignores_attributes(data))
    }
}

struct Ballot {
    members: Vec<Arc<dyn Model>>,
    rule: Rule,
    width: usize,
}

impl Model for Ballot {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let all = members::predict_each(&self.members, rows, context)?;
        let mut combined = Predictions::zeros(rows.len(), self.width);
        for (position, answer) in combined.rows_mut().enumerate() {
            let answers = all.iter().map(|predictions| predictions.row(position));
            match answer {
                [number] => {
                    *number = self.rule.of_numbers(answers.map(|answer| answer[0]).filter(|x| !x.is_nan()).collect())
                }
                _ => self.rule.of_probabilities(&answers.collect::<Vec<_>>(), answer),
            }
        }
        Ok(combined)
    }

    fn describe(&self) -> Option<String> {
        members::describe_numbered(&self.members)
    }
}

impl Rule {
    fn of_numbers(self, mut numbers: Vec<f64>) -> f64 {
        let (mean, count) = (numeric::sum(&numbers) / numbers.len() as f64, numbers.len());
        numbers.sort_by(f64::total_cmp);
        match self {
            _ if count == 0 => f64::NAN,
            Self::Minimum => numbers[0],
            Self::Maximum => numbers[count - 1],
            // Weka's median sits low: of three numbers it is the smallest.
            Self::Median => numbers[(count / 2).saturating_sub(1)],
            _ => mean,
        }
    }

    fn of_probabilities(self, answers: &[&[f64]], combined: &mut [f64]) {
        for (class, cell) in combined.iter_mut().enumerate() {
            let all = answers.iter().map(|answer| answer[class]);
            let classified = answers.iter().filter(|answer| numeric::sum(answer) > 0.0).map(|answer| answer[class]);
            *cell = match self {
                Self::Product => classified.reduce(|product, p| product * p).unwrap_or(0.0),
                Self::Minimum => all.fold(f64::MAX, f64::min),
                Self::Maximum => all.fold(f64::MIN, f64::max),
                _ => all.fold(0.0, |sum, p| sum + p),
            };
        }
        if numeric::sum(combined) <= 0.0 {
            return combined.fill(0.0);
        }
        numeric::normalize(combined);
        if self == Self::Majority {
            let leads =
                |answer: &[f64], class: usize| answer[class] > 0.0 && answer[class] == answer[first_max(answer)];
            let votes: Vec<usize> =
                (0..combined.len()).map(|class| answers.iter().filter(|a| leads(a, class)).count()).collect();
            let is_shared = votes.iter().filter(|&&count| count == votes[first_max(&votes)]).count() > 1;
            let winner = if is_shared { first_max(combined) } else { first_max(&votes) };
            combined.fill(0.0);
            combined[winner] = 1.0;
        }
        // Weka normalises twice, which can move the last bit.
        numeric::normalize(combined);
    }
}
