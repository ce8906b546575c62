//! IBk: k nearest neighbours (Aha, Kibler and Albert 1991, *Instance-based learning algorithms*).

mod boxes;
mod distance;
mod estimates;
mod index;
mod listing;
mod nearest;
mod neighbours;
mod probe;
mod ranges;
mod rough;
mod scan;
mod search;
mod sieve;
mod sifting;
mod space;
mod sparse;
mod stretch;
mod sweep;
mod tiles;

pub use distance::{DISTANCES, SEARCH};

use crate::data::{Rows, View};
use crate::learner::{Capabilities, Context, Learner, Model, Predictions, Result};
use crate::learners::rules::zero_r::Prior;
use crate::numeric::first_max;
use crate::options::{Entry, Options};
use distance::{Distance, Search};
use nearest::Neighbour;
use neighbours::{Finder, Request};
use ranges::Ranges;
use scan::Scanner;
use sparse::SparseFinder;
use std::sync::{Arc, Mutex, PoisonError};

pub static ENTRY: Entry<dyn Learner> = Entry {
    class: "weka.classifiers.lazy.IBk",
    summary: "A vote of the nearest training rows.",
    revision: 1,
    configure: |options| Arc::new(IBk::new(options)),
};

#[derive(Clone, Copy, PartialEq)]
enum Weighting {
    Equal,
    Inverse,
    Similarity,
}

#[derive(Clone)]
struct IBk {
    k: usize,
    window: usize,
    choose_k: bool,
    squared_error: bool,
    weighting: Weighting,
    distance: Arc<Distance>,
}

impl IBk {
    fn new(options: &mut Options) -> Self {
        let k = options.number("-K", 1, 1.., "neighbours; with -X, the most to try");
        let window = options.number("-W", 0, 0.., "keep only this many of the last training rows; 0 keeps all");
        let choose_k = options.switch("-X", "choose the number of neighbours by leave-one-out");
        let squared_error = options.switch("-E", "with -X and a numeric class, use squared and not absolute error");
        let inverse = options.switch("-I", "weigh neighbours by 1 / distance");
        let weighting = match options.switch("-F", "weigh neighbours by 1 - distance") {
            _ if inverse => Weighting::Inverse,
            true => Weighting::Similarity,
            false => Weighting::Equal,
        };
        let distance = options.nested::<Search>("-A", "LinearNNSearch", "the neighbour search").distance.clone();
        Self { k, window, choose_k, squared_error, weighting, distance }
    }
}

impl Learner for IBk {
    fn capabilities(&self) -> Capabilities {
        Capabilities { fewest_rows: 0, ..Capabilities::EITHER_CLASS }
    }

    fn fit(&self, data: &View, context: &Context) -> Result<Arc<dyn Model>> {
        let mut data = data.labelled();
        if data.is_empty() {
            return Ok(Arc::new(Prior::of(&data)));
        }
        if (1..data.len()).contains(&self.window) {
            data = data.select(&data.positions()[data.len() - self.window..]);
        }
        let attributes = self.distance.attributes(data.rows().table())?;
        let mut model = Memory { options: self.clone(), data, attributes, ranges: Mutex::default() };
        if self.choose_k {
            model.options.k = model.best_k(context)?;
        }
        Ok(Arc::new(model))
    }
}

struct Memory {
    options: IBk,
    data: View,
    attributes: Vec<usize>,
    /// In Weka each query widens the ranges that scale distances, for itself and all later ones. They are found on first
    /// use, so that a scan reads each column once.
    ranges: Mutex<Ranges>,
}

impl Memory {
    fn answer_each(&self, queries: &Rows, request: &Request, context: &Context) -> Result<Predictions> {
        let (distance, training) = (&self.options.distance, self.data.rows());
        let ranges_so_far = || self.ranges.lock().unwrap_or_else(PoisonError::into_inner);
        let all_ranges = || {
            let mut ranges = ranges_so_far();
            ranges.complete(training, &self.attributes);
            ranges
        };
        if SparseFinder::suits(distance, &self.attributes, training) {
            let finder = SparseFinder::new(distance, &self.attributes, training, queries, &mut all_ranges());
            return finder.answer_each(request, context);
        }
        if Scanner::suits(distance, &self.attributes, training, queries)
            && (!Finder::shares_index(&self.attributes, training, queries) || Scanner::take_turn(training.table()))
        {
            let scanner = Scanner::new(distance, &self.attributes, training);
            return scanner.answer_each(queries, &mut ranges_so_far(), request, context);
        }
        let finder = Finder::new(distance, &self.attributes, training, queries, &mut all_ranges());
        finder.answer_each(request, context)
    }

