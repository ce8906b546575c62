//! The orders in which Weka's stump sums the training rows. Each numeric attribute sorts them and leaves them so for
//! the attributes after it. The orders depend on no class or weight, so all rounds of boosting share them.

use super::labels::LabelBins;
use super::layout::Layout;
use crate::data::{Codes, Column, Groups, Rows};
use crate::numeric::sort;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub struct Orders {
    pub has_repeats: bool,
    training: Vec<u32>,
    attributes: Vec<Attribute>,
    layout: Arc<Layout>,
    label_bins: OnceLock<Arc<LabelBins>>,
}

#[derive(Default)]
struct Attribute {
    cuts: OnceLock<Range<u32>>,
    /// For a numeric attribute: the positions after its sort, and before it with the known values first.
    sorted: OnceLock<Vec<u32>>,
    known_first: OnceLock<Groups>,
}

impl Orders {
    pub fn of(rows: &Rows) -> Arc<Self> {
        rows.memo().get(|| Self::new(rows))
    }

    fn new(rows: &Rows) -> Self {
        Self {
            has_repeats: rows.members().iter().filter(|&&is_member| is_member).count() < rows.len(),
            training: (0..rows.len() as u32).collect(),
            attributes: rows.columns().iter().map(|_| Attribute::default()).collect(),
            layout: Layout::of(rows.table()),
            label_bins: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn label_bins(&self, rows: &Rows) -> &LabelBins {
        self.label_bins.get_or_init(|| rows.table().memo().get(|| LabelBins::new(rows.table())))
    }

    /// The codes that can close the first branch: any label, or the ranks below the highest among the rows.
    #[inline(always)]
    pub fn cuts(&self, rows: &Rows, attribute: usize) -> Range<u32> {
        self.attributes[attribute].cuts.get_or_init(|| cuts(rows, &rows.columns()[attribute])).clone()
    }

    pub fn training(&self) -> &[u32] {
        &self.training
    }

    /// Whether no sort comes between two attributes' turns.
    pub fn is_shared(&self, a: usize, b: usize) -> bool {
        self.layout.previous_numeric[a] == self.layout.previous_numeric[b]
    }

    /// The positions as they stand when the attribute's turn comes.
    pub fn before(&self, rows: &Rows, attribute: usize) -> &[u32] {
        let previous = |&attribute: &usize| self.layout.previous_numeric[attribute];
        let Some(last) = previous(&attribute) else { return &self.training };
        let chain = std::iter::successors(Some(last), previous);
        // Earliest first, so that no sort waits on a chain of others.
        let waits = |&link: &usize| self.attributes[link].sorted.get().is_none() && self.may_tie(rows, link);
        let unsorted: Vec<usize> = chain.take_while(waits).collect();
        unsorted.into_iter().rev().for_each(|link| _ = self.sorted(rows, link));
        self.sorted(rows, last)
    }

    /// The positions after a numeric attribute's sort.
    pub fn sorted(&self, rows: &Rows, attribute: usize) -> &[u32] {
        self.attributes[attribute].sorted.get_or_init(|| {
            let start = if self.may_tie(rows, attribute) { self.before(rows, attribute) } else { &self.training };
            let mut positions = start.to_vec();
            rows.prefetch(&rows.columns()[attribute].codes().of_row);
            sort::unstable_by_code(&mut positions, code_at(rows, attribute));
            positions
        })
    }

    /// A sort without ties has one outcome, whatever came before.
    fn may_tie(&self, rows: &Rows, attribute: usize) -> bool {
        self.has_repeats || (rows.columns()[attribute].codes().levels as usize) < rows.table().row_count()
    }

    /// The positions with a known value and those without, each in the order before the sort.
    pub fn known_and_missing(&self, rows: &Rows, attribute: usize) -> (&[u32], &[u32]) {
        let column = &rows.columns()[attribute];
        if !column.has_missing() {
            return (self.before(rows, attribute), &[]);
        }
        let (code, levels) = (code_at(rows, attribute), column.codes().levels);
        let group = || Groups::new(self.before(rows, attribute).iter().copied(), 2, |at| u32::from(code(at) == levels));
        let groups = self.attributes[attribute].known_first.get_or_init(group);
        (groups.get(0), groups.get(1))
    }

    /// The positions of each code in training order, for sums that any order gives alike.
    pub fn in_any_order(&self, rows: &Rows, attribute: usize) -> Groups {
        let levels = rows.columns()[attribute].codes().levels as usize;
        Groups::new(self.training.iter().copied(), levels + 1, code_at(rows, attribute))
    }
}

fn cuts(rows: &Rows, column: &Column) -> Range<u32> {
    let Codes { of_row, levels, .. } = column.codes();
    if !column.is_numeric() {
        return 0..*levels;
    }
    let (known, members) = (&column.ascending()[..column.groups().starts()[*levels as usize] as usize], rows.members());
    let (code, is_member) = (|row: &u32| of_row[*row as usize], |row: &&u32| members[**row as usize]);
    known.iter().find(is_member).map_or(0, code)..known.iter().rfind(is_member).map_or(0, code)
}

pub fn code_at(rows: &Rows, attribute: usize) -> impl Fn(u32) -> u32 + Copy {
    let (codes, ids) = (&rows.columns()[attribute].codes().of_row[..], rows.ids());
    move |position| codes[ids[position as usize] as usize]
}
