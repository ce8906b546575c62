//! A twig's rows as bits: one for each *unit* of a row's weight, so that counting bits weighs a set of rows.

use super::super::fields::Field;
use super::super::sample::Sample;
use crate::data::Table;
use crate::numeric::bits::{self, Bits};
use std::hint::select_unpredictable;
use std::sync::Arc;

/// The most that a twig weighs.
pub const UNITS: usize = u64::BITS as usize;

pub struct Rows {
    barred: Arc<Barred>,
    /// A bit for the first unit of each row. The rest is by that unit.
    firsts: u64,
    ids: [u32; UNITS],
    classes: [u32; UNITS],
    units: [u64; UNITS],
    /// The units of the row's class.
    kin: [u64; UNITS],
}

/// The table's rows that no twig can take, if there are any: those that lack a value, and all if a code is too long to
/// share a key with a unit.
struct Barred(Option<Bits>);

impl Barred {
    fn of(table: &Table) -> Self {
        let mut barred = Bits::new(table.row_count());
        for codes in table.columns().iter().map(|column| column.codes()).filter(|codes| codes.levels > 1) {
            let fits = codes.levels <= i32::MAX as u32 / UNITS as u32;
            barred.add_all(&Bits::matching(&codes.of_row, |&code| code >= codes.levels || !fits));
        }
        Self((!barred.is_empty()).then_some(barred))
    }
}

impl Rows {
    pub fn new(table: &Table) -> Self {
        let barred = table.memo().get(|| Barred::of(table));
        Self { barred, firsts: 0, ids: [0; UNITS], units: [0; UNITS], classes: [0; UNITS], kin: [0; UNITS] }
    }

    /// Takes a node's rows and returns their units, if they make a twig.
    #[inline(always)]
    pub fn load(&mut self, sample: Sample) -> Option<u64> {
        // A sample's classes lie together. Each row first learns of its kin before it, and then of those after it.
        let (mut used, mut firsts, mut kin, mut last_class) = (0, 0, 0, u32::MAX);
        for ((&row, &class), &weight) in sample.rows[..sample.len].iter().zip(sample.classes).zip(sample.weights) {
            let is_barred = self.barred.0.as_ref().is_some_and(|barred| barred.contains(row as usize));
            let (first, count) = (used % UNITS, weight as usize);
            if is_barred || count as f32 != weight || !(1..=UNITS - used).contains(&count) {
                return None;
            }
            let units = u64::MAX >> (UNITS - count) << first;
            kin = select_unpredictable(class == last_class, kin, 0) | units;
            (self.ids[first], self.classes[first], self.units[first], self.kin[first]) = (row, class, units, kin);
            (used, firsts, last_class) = (used + count, firsts | 1 << first, class);
        }
        self.firsts = firsts;
        while let Some(first) = firsts.checked_ilog2() {
            let own = &mut self.kin[first as usize];
            kin = select_unpredictable(*own & kin == 0, *own, kin);
            (*own, firsts) = (kin, firsts ^ 1 << first);
        }
        u64::MAX.checked_shr((UNITS - used) as u32)
    }

    /// The first unit and the code of each of these rows.
    #[inline(always)]
    pub fn codes(&self, units: u64, field: &Field) -> impl Iterator<Item = (usize, u32)> {
        let code = field.coder();
        bits::ones(units & self.firsts).map(move |first| (first, code(self.ids[first % UNITS])))
    }

    /// The units of the row that starts at this one, and those of its class.
    #[inline(always)]
    pub fn own_and_kin(&self, first: usize) -> (u64, u64) {
        (self.units[first % UNITS], self.kin[first % UNITS])
    }

    /// The class of the first of these rows, and those of them that have it.
    #[inline(always)]
    pub fn first_class(&self, units: u64) -> (u32, u64) {
        let first = units.trailing_zeros() as usize % UNITS;
        (self.classes[first], units & self.kin[first])
    }
}

#[inline(always)]
pub fn weight(units: u64) -> usize {
    units.count_ones() as usize
}

/// The rows of one node.
pub struct Group {
    pub units: u64,
    /// Those of each class that it has, and then 0.
    by_class: [u64; UNITS + 1],
}

impl Group {
    pub const EMPTY: Self = Self { units: 0, by_class: [0; UNITS + 1] };

    #[inline(always)]
    pub fn set(&mut self, units: u64, rows: &Rows) {
        let mut rest = units;
        self.units = units;
        for class in &mut self.by_class {
            *class = rows.first_class(rest).1;
            if rest == 0 {
                break;
            }
            rest ^= *class;
        }
    }

    #[inline(always)]
    pub fn classes(&self) -> impl Iterator<Item = u64> + Clone {
        self.by_class.iter().copied().take_while(|&class| class != 0)
    }
}
