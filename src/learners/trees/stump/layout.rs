//! How the screen takes a table's attributes, and in which order.

use super::sieve::{self, Panel};
use crate::data::{Bundle, Bundles, Column, Table};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Below this many rows for each code, the codes' lists are not summed one by one.
const SHORT_LIST: usize = 16;
/// The rows in a stretch, and how many stretches it takes for their bounds to be tight.
const STRETCH_ROWS: RangeInclusive<usize> = 16..=64;
const WANTED_STRETCHES: usize = 32;
/// Fewer are not worth bounding.
const FEWEST_STRETCHES: usize = 8;

/// A sieve needs a good split to go by, and so passes the first panel whole.
const FEWEST_SIEVED: usize = 2 * sieve::WIDTH;

pub struct Layout {
    pub batches: Vec<Batch>,
    /// By attribute, the last numeric one before it.
    pub previous_numeric: Vec<Option<usize>>,
}

pub struct Batch {
    places: Vec<Place>,
    panel: Option<Panel>,
}

impl Batch {
    /// `open` gives a bit for each attribute of a panel that is still to be screened.
    #[inline(always)]
    pub fn places(&self, open: impl FnOnce(&Panel) -> u16) -> impl Iterator<Item = &Place> {
        let closed = self.panel.as_ref().map_or(0, |panel| !open(panel));
        self.places
            .iter()
            .enumerate()
            .filter(move |(at, _)| closed >> (at % sieve::WIDTH) & 1 == 0)
            .map(|(_, place)| place)
    }
}

pub struct Place {
    pub attribute: usize,
    /// The attribute by row, or by combination if it is in a bundle.
    pub column: Arc<Column>,
    pub is_numeric: bool,
    pub has_missing: bool,
    pub is_bundled: bool,
    /// The bundle, at its first attribute.
    pub opens: Option<Arc<Bundle>>,
    pub commonest: usize,
    pub has_short_lists: bool,
    pub stretches: Option<Stretches>,
}

/// Runs of neighbouring ranks. The commonest code and the missing values have one each.
pub struct Stretches {
    /// Where each starts, and the last one ends: as a code, and in the column's ascending rows.
    pub codes: Vec<u32>,
    pub starts: Vec<u32>,
    pub commonest: usize,
    /// Whether they are long enough to beat scoring eight splits at once.
    pub are_long: bool,
}

impl Layout {
    pub fn of(table: &Arc<Table>) -> Arc<Self> {
        table.memo().get(|| {
            let (Bundles { bundles, others }, mut places) = (Bundles::new(table), Vec::new());
            for bundle in &bundles {
                for (turn, (attribute, column)) in bundle.members.iter().enumerate() {
                    let opens = (turn == 0).then(|| bundle.clone());
                    places.push(Place { is_bundled: true, opens, ..Place::new(*attribute, column) });
                }
            }
            let own = others.iter().map(|&attribute| Place::new(attribute, &table.columns()[attribute]));
            let (mut sieved, unsieved): (Vec<_>, Vec<_>) = own.partition(Place::suits_a_sieve);
            places.extend(unsieved);
            if sieved.len() < FEWEST_SIEVED {
                places.append(&mut sieved);
            }
            let (mut batches, mut sieved) = (vec![Batch { places, panel: None }], sieved.into_iter());
            while sieved.len() > 0 {
                let places: Vec<_> = sieved.by_ref().take(sieve::WIDTH).collect();
                let panel = Some(Panel::new(places.iter().map(|place| &*place.column), table.row_count()));
                batches.push(Batch { places, panel });
            }
            let mut last = None;
            let previous =
                |(at, column): (usize, &Arc<Column>)| if column.is_numeric() { last.replace(at) } else { last };
            Self { batches, previous_numeric: table.columns().iter().enumerate().map(previous).collect() }
        })
    }

    pub fn has_panels(&self) -> bool {
        self.batches.len() > 1
    }
}

impl Place {
    fn new(attribute: usize, column: &Arc<Column>) -> Self {
        let (commonest, most) = column.groups().largest();
        let rest = column.row_count() - most;
        let has_short_lists = column.is_numeric() && rest < SHORT_LIST * column.codes().levels as usize;
        let stretches = (has_short_lists && rest >= FEWEST_STRETCHES * STRETCH_ROWS.start()).then(|| {
            Stretches::new(
                column,
                commonest as u32,
                (rest / WANTED_STRETCHES).clamp(*STRETCH_ROWS.start(), *STRETCH_ROWS.end()),
            )
        });
        Self {
            attribute,
            column: column.clone(),
            is_numeric: column.is_numeric(),
            has_missing: column.has_missing(),
            is_bundled: false,
            opens: None,
            commonest,
            has_short_lists,
            stretches,
        }
    }

    /// Where most rows share a value, it is quicker to sum the others.
    fn suits_a_sieve(&self) -> bool {
        let (rows, most) = (self.column.row_count(), self.column.groups().get(self.commonest).len());
        self.is_numeric && !self.has_missing && rows <= sieve::MOST_ROWS && most < rows && rows - most + 100 > rows / 3
    }
}

impl Stretches {
    fn new(column: &Column, commonest: u32, length: usize) -> Self {
        let (levels, start) = (column.codes().levels, |code: u32| column.groups().starts()[code as usize]);
        let mut codes = vec![0];
        for code in 1..=levels + 1 {
            let is_full = start(code) - start(codes[codes.len() - 1]) >= length as u32;
            if is_full || code >= levels || code == commonest || code == commonest + 1 {
                codes.push(code);
            }
        }
        let (starts, commonest) =
            (codes.iter().map(|&code| start(code)).collect(), codes.partition_point(|&code| code < commonest));
        Self { codes, starts, commonest, are_long: length == *STRETCH_ROWS.end() }
    }
}
