//! SMO: support vector machines, one for each pair of classes.
//!
//! Platt, "Fast training of support vector machines using sequential minimal optimization", 1998.

mod examples;
mod free_rows;
mod gram;
mod output;
mod row_set;
mod solver;

use super::coupling::{Contest, couple, pairs};
use super::kernel::Kernel;
use super::linear::attribute_names;
use super::matrix::{BLOCK, Panel};
use crate::data::{Column, Rows, Table, View};
use crate::filters::{Filtered, Fit, Transform, nominal_to_binary, positions_by_class, replace_missing, scale};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result, Scheme};
use crate::numeric::{Random, normalize};
use crate::options::{Between, Entry};
use examples::{Examples, LongRows};
use output::{Basis, Output};
use solver::Settings;
use std::sync::Arc;

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.functions.SMO",
    summary: "Support vector machines by sequential minimal optimisation.",
    revision: 1,
    configure: |options| {
        let scalings: [(&str, Fit); 3] =
            [("0", scale::normalize), ("1", scale::standardize), ("2", |_| Transform::default())];
        let settings = Settings {
            cost: options.number("-C", 1.0, Between(0.0, None), "cost of a margin violation"),
            tolerance: options.number("-L", 0.001, Between(0.0, None), "tolerance of the optimality conditions"),
            epsilon: options.number("-P", 1e-12, Between(0.0, None), "smallest relative step"),
            kernel: *options.nested::<Kernel>("-K", "PolyKernel", "kernel"),
        };
        let scaling = options.choice("-N", &scalings, "0 normalises the attributes, 1 standardises, 2 does neither");
        options.number("-V", -1, -1..=-1, "folds for calibration; only -1, the training rows, is supported");
        let seed = options.seed("-W", 1);
        let calibrates = options.switch("-M", "turns each machine's output into probabilities");
        let calibrator = options.nested("-calibrator", "Logistic", "the scheme that does so");
        Arc::new(Smo { settings, scaling, seed, calibrator: calibrates.then_some(calibrator) })
    },
};

struct Smo {
    settings: Settings,
    scaling: Fit,
    seed: i64,
    calibrator: Option<Scheme>,
}

impl Learner for Smo {
    fn capabilities(&self) -> Capabilities {
        Capabilities { date_attributes: false, ..Capabilities::CLASSIFIER }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        nominal_to_binary::check_size(data)?;
        let data = data.labelled();
        let mut weighty = data.positions();
        weighty.retain(|&position| data.weights()[position as usize] > 0.0);
        let filters = [replace_missing::fit, nominal_to_binary::unsupervised, self.scaling];
        let Filtered { data, transform } = Filtered::through(&data.select(&weighty), &filters);

        let (groups, mut random) = (positions_by_class(&data), Random::new(self.seed));
        let draw = |classes: [usize; 2]| {
            let mut positions = [&groups[classes[0]][..], &groups[classes[1]]].concat();
            random.shuffle(&mut positions);
            (!positions.is_empty()).then_some((classes, positions))
        };
        let contests: Vec<_> = pairs(data.class_count()).filter_map(draw).collect();
        let (long, is_linear) = (LongRows::of(&data, context)?, self.settings.kernel == Kernel::LINEAR);
        let vectors = if is_linear && long.is_some() { Vec::new() } else { Panel::of(data.rows()).rows() };
        let mut basis = Basis { kernel: self.settings.kernel, vectors };
        let machines = context.map(contests.len(), |at| {
            let positions = &contests[at].1;
            let examples = match &long {
                Some(all) => Examples::Long { all, positions },
                None => Examples::listed(&basis.vectors, positions, data.columns().len()),
            };
            self.machine(&contests[at], &data, &examples, &basis, context)
        })?;
        if is_linear {
            basis.vectors = Vec::new();
        }
        let model = Machines { machines, basis, names: attribute_names(data.columns()), class: data.class().clone() };
        Ok(transform.before(Arc::new(model)))
    }
}

