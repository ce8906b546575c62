//! SMO: support vector machines, one for each pair of classes.
//!
//! Platt, "Fast training of support vector machines using sequential minimal optimization", 1998.

mod free_rows;
mod gram;
mod row_set;
mod solver;

use super::coupling::{Contest, couple, pairs};
use super::kernel::Kernel;
use super::linear::{Linear, attribute_names};
use super::matrix::{BLOCK, Lanes, Panel, Sparse, dots, squares};
use crate::data::{Column, Rows, Table, View};
use crate::filters::{Filtered, Fit, Transform, nominal_to_binary, positions_by_class, replace_missing, scale};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result, Scheme};
use crate::numeric::lanes::add_scaled;
use crate::numeric::simd::with_simd;
use crate::numeric::{Random, normalize};
use crate::options::{Between, Entry};
use fearless_simd::Simd;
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
        let vectors = Panel::of(data.rows()).rows();
        let machines = context.map(contests.len(), |at| {
            let (classes, positions) = &contests[at];
            let vectors: Vec<&Sparse> = positions.iter().map(|&position| &vectors[position as usize]).collect();
            self.machine(*classes, &data.select(positions), &vectors, context)
        })?;
        let model = Machines { machines, names: attribute_names(data.columns()), class: data.class().clone() };
        Ok(transform.before(Arc::new(model)))
    }
}

impl Smo {
    fn machine(&self, classes: [usize; 2], data: &View, vectors: &[&Sparse], context: &Context) -> Result<Machine> {
        let is_second: Vec<bool> = data.classes().map(|class| class == classes[1]).collect();
        let output = solver::solve(self.settings, data, vectors, &is_second, context)?;
        let calibrate = |calibrator: &Scheme| {
            let codes = is_second.iter().map(|&is_second| u32::from(is_second)).collect();
            let class = Column::nominal("class", classes.map(|class| data.class().labels()[class].clone()), codes);
            calibrator.train(
                &View::new(as_rows(output.values(&Panel::of(data.rows()), context)?), Arc::new(class), data.weights()),
                context,
            )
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

/// Positive for the second class of a pair.
enum Output {
    Linear(Linear),
    /// `support` has the support vectors, each with its signed multiplier.
    Expansion {
        kernel: Kernel,
        support: Vec<(f64, Sparse)>,
        threshold: f64,
    },
}

impl Output {
    fn values(&self, panel: &Panel, context: &Context) -> Result<Vec<f64>> {
        let blocks = context
            .map(panel.block_count(), |block| Ok(with_simd!(simd => self.of_block(simd, panel.block(block)))))?;
        Ok(blocks.as_flattened()[..panel.len()].to_vec())
    }

    #[inline(always)]
    fn of_block<S: Simd>(&self, simd: S, block: &[Lanes]) -> Lanes {
        match self {
            Self::Linear(linear) => dots(simd, block, linear.terms.iter().copied()).map(|sum| sum + linear.intercept),
            Self::Expansion { kernel, support, threshold } => {
                let (squares, mut sums) = (squares(block), [0.0; BLOCK]);
                for (multiplier, vector) in support {
                    let dots = dots(simd, block, vector.terms());
                    add_scaled(&mut sums, *multiplier, &kernel.apply(simd, dots, [&squares, &[vector.squares; BLOCK]]));
                }
                sums.map(|sum| sum - threshold)
            }
        }
    }
}

impl Machine {
    /// For each row, the probabilities of the two classes: 0 and 1 unless calibrated.
    fn predict(&self, panel: &Panel, context: &Context) -> Result<Predictions> {
        let outputs = self.output.values(panel, context)?;
        let vote = |&output: &f64| [1.0 - f64::from(output > 0.0), f64::from(output > 0.0)];
        match &self.calibration {
            Some(calibration) => calibration.predict(&as_rows(outputs), context),
            None => Ok(Predictions::new(2, outputs.iter().flat_map(vote).collect())),
        }
    }
}

struct Machines {
    machines: Vec<Machine>,
    names: Vec<String>,
    class: Arc<Column>,
}

impl Model for Machines {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        let panel = Panel::of(rows);
        let answers = context.map(self.machines.len(), |at| self.machines[at].predict(&panel, context))?;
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
