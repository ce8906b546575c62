//! MultiClassClassifier: many classes from two-class models, by output codes or by pairs.
//!
//! Dietterich and Bakiri, "Solving multiclass learning problems via error-correcting output codes", 1995.

use super::{suited, with_any_weights};
use crate::data::{Column, Rows, View};
use crate::learner::{Capabilities, Context, LearnError, Learner, Model, Predictions, Result, Scheme};
use crate::learners::functions::coupling::{Contest, couple, pairs};
use crate::learners::meta::members;
use crate::learners::rules::zero_r::Prior;
use crate::numeric::{Random, ln, normalize, softmax, sum, tolerant};
use crate::options::Entry;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.MultiClassClassifier",
    summary: "Handles many classes with a scheme for two.",
    revision: 2,
    configure: |options| {
        let methods =
            [("0", Method::AgainstRest), ("1", Method::RandomCodes), ("2", Method::AllCodes), ("3", Method::Pairs)];
        Arc::new(MultiClass {
            method: options.choice("-M", &methods, "0 each against the rest, 1 random codes, 2 all codes, 3 pairs"),
            codes_per_class: options.number("-R", 2.0, 0.0..=1000.0, "random codes for each class"),
            couples: options.switch("-P", "couples the pairs' probabilities, and does not count votes"),
            decodes_by_log_loss: options.switch("-L", "decodes by log loss"),
            seed: options.seed("-S", 1),
            base: options.base("-W", "Logistic", "the classifier"),
        })
    },
};

/// All codes of this many classes are 65,535 models.
const MAX_CLASSES_FOR_ALL_CODES: usize = 17;
const MOST_DRAWS_OF_CODES: usize = 101;

#[derive(Clone)]
struct MultiClass {
    method: Method,
    codes_per_class: f64,
    couples: bool,
    decodes_by_log_loss: bool,
    seed: i64,
    base: Scheme,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    AgainstRest,
    RandomCodes,
    AllCodes,
    Pairs,
}

/// For each class, its side in one two-class problem: 0, 1, or `None` if it takes no part.
type Code = Vec<Option<usize>>;

impl Learner for MultiClass {
    fn capabilities(&self) -> Capabilities {
        Capabilities { numeric_class: false, two_classes_only: false, ..with_any_weights(&*self.base) }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let data = data.labelled();
        let data = suited(&data, self.base.capabilities().weights, &mut data.data_seeded(self.seed));
        if data.class_count() <= 2 {
            return self.base.train(&data, context);
        }
        let codes = self.codes(&data)?;
        let members = context.map(codes.len(), |at| {
            let problem = two_class_problem(&data, &codes[at]);
            let sides = [0, 1].map(|side| classes_on(side, &codes[at]).collect());
            let member = |model| Member { sides, weight: problem.total_weight(), model };
            (!problem.is_empty()).then(|| self.base.train(&problem, context).map(member)).transpose()
        })?;
        Ok(Arc::new(Decoder {
            scheme: self.clone(),
            members: members.into_iter().flatten().collect(),
            prior: Prior::of(&data),
        }))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        self.base.ignores_attributes(data)
    }
}

impl MultiClass {
    fn codes(&self, data: &View) -> Result<Vec<Code>> {
        let classes = data.class_count();
        let code = |is_in: &dyn Fn(usize) -> bool| (0..classes).map(|class| Some(usize::from(is_in(class)))).collect();
        Ok(match self.method {
            Method::AgainstRest => (0..classes).map(|own| code(&|class| class == own)).collect(),
            Method::RandomCodes => self.random_codes(classes, &mut data.data_seeded(self.seed)),
            Method::AllCodes if classes > MAX_CLASSES_FOR_ALL_CODES => {
                return Err(LearnError::Failed(format!("`-M 2` takes at most {MAX_CLASSES_FOR_ALL_CODES} classes")));
            }
            Method::AllCodes => (0..(1 << (classes - 1)) - 1)
                .map(|bits| code(&|class| class == 0 || bits >> (classes - 1 - class) & 1 == 1))
                .collect(),
            Method::Pairs => pairs(classes)
                .map(|pair| (0..classes).map(|class| pair.iter().position(|&own| own == class)).collect())
                .collect(),
        })
    }

