//! Rows or positions grouped by a small key.

#[derive(Debug)]
pub struct Groups {
    items: Vec<u32>,
    /// Where each group starts, and where the last one ends.
    starts: Vec<u32>,
}

impl Groups {
    /// A stable counting sort. Keys are below `count`.
    pub fn new(items: impl Iterator<Item = u32> + Clone, count: usize, key: impl Fn(u32) -> u32) -> Self {
        let mut starts = vec![0; count + 2];
        items.clone().for_each(|item| starts[key(item) as usize + 2] += 1);
        (2..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let mut sorted = vec![0; starts.pop().unwrap_or(0) as usize];
        for item in items {
            let next = &mut starts[key(item) as usize + 1];
            sorted[*next as usize] = item;
            *next += 1;
        }
        Self { items: sorted, starts }
    }

    /// The positions in a list at which each key stands.
    pub fn of_positions(keys: &[u32], count: usize) -> Self {
        Self::new(0..keys.len() as u32, count, |at| keys[at as usize])
    }

    /// All groups, one after the other.
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    /// Where each group starts in [`Groups::items`], and where the last one ends.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The group with the most items, and their number.
    pub fn largest(&self) -> (usize, usize) {
        let sizes = self.starts.windows(2).map(|bounds| (bounds[1] - bounds[0]) as usize);
        sizes.enumerate().max_by_key(|&(_, size)| size).unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, group: usize) -> &[u32] {
        &self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }
}
