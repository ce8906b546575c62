//! Keeping the nearest of the rows offered.

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub distance: f64,
    /// A position among the training rows, or else a point.
    pub item: u32,
}

/// The k nearest so far in ascending order, with all that tie with the last.
pub struct Nearest {
    k: usize,
    pub found: Vec<Neighbour>,
    /// The distance of the kth; infinite until there are so many.
    radius: f64,
}

impl Nearest {
    pub fn new(k: usize) -> Self {
        Self { k, found: Vec::new(), radius: f64::INFINITY }
    }

    pub fn clear(&mut self) {
        self.found.clear();
        self.radius = f64::INFINITY;
    }

    #[inline]
    pub fn radius(&self) -> f64 {
        self.radius
    }

    #[inline(always)]
    pub fn offer(&mut self, new: Neighbour) {
        if new.distance == self.radius {
            self.found.push(new);
        } else if new.distance < self.radius {
            self.insert(new);
        }
    }

    fn insert(&mut self, new: Neighbour) {
        self.found.insert(self.found.partition_point(|old| old.distance <= new.distance), new);
        self.radius = self.found.get(self.k - 1).map_or(f64::INFINITY, |last| last.distance);
        self.found.truncate(self.found.partition_point(|old| old.distance <= self.radius));
    }
}

/// Whether one of some ascending estimates is too near another for their order to be sure. One that is above another's
/// `blurred` value is not.
pub fn is_close(ascending: &[Neighbour], at: usize, blurred: impl Fn(f64) -> f64) -> bool {
    let around = &ascending[at.saturating_sub(1)..ascending.len().min(at + 2)];
    around.windows(2).any(|pair| pair[1].distance <= blurred(pair[0].distance))
}
