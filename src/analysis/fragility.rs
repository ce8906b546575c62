//! Which verdicts and places would change under another reasonable analysis of the same predictions.

use super::contest::Rules;
use super::{Adjust, Contest, Findings, Standings, Study, Test};
use crate::evaluation::Metric;

/// Only this many runs are tried alone: more would add time and tell nothing new.
const MOST_RUNS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Metric(Metric),
    Test(Test, Adjust),
    /// One run alone, by its number.
    Run(u32),
    /// One data set left out.
    Without(usize),
}

impl Change {
    /// The word in a manifest, or the kind of change.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Metric(metric) => metric.name(),
            Self::Test(_, Adjust::Holm) => "holm",
            Self::Test(Test::CorrectedT, _) => "corrected-t",
            Self::Test(Test::PairedT, _) => "paired-t",
            Self::Run(_) => "run",
            Self::Without(_) => "dataset",
        }
    }
}

pub struct Variation {
    pub change: Change,
    /// The verdicts that both analyses give, those that differ, and those where the winner becomes the loser.
    pub compared: usize,
    pub changed: usize,
    pub reversed: usize,
    pub standings: Standings,
}

/// The changes that one verdict does not survive.
#[derive(Clone, Default)]
pub struct Weakness {
    pub changes: Vec<Change>,
    /// How many single runs give another verdict.
    pub runs: usize,
}

impl Weakness {
    pub fn is_any(&self) -> bool {
        self.runs > 0 || !self.changes.is_empty()
    }
}

pub struct Fragility {
    pub variations: Vec<Variation>,
    /// For each contest of the ranking metric, and each pair in the order of [`super::pairs`].
    pub weaknesses: Vec<Vec<Weakness>>,
}

impl Fragility {
    /// The first of the `findings` is the analysis under test.
    pub(super) fn new(study: &Study, datasets: &[usize], findings: &[Findings]) -> Self {
        let (lead, settings) = (&findings[0], &study.settings);
        let unshaken = |contest: &Contest| vec![Weakness::default(); contest.comparisons.len()];
        let mut fragility = Self { variations: Vec::new(), weaknesses: lead.contests.iter().map(unshaken).collect() };
        for other in &findings[1..] {
            fragility.add(Change::Metric(other.metric), lead, other);
        }
        let rules = Rules::new(settings, lead.metric);
        let tests = [(Test::PairedT, Adjust::None), (Test::CorrectedT, Adjust::None), (Test::CorrectedT, Adjust::Holm)];
        for (test, adjust) in tests.into_iter().filter(|&other| other != (settings.test, settings.adjust)) {
            fragility.add(
                Change::Test(test, adjust),
                lead,
                &Findings::new(study, datasets, Rules { test, adjust, ..rules }),
            );
        }
        let cells = datasets.iter().flat_map(|&dataset| study.cells_of(dataset));
        let longest = cells.max_by_key(|cell| cell.runs().count());
        let runs: Vec<u32> = longest.iter().flat_map(|cell| cell.runs().map(|run| cell.folds[run.start].run)).collect();
        for (at, &run) in runs.iter().enumerate().filter(|_| runs.len() > 1).take(MOST_RUNS) {
            fragility.add(Change::Run(run), lead, &Findings::new(study, datasets, Rules { run: Some(at), ..rules }));
        }
        for &dataset in lead.standings.datasets.iter().filter(|_| lead.standings.datasets.len() > 1) {
            let standings = Standings::new(study, lead.metric, &lead.contests, Some(dataset));
            let change = Change::Without(dataset);
            fragility.variations.push(Variation { change, compared: 0, changed: 0, reversed: 0, standings });
        }
        fragility
    }

    fn add(&mut self, change: Change, lead: &Findings, other: &Findings) {
        let mut variation =
            Variation { change, compared: 0, changed: 0, reversed: 0, standings: other.standings.clone() };
        for ((before, after), weaknesses) in lead.contests.iter().zip(&other.contests).zip(&mut self.weaknesses) {
            for ((before, after), weakness) in before.comparisons.iter().zip(&after.comparisons).zip(weaknesses) {
                let (Some(before), Some(after)) = (before, after) else { continue };
                variation.compared += 1;
                if before.verdict != after.verdict {
                    variation.changed += 1;
                    variation.reversed += usize::from(before.verdict == after.verdict.reversed());
                    match change {
                        Change::Run(_) => weakness.runs += 1,
                        _ => weakness.changes.push(change),
                    }
                }
            }
        }
        self.variations.push(variation);
    }
}
