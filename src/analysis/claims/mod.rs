//! Holding a paper's printed figures against ours.

mod feasible;
mod file;

pub use feasible::impossible_claims;
pub use file::parse_claims;

use super::{Adjust, Analysis, Cell, Contest, Study};
use crate::evaluation::Metric;
use crate::numeric::exp;
use crate::stats;

/// Other seeds give a figure outside the plausible range with about this probability.
const SURPRISE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Quantity {
    Figure(Metric),
    Deviation(Metric),
    Wins,
    Losses,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub dataset: usize,
    pub classifier: usize,
    quantity: Quantity,
    /// As the paper has it.
    pub printed: String,
    pub value: f64,
    /// The decimals of `value` that were printed.
    pub decimals: usize,
}

impl Claim {
    pub fn metric(&self) -> Option<Metric> {
        match self.quantity {
            Quantity::Figure(metric) | Quantity::Deviation(metric) => Some(metric),
            Quantity::Wins | Quantity::Losses => None,
        }
    }

    pub fn quantity_name(&self) -> String {
        match self.quantity {
            Quantity::Figure(metric) => metric.name().to_owned(),
            Quantity::Deviation(metric) => format!("{}_sd", metric.name()),
            Quantity::Wins => "wins".to_owned(),
            Quantity::Losses => "losses".to_owned(),
        }
    }

    /// A number written as the claim is, with `extra` more decimals.
    pub fn like_printed(&self, value: f64, extra: usize) -> String {
        match self.printed.strip_suffix('%') {
            _ if self.metric().is_none() => format!("{value}"),
            Some(_) => format!("{:.*}%", self.decimals - 2 + extra, value * 100.0),
            None => format!("{value:.*}", self.decimals + extra),
        }
    }

    /// Whether some number from `low` to `high` rounds to the printed digits. An exact half may go either way.
    fn is_met_within(&self, low: f64, high: f64) -> bool {
        let slack = (0..self.decimals).fold(0.5, |half, _| half / 10.0) + 1e-13 * self.value.abs().max(1.0);
        low - slack <= self.value && self.value <= high + slack
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimVerdict {
    Matches,
    Plausible,
    Differs,
    Impossible,
    /// We have no figure to hold it against.
    Unchecked,
}

impl ClaimVerdict {
    pub const ALL: [Self; 5] = [Self::Matches, Self::Plausible, Self::Differs, Self::Impossible, Self::Unchecked];

    pub fn name(self) -> &'static str {
        ["matches", "plausible", "differs", "impossible", "unchecked"][self as usize]
    }
}

pub struct CheckedClaim<'a> {
    pub claim: &'a Claim,
    /// NaN if there is none.
    pub computed: f64,
    pub verdict: ClaimVerdict,
    pub reason: String,
}

pub(super) fn check<'a>(analysis: &Analysis<'a>) -> Vec<CheckedClaim<'a>> {
    let study = analysis.study;
    let tests_each_row_once = |&dataset: &usize| {
        let is_one_pass = |cell: &Cell| {
            let tested: usize = cell.folds.iter().map(|fold| fold.test_count as usize).sum();
            cell.runs().count() == 1 && study.datasets[dataset].shape.is_some_and(|(rows, _)| rows == tested)
        };
        study.cells_of(dataset).iter().any(is_one_pass)
    };
    let datasets = (0..study.datasets.len()).filter(tests_each_row_once);
    let impossible: Vec<_> =
        datasets.flat_map(|at| impossible_claims(&study.settings, at, &study.datasets[at])).collect();
    let judge = |(at, claim): (usize, &'a Claim)| {
        let ours = estimate(analysis, claim);
        let (verdict, reason) = match (impossible.iter().find(|(claims, _)| claims.contains(&at)), &ours) {
            (Some((_, reason)), _) => (ClaimVerdict::Impossible, reason.clone()),
            (None, None) => (ClaimVerdict::Unchecked, "this experiment gives no such figure".to_owned()),
            (None, Some(ours)) => ours.judge(claim),
        };
        CheckedClaim { claim, computed: ours.map_or(f64::NAN, |ours| ours.value), verdict, reason }
    };
    study.settings.claims.iter().enumerate().map(judge).collect()
}

/// Our figure, and the range that other seeds would give.
struct Estimate {
    value: f64,
    low: f64,
    high: f64,
}