    fn reads_distances(&self) -> bool {
        self.options.weighting != Weighting::Equal
    }

    fn target(&self, position: usize) -> f64 {
        self.data.class().value(self.data.ids()[position])
    }

    /// The root mean square of the differences, which votes are weighed by.
    fn spread(&self, neighbour: &Neighbour) -> f64 {
        let distance = self.options.distance.root(neighbour.distance);
        (distance * distance / self.data.columns().len().max(1) as f64).sqrt()
    }

    fn vote(&self, neighbours: &[Neighbour], answer: &mut [f64]) {
        let (rows, classes) = (self.data.len() as f64, self.data.class_count());
        answer.fill(if classes > 0 { 1.0 / rows } else { 0.0 });
        let (mut total, mut run) = (classes as f64 / rows, (0, answer[0]));
        let (ids, weights, numbers) = (self.data.ids(), self.data.weights(), self.data.class().numbers());
        let labels: &[u32] = if classes > 0 { &self.data.class().codes().of_row } else { &[] };
        for neighbour in neighbours {
            let closeness = match self.options.weighting {
                Weighting::Equal => 1.0,
                Weighting::Inverse => 1.0 / (self.spread(neighbour) + 0.001),
                Weighting::Similarity => 1.0 - self.spread(neighbour),
            };
            let (vote, row) = (closeness * weights[neighbour.item as usize], ids[neighbour.item as usize] as usize);
            let (class, term) = if classes > 0 { (labels[row] as usize, vote) } else { (0, numbers[row] * vote) };
            // Neighbours mostly share a class, whose sum can then stay in a register.
            if class != run.0 {
                answer[run.0] = run.1;
                run = (class, answer[class]);
            }
            (run.1, total) = (run.1 + term, total + vote);
        }
        answer[run.0] = run.1;
        if total > 0.0 {
            answer.iter_mut().for_each(|sum| *sum /= total);
        }
    }

    /// The smallest k with the least leave-one-out loss.
    fn best_k(&self, context: &Context) -> Result<usize> {
        let most = self.options.k.min(self.data.len());
        let answer = &|position: usize, neighbours: &mut [Neighbour], losses: &mut [f64]| {
            let (target, mut answer) = (self.target(position), vec![0.0; self.data.prediction_width()]);
            in_training_order(neighbours);
            for (k, loss) in (1..).zip(losses) {
                let boundary = neighbours.get(k - 1).map(|last| self.spread(last));
                let ties = neighbours.iter().skip(k).take_while(|next| Some(self.spread(next)) == boundary).count();
                self.vote(&neighbours[..neighbours.len().min(k + ties)], &mut answer);
                *loss = match answer[..] {
                    [number] if self.options.squared_error => (number - target) * (number - target),
                    [number] => (number - target).abs(),
                    _ => f64::from(u8::from(first_max(&answer) != target as usize)),
                };
            }
        };
        let request =
            Request { k: most, leave_out: true, reads_distances: self.reads_distances(), width: most, answer };
        let losses = self.answer_each(self.data.rows(), &request, context)?;
        let merits: Vec<f64> = (0..most).map(|k| losses.rows().fold(0.0, |merit, losses| merit - losses[k])).collect();
        Ok(first_max(&merits) + 1)
    }
}

/// Orders neighbours at equal distances, which the search finds in any order.
fn in_training_order(neighbours: &mut [Neighbour]) {
    neighbours.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.item.cmp(&b.item)));
}

impl Model for Memory {
    fn predict(&self, rows: &Rows, context: &Context) -> Result<Predictions> {
        // Only unequal terms make the order of tied neighbours matter.
        let order_matters = self.data.class().is_numeric() || !self.data.has_uniform_weights();
        let answer = &|_: usize, neighbours: &mut [Neighbour], answer: &mut [f64]| {
            if order_matters {
                in_training_order(neighbours);
            }
            self.vote(neighbours, answer);
        };
        let (k, width, reads_distances) = (self.options.k, self.data.prediction_width(), self.reads_distances());
        self.answer_each(rows, &Request { k, leave_out: false, reads_distances, width, answer }, context)
    }

    fn describe(&self) -> Option<String> {
        Some(format!("The {} nearest of {} training rows\n", self.options.k, self.data.len()))
    }
}
