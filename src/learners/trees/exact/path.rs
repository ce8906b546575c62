//! Weka's order of a node's rows, worked out only when it is asked for.
//!
//! The order of tied rows depends on every sort from the root down. Nodes just note what they did, and the sorts
//! of one path are made when a last bit may depend on them.

use super::Split;
use crate::data::{Column, View};
use crate::learners::trees::parts::{Case, deal_in_order, in_order};
use crate::numeric::sort;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Ordering {
    /// Each attribute has an order of its own, made at the root and only filtered below it.
    ByAttribute,
    /// There is one order, which every numeric attribute tried sorts again. Equal gains go to the attribute tried
    /// first if `first_tried_wins`, and otherwise to the one declared first.
    Shared { first_tried_wins: bool },
}

pub struct Path<'a> {
    data: &'a View,
    ordering: Ordering,
    training: Vec<Case>,
    /// Steps beyond `depth` are kept for their buffers.
    steps: Vec<Step>,
    depth: usize,
}

#[derive(Default)]
struct Step {
    /// The attributes tried here, in turn.
    tried: Vec<u32>,
    /// By attribute, or just one.
    lists: Vec<List>,
    /// The split that leads here; for the root, one branch with its sums.
    split: Split,
    /// The branch of it that is being grown.
    branch: usize,
}

#[derive(Default)]
enum List {
    #[default]
    Unknown,
    /// The cases, and how many of the attributes tried have had their turn at sorting them.
    Cases(Vec<Case>, usize),
    Dealt(Vec<Vec<Case>>),
}

impl<'a> Path<'a> {
    pub fn new(data: &'a View, ordering: Ordering) -> Self {
        Self { data, ordering, training: Vec::new(), steps: vec![Step::default()], depth: 0 }
    }

    pub fn set_root_sums(&mut self, sums: Vec<f64>) {
        self.steps[0].split = Split::above_root(sums);
    }

    /// The split that leads to this depth.
    pub fn split(&self, depth: usize) -> &Split {
        &self.steps[depth].split
    }

    /// Goes below the node at hand, and exchanges its split for one that is no longer needed.
    pub fn push(&mut self, split: &mut Split) {
        self.depth += 1;
        if self.steps.len() == self.depth {
            self.steps.push(Step::default());
        }
        std::mem::swap(&mut self.steps[self.depth].split, split);
    }

    pub fn enter(&mut self, branch: usize) {
        let step = &mut self.steps[self.depth];
        step.branch = branch;
        step.tried.clear();
        step.lists.clear();
    }

    pub fn pop(&mut self) {
        self.depth -= 1;
    }

    /// Notes that the node tries these attributes, and returns the first one's turn.
    pub fn try_attributes(&mut self, attributes: &[u32]) -> usize {
        let tried = &mut self.steps[self.depth].tried;
        tried.extend_from_slice(attributes);
        tried.len() - attributes.len()
    }

    pub fn training_order(&mut self) -> &[Case] {
        if self.training.is_empty() {
            self.training = in_order(self.data);
        }
        &self.training
    }

    /// The order in which the node's own moments are summed. Ask before trying any attribute.
    pub fn arrival_order(&mut self) -> &[Case] {
        self.list(0, 0)
    }

    /// The order in which the attribute of this turn is scored. Ask for turns in ascending order.
    pub fn order(&mut self, turn: usize) -> &[Case] {
        match self.ordering {
            Ordering::ByAttribute => self.list(self.steps[self.depth].tried[turn] as usize, 0),
            Ordering::Shared { .. } => self.list(0, turn + 1),
        }
    }

    fn list(&mut self, key: usize, turns: usize) -> &[Case] {
        let is_known = |step: &Step| !matches!(step.lists.get(key), None | Some(List::Unknown));
        let known = self.steps[..=self.depth].iter().rposition(is_known).unwrap_or_else(|| {
            let cases = self.root_order(key);
            self.steps[0].set(key, cases);
            0
        });
        for depth in known..self.depth {
            let cases = self.branch_cases(depth, key);
            self.steps[depth + 1].set(key, cases);
        }
        self.steps[self.depth].sorted(key, turns, self.data.columns())
    }

    fn root_order(&mut self, key: usize) -> Vec<Case> {
        let (mut cases, column) = (self.training_order().to_vec(), &self.data.columns()[key]);
        match self.ordering {
            Ordering::ByAttribute if column.is_numeric() => sort_by_each(&mut cases, [column].into_iter()),
            Ordering::ByAttribute => cases.sort_by_key(|case| column.is_missing(case.row)),
            Ordering::Shared { .. } => {}
        }
        cases
    }

    /// Takes the cases of the branch that is being grown below `depth`.
    fn branch_cases(&mut self, depth: usize, key: usize) -> Vec<Case> {
        let ([step, below, ..], columns) = (&mut self.steps[depth..], self.data.columns()) else {
            unreachable!("the node at hand lies deeper")
        };
        if let List::Cases(..) = step.lists[key] {
            let turns = if self.ordering == Ordering::ByAttribute { 0 } else { step.tried.len() };
            let cases = step.sorted(key, turns, columns);
            step.lists[key] = List::Dealt(deal_in_order(&below.split.test, &below.split.all_shares(), columns, cases));
        }
        let List::Dealt(branches) = &mut step.lists[key] else { unreachable!("steps above the node have split") };
        std::mem::take(&mut branches[below.branch])
    }
}

impl Step {
    fn set(&mut self, key: usize, cases: Vec<Case>) {
        self.lists.resize_with(self.lists.len().max(key + 1), List::default);
        self.lists[key] = List::Cases(cases, 0);
    }

    /// The list once the first `turns` attributes tried have sorted it.
    fn sorted(&mut self, key: usize, turns: usize, columns: &[Arc<Column>]) -> &[Case] {
        let List::Cases(cases, done) = &mut self.lists[key] else {
            unreachable!("a list is dealt only once it is final")
        };
        let sorting = self.tried[*done..turns].iter().map(|&attribute| &columns[attribute as usize]);
        sort_by_each(cases, sorting.filter(|column| column.is_numeric()));
        *done = turns;
        cases
    }
}

fn sort_by_each<'a>(cases: &mut Vec<Case>, columns: impl Iterator<Item = &'a Arc<Column>>) {
    let mut columns = columns.peekable();
    if columns.peek().is_none() {
        return;
    }
    let mut places: Vec<u32> = (0..cases.len() as u32).collect();
    let rows: Vec<u32> = cases.iter().map(|case| case.row).collect();
    for codes in columns.map(|column| &column.codes().of_row[..]) {
        sort::unstable_by_code(&mut places, |place| codes[rows[place as usize] as usize]);
    }
    *cases = places.into_iter().map(|place| cases[place as usize]).collect();
}