impl Estimate {
    fn judge(&self, claim: &Claim) -> (ClaimVerdict, String) {
        let [low, high] = [self.low, self.high].map(|end| claim.like_printed(end, 0));
        let range = if low == high {
            format!("ours is {low}, with no spread")
        } else {
            format!("other seeds give {low} to {high}")
        };
        if claim.is_met_within(self.value, self.value) {
            (ClaimVerdict::Matches, "ours rounds to the printed digits".to_owned())
        } else if claim.is_met_within(self.low, self.high) {
            (ClaimVerdict::Plausible, range)
        } else {
            (ClaimVerdict::Differs, range)
        }
    }
}

fn estimate(analysis: &Analysis, claim: &Claim) -> Option<Estimate> {
    let (study, group) = (analysis.study, analysis.group_of(claim.dataset));
    let contest = group.findings(claim.metric().unwrap_or(group.lead().metric))?.contest(claim.dataset)?;
    let cell = &study.cells_of(claim.dataset)[claim.classifier];
    let (figure, series) = (contest.figures[claim.classifier]?, cell.series(contest.metric)?);
    match claim.quantity {
        Quantity::Figure(metric) => {
            let is_pooled = contest.is_pooled_only || study.settings.is_pooled(metric);
            let by_run = if is_pooled && series.pooled.len() > 1 {
                series.pooled.clone()
            } else {
                samples(cell, &series.values)
            };
            let margin = seed_margin(&by_run);
            let (floor, ceiling) = if metric.direction() > 0.0 { (-1.0, 1.0) } else { (0.0, f64::INFINITY) };
            Some(Estimate { value: figure, low: (figure - margin).max(floor), high: (figure + margin).min(ceiling) })
        }
        Quantity::Deviation(_) => {
            let (value, df) = (stats::variance(&series.values).sqrt(), series.values.len() as f64 - 1.0);
            // The logarithm of the ratio of two deviations has a standard error of about 1 / sqrt(df).
            let factor = (!value.is_nan()).then(|| exp(stats::t_quantile(SURPRISE, df) / df.sqrt()))?;
            Some(Estimate { value, low: value / factor, high: value * factor })
        }
        Quantity::Wins => count_of_leads(study, contest, claim.classifier, 1.0),
        Quantity::Losses => count_of_leads(study, contest, claim.classifier, -1.0),
    }
}

/// Each run's mean. A single run shows nothing of other seeds, so its folds stand in for them.
fn samples(cell: &Cell, values: &[f64]) -> Vec<f64> {
    let means: Vec<f64> = cell.runs().map(|run| stats::mean(&values[run])).collect();
    if means.len() > 1 { means } else { values.iter().copied().filter(|value| !value.is_nan()).collect() }
}

/// How far the mean of as many fresh samples can fall from the mean of these.
fn seed_margin(samples: &[f64]) -> f64 {
    let (count, variance) = (samples.len() as f64, stats::variance(samples));
    if variance > 0.0 { stats::t_quantile(SURPRISE, count - 1.0) * (2.0 * variance / count).sqrt() } else { 0.0 }
}

/// Wins (`sign` 1) or losses (-1), and their range when each difference moves as far as other seeds could move it.
fn count_of_leads(study: &Study, contest: &Contest, classifier: usize, sign: f64) -> Option<Estimate> {
    let (cells, tally) = (study.cells_of(contest.dataset), contest.tallies[classifier]);
    let value = if sign > 0.0 { tally.wins } else { tally.losses } as f64;
    let (mut sure, mut possible) = (0.0_f64, 0.0_f64);
    for against in 0..cells.len() {
        let Some(pair) = contest.compare(classifier, against) else { continue };
        let Some(test) = pair.t_test else { return Some(Estimate { value, low: value, high: value }) };
        let [own, other] = [classifier, against].map(|at| cells[at].series(contest.metric));
        let differences: Vec<f64> = own?.values.iter().zip(&other?.values).map(|(a, b)| a - b).collect();
        let margin = seed_margin(&samples(&cells[classifier], &differences));
        let inflation = if study.settings.adjust == Adjust::Holm && pair.p > 0.0 { pair.p_holm / pair.p } else { 1.0 };
        let needed = stats::t_quantile(study.settings.alpha / inflation, test.df()) * test.standard_error();
        let lead = sign * contest.metric.direction() * test.mean;
        sure += f64::from(lead - margin > needed);
        possible += f64::from(lead + margin > needed);
    }
    (tally.comparisons > 0).then_some(Estimate { value, low: sure.min(value), high: possible.max(value) })
}
