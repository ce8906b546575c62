//! The values of some rows that are not zero, by attribute and by row.

use crate::data::{Groups, Rows};
use std::ops::Range;

/// Each distinct row is a *point*, and each of its values that is not zero an *entry*.
pub struct Listing {
    /// By position.
    pub point_at: Vec<u32>,
    pub point_count: usize,
    /// Where each attribute's entries start, and where the last one's end.
    starts: Vec<usize>,
    /// By entry.
    points: Vec<u32>,
    values: Vec<f64>,
    attributes: Vec<u32>,
    of_point: Groups,
}

impl Listing {
    /// Attributes are numbered by their places in `chosen`.
    pub fn new(rows: &Rows, chosen: &[usize]) -> Self {
        let (mut point_of_row, mut point_count) = (vec![u32::MAX; rows.table().row_count()], 0);
        for (point, &is_member) in point_of_row.iter_mut().zip(rows.members()) {
            *point = if is_member { point_count as u32 } else { u32::MAX };
            point_count += usize::from(is_member);
        }
        let lists = || chosen.iter().map(|&attribute| rows.columns()[attribute].nonzero());
        let room = lists().map(<[_]>::len).sum();
        let (mut points, mut values, mut attributes) = (vec![0; room], vec![0.0; room], Vec::new());
        let (mut starts, mut count) = (vec![0], 0);
        for (list, attribute) in lists().zip(0..) {
            for &(row, value) in list {
                let point = point_of_row[row as usize];
                (points[count], values[count]) = (point, value);
                count += usize::from(point != u32::MAX);
            }
            starts.push(count);
            attributes.resize(count, attribute);
        }
        let of_point = Groups::of_positions(&points[..count], point_count);
        let point_at = rows.read(&point_of_row).collect();
        Self { point_at, point_count, starts, points, values, attributes, of_point }
    }

    /// The number of attributes.
    pub fn width(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn entry_count(&self) -> usize {
        self.starts[self.width()]
    }

    #[inline(always)]
    pub fn entries(&self, attribute: usize) -> Range<usize> {
        self.starts[attribute]..self.starts[attribute + 1]
    }

    /// An attribute's points in ascending order, and their values.
    #[inline(always)]
    pub fn attribute(&self, attribute: usize) -> (&[u32], &[f64]) {
        (&self.points[self.entries(attribute)], &self.values[self.entries(attribute)])
    }

    pub fn lists(&self, point: u32, attribute: usize) -> bool {
        let points = self.attribute(attribute).0;
        points.len() == self.point_count || points.binary_search(&point).is_ok()
    }

    /// A point's attributes in ascending order, with their values.
    #[inline(always)]
    pub fn point(&self, point: u32) -> impl Iterator<Item = (usize, f64)> {
        let entries = self.of_point.get(point as usize).iter();
        entries.map(|&entry| (self.attributes[entry as usize] as usize, self.values[entry as usize]))
    }
}
