//! The metrics that depend on predicted classes alone.

use super::Metric;

/// Why a metric's formula gives no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// It predicted one class only, say.
    Classifier,
    /// The test rows lack a class, say.
    Split,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// NaN if there is none.
    pub value: f64,
    pub undefined: Option<Undefined>,
}

impl Score {
    pub const NO_SKILL: Self = Self { value: 0.0, undefined: Some(Undefined::Classifier) };
    pub const UNMEASURABLE: Self = Self { value: f64::NAN, undefined: Some(Undefined::Split) };

    pub fn of(value: f64) -> Self {
        Self { value, undefined: None }
    }

    pub(super) fn ratio(top: f64, bottom: f64) -> Self {
        if bottom > 0.0 { Self::of(top / bottom) } else { Self::NO_SKILL }
    }

    pub(super) fn mean(scores: impl Iterator<Item = Self>) -> Self {
        let (mut total, mut count, mut undefined) = (0.0, 0.0, None);
        for score in scores {
            (total, count, undefined) = (total + score.value, count + 1.0, undefined.or(score.undefined));
        }
        Self { value: total / count, undefined }
    }
}

/// One class against the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub hits: f64,
    pub misses: f64,
    pub false_alarms: f64,
    pub rejections: f64,
}

impl Counts {
    /// None for a metric that these four counts do not fix.
    pub fn score(self, metric: Metric) -> Option<Score> {
        let Self { hits, misses, false_alarms, rejections } = self;
        let (positives, negatives, alarms) = (hits + misses, rejections + false_alarms, hits + false_alarms);
        Some(match metric {
            Metric::Recall => Score::ratio(hits, positives),
            Metric::Specificity => Score::ratio(rejections, negatives),
            Metric::Precision => Score::ratio(hits, alarms),
            Metric::F1 if alarms == 0.0 => Score::NO_SKILL,
            Metric::F1 => Score::ratio(2.0 * hits, positives + alarms),
            Metric::Mcc => Score::ratio(
                hits * rejections - false_alarms * misses,
                (alarms * positives * negatives * (rejections + misses)).sqrt(),
            ),
            _ => return None,
        })
    }
}

/// The weights that one class takes in a confusion matrix.
#[derive(Clone, Copy, Default)]
struct Margin {
    right: f64,
    missed: f64,
    wrongly_chosen: f64,
    unclassified: f64,
}

impl Margin {
    fn actual(&self) -> f64 {
        self.right + self.missed
    }

    fn predicted(&self) -> f64 {
        self.right + self.wrongly_chosen
    }

    fn occurs(&self) -> bool {
        self.actual() + self.unclassified > 0.0
    }
}

/// A confusion matrix by its diagonal and margins. As in Weka, an unclassified row is wrong for accuracy and
/// stands outside the matrix.
#[derive(Clone)]
pub struct Confusion {
    classes: Vec<Margin>,
}

impl Confusion {
    pub fn new(classes: usize) -> Self {
        Self { classes: vec![Margin::default(); classes] }
    }

    #[inline]
    pub fn add(&mut self, actual: usize, predicted: Option<usize>, weight: f64) {
        match predicted {
            None => self.classes[actual].unclassified += weight,
            Some(predicted) if predicted == actual => self.classes[actual].right += weight,
            Some(predicted) => {
                self.classes[actual].missed += weight;
                self.classes[predicted].wrongly_chosen += weight;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.classes.iter_mut().zip(&other.classes) {
            own.right += other.right;
            own.missed += other.missed;
            own.wrongly_chosen += other.wrongly_chosen;
            own.unclassified += other.unclassified;
        }
    }

    fn total(&self, of: impl Fn(&Margin) -> f64) -> f64 {
        self.classes.iter().fold(0.0, |total, class| total + of(class))
    }

    pub fn counts(&self, class: usize) -> Counts {
        self.against_rest(&self.classes[class], self.total(Margin::actual))
    }

    fn against_rest(&self, class: &Margin, classified: f64) -> Counts {
        // Subtracting fractional weights can leave a speck where there should be 0.
        let rest = classified - class.actual() - class.wrongly_chosen;
        let rejections = if rest > classified * 1e-13 { rest } else { 0.0 };
        Counts { hits: class.right, misses: class.missed, false_alarms: class.wrongly_chosen, rejections }
    }

    pub fn predicts_one_class(&self) -> bool {
        self.classes.iter().filter(|class| class.predicted() > 0.0).count() < 2
    }

    /// The classes that have rows.
    pub fn occurring(&self) -> impl Iterator<Item = usize> {
        (0..self.classes.len()).filter(|&class| self.classes[class].occurs())
    }

    /// Whether the rows lack a class that the metric needs.
    pub fn is_unmeasurable(&self, metric: Metric, positive: Option<usize>) -> bool {
        let lacks_positive = positive.is_some_and(|class| !self.classes[class].occurs());
        let lacks_negative = self.occurring().all(|class| Some(class) == positive);
        let is_one_class = self.occurring().count() < 2;
        match metric {
            Metric::Recall | Metric::F1 | Metric::PrAuc => lacks_positive,
            Metric::Precision => lacks_positive && positive.is_some_and(|class| self.classes[class].predicted() == 0.0),
            Metric::Specificity => lacks_negative || (positive.is_none() && is_one_class),
            Metric::Mcc | Metric::RocAuc => lacks_positive || is_one_class,
            Metric::BalancedAccuracy => is_one_class,
            Metric::Kappa => is_one_class && self.total(|class| class.missed + class.unclassified) == 0.0,
            _ => false,
        }
    }

    /// None for a metric that needs probabilities.
    pub fn score(&self, metric: Metric, positive: Option<usize>) -> Option<Score> {
        let (right, classified) = (self.total(|class| class.right), self.total(Margin::actual));
        let chance = || self.total(|class| class.actual() * class.predicted());
        let spread = |of: fn(&Margin) -> f64| self.total(|class| of(class) * (classified - of(class)));
        let per_class = |class: &Margin| self.against_rest(class, classified).score(metric);
        Some(match (metric, positive) {
            (Metric::Accuracy, _) => Score::of(right / (classified + self.total(|class| class.unclassified))),
            (Metric::BalancedAccuracy, _) => {
                Score::mean(self.classes.iter().filter(|c| c.occurs()).map(|c| Score::ratio(c.right, c.actual())))
            }
            (Metric::Kappa, _) => Score::ratio(right * classified - chance(), classified * classified - chance()),
            (Metric::Mcc, None) if self.predicts_one_class() => Score::NO_SKILL,
            (Metric::Mcc, None) => {
                Score::ratio(right * classified - chance(), (spread(Margin::actual) * spread(Margin::predicted)).sqrt())
            }
            (_, Some(class)) => per_class(&self.classes[class])?,
            (_, None) => {
                per_class(&Margin::default())?;
                // As in scikit-learn, a class is present if it occurs or is predicted.
                Score::mean(self.classes.iter().filter(|c| c.occurs() || c.predicted() > 0.0).filter_map(per_class))
            }
        })
    }
}
