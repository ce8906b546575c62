//! Choosing a node's split among the candidates that the screen leaves, by Weka's sums.

use super::Split;
use super::path::{Ordering, Path};
use super::sample::Sample;
use super::score::Scorer;
use super::screen::{Candidate, Screen};
use crate::data::{Column, View};
use crate::numeric::{entropy, tolerant};
use std::sync::Arc;

pub struct Search<'a> {
    columns: &'a [Arc<Column>],

    first_tried_wins: bool,
    pub screen: Screen,
    scorer: Scorer<'a>,
    /// By their attributes' turns.
    candidates: Vec<(usize, Candidate)>,
    pub best: Split,
}

impl<'a> Search<'a> {
    pub fn new(data: &'a View, ordering: Ordering, screen: Screen) -> Self {
        Self {
            columns: data.columns(),

            first_tried_wins: ordering != Ordering::Shared { first_tried_wins: false },
            screen,
            scorer: Scorer::new(data, ordering != Ordering::ByAttribute && data.class().is_nominal()),
            candidates: Vec::new(),
            best: Split::default(),
        }
    }

    /// Moves to a node that is to be screened.
    pub fn start(&mut self, sample: Sample, depth: usize) {
        self.screen.start(sample, depth);
        self.scorer.set_classes(self.screen.classes());
    }

    /// Without a sample, every attribute is a candidate.
    pub fn best(&mut self, sample: Option<Sample>, attributes: &[u32], path: &mut Path) -> Option<&Split> {
        let first_turn = path.try_attributes(attributes);
        self.candidates.clear();
        let is_decided = match sample {
            Some(sample) => self.screen.search(sample, self.columns, attributes, &mut self.candidates),
            None => {
                let turns =
                    (0..attributes.len()).filter(|&turn| self.columns[attributes[turn] as usize].codes().levels > 1);
                self.candidates.extend(turns.map(|turn| (turn, Candidate::InOrder(0, u32::MAX))));
                false
            }
        };
        let (mut best, mut class_entropy) = (None, None);
        for &(turn, candidate) in &self.candidates {
            let attribute = attributes[turn] as usize;
            let (scorer, codes) = (&mut self.scorer, self.columns[attribute].codes());
            let mut threshold = 0;
            match candidate {
                Candidate::Cut(cut) => {
                    self.screen.write_table(cut, &mut scorer.split.table);
                    threshold = cut.threshold;
                }
                Candidate::Labels => scorer.by_label(attribute, codes, sample?.cases()),
                Candidate::InOrder(..) if self.columns[attribute].is_nominal() => {
                    scorer.by_label(attribute, codes, path.order(first_turn + turn).iter().copied());
                }
                Candidate::InOrder(low, high) => {
                    if !scorer.by_cut(attribute, codes, path.order(first_turn + turn), low..=high) {
                        continue;
                    }
                }
            }
            let gain = match candidate {
                _ if is_decided => f64::MAX,
                Candidate::InOrder(..) => scorer.gain(),
                // Exact tables all have the same totals.
                _ => {
                    let (table, classes) = (&scorer.split.table, self.screen.classes().len());
                    *class_entropy.get_or_insert_with(|| entropy::class_entropy(table, classes))
                        - entropy::conditional_entropy(table, classes)
                }
            };
            let place = (if self.first_tried_wins { turn } else { attribute }, threshold);
            let wins = match best {
                None => tolerant::gt(gain, 0.0),
                Some((highest, its_place, _, _)) => gain > highest || (gain == highest && place < its_place),
            };
            if wins {
                best = Some((gain, place, attribute, candidate));
                std::mem::swap(&mut self.best, &mut scorer.split);
            }
        }
        // Of an exact cut only the table was needed so far.
        if let (_, _, attribute, Candidate::Cut(cut)) = best? {
            let (low, high) = self.screen.neighbours(sample?, &self.columns[attribute], attribute, cut.threshold);
            std::mem::swap(&mut self.best, &mut self.scorer.split);
            self.scorer.split.set_cut(attribute, self.columns[attribute].codes(), low, high);
            self.scorer.complete([0.0; 3], &[]);
            std::mem::swap(&mut self.best, &mut self.scorer.split);
        }
        Some(&self.best)
    }
}
