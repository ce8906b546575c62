//! Sets of small whole numbers, one bit each.

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits {
    words: Vec<u64>,
}

impl Bits {
    /// An empty set with room for numbers below `bound`.
    pub fn new(bound: usize) -> Self {
        Self { words: vec![0; bound.div_ceil(64)] }
    }

    pub fn of(bound: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::new(bound);
        members.into_iter().for_each(|member| set.words[member / 64] |= 1 << (member % 64));
        set
    }

    /// The positions of the items that pass a test.
    pub fn matching<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        let word = |chunk: &[T]| chunk.iter().zip(0..).fold(0, |word, (item, bit)| word | u64::from(test(item)) << bit);
        Self { words: items.chunks(64).map(word).collect() }
    }

    #[inline]
    pub fn contains(&self, member: usize) -> bool {
        self.words[member / 64] >> (member % 64) & 1 == 1
    }

    #[inline]
    pub fn flip(&mut self, member: usize) {
        self.words[member / 64] ^= 1 << (member % 64);
    }

    #[must_use]
    pub fn flipped(&self, member: usize) -> Self {
        let mut set = self.clone();
        set.flip(member);
        set
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The members in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            let remaining = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            remaining.take_while(|&word| word != 0).map(move |word| at * 64 + word.trailing_zeros() as usize)
        })
    }

    /// The least member that is not below `from`.
    pub fn first_from(&self, from: usize) -> Option<usize> {
        let unseen =
            |at: usize| if at == from / 64 { self.words[at] & (u64::MAX << (from % 64)) } else { self.words[at] };
        let at = (from / 64..self.words.len()).find(|&at| unseen(at) != 0)?;
        Some(at * 64 + unseen(at).trailing_zeros() as usize)
    }

    pub fn to_vec(&self) -> Vec<usize> {
        self.iter().collect()
    }

    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        Self { words: self.words.iter().zip(&other.words).map(|(a, b)| a & b).collect() }
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        Self { words: self.words.iter().zip(&other.words).map(|(a, b)| a & !b).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_operations_cross_word_boundaries() {
        let numbers: Vec<usize> = (0..200).collect();
        let (tens, sevens) = (Bits::matching(&numbers, |n| n % 10 == 0), Bits::matching(&numbers, |n| n % 7 == 0));
        assert_eq!(tens.and(&sevens).to_vec(), [0, 70, 140]);
        assert_eq!(tens.without(&sevens).flipped(63).len(), 18);
        assert_eq!([0, 61, 130, 191].map(|from| tens.first_from(from)), [Some(0), Some(70), Some(130), None]);
    }
}
