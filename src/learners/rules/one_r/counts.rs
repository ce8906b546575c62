//! Counting the classes at each value, with no pass over all classes for a value.

use crate::data::{Codes, Column, View};
use crate::numeric::bits;

/// Some rows of one value and class.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub code: u32,
    class: u32,
    pub count: u32,
}

/// The training rows.
pub struct Sample<'a> {
    data: &'a View,
    classes: Vec<usize>,
    /// By row of the table: its class, and how often it is among them.
    by_row: Vec<(u32, u32)>,
}

impl<'a> Sample<'a> {
    pub fn new(data: &'a View) -> Self {
        let by_row = data.class().codes().of_row.iter().copied().zip(data.rows().copies()).collect();
        Self { data, classes: data.classes().collect(), by_row }
    }

    /// The rows by ascending code. They are counted first, unless most counts would be 0.
    pub fn cells(&self, column: &Column) -> Vec<Cell> {
        let (Codes { of_row, levels, .. }, width) = (column.codes(), self.data.class_count());
        let size = (*levels as usize + 1) * width;
        if size > self.data.len() {
            let (of_row, by_row) = (&of_row[..], &self.by_row[..]);
            let rows = column.ascending().iter().map(|&row| (of_row[row as usize], by_row[row as usize]));
            return occupied(of_row.len(), rows.map(|(code, (class, count))| Cell { code, class, count }));
        }
        let mut counts = vec![0; size];
        for (&row, class) in self.data.ids().iter().zip(&self.classes) {
            counts[of_row[row as usize] as usize * width + class] += 1;
        }
        let cells = |(counts, code)| (0..).zip(counts).map(move |(class, &count)| Cell { code, class, count });
        occupied(size, counts.chunks_exact(width).zip(0..).flat_map(cells))
    }
}

fn occupied(most: usize, all: impl Iterator<Item = Cell>) -> Vec<Cell> {
    bits::kept(all, most, |cell| cell.count > 0)
}

/// The rows of each class, and the first class that has most.
pub struct Tally {
    counts: Vec<u32>,
    /// That class's count, above the complement of the class.
    lead: u64,
}

impl Tally {
    const NO_LEAD: u64 = u32::MAX as u64;

    pub fn new(data: &View) -> Self {
        Self { counts: vec![0; data.class_count()], lead: Self::NO_LEAD }
    }

    pub fn add(&mut self, cell: &Cell) {
        let count = &mut self.counts[cell.class as usize];
        *count += cell.count;
        self.lead = self.lead.max(u64::from(*count) << 32 | u64::from(!cell.class));
    }

    /// The class and its count.
    pub fn leader(&self) -> (usize, u32) {
        (!(self.lead as u32) as usize, (self.lead >> 32) as u32)
    }

    pub fn clear(&mut self) {
        self.counts.fill(0);
        self.lead = Self::NO_LEAD;
    }

    /// The leader of these cells alone, for a tally that is otherwise empty.
    pub fn leader_of(&mut self, cells: &[Cell]) -> (usize, u32) {
        if let [only] = cells {
            return (only.class as usize, only.count);
        }
        cells.iter().for_each(|cell| self.add(cell));
        let leader = self.leader();
        cells.iter().for_each(|cell| self.counts[cell.class as usize] = 0);
        self.lead = Self::NO_LEAD;
        leader
    }
}