    /// Drawn again while a code has an empty side, or a class is always on the same side.
    fn random_codes(&self, classes: usize, random: &mut Random) -> Vec<Code> {
        let count = ((classes as f64 * self.codes_per_class) as usize).max(2);
        let mut codes: Vec<Code> = Vec::new();
        for _ in 0..MOST_DRAWS_OF_CODES {
            codes =
                (0..count).map(|_| (0..classes).map(|_| Some(usize::from(random.double() >= 0.5))).collect()).collect();
            let classes_vary = (0..classes).all(|class| codes.iter().any(|code| code[class] != codes[0][class]));
            if classes_vary && codes.iter().all(|code| code.iter().any(|side| *side != code[0])) {
                break;
            }
        }
        codes
    }
}

fn classes_on(side: usize, code: &Code) -> impl Iterator<Item = usize> + '_ {
    (0..code.len()).filter(move |&class| code[class] == Some(side))
}

/// The labels are Weka's, since some schemes seed their generator from a row's text.
fn two_class_problem(data: &View, code: &Code) -> View {
    let label =
        |side: usize| classes_on(side, code).map(|class| data.class().labels()[class].as_str()).collect::<String>();
    let labels = if code.contains(&None) {
        [label(0), label(1)]
    } else {
        let numbers: Vec<String> = classes_on(1, code).map(|class| (class + 1).to_string()).collect();
        let name = if numbers.len() == 1 { label(1) } else { numbers.join("_") };
        [format!("neg_{name}"), format!("pos_{name}")]
    };
    let side = |&class: &u32| code.get(class as usize).copied().flatten().map_or(u32::MAX, |side| side as u32);
    let sides = data.class().codes().of_row.iter().map(side).collect();
    data.with_class(Arc::new(Column::nominal(data.class().name(), labels, sides))).labelled()
}

struct Member {
    /// The classes on each side.
    sides: [Vec<usize>; 2],
    weight: f64,
    model: Arc<dyn Model>,
}

struct Decoder {
    scheme: MultiClass,
    members: Vec<Member>,
    prior: Prior,
}

impl Decoder {
    fn decode<'a>(&'a self, answers: impl Iterator<Item = (&'a Member, &'a [f64])>, scores: &mut [f64]) {
        let MultiClass { method, couples, decodes_by_log_loss, .. } = self.scheme;
        if method == Method::Pairs && couples {
            let contest = |(member, answer): (&Member, &[f64])| {
                let classes = member.sides.each_ref().map(|side| side[0]);
                Contest { classes, weight: member.weight, probability_of_first: answer[0] }
            };
            return couple(&answers.map(contest).collect::<Vec<_>>(), scores);
        }
        let uses_logarithms = decodes_by_log_loss && matches!(method, Method::RandomCodes | Method::AllCodes);
        scores.fill(f64::from(uses_logarithms));
        for (member, answer) in answers {
            let credits = match method {
                Method::AgainstRest => [0.0, answer[1]],
                Method::Pairs if answer[0] > answer[1] => [1.0, 0.0],
                Method::Pairs => [0.0, 1.0],
                _ if uses_logarithms => [answer[0], answer[1]].map(|probability| ln(1e-6 + (1.0 - 2e-6) * probability)),
                _ => [answer[0], answer[1]],
            };
            for (side, credit) in member.sides.iter().zip(credits) {
                side.iter().for_each(|&class| scores[class] += credit);
            }
        }
        if uses_logarithms {
            softmax(scores);
        }
        if !(tolerant::gt(sum(scores), 0.0) && normalize(scores)) {
            scores.copy_from_slice(self.prior.answer());
        }
    }
}

impl Model for Decoder {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let answers = context.map(self.members.len(), |at| self.members[at].model.predict(rows, context))?;
        let mut predictions = Predictions::zeros(rows.len(), self.prior.answer().len());
        for (position, scores) in predictions.rows_mut().enumerate() {
            self.decode(self.members.iter().zip(answers.iter().map(|answers| answers.row(position))), scores);
        }
        Ok(predictions)
    }

    fn describe(&self) -> Option<String> {
        members::describe(self.members.iter().map(|member| {
            let [first, second] =
                member.sides.each_ref().map(|side| side.iter().map(|class| class + 1).collect::<Vec<_>>());
            (format!("Classes {first:?} against {second:?}"), &member.model)
        }))
    }
}
