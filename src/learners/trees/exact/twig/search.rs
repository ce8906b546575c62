//! Choosing the split of a twig's node.

use super::super::Ordering;
use super::super::fields::Field;
use super::offer::{ByLabel, MARGIN, NO_SPLIT, Offer, TERMS};
use super::rows::{Group, Rows, weight};
use crate::numeric::{bits, entropy, tolerant};
use fearless_simd::Simd;
use std::hint::select_unpredictable;

/// An attribute's turn, and the number of one of its splits.
pub type Choice = (usize, usize);

pub struct Search<'a> {
    fields: &'a [Field],
    ordering: Ordering,
    /// By turn.
    pub offers: Vec<Offer>,
    /// First the turns that reach the bar.
    close: Vec<usize>,
    by_label: ByLabel,
    table: Vec<f64>,
}

impl<'a> Search<'a> {
    pub fn new(fields: &'a [Field], ordering: Ordering) -> Self {
        Self {
            fields,
            ordering,
            offers: Vec::new(),
            close: Vec::new(),
            by_label: ByLabel::default(),
            table: Vec::new(),
        }
    }

    /// The split of the largest gain among these attributes, if that is positive.
    #[inline(always)]
    pub fn best<S: Simd>(&mut self, simd: S, node: &Group, rows: &Rows, attributes: &[u32]) -> Option<Choice> {
        if self.offers.len() < attributes.len() {
            self.offers.resize(attributes.len(), Offer::NONE);
            self.close.resize(attributes.len(), 0);
        }
        let (offers, terms) = (&mut self.offers[..attributes.len()], &*TERMS);
        // All are read before any is scored, so that no vector waits for the stores that fill it.
        for (offer, &attribute) in offers.iter_mut().zip(attributes) {
            offer.read(attribute as usize, &self.fields[attribute as usize], node, rows, &mut self.by_label);
        }
        let (unsplit, mut best) = (terms.merit(node.units, node), NO_SPLIT);
        for offer in &mut *offers {
            offer.score(simd, node, unsplit, rows, terms);
            best = best.max(offer.best);
        }
        let (bar, mut close, mut leader) = (best.checked_sub(MARGIN)?, 0, (usize::MAX, 0));
        for (turn, offer) in offers.iter().enumerate() {
            self.close[close] = turn;
            close += usize::from(offer.best >= bar);
            let precedence = self.ordering.precedence(turn, offer.attribute);
            leader = select_unpredictable((offer.best >= bar) & (precedence < leader.0), (precedence, turn), leader);
        }
        // Splits into pure branches tie to the last bit.
        let cuts = offers[leader.1].cuts(simd, bar);
        if (bar > unsplit) & ((best == 0) | (close == 1)) & cuts.is_power_of_two() {
            return Some((leader.1, cuts.trailing_zeros() as usize));
        }
        self.by_wekas_sums(simd, node, close, bar)
    }

    #[inline(always)]
    fn by_wekas_sums<S: Simd>(&mut self, simd: S, node: &Group, close: usize, bar: i32) -> Option<Choice> {
        let before = entropy::entropy(node.classes().map(|class| weight(class) as f64));
        let (classes, mut best, mut sides) = (node.classes().count(), (tolerant::EPSILON, 0, None), [0; 2]);
        for &turn in &self.close[..close] {
            let offer = &self.offers[turn];
            for cut in bits::ones(offer.cuts(simd, bar)) {
                self.table.clear();
                for &branch in offer.branches(cut, node, &mut sides).2 {
                    node.classes().for_each(|class| self.table.push(weight(branch & class) as f64));
                }
                let gain = before - entropy::conditional_entropy(&self.table, classes);
                let precedence = self.ordering.precedence(turn, offer.attribute);
                let wins = (gain > best.0) | (gain == best.0) & (precedence < best.1);
                best = select_unpredictable(wins, (gain, precedence, Some((turn, cut))), best);
            }
        }
        best.2
    }
}
