//! The orders in which Weka's stump sums the training rows. Each numeric attribute sorts them and leaves them so for
//! the attributes after it. The orders depend on no class or weight, so all rounds of boosting share them.

use super::labels::LabelBins;
use super::layout::Layout;
use crate::data::{Groups, Rows};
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

struct Attribute {
    /// The codes that can close the first branch: any label, or the ranks below the highest among the rows.
    cuts: Range<u32>,
    previous_numeric: Option<usize>,
    /// For a numeric attribute: the positions after its sort, and before it with the known values first.
    sorted: OnceLock<Vec<u32>>,
    known_first: OnceLock<Groups>,
}

impl Orders {
    pub fn of(rows: &Rows) -> Arc<Self> {
        rows.memo().get(|| Self::new(rows))
    }

    fn new(rows: &Rows) -> Self {
        let members = rows.members();
        let (mut attributes, mut previous_numeric) = (Vec::with_capacity(rows.columns().len()), None);
        for (index, column) in rows.columns().iter().enumerate() {
            let mut cuts = 0..column.codes().levels;
            if column.is_numeric() {
                let known = &column.ascending()[..column.groups().starts()[cuts.end as usize] as usize];
                let code = |row: Option<&u32>| row.map_or(0, |&row| column.codes().of_row[row as usize]);
                let is_member = |row: &&u32| members[**row as usize];
                cuts = code(known.iter().find(is_member))..code(known.iter().rfind(is_member));
            }
            let (sorted, known_first) = Default::default();
            attributes.push(Attribute { cuts, previous_numeric, sorted, known_first });
            previous_numeric = if column.is_numeric() { Some(index) } else { previous_numeric };
        }
        Self {
            has_repeats: members.iter().filter(|&&is_member| is_member).count() < rows.len(),
            training: (0..rows.len() as u32).collect(),
            attributes,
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

    #[inline(always)]
    pub fn cuts(&self, attribute: usize) -> Range<u32> {
        self.attributes[attribute].cuts.clone()
    }

    pub fn training(&self) -> &[u32] {
        &self.training
    }

    /// Whether no sort comes between two attributes' turns.
    pub fn is_shared(&self, a: usize, b: usize) -> bool {
        self.attributes[a].previous_numeric == self.attributes[b].previous_numeric
    }

    /// The positions as they stand when the attribute's turn comes.
    pub fn before(&self, rows: &Rows, attribute: usize) -> &[u32] {
        let previous = |&attribute: &usize| self.attributes[attribute].previous_numeric;
        let Some(last) = previous(&attribute) else { return &self.training };
        let chain = std::iter::successors(Some(last), previous);
        // Earliest first, so that no sort waits on a chain of others.
        let unsorted: Vec<usize> = chain.take_while(|&link| self.attributes[link].sorted.get().is_none()).collect();
        unsorted.into_iter().rev().for_each(|link| _ = self.sorted(rows, link));
        self.sorted(rows, last)
    }

    /// The positions after a numeric attribute's sort.
    pub fn sorted(&self, rows: &Rows, attribute: usize) -> &[u32] {
        self.attributes[attribute].sorted.get_or_init(|| {
            let mut positions = self.before(rows, attribute).to_vec();
            rows.prefetch(&rows.columns()[attribute].codes().of_row);
            sort::unstable_by_code(&mut positions, code_at(rows, attribute));
            positions
        })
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

pub fn code_at(rows: &Rows, attribute: usize) -> impl Fn(u32) -> u32 + Copy {
    let (codes, ids) = (&rows.columns()[attribute].codes().of_row[..], rows.ids());
    move |position| codes[ids[position as usize] as usize]
}
