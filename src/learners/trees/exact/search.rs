//! Choosing a node's split for a nominal class among the candidates that the screen leaves, by Weka's sums.

use super::Split;
use super::orders::Ordering;
use super::path::Path;
use super::sample::Sample;
use super::score::Scorer;
use super::screen::{Candidate, Screen};
use crate::data::View;
use crate::learners::trees::parts::Case;
use crate::numeric::{entropy, tolerant};

pub struct Search {
    pub screen: Screen,
    scorer: Scorer,
    /// By their attributes' turns.
    candidates: Vec<(usize, Candidate)>,
    cases: Vec<Case>,
}

impl Search {
    pub fn new(data: &View, ordering: Ordering, screen: Screen) -> Self {
        Self {
            screen,
            scorer: Scorer::new(data.class_count(), ordering != Ordering::ByAttribute),
            candidates: Vec::new(),
            cases: Vec::new(),
        }
    }

    /// Moves to a node that is to be screened.
    pub fn start(&mut self, sample: Sample, depth: usize) {
        self.screen.start(sample, depth);
        self.scorer.set_classes(self.screen.classes());
    }

    /// Writes the split of the largest gain, if that is positive, and returns whether it is. Without a sample, every
    /// attribute is a candidate.
    pub fn best(
        &mut self,
        sample: Option<Sample>,
        attributes: &[u32],
        path: &mut Path,
        split: &mut Box<Split>,
    ) -> bool {
        let (first_turn, fields) = (path.try_attributes(attributes), path.fields);
        self.candidates.clear();
        let is_decided = match sample {
            Some(sample) => self.screen.search(sample, fields, attributes, &mut self.candidates),
            None => {
                let turns = (0..attributes.len()).filter(|&turn| fields[attributes[turn] as usize].levels > 1);
                self.candidates.extend(turns.map(|turn| (turn, Candidate::InOrder(0, u32::MAX))));
                false
            }
        };
        let (mut best, mut class_entropy) = (None, None);
        for &(turn, candidate) in &self.candidates {
            let attribute = attributes[turn] as usize;
            let (scorer, field) = (&mut self.scorer, &fields[attribute]);
            let mut threshold = 0;
            match candidate {
                Candidate::Cut(cut) => {
                    self.screen.write_table(cut, &mut scorer.split.table);
                    threshold = cut.threshold;
                }
                Candidate::Labels(counts) => {
                    scorer.split.set_labels(attribute, field.levels);
                    let Split { branches, table, .. } = &mut *scorer.split;
                    self.screen.write_label_table(counts, field.levels, branches, table);
                }
                Candidate::InOrder(..) if field.is_nominal && path.is_unsorted(first_turn + turn) => {
                    let members = path.members();
                    scorer.by_label(attribute, field, (0..members.len as u32).map(|place| members.case(place)));
                }
                Candidate::InOrder(low, high) => {
                    let (members, places) = path.order(path.depth, first_turn + turn);
                    self.cases.clear();
                    self.cases.extend(places.iter().map(|&place| members.case(place)));
                    if field.is_nominal {
                        scorer.by_label(attribute, field, self.cases.iter().copied());
                    } else if !scorer.by_cut(attribute, field, &self.cases, low..=high) {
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
            let place = (path.ordering.precedence(turn, attribute), threshold);
            let wins = match best {
                None => tolerant::gt(gain, 0.0),
                Some((highest, its_place, _, _)) => gain > highest || (gain == highest && place < its_place),
            };
            if wins {
                best = Some((gain, place, attribute, candidate));
                std::mem::swap(split, &mut scorer.split);
            }
        }
        let Some((_, _, attribute, candidate)) = best else { return false };
        // Of an exact split only the table was needed so far.
        if let (Candidate::Cut(cut), Some(sample)) = (candidate, sample) {
            let (low, high) = self.screen.neighbours(sample, &fields[attribute], attribute, cut.threshold);
            split.set_cut(attribute, low, high);
        }
        if !matches!(candidate, Candidate::InOrder(..)) {
            std::mem::swap(split, &mut self.scorer.split);
            self.scorer.complete(&[]);
            std::mem::swap(split, &mut self.scorer.split);
        }
        true
    }
}
