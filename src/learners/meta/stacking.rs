//! Stacked generalisation (Wolpert 1992): a scheme learns to combine the held-out predictions of others.

use super::members;
use crate::data::{Column, InnerFold, Rows, Table, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::numeric::Random;
use crate::options::{Entry, Options};
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.meta.Stacking",
    summary: "Combines several schemes by a further one, trained on their cross-validated predictions.",
    revision: 1,
    configure: |options| Arc::new(Stacking::new(options)),
};

#[derive(Clone)]
struct Stacking {
    folds: usize,
    combiner: Arc<dyn Learner>,
    seed: i64,
    members: Vec<Arc<dyn Learner>>,
}

impl Stacking {
    fn new(options: &mut Options) -> Self {
        options.inert_number("-num-slots", "Weka's threads");
        Self {
            folds: options.number("-X", 10, 2.., "inner folds"),
            combiner: options.nested::<dyn Learner>("-M", "ZeroR", "the combining scheme").shared(),
            seed: options.seed("-S", 1),
            members: members::list(options, "a scheme to combine"),
        }
    }

    fn train_members(&self, data: &View, context: &Context) -> Result<Vec<Arc<dyn Model>>> {
        self.members.iter().map(|member| member.train(data, context)).collect()
    }
}

impl Learner for Stacking {
    fn capabilities(&self) -> Capabilities {
        let combiner = Capabilities { date_attributes: true, text_attributes: true, ..self.combiner.capabilities() };
        let own = Capabilities { weights: false, fewest_rows: self.folds, ..Capabilities::ANYTHING };
        members::capabilities(&self.members).and(combiner).and(own)
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let mut random = Random::new(self.seed);
        let data = data.labelled().shuffled(&mut random).stratified(self.folds);
        let folds = data.shuffled_folds(self.folds, &mut random);
        let held_out = context.map(self.folds, |fold| {
            let InnerFold { train, test } = folds.get(fold);
            members::predict_each(&self.train_members(&train, context)?, test.rows(), context)
        })?;
        let level_one = View::new(as_attributes(&held_out), Arc::new(data.class().gather(data.ids())), data.weights());
        Ok(Arc::new(Stack {
            combiner: self.combiner.train(&level_one, context)?,
            members: self.train_members(&data, context)?,
        }))
    }

    fn with_seed(&self, seed: i64) -> Option<Arc<dyn Learner>> {
        Some(Arc::new(Self { seed, ..self.clone() }))
    }

    fn ignores_attributes(&self, data: &Rows) -> bool {
        let level_one = as_attributes(&[vec![Predictions::zeros(0, 1)]]);
        self.combiner.ignores_attributes(&level_one)
            || self.members.iter().all(|member| member.ignores_attributes(data))
    }
}

/// A table with a column for each member and class. `parts` are consecutive rows, each with all members' answers.
fn as_attributes(parts: &[Vec<Predictions>]) -> Rows {
    let rows = parts.iter().map(|part| part[0].len()).sum();
    let column = |member: usize, class: usize| {
        let mut numbers = Vec::with_capacity(rows);
        parts.iter().for_each(|part| numbers.extend(part[member].rows().map(|answer| answer[class])));
        Arc::new(Column::numeric(format!("member {}, output {}", member + 1, class + 1), numbers))
    };
    let outputs = parts[0]
        .iter()
        .enumerate()
        .flat_map(|(member, answers)| (0..answers.width()).map(move |class| (member, class)));
    let columns = outputs.map(|(member, class)| column(member, class)).collect();
    Rows::all(Arc::new(Table::new(columns, rows)))
}

struct Stack {
    combiner: Arc<dyn Model>,
    members: Vec<Arc<dyn Model>>,
}

impl Model for Stack {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        self.combiner.predict(&as_attributes(&[members::predict_each(&self.members, rows, context)?]), context)
    }

    fn describe(&self) -> Option<String> {
        let combiner = members::describe([("Combiner".to_owned(), &self.combiner)].into_iter())?;
        Some(combiner + "\n" + &members::describe_numbered(&self.members).unwrap_or_default())
    }
}
