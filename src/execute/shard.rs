//! A fixed share of an experiment's folds.

use crate::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Counts from 1.
    pub position: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(position, count)| position.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(position, count)| Self { position, count });
        shard.filter(|shard| (1..=shard.count).contains(&shard.position)).ok_or("write I/N, with I from 1 to N".into())
    }
}

impl Shard {
    /// Says which folds are this shard's. Whole splits are dealt while each shard can get one, since classifiers
    /// share work on a split; the rest are dealt fold by fold. So shards differ by at most one fold of each pair,
    /// and by at most one in all.
    pub fn selection(self, plan: &Plan) -> impl Fn(usize, usize, usize) -> bool + Sync + use<> {
        let mut dealt = 0;
        let mut deal = |rest: usize, runs: bool| {
            let first = dealt;
            dealt += if runs { rest } else { 0 };
            first
        };
        let mut sets = Vec::new();
        for set in &plan.sets {
            let rest = set.design.fold_count() % self.count;
            let firsts: Vec<usize> = set.obstacles.iter().map(|obstacle| deal(rest, obstacle.is_none())).collect();
            sets.push((set.design.fold_count() - rest, firsts));
        }
        move |set, classifier, number| {
            let (whole, firsts) = &sets[set];
            let turn = number.checked_sub(*whole).map_or(number, |beyond| firsts[classifier] + beyond);
            turn % self.count == self.position - 1
        }
    }
}
