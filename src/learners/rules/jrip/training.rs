//! What stays the same while all classes' rules are learned.

use super::bounds::Binned;
use crate::data::{Column, View};
use crate::numeric::bits::Bits;
use crate::numeric::lanes::vectorized;
use crate::numeric::{Random, sort};
use std::cell::OnceCell;
use std::sync::Arc;

pub struct Training<'a> {
    pub data: &'a View,
    /// By position.
    pub classes: Vec<usize>,
    /// From the rarest.
    pub class_order: Vec<usize>,
    /// How many conditions there are to choose from.
    pub condition_count: f64,
    /// Each attribute's commonest code in the table.
    pub commonest: Vec<u32>,
    pub binned: Arc<Binned>,
    /// How far a sum of weights can be from Weka's. It is 0 where any order gives Weka's choices.
    pub rounding: f64,
    /// The least weight of a row.
    pub lightest: f64,
    has_unit_weights: bool,
    codes: Vec<OnceCell<Vec<u32>>>,
}

/// Rounds of boosting share it.
struct ConditionCount(usize);

/// The weight of some rows.
#[derive(Clone, Copy, Default)]
pub struct Weights {
    pub all: f64,
    pub positive: f64,
    pub negative: f64,
}

impl Weights {
    #[inline]
    pub fn add(&mut self, weight: f64, is_positive: bool) {
        self.all += weight;
        self.positive += if is_positive { weight } else { 0.0 };
        self.negative += if is_positive { 0.0 } else { weight };
    }
}

impl<'a> Training<'a> {
    pub fn new(data: &'a View, random: &mut Random) -> Self {
        let (mut class_order, weights): (Vec<usize>, _) = ((0..data.class_count()).collect(), data.class_weights());
        Random::new(random.int().into()).shuffle(&mut class_order);
        sort::unstable_by(&mut class_order, |class| weights[class]);
        let conditions = |column: &Column| {
            if column.is_numeric() { 2 * distinct_numbers(column, data.ids()) } else { column.labels().len() }
        };
        let count = || ConditionCount(data.columns().iter().map(|column| conditions(column)).sum());
        let (condition_count, table) = (data.rows().memo().get(count).0 as f64, data.rows().table());
        let (lightest, total) = (data.weights().iter().copied().fold(f64::INFINITY, f64::min), data.total_weight());
        let is_exact = data.has_whole_weights() && lightest > 0.0 && total < 1e15;
        Self {
            data,
            rounding: if is_exact { 0.0 } else { 3.0 * f64::EPSILON * (data.len() + 8) as f64 * (total + 1.0) },
            lightest,
            binned: table.memo().get(|| Binned::new(table)),
            classes: data.classes().collect(),
            class_order,
            condition_count,
            commonest: data.columns().iter().map(|column| column.groups().largest().0 as u32).collect(),
            has_unit_weights: data.has_unit_weights(),
            codes: vec![OnceCell::new(); data.columns().len()],
        }
    }

    /// An attribute's codes by position.
    pub fn codes(&self, attribute: usize) -> &[u32] {
        let of_row = &self.data.columns()[attribute].codes().of_row;
        self.codes[attribute].get_or_init(|| self.data.ids().iter().map(|&row| of_row[row as usize]).collect())
    }

    pub fn set_of(&self, positions: &[u32]) -> Bits {
        Bits::of(self.data.len(), positions.iter().map(|&position| position as usize))
    }

    pub fn weigh_list(&self, positions: &[u32], class: usize) -> Weights {
        self.add_up(Weights::default(), positions, class)
    }

    fn add_up(&self, mut weights: Weights, positions: &[u32], class: usize) -> Weights {
        positions
            .iter()
            .for_each(|&at| weights.add(self.data.weights()[at as usize], self.classes[at as usize] == class));
        weights
    }

    /// Adds a set's weights to `start`, in an order that lists all its members: boosted weights tie often on paper,
    /// and rounding then decides. `positives` are the positions of `class`.
    pub fn weigh_set(&self, start: Weights, set: &Bits, order: &[u32], class: usize, positives: &Bits) -> Weights {
        if !self.has_unit_weights {
            return self.add_up(start, &set.filter(order), class);
        }
        let (all, positive) = vectorized(
            #[inline(always)]
            || (set.len() as f64, set.count_shared(positives) as f64),
        );
        Weights {
            all: start.all + all,
            positive: start.positive + positive,
            negative: start.negative + (all - positive),
        }
    }

    /// [`Training::weigh_set`] of sets that have no member in common, in one pass through the order.
    pub fn weigh_sets(&self, sets: &[Bits], order: &[u32], class: usize, positives: &Bits) -> Vec<Weights> {
        if self.has_unit_weights || sets.len() < 2 {
            return sets.iter().map(|set| self.weigh_set(Weights::default(), set, order, class, positives)).collect();
        }
        let (mut union, mut owners) = (Bits::new(self.data.len()), vec![0_u32; self.data.len()]);
        for (set, number) in sets.iter().zip(0..) {
            union.add_all(set);
            set.iter().for_each(|position| owners[position] = number);
        }
        let mut weights = vec![Weights::default(); sets.len()];
        for at in union.filter(order).into_iter().map(|position| position as usize) {
            weights[owners[at] as usize].add(self.data.weights()[at], self.classes[at] == class);
        }
        weights
    }

    /// Shuffles each class's rows and deals them out, so that each of `folds` consecutive parts gets its share.
    pub fn deal(&self, positions: &[u32], folds: usize, random: &mut Random) -> Vec<u32> {
        let mut groups = vec![Vec::new(); self.class_order.len()];
        positions.iter().for_each(|&position| groups[self.classes[position as usize]].push(position));
        let mut grouped = Vec::with_capacity(positions.len());
        for &class in &self.class_order {
            random.shuffle(&mut groups[class]);
            grouped.append(&mut groups[class]);
        }
        let mut dealt = Vec::with_capacity(positions.len());
        (0..folds).for_each(|fold| dealt.extend(grouped.iter().skip(fold).step_by(folds)));
        dealt
    }
}

/// Weka tells -0 from 0 here.
fn distinct_numbers(column: &Column, rows: &[u32]) -> usize {
    let (codes, numbers) = (column.codes(), column.numbers());
    let mut occurs = vec![false; codes.levels as usize + 1];
    rows.iter().for_each(|&row| occurs[codes.of_row[row as usize] as usize] = true);
    let has = |zero: f64| rows.iter().any(|&row| numbers[row as usize].to_bits() == zero.to_bits());
    let may_have_both = numbers.iter().fold(false, |any, number| any | (number.to_bits() == (-0.0f64).to_bits()));
    occurs[..codes.levels as usize].iter().filter(|&&occurs| occurs).count()
        + usize::from(may_have_both && has(-0.0) && has(0.0))
}
