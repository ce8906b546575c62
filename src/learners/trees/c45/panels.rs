//! Numeric attributes that are in no block, sixteen side by side in a *panel*. One read gives a row's keys for all of them.
//!
//! From its high bits down, a key has a code, whether the next code's number is too close for a cut, and room for a place.

use crate::data::Table;
use crate::numeric::bits::Bits;
use crate::numeric::sort::network::Keys;
use std::sync::OnceLock;

pub const WIDTH: usize = 16;
pub const PLACES: usize = 1 << 10;
pub const IS_CLOSE: u32 = PLACES as u32;
pub const CODE_SHIFT: u32 = IS_CLOSE.ilog2() + 1;
/// The key of a missing value, which sorts last.
pub const MISSING: u32 = u32::MAX << CODE_SHIFT;

pub struct Panel {
    /// Spare lanes repeat the last attribute, and have keys of 0.
    pub attributes: [u32; WIDTH],
    pub width: usize,
    pub has_missing: bool,
    pub has_close: bool,
    /// Means over the attributes: the number of values, and the chance that two rows differ.
    pub levels: usize,
    pub variety: f32,
    keys: OnceLock<Vec<Keys>>,
}

pub struct Panels {
    panels: Vec<Panel>,
    /// By attribute, the number of its panel.
    numbers: Vec<u32>,
}

impl Panels {
    /// Takes those of the attributes that suit it. `close_codes` are by attribute.
    pub fn new(table: &Table, attributes: &[u32], close_codes: &[Option<Bits>]) -> Self {
        let column = |&attribute: &u32| &table.columns()[attribute as usize];
        let suits = |at: &u32| column(at).is_numeric() && column(at).codes().levels <= MISSING >> CODE_SHIFT;
        let mut members: Vec<u32> = attributes.iter().copied().filter(suits).collect();
        members.sort_by_key(|at| (column(at).has_missing(), !column(at).codes().levels));
        let mut numbers = vec![u32::MAX; table.columns().len()];
        members.iter().enumerate().for_each(|(place, &at)| numbers[at as usize] = (place / WIDTH) as u32);
        let panel = |members: &[u32]| Panel {
            attributes: std::array::from_fn(|lane| members[lane.min(members.len() - 1)]),
            width: members.len(),
            has_missing: members.iter().any(|at| column(at).has_missing()),
            has_close: members.iter().any(|&at| close_codes[at as usize].is_some()),
            levels: members.iter().map(|at| column(at).codes().levels as usize).sum::<usize>() / members.len(),
            variety: members.iter().map(|at| variety(&column(at).codes().of_row)).sum::<f32>() / members.len() as f32,
            keys: OnceLock::new(),
        };
        Self { panels: members.chunks(WIDTH).map(panel).collect(), numbers }
    }

    /// Brings each panel's attributes together.
    pub fn grouped(&self, mut attributes: Vec<u32>) -> Vec<u32> {
        attributes.sort_by_key(|&attribute| self.numbers[attribute as usize]);
        attributes
    }

    /// The panel of the first attribute, and how many of them in a row share it.
    #[inline(always)]
    pub fn leading(&self, attributes: &[u32]) -> (Option<&Panel>, usize) {
        let number = self.numbers[attributes[0] as usize];
        let count = attributes.iter().take_while(|&&attribute| self.numbers[attribute as usize] == number).count();
        (self.panels.get(number as usize), count)
    }
}

/// From a few pairs of rows.
fn variety(codes: &[u32]) -> f32 {
    let (first, second) = codes.split_at(codes.len() / 2);
    let pairs = first.iter().zip(second).take(32);
    pairs.clone().filter(|(a, b)| a != b).count() as f32 / pairs.len() as f32
}

impl Panel {
    /// By row of the table.
    #[inline]
    pub fn keys(&self, table: &Table, close_codes: &[Option<Bits>]) -> &[Keys] {
        self.keys.get_or_init(|| {
            // A stretch of rows at a time stays in the cache for all lanes.
            const STRETCH: usize = 256;
            let mut keys = Vec::with_capacity(table.row_count());
            for first in (0..table.row_count()).step_by(STRETCH) {
                keys.resize(table.row_count().min(first + STRETCH), Keys::default());
                for (lane, &attribute) in self.attributes[..self.width].iter().enumerate() {
                    let (codes, close) =
                        (table.columns()[attribute as usize].codes(), &close_codes[attribute as usize]);
                    let is_close = |code: u32| close.as_ref().is_some_and(|close| close.contains(code as usize));
                    for (keys, &code) in keys[first..].iter_mut().zip(&codes.of_row[first..]) {
                        keys.0[lane] = match code < codes.levels {
                            true => code << CODE_SHIFT | (u32::from(is_close(code)) * IS_CLOSE),
                            false => MISSING,
                        };
                    }
                }
            }
            keys
        })
    }
}
