//! Keeping the nearest of the rows offered.

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub distance: f64,
    /// A position among the training rows, or in a shortlist a point.
    pub item: u32,
}

/// The k nearest so far in ascending order, with all that tie with the last.
pub struct Nearest {
    k: usize,
    pub found: Vec<Neighbour>,
}

impl Nearest {
    pub fn new(k: usize) -> Self {
        Self { k, found: Vec::new() }
    }

    #[inline]
    pub fn radius(&self) -> f64 {
        self.found.get(self.k - 1).map_or(f64::INFINITY, |last| last.distance)
    }

    #[inline]
    pub fn offer(&mut self, new: Neighbour) {
        let radius = self.radius();
        if new.distance == radius {
            self.found.push(new);
        } else if new.distance < radius {
            self.found.insert(self.found.partition_point(|old| old.distance <= new.distance), new);
            let radius = self.radius();
            self.found.truncate(self.found.partition_point(|old| old.distance <= radius));
        }
    }
}
