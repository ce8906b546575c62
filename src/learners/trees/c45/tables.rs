//! The weight of each class in each branch of a test. A row of a table has a lane for each branch, and one more for
//! the cases that lack the value.

use crate::numeric::simd::{self, LANES};
use crate::numeric::tolerant::EPSILON;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// Many tables, one after the other.
#[derive(Clone, Default)]
pub struct Tables {
    cells: Vec<[f64; LANES]>,
    classes: Vec<u32>,
}

/// Where one table lies.
#[derive(Clone, Copy)]
pub struct Table {
    first_vector: usize,
    first_class: usize,
    class_count: usize,
    pub branches: usize,
}

/// A row of a table.
#[derive(Clone, Copy)]
pub enum Row {
    Weight,
    /// The weight of the heaviest class.
    Majority,
    /// The branch's part of a case that lacks the value.
    Share,
    /// The weight of the class at this place in [`Tables::classes`].
    Class(usize),
}

/// What the cases of a node weigh, and how much of that lies outside their majority class.
#[derive(Clone, Copy, Default)]
pub struct Tally<T = f64> {
    pub weight: T,
    pub errors: T,
}

impl Tally {
    #[inline(always)]
    pub fn splat<S: Simd>(self, simd: S) -> Tally<f64x8<S>> {
        Tally { weight: f64x8::splat(simd, self.weight), errors: f64x8::splat(simd, self.errors) }
    }
}

impl Table {
    #[inline(always)]
    fn vectors_in_row(&self) -> usize {
        self.branches / LANES + 1
    }

    /// The first branch of each vector.
    #[inline(always)]
    pub fn vectors(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.branches.div_ceil(LANES)).map(|vector| vector * LANES)
    }

    /// Which lanes of the vector from `first` are branches.
    #[inline(always)]
    pub fn is_branch<S: Simd>(&self, simd: S, first: usize) -> fearless_simd::mask64x8<S> {
        simd::first_lanes(simd, self.branches - first)
    }

    #[inline(always)]
    fn start(&self, row: Row) -> usize {
        let number = match row {
            Row::Weight => 0,
            Row::Majority => 1,
            Row::Share => 2,
            Row::Class(place) => 3 + place,
        };
        self.first_vector + number * self.vectors_in_row()
    }
}

impl Tables {
    /// With room for about this many tables.
    pub fn with_room(tables: usize, classes: usize) -> Self {
        let classes = tables * classes.min(LANES);
        Self { cells: Vec::with_capacity(3 * tables + classes), classes: Vec::with_capacity(classes) }
    }

    /// Adds a table of no weight. Its cells are −0 until a case comes, even one that weighs nothing.
    #[inline(always)]
    pub fn add(&mut self, branches: usize, classes: impl ExactSizeIterator<Item = u32>) -> Table {
        let (first_vector, first_class) = (self.cells.len(), self.classes.len());
        let table = Table { first_vector, first_class, class_count: classes.len(), branches };
        self.classes.extend(classes);
        self.cells.resize(table.start(Row::Class(table.class_count)), [-0.0; LANES]);
        table
    }

    /// Removes this table and all after it.
    #[inline]
    pub fn remove_from(&mut self, table: Table) {
        self.cells.truncate(table.first_vector);
        self.classes.truncate(table.first_class);
    }

    /// The classes that have cases, in ascending order.
    #[inline(always)]
    pub fn classes(&self, table: Table) -> &[u32] {
        &self.classes[table.first_class..][..table.class_count]
    }

    #[inline(always)]
    pub fn get(&self, table: Table, row: Row, branch: usize) -> f64 {
        self.cells[table.start(row) + branch / LANES][branch % LANES]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, table: Table, row: Row) -> &mut [f64] {
        self.vectors_mut(table, row).as_flattened_mut()
    }

