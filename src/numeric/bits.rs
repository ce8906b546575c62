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
        members.into_iter().for_each(|member| set.insert(member));
        set
    }

    /// The positions of the true flags, of which there are `bound`. There is no branch on a flag.
    #[inline]
    pub fn of_flags(bound: usize, flags: impl Iterator<Item = bool>) -> Self {
        let (mut words, mut word) = (Vec::with_capacity(bound.div_ceil(64)), 0);
        for (at, flag) in flags.enumerate() {
            word |= u64::from(flag) << (at % 64);
            if at % 64 == 63 || at + 1 == bound {
                words.push(std::mem::take(&mut word));
            }
        }
        Self { words }
    }

    /// The positions of the items that pass a test.
    #[inline(always)]
    pub fn matching<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        let mut words = vec![0; items.len().div_ceil(64)];
        for (word, chunk) in words.iter_mut().zip(items.chunks(64)) {
            let mut flags = [false; 64];
            for (flag, item) in flags.iter_mut().zip(chunk) {
                *flag = test(item);
            }
            for (at, &eight) in flags.as_chunks().0.iter().enumerate() {
                *word |= u64::from(packed(eight)) << (8 * at);
            }
        }
        Self { words }
    }

    /// All numbers below `bound`.
    pub fn full(bound: usize) -> Self {
        Self { words: (0..bound).step_by(64).map(|from| u64::MAX >> (from + 64).saturating_sub(bound)).collect() }
    }

    /// The items of a list that are members, in their order.
    pub fn filter(&self, items: &[u32]) -> Vec<u32> {
        retained(items, items.len(), |item| self.contains(item as usize))
    }

    #[inline]
    pub fn contains(&self, member: usize) -> bool {
        self.words[member / 64] >> (member % 64) & 1 == 1
    }

    /// Makes room for numbers below `bound`.
    #[inline(always)]
    pub fn make_room(&mut self, bound: usize) {
        if self.words.len() < bound.div_ceil(64) {
            self.words.resize(bound.div_ceil(64), 0);
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, member: usize) {
        self.words[member / 64] |= 1 << (member % 64);
    }

    /// Takes the members out in ascending order. All must be below `bound`.
    #[inline(always)]
    pub fn drain(&mut self, bound: usize, mut take: impl FnMut(usize)) {
        for (at, word) in self.words[..bound.div_ceil(64)].iter_mut().enumerate() {
            ones(std::mem::take(word)).for_each(|bit| take(at * 64 + bit));
        }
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

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// A function that counts the members below a number.
    #[inline(always)]
    pub fn ranks(&self) -> impl Fn(usize) -> u32 {
        let starts =
            self.words.iter().scan(0, |count, word| Some(std::mem::replace(count, *count + word.count_ones())));
        let words: Vec<(u64, u32)> = self.words.iter().copied().zip(starts).collect();
        #[inline(always)]
        move |number| {
            let (word, start) = words[number / 64];
            start + (word & !(u64::MAX << (number % 64))).count_ones()
        }
    }

    /// How many members the two sets have in common.
    #[inline(always)]
    pub fn count_shared(&self, other: &Self) -> usize {
        let mut count = 0;
        for (a, b) in self.words.iter().zip(&other.words) {
            count += (a & b).count_ones() as usize;
        }
        count
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The members in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(at, &word)| ones(word).map(move |bit| at * 64 + bit))
    }

    /// The members of just one of the two sets, in ascending order.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = usize> {
        let words = self.words.iter().zip(&other.words).enumerate();
        words.flat_map(|(at, (a, b))| ones(a ^ b).map(move |bit| at * 64 + bit))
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

    #[inline]
    pub fn add_all(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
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

/// The positions of a word's set bits, in ascending order.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// The items that pass a test, of which there are at most `most`. There is no branch, since none could be predicted.
#[inline]
pub fn kept<T: Copy + Default>(items: impl Iterator<Item = T>, most: usize, test: impl Fn(T) -> bool) -> Vec<T> {
    let mut kept = vec![T::default(); most + 1];
    let slots = &mut kept[..];
    let count = items.fold(0, |count, item| {
        slots[count] = item;
        count + usize::from(test(item))
    });
    kept.truncate(count);
    kept
}

/// [`kept`] for a list of rows or positions.
#[inline]
pub fn retained(items: &[u32], most: usize, test: impl Fn(u32) -> bool) -> Vec<u32> {
    kept(items.iter().copied(), most, test)
}

/// A bit for each flag, from the lowest.
#[inline(always)]
pub fn packed(flags: [bool; 8]) -> u8 {
    // The product gathers the lowest bit of eight bytes in its top byte.
    (u64::from_le_bytes(flags.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_operations_cross_word_boundaries() {
        let numbers: Vec<usize> = (0..200).collect();
        let (tens, sevens) = (Bits::matching(&numbers, |n| n % 10 == 0), Bits::matching(&numbers, |n| n % 7 == 0));
        assert_eq!([0, 64, 70].map(|bound| Bits::full(bound).iter().last()), [None, Some(63), Some(69)]);
        assert_eq!(tens.and(&sevens).to_vec(), [0, 70, 140]);
        assert_eq!(tens.without(&sevens).flipped(63).len(), 18);
        assert_eq!([0, 61, 130, 191].map(|from| tens.first_from(from)), [Some(0), Some(70), Some(130), None]);
    }
}
