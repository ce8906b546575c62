//! The weight of each class at each value of a numeric attribute, for a band of eight classes at a time. A table for all
//! classes at once would be mostly zeros.

use crate::data::{Codes, View};
use crate::numeric::bits::Bits;
use crate::numeric::simd::LANES;

/// The training rows of some classes, in an order that gives the sums of the training order.
pub struct Band {
    pub classes: usize,
    /// Each row, its class's lane and its weight.
    cases: Vec<(u32, u32, f64)>,
}

impl Band {
    pub fn all_of(data: &View) -> Vec<Self> {
        let empty = |first: usize| Self { classes: LANES.min(data.class_count() - first), cases: Vec::new() };
        let mut bands: Vec<Self> = (0..data.class_count()).step_by(LANES).map(empty).collect();
        let classes = &data.class().codes().of_row;
        let mut add = |row: u32, weight: f64| {
            let class = classes[row as usize] as usize;
            bands[class / LANES].cases.push((row, (class % LANES) as u32, weight));
        };
        // Whole weights sum alike in any order, so a row's copies can be merged and a column read as it lies.
        match data.rows().are_many().then(|| data.counts_by_row()).flatten() {
            Some(counts) => {
                let members = Bits::matching(data.rows().members(), |&is_member| is_member);
                members.iter().for_each(|row| add(row as u32, counts[row].into()));
            }
            None => data.ids().iter().zip(data.weights()).for_each(|(&row, &weight)| add(row, weight)),
        }
        bands
    }

    pub fn row_count(&self) -> usize {
        self.cases.len()
    }

    /// The codes of the numbers that some bands have.
    #[inline(always)]
    pub fn codes_in(bands: &[Self], codes: &Codes) -> Vec<u32> {
        let mut occurs = vec![false; (codes.levels as usize + 1).next_multiple_of(64)];
        let (flags, of_row) = (&mut occurs[..], &codes.of_row[..]);
        for band in bands {
            band.cases.iter().for_each(|&(row, ..)| flags[of_row[row as usize] as usize] = true);
        }
        occurs[codes.levels as usize] = false;
        let occurring = Bits::matching(&occurs, |&occurs| occurs);
        let mut listed = Vec::with_capacity(occurring.len());
        occurring.iter().for_each(|code| listed.push(code as u32));
        listed
    }

    /// A row of weights for each code, and enough after the last to read a whole vector.
    #[inline(always)]
    pub fn count(&self, codes: &Codes, table: &mut Vec<f64>) {
        table.clear();
        table.resize((codes.levels as usize + 1) * self.classes + LANES, 0.0);
        let (table, of_row) = (&mut table[..], &codes.of_row[..]);
        for &(row, lane, weight) in &self.cases {
            table[of_row[row as usize] as usize * self.classes + lane as usize] += weight;
        }
    }
}
