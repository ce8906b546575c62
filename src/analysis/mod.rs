//! From predictions to verdicts.
//!
//! A [`PairScorer`] reduces one classifier's folds on one data set to a [`Cell`]. A [`Contest`] compares the cells
//! of one data set by one metric, and [`Standings`] add contests up.

mod across;
mod cell;
mod claims;
mod contest;
mod fragility;
mod imported;
mod scorer;
mod settings;
mod standings;
mod study;

pub use across::Across;
pub use cell::{Cell, FoldRecord, Series, Status};
pub use claims::{CheckedClaim, Claim, ClaimVerdict, impossible_claims, parse_claims};
pub use contest::{Comparison, Contest, Verdict};
pub use fragility::{Change, Fragility, Variation};
pub use scorer::PairScorer;
pub use settings::{Adjust, Aggregate, Settings, Test};
pub use standings::{Standing, Standings, Tally};
pub use study::{ClassifierInfo, CurvePoint, DatasetInfo, Protocol, Study};

use crate::evaluation::Metric;
use contest::Rules;
use rayon::prelude::*;

/// Everything that one metric says.
pub struct Findings {
    pub metric: Metric,
    /// One for each data set that the metric suits.
    pub contests: Vec<Contest>,
    pub standings: Standings,
}

impl Findings {
    fn new(study: &Study, datasets: &[usize], rules: Rules) -> Self {
        let contests: Vec<Contest> = datasets.par_iter().map(|&dataset| Contest::new(study, dataset, rules)).collect();
        Self { metric: rules.metric, standings: Standings::new(study, rules.metric, &contests, None), contests }
    }

    pub fn contest(&self, dataset: usize) -> Option<&Contest> {
        self.contests.get(self.contests.binary_search_by_key(&dataset, |contest| contest.dataset).ok()?)
    }
}

/// The data sets of one kind, classification or regression, and the metric that ranks them.
pub struct Group {
    pub is_regression: bool,
    pub datasets: Vec<usize>,
    /// The chosen metrics that suit them. The first ranks.
    pub metrics: Vec<Metric>,
    /// For the chosen metrics, then for the others that were scored.
    pub findings: Vec<Findings>,
    pub fragility: Fragility,
}

impl Group {
    fn new(study: &Study, is_regression: bool) -> Option<Self> {
        let mut datasets: Vec<usize> = (0..study.datasets.len()).collect();
        datasets.retain(|&dataset| study.datasets[dataset].has_numeric_class == is_regression);
        let metrics = study.settings.metrics_for(is_regression);
        let mut scored = study.settings.scored_metrics(is_regression);
        scored.retain(|&metric| metrics.contains(&metric) || study.cells.iter().any(|c| c.series(metric).is_some()));
        let rules = |&metric: &Metric| Rules::new(&study.settings, metric);
        (!datasets.is_empty()).then(|| {
            let findings: Vec<_> = scored.iter().map(|metric| Findings::new(study, &datasets, rules(metric))).collect();
            Self { fragility: Fragility::new(study, &datasets, &findings), is_regression, datasets, metrics, findings }
        })
    }

    pub fn lead(&self) -> &Findings {
        &self.findings[0]
    }

    pub fn findings(&self, metric: Metric) -> Option<&Findings> {
        self.findings.iter().find(|findings| findings.metric == metric)
    }
}

pub struct Analysis<'a> {
    pub study: &'a Study,
    pub groups: Vec<Group>,
    /// For each chosen metric, over all the data sets that it suits.
    pub across: Vec<Across>,
    pub claims: Vec<CheckedClaim<'a>>,
}

impl<'a> Analysis<'a> {
    pub fn new(study: &'a Study) -> Self {
        let groups = [false, true].into_iter().filter_map(|is_regression| Group::new(study, is_regression)).collect();
        let mut analysis = Self { study, groups, across: Vec::new(), claims: Vec::new() };
        let across = |metric| Across::new(study, metric, analysis.contests(metric));
        analysis.across = analysis.metrics().into_iter().map(across).collect();
        analysis.claims = claims::check(&analysis);
        analysis
    }

    /// The chosen metrics of all groups.
    pub fn metrics(&self) -> Vec<Metric> {
        distinct(self.groups.iter().flat_map(|group| group.metrics.iter().copied()))
    }

    /// A chosen metric's contests.
    pub fn contests(&self, metric: Metric) -> impl Iterator<Item = &Contest> {
        let groups = self.groups.iter().filter(move |group| group.metrics.contains(&metric));
        groups.filter_map(move |group| group.findings(metric)).flat_map(|findings| &findings.contests)
    }

    pub fn group_of(&self, dataset: usize) -> &Group {
        self.groups.iter().find(|group| group.datasets.binary_search(&dataset).is_ok()).unwrap_or(&self.groups[0])
    }
}

/// The items in order of first appearance.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

/// Every `(a, b)` with `a < b < count`.
pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}
