//! Finding a node's best split. For a nominal class, rough scores in any order first rule out most attributes and cuts.

use super::path::{Ordering, Path};
use super::score::{self, Split, Target};
use super::screen::{Cut, Screen};
use crate::data::{Codes, Column, View};
use crate::learners::trees::parts::Case;
use crate::numeric::{entropy, simd, tolerant};
use std::ops::RangeInclusive;
use std::sync::Arc;

pub struct Search<'a> {
    columns: &'a [Arc<Column>],
    target: Target<'a>,
    first_tried_wins: bool,
    /// RandomTree shares missing values equally where the known class weights are negligible, not just where 0.
    equal_if_negligible: bool,
    screen: Screen,
    /// The codes and turns of the numeric attributes being tried.
    numeric: (Vec<&'a Codes>, Vec<usize>),
    /// The attributes that may have the best split, by their turn.
    contenders: Vec<(usize, Scoring)>,
    table: Vec<f64>,
}

enum Scoring {
    /// The sums depend on the order of the rows. For a numeric attribute, only cuts after these ranks can be best.
    InOrder(RangeInclusive<u32>),
    Done(Split),
}

impl<'a> Search<'a> {
    pub fn new(data: &'a View, ordering: Ordering) -> Self {
        Self {
            columns: data.columns(),
            target: Target::of(data),
            first_tried_wins: ordering != Ordering::Shared { first_tried_wins: false },
            equal_if_negligible: ordering != Ordering::ByAttribute && data.class().is_nominal(),
            screen: Screen::default(),
            numeric: Default::default(),
            contenders: Vec::new(),
            table: Vec::new(),
        }
    }

    pub fn best(&mut self, cases: &[Case], weight: f64, attributes: &[u32], path: &mut Path) -> Option<Split> {
        let (first_turn, columns) = (path.try_attributes(attributes), self.columns);
        let turns = (0..attributes.len()).filter(|&turn| columns[attributes[turn] as usize].codes().levels > 1);
        match self.target {
            Target::Classes(width) => {
                simd::with_simd!(simd => self.screen.start(simd, cases, weight));
                self.screen_attributes(cases, attributes, turns, width);
            }
            Target::Numbers(_) => self.contenders.extend(turns.map(|turn| (turn, Scoring::InOrder(0..=u32::MAX)))),
        }
        let mut best: Option<Split> = None;
        for (turn, scoring) in self.contenders.drain(..) {
            let (attribute, equal) = (attributes[turn] as usize, self.equal_if_negligible);
            let split = match (scoring, &columns[attribute]) {
                (Scoring::Done(split), _) => Some(split),
                (Scoring::InOrder(ranks), column) if column.is_numeric() => {
                    self.target.by_cut(attribute, column.codes(), path.order(first_turn + turn), ranks, equal)
                }
                (_, column) => Some(self.target.by_label(attribute, column, path.order(first_turn + turn), equal)),
            };
            let wins = |split: &Split| match &best {
                None => tolerant::gt(split.gain, 0.0),
                Some(best) if split.gain == best.gain => !self.first_tried_wins && attribute < best.test.attribute,
                Some(best) => split.gain > best.gain,
            };
            best = split.filter(wins).or(best);
        }
        best
    }

    /// Lists the contenders in the order of their turns.
    fn screen_attributes(
        &mut self,
        cases: &[Case],
        attributes: &[u32],
        turns: impl Iterator<Item = usize>,
        width: usize,
    ) {
        self.numeric.0.clear();
        self.numeric.1.clear();
        let mut nominal = Vec::new();
        for turn in turns {
            let (attribute, column) = (attributes[turn] as usize, &self.columns[attributes[turn] as usize]);
            if column.is_numeric() {
                self.numeric.0.push(column.codes());
                self.numeric.1.push(turn);
            } else {
                let split = self.target.by_label(attribute, column, cases, self.equal_if_negligible);
                self.screen.raise_bar(split.gain);
                nominal.push((turn, split));
            }
        }
        simd::with_simd!(simd => self.screen.search(simd, &self.numeric.0));

        let may_win = |split: &Split| self.screen.could_be_best(split.gain) && split.gain > tolerant::EPSILON / 2.0;
        for (turn, split) in nominal.into_iter().filter(|(_, split)| may_win(split)) {
            let column = &self.columns[split.test.attribute];
            let is_exact =
                self.screen.is_whole && !(column.has_missing() && cases.iter().any(|case| column.is_missing(case.row)));
            self.contenders.push((turn, if is_exact { Scoring::Done(split) } else { Scoring::InOrder(0..=0) }));
        }
        for cut in self.screen.cuts().filter(|cut| !self.screen.is_exact(cut)) {
            let (turn, rank) = (self.numeric.1[cut.turn], cut.threshold);
            match self.contenders.iter_mut().find(|(own, _)| *own == turn) {
                Some((_, Scoring::InOrder(ranks))) => *ranks = rank.min(*ranks.start())..=rank.max(*ranks.end()),
                _ => self.contenders.push((turn, Scoring::InOrder(rank..=rank))),
            }
        }
        if let Some(cut) = self.best_exact_cut(attributes) {
            let (turn, codes) = (self.numeric.1[cut.turn], self.numeric.0[cut.turn]);
            let (low, high) = self.screen.neighbours(codes, cut.threshold);
            let (test, mut table) =
                (score::cut_between(attributes[turn] as usize, codes, low, high), vec![0.0; 2 * width]);
            self.screen.table(&cut, &mut self.table);
            for (side, weights) in table.chunks_exact_mut(width).zip(self.table.chunks_exact(self.screen.classes.len()))
            {
                self.screen.classes.iter().zip(weights).for_each(|(&class, &weight)| side[class as usize] = weight);
            }
            let (weights, gain) = (self.table.split_at(self.screen.classes.len()), self.gain_of_table());
            let shares = [weights.0, weights.1].map(|side| crate::numeric::sum(side) / self.screen.weight).to_vec();
            self.contenders.push((turn, Scoring::Done(Split { test, gain, shares, table })));
        }
        self.contenders.sort_by_key(|&(turn, _)| turn);
    }

    /// Classes that are absent add zeros to Weka's sums, and so can be left out.
    fn gain_of_table(&self) -> f64 {
        let classes = self.screen.classes.len();
        entropy::class_entropy(&self.table, classes) - entropy::conditional_entropy(&self.table, classes)
    }

    /// The winner among the cuts whose sums are exact.
    fn best_exact_cut(&mut self, attributes: &[u32]) -> Option<Cut> {
        let mut cuts = self.screen.cuts().filter(|cut| self.screen.is_exact(cut));
        let (first, classes) = (cuts.next()?, self.screen.classes.len());
        let precedence = |cut: &Cut| {
            let turn = self.numeric.1[cut.turn];
            (if self.first_tried_wins { turn } else { attributes[turn] as usize }, cut.threshold)
        };
        let (mut before, mut best, mut best_gain) = (None, first, None);
        let mut gain_of = |cut: &Cut| {
            self.screen.table(cut, &mut self.table);
            *before.get_or_insert_with(|| entropy::class_entropy(&self.table, classes))
                - entropy::conditional_entropy(&self.table, classes)
        };
        for cut in cuts {
            let (gain, highest) = (gain_of(cut), *best_gain.get_or_insert_with(|| gain_of(first)));
            if gain > highest || (gain == highest && precedence(cut) < precedence(best)) {
                (best, best_gain) = (cut, Some(gain));
            }
        }
        Some(*best)
    }
}
