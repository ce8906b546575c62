//! ROC and precision-recall curves, and the areas under them.

/// One row's probability of a class, and its weight: negative if the row is of another class.
pub type Ranked = (f64, f64);

/// The weights of positive and negative rows at or above each distinct probability, from the highest down.
pub struct Sweep(Vec<[f64; 2]>);

impl Sweep {
    pub fn new(mut rows: Vec<Ranked>) -> Self {
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut reached = [0.0; 2];
        let step = |tied: &[Ranked]| {
            tied.iter().for_each(|&(_, weight)| reached[usize::from(weight < 0.0)] += weight.abs());
            reached
        };
        Self([[0.0; 2]].into_iter().chain(rows.chunk_by(|a, b| a.0 == b.0).map(step)).collect())
    }

    fn totals(&self) -> [f64; 2] {
        self.0[self.0.len() - 1]
    }

    /// The share of positive-negative pairs in the right order, ties counting half.
    pub fn roc_area(&self) -> f64 {
        let pairs = self.0.windows(2).map(|step| (step[1][1] - step[0][1]) * f64::midpoint(step[0][0], step[1][0]));
        pairs.sum::<f64>() / (self.totals()[0] * self.totals()[1])
    }

    /// Average precision, with no interpolation.
    pub fn pr_area(&self) -> f64 {
        self.0.windows(2).map(|step| (step[1][0] - step[0][0]) * precision(step[1])).sum::<f64>() / self.totals()[0]
    }

    /// None unless there are rows of both kinds.
    pub fn curves(&self) -> Option<Curves> {
        let [positives, negatives] = self.totals();
        let steps = self.0.windows(2).flat_map(|step| step.iter().map(|at| [at[0] / positives, precision(step[1])]));
        (positives > 0.0 && negatives > 0.0).then(|| Curves {
            roc: thinned(self.0.iter().map(|at| [at[1] / negatives, at[0] / positives])),
            precision_recall: thinned(steps),
        })
    }
}

fn precision([hits, false_alarms]: [f64; 2]) -> f64 {
    hits / (hits + false_alarms)
}

/// Enough points to draw each curve.
#[derive(Clone, Debug)]
pub struct Curves {
    pub roc: Vec<[f32; 2]>,
    pub precision_recall: Vec<[f32; 2]>,
}

/// Keeps a point once it is a visible way from the last one kept, and always the corner before a jump.
fn thinned(points: impl Iterator<Item = [f64; 2]>) -> Vec<[f32; 2]> {
    let is_apart = |a: &[f32; 2], b: &[f32; 2]| (a[0] - b[0]).abs() + (a[1] - b[1]).abs() > 0.012;
    let mut points = points.map(|point| point.map(|coordinate| coordinate as f32)).peekable();
    let mut kept = Vec::new();
    while let Some(point) = points.next() {
        if [kept.last(), points.peek()].iter().any(|other| other.is_none_or(|other| is_apart(other, &point))) {
            kept.push(point);
        }
    }
    kept.dedup();
    kept
}
