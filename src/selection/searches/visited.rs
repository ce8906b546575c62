//! The merits that a search has asked for. They are kept by the subset whose neighbours they belong to, since a wide
//! table has too many to keep each subset.

use crate::learner::{Context, Result};
use crate::numeric::bits::Bits;
use crate::selection::SubsetMerit;
use rustc_hash::FxHashMap;

pub struct Visited<'a> {
    judge: &'a dyn SubsetMerit,
    attribute_count: usize,
    /// For each subset that was expanded, and by attribute, its merit with that one added or removed.
    expansions: FxHashMap<Bits, Vec<Option<f64>>>,
    /// Where a merit depends on those asked before, it matters that Weka forgets all once it has too many.
    stored: usize,
    capacity: usize,
}

impl<'a> Visited<'a> {
    pub fn new(judge: &'a dyn SubsetMerit, attribute_count: usize, capacity: usize, start: (&Bits, f64)) -> Self {
        // Only neighbours are kept, so the start is filed under the subset that differs from it in attribute 0.
        let merits = (0..attribute_count).map(|flip| (flip == 0).then_some(start.1)).collect();
        let first = (attribute_count > 0).then(|| (start.0.flipped(0), merits));
        Self { judge, attribute_count, expansions: FxHashMap::from_iter(first), stored: 0, capacity }
    }

    /// As [`SubsetMerit::neighbours`], but the judge is asked about each subset once.
    pub fn neighbours(&mut self, base: &Bits, flips: &[usize], context: &Context) -> Result<Vec<f64>> {
        let mut known = self.expansions.remove(base).unwrap_or_else(|| vec![None; self.attribute_count]);
        if flips.iter().any(|&flip| known[flip].is_none()) {
            self.recall_shared(base, &mut known);
        }
        if self.judge.is_repeatable() {
            let new: Vec<usize> = flips.iter().copied().filter(|&flip| known[flip].is_none()).collect();
            for (&flip, merit) in new.iter().zip(self.judge.neighbours(base, &new, context)?) {
                known[flip] = Some(merit);
            }
        }
        let mut merits = Vec::with_capacity(flips.len());
        for &flip in flips {
            let merit = match known[flip] {
                Some(merit) => merit,
                None => {
                    if self.stored > self.capacity {
                        (self.expansions, self.stored) = (FxHashMap::default(), 0);
                        known.fill(None);
                    }
                    self.stored += 1;
                    self.judge.merit(&base.flipped(flip), context)?
                }
            };
            merits.push(*known[flip].insert(merit));
        }
        self.expansions.insert(base.clone(), known);
        Ok(merits)
    }

    /// Two different subsets have neighbours in common only if they differ in two attributes.
    fn recall_shared(&self, base: &Bits, known: &mut [Option<f64>]) {
        for (other, merits) in &self.expansions {
            let mut differences = base.differences(other);
            if let [Some(a), Some(b), None] = [(); 3].map(|()| differences.next()) {
                (known[a], known[b]) = (known[a].or(merits[b]), known[b].or(merits[a]));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;
    use std::collections::HashMap;
    use std::sync::atomic::{AtomicU32, Ordering};

    /// Its merits are 1, 2, 3 and so on.
    struct Counter(AtomicU32, bool);

    impl SubsetMerit for Counter {
        fn merit(&self, _: &Bits, _: &Context) -> Result<f64> {
            Ok((self.0.fetch_add(1, Ordering::Relaxed) + 1).into())
        }

        fn merits(&self, subsets: &[Bits], context: &Context) -> Result<Vec<f64>> {
            subsets.iter().map(|subset| self.merit(subset, context)).collect()
        }

        fn is_repeatable(&self) -> bool {
            self.1
        }
    }

    #[test]
    fn merits_are_kept_and_forgotten_as_in_a_map_of_subsets() {
        let (mut random, context) = (Random::new(1), Context::default());
        for case in 0..200 {
            let (count, is_repeatable) = ([1, 3, 6, 70][case % 4], case % 5 == 0);
            let (judge, capacity) = (Counter(0.into(), is_repeatable), random.below(4) * (count + 1));
            let mut base = Bits::of_flags(count, (0..count).map(|_| random.below(2) == 0));
            let mut visited = Visited::new(&judge, count, capacity, (&base, 0.0));
            let (mut map, mut stored, mut asked) = (HashMap::from([(base.clone(), 0.0)]), 0, 0.0);
            for _ in 0..30 {
                let flips: Vec<usize> = (0..count).filter(|_| random.below(4) > 0).collect();
                let expected = flips.iter().map(|&flip| {
                    if !is_repeatable && stored > capacity && !map.contains_key(&base.flipped(flip)) {
                        (map, stored) = (HashMap::new(), 0);
                    }
                    *map.entry(base.flipped(flip)).or_insert_with(|| {
                        (stored, asked) = (stored + 1, asked + 1.0);
                        asked
                    })
                });
                let expected: Vec<f64> = expected.collect();
                assert_eq!(visited.neighbours(&base, &flips, &context).unwrap(), expected, "case {case}");
                base.flip(random.below(count.min(4)) * 23 % count);
            }
        }
    }
}