impl Smo {
    /// `contest` has two classes, and the positions of their rows.
    fn machine(
        &self,
        contest: &([usize; 2], Vec<u32>),
        data: &View,
        examples: &Examples,
        basis: &Basis,
        context: &Context,
    ) -> Result<Machine> {
        let (classes, positions) = (contest.0, &contest.1);
        let data = data.select(positions);
        let is_second: Vec<bool> = data.classes().map(|class| class == classes[1]).collect();
        let mut output = solver::solve(self.settings, &data, examples, &is_second, context)?;
        output.renumber(positions);
        let calibrate = |calibrator: &Scheme| {
            let codes = is_second.iter().map(|&is_second| u32::from(is_second)).collect();
            let class = Column::nominal("class", classes.map(|class| data.class().labels()[class].clone()), codes);
            let outputs = basis.values(&[&output], &Panel::of(data.rows()), context)?.concat();
            calibrator.train(&View::new(as_rows(outputs), Arc::new(class), data.weights()), context)
        };
        let calibration = self.calibrator.as_ref().map(calibrate).transpose()?;
        Ok(Machine { classes, weight: data.total_weight(), output, calibration })
    }
}

fn as_rows(outputs: Vec<f64>) -> Rows {
    let count = outputs.len();
    Rows::all(Arc::new(Table::new(vec![Arc::new(Column::numeric("output", outputs))], count)))
}

struct Machine {
    classes: [usize; 2],
    weight: f64,
    output: Output,
    calibration: Option<Arc<dyn Model>>,
}

impl Machine {
    /// For each row, the probabilities of the two classes: 0 and 1 unless calibrated.
    fn predict(&self, outputs: &[f64], context: &Context) -> Result<Predictions> {
        let vote = |&output: &f64| [1.0 - f64::from(output > 0.0), f64::from(output > 0.0)];
        match &self.calibration {
            Some(calibration) => calibration.predict(&as_rows(outputs.to_vec()), context),
            None => Ok(Predictions::new(2, outputs.iter().flat_map(vote).collect())),
        }
    }
}

/// Many classes have very many pairs, so rows are answered in batches of about this many outputs.
const MOST_OUTPUTS: usize = 1 << 20;

struct Machines {
    machines: Vec<Machine>,
    basis: Basis,
    names: Vec<String>,
    class: Arc<Column>,
}

impl Machines {
    fn vote(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let outputs: Vec<&Output> = self.machines.iter().map(|machine| &machine.output).collect();
        let outputs = self.basis.values(&outputs, &Panel::of(rows), context)?;
        let answers = context.map(self.machines.len(), |at| self.machines[at].predict(&outputs[at], context))?;
        let mut predictions = Predictions::zeros(rows.len(), self.class.labels().len());
        let couples = predictions.width() > 2 && self.machines.iter().any(|machine| machine.calibration.is_some());
        for (position, probabilities) in predictions.rows_mut().enumerate() {
            let answers = self.machines.iter().zip(answers.iter().map(|answers| answers.row(position)));
            if couples {
                let contest = |(machine, answer): (&Machine, &[f64])| Contest {
                    classes: machine.classes,
                    weight: machine.weight,
                    probability_of_first: answer[0],
                };
                couple(&answers.map(contest).collect::<Vec<_>>(), probabilities);
            } else {
                for (machine, answer) in answers {
                    machine.classes.iter().zip(answer).for_each(|(&class, share)| probabilities[class] += share);
                }
                normalize(probabilities);
            }
        }
        Ok(predictions)
    }
}

impl Model for Machines {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let (mut values, count) =
            (Vec::new(), (MOST_OUTPUTS / self.machines.len().max(1)).max(1).next_multiple_of(BLOCK));
        for ids in rows.ids().chunks(count) {
            values.extend_from_slice(self.vote(&Rows::new(rows.table().clone(), ids.to_vec()), context)?.values());
        }
        Ok(Predictions::new(self.class.labels().len(), values))
    }

    fn describe(&self) -> Option<String> {
        let describe = |machine: &Machine| {
            let [first, second] = machine.classes.map(|class| &self.class.labels()[class]);
            match &machine.output {
                Output::Linear(linear) => linear.equation(&format!("score of {second} against {first}"), &self.names),
                Output::Expansion { support, .. } => {
                    format!("{second} against {first}: {} support vectors\n", support.len())
                }
            }
        };
        Some(self.machines.iter().map(describe).collect::<Vec<_>>().join("\n"))
    }
}