    #[inline(always)]
    pub fn vectors_mut(&mut self, table: Table, row: Row) -> &mut [[f64; LANES]] {
        &mut self.cells[table.start(row)..][..table.vectors_in_row()]
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, table: Table, row: Row, first: usize, vector: f64x8<S>) {
        vector.store_array(&mut self.cells[table.start(row) + first / LANES]);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, table: Table, row: Row, first: usize) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.cells[table.start(row) + first / LANES])
    }

    pub fn shares(&self, table: Table) -> &[f64] {
        &self.cells[table.start(Row::Share)..].as_flattened()[..table.branches]
    }

    /// Each class in a branch, with its weight.
    #[inline]
    pub fn class_weights(&self, table: Table, branch: usize) -> impl Iterator<Item = (usize, f64)> {
        let classes = self.classes(table).iter().enumerate();
        classes.map(move |(place, &class)| (class as usize, self.get(table, Row::Class(place), branch)))
    }

    /// A branch's weight of each of `count` classes.
    pub fn dense_weights(&self, table: Table, branch: usize, count: usize) -> Vec<f64> {
        let mut weights = vec![0.0; count];
        self.class_weights(table, branch).for_each(|(class, weight)| weights[class] += weight);
        weights
    }

    #[inline(always)]
    pub fn tally(&self, table: Table, branch: usize) -> Tally {
        let weight = self.get(table, Row::Weight, branch);
        Tally { weight, errors: weight - self.get(table, Row::Majority, branch) }
    }

    #[inline(always)]
    pub fn tallies<S: Simd>(&self, simd: S, table: Table, first: usize) -> Tally<f64x8<S>> {
        let weight = self.load(simd, table, Row::Weight, first);
        Tally { weight, errors: weight - self.load(simd, table, Row::Majority, first) }
    }

    /// The tallies of two tables' cases together. The work goes by the classes of the second.
    #[inline(always)]
    pub fn joint_tallies<S: Simd>(&self, simd: S, own: Table, added: Table, first: usize) -> Tally<f64x8<S>> {
        let (mut majority, classes) = (self.load(simd, own, Row::Majority, first), self.classes(own));
        for (place, class) in self.classes(added).iter().enumerate() {
            let mut weights = self.load(simd, added, Row::Class(place), first);
            if let Ok(place) = classes.binary_search(class) {
                weights += self.load(simd, own, Row::Class(place), first);
            }
            majority = majority.max(weights);
        }
        let weight = self.load(simd, own, Row::Weight, first) + self.load(simd, added, Row::Weight, first);
        Tally { weight, errors: weight - majority }
    }

    /// Whether any case lacks the value.
    #[inline(always)]
    pub fn has_missing(&self, table: Table) -> bool {
        self.get(table, Row::Weight, table.branches).is_sign_positive()
    }

    /// Works out the other rows from those of the classes, and shares out the cases that lack the value.
    #[inline(always)]
    pub fn complete<S: Simd>(&mut self, simd: S, table: Table) {
        self.add_up(simd, table);
        if !self.has_missing(table) {
            return;
        }
        self.set_shares(simd, table);
        for place in 0..table.class_count {
            let missing = self.get(table, Row::Class(place), table.branches);
            for first in table.vectors() {
                let shares = self.load(simd, table, Row::Share, first);
                let known = self.load(simd, table, Row::Class(place), first);
                let weights = shares.simd_gt(EPSILON).select(known + shares * missing, known);
                self.store(table, Row::Class(place), first, weights);
            }
        }
        self.add_up(simd, table);
    }

    /// Sets each branch's share to its part of the weight; equal parts if there is none.
    #[inline(always)]
    pub fn set_shares<S: Simd>(&mut self, simd: S, table: Table) {
        let (zero, mut known) = (f64x8::splat(simd, 0.0), 0.0);
        for first in table.vectors() {
            known += simd::sum(table.is_branch(simd, first).select(self.load(simd, table, Row::Weight, first), zero));
        }
        for first in table.vectors() {
            let weights = self.load(simd, table, Row::Weight, first);
            let shares = if known < EPSILON { zero + 1.0 / table.branches as f64 } else { weights / known };
            self.store(table, Row::Share, first, table.is_branch(simd, first).select(shares, zero));
        }
    }

    #[inline(always)]
    fn add_up<S: Simd>(&mut self, simd: S, table: Table) {
        for first in (0..table.vectors_in_row()).map(|vector| vector * LANES) {
            let (mut weight, mut majority) = (f64x8::splat(simd, -0.0), f64x8::splat(simd, 0.0));
            for place in 0..table.class_count {
                let weights = self.load(simd, table, Row::Class(place), first);
                (weight, majority) = (weight + weights, majority.max(weights));
            }
            self.store(table, Row::Weight, first, weight);
            self.store(table, Row::Majority, first, majority);
        }
    }
}
