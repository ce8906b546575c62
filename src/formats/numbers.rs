//! Numbers, and the words that stand in for them.

/// The finite number at the start of `bytes`, and its length.
#[inline(always)]
pub fn leading(bytes: &[u8]) -> Option<(f64, usize)> {
    if *bytes.first()? > b'9' {
        return None;
    }
    // Short whole numbers fill most large files, and need none of a general parser's set-up.
    let (mut whole, mut length) = (0_i64, 0);
    while let Some(digit @ 0..=9) = bytes.get(length).map(|byte| byte.wrapping_sub(b'0'))
        && length < 15
    {
        whole = whole * 10 + i64::from(digit);
        length += 1;
    }
    if length > 0 && !matches!(bytes.get(length), Some(b'.' | b'e' | b'E' | b'0'..=b'9')) {
        return Some((whole as f64, length));
    }
    fast_float2::parse_partial::<f64, _>(bytes).ok().filter(|(number, _)| number.is_finite())
}

/// A cell of up to eight bytes at the low end of `word`, if it has only digits, a leading minus and a point; NaN if
/// not. There is no branch, so that a loop over cells becomes vector code.
#[inline(always)]
pub fn short(word: u64, length: u64) -> f64 {
    const ONES: u64 = u64::MAX / 0xFF;
    let minus = u64::from(word & 0xFF == u64::from(b'-'));
    let spare = (8 + minus).wrapping_sub(length);
    // Moving the cell to the high end gives it leading zeros.
    let digits = ((word >> (8 * minus)) ^ (ONES * u64::from(b'0'))) << (8 * (spare % 8));
    let others = ((digits.wrapping_add(ONES * 0x76) | digits) >> 7) & ONES;
    let point = others & others.wrapping_neg();
    let has_point = u64::from(point != 0);
    let has_no_others = (others == point) & (digits & (point * 0xFF) == point * u64::from(b'.' ^ b'0'));
    let is_number = has_no_others & (length <= 8) & (spare < 8 - has_point);
    let before = point - has_point;
    let digits = (digits & before) << 8 | (digits & !(before | (point * 0xFF)));
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    let whole = (fours.wrapping_mul(10_000) + (fours >> 32)) as i32;
    // The point's byte tells the number of decimals, one binary digit at a time. Choosing between floats would branch.
    let factor = |bytes: u64, factor: f64| {
        f64::from_bits(1_f64.to_bits() + u64::from(point & bytes != 0) * (factor.to_bits() - 1_f64.to_bits()))
    };
    let divisor = factor(0x00FF_00FF_00FF_00FF, 1e1) * factor(0x0000_FFFF_0000_FFFF, 1e2) * factor(0xFFFF_FFFF, 1e4);
    // Both numbers are exact, so the quotient is rounded once.
    let size = f64::from(whole) / divisor;
    if is_number { f64::from_bits(size.to_bits() | minus << 63) } else { f64::NAN }
}

/// A cell that is one finite number, as programs write them.
#[inline]
pub fn plain(cell: &[u8]) -> Option<f64> {
    leading(cell).filter(|&(_, length)| length == cell.len()).map(|(number, _)| number)
}

/// As [`plain`], with a comma for the point.
#[inline]
pub fn plain_with_comma(cell: &[u8]) -> Option<f64> {
    let mut copy = [0; 32];
    let copy = copy.get_mut(..cell.len()).filter(|_| !cell.contains(&b'.'))?;
    copy.iter_mut().zip(cell).for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
    plain(copy)
}

/// A number as people write them: with `decimal` as its mark, digits in groups of three and a typeset minus.
pub fn written(cell: &str, decimal: char) -> Option<f64> {
    let unsigned = cell.trim_start_matches(['-', '−', '+']);
    let sign = cell[..cell.len() - unsigned.len()].replace('−', "-");
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_digits = |group: &&str| group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.iter().all(is_digits);
    let point = if fraction.is_empty() { "" } else { "." };
    (groups.len() == 1 || is_grouped)
        .then(|| plain(format!("{sign}{}{point}{fraction}", groups.concat()).as_bytes()))?
}

/// The usual ways to write "no value", in a column of any type.
pub fn is_missing_word(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"?" | b"NA" | b"N/A" | b"n/a" | b"NaN" | b"nan" | b"NULL" | b"null" | b"<NA>")
        || matches!(cell, b"#N/A" | b"#DIV/0!" | b"#NUM!" | b"#NULL!" | b"#VALUE!" | b"#REF!" | b"#NAME?")
}

/// What is missing in a column of numbers, but could be a label in another: infinities above all.
pub fn is_missing_number(cell: &[u8]) -> bool {
    is_missing_word(cell)
        || matches!(cell, b"None" | b"na")
        || fast_float2::parse::<f64, _>(cell).is_ok_and(|number| !number.is_finite())
}

/// The cells that the user calls missing. A number stands for itself however it is written.
pub struct MissingCells<'a> {
    words: &'a [String],
    numbers: Vec<f64>,
}

impl<'a> MissingCells<'a> {
    pub fn new(words: &'a [String]) -> Self {
        Self { words, numbers: words.iter().filter_map(|word| plain(word.as_bytes())).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn has_word(&self, cell: &[u8]) -> bool {
        self.words.iter().any(|word| word.trim().as_bytes() == cell)
            || (!self.numbers.is_empty() && plain(cell).is_some_and(|number| self.numbers.contains(&number)))
    }

    /// Makes the listed numbers missing.
    pub fn blank(&self, values: &mut [f64], notices: &mut super::Notices) {
        for &listed in &self.numbers {
            let cells = values.iter_mut().filter(|value| **value == listed).map(|value| *value = f64::NAN).count();
            if cells > 0 {
                notices.make_missing(listed.to_string().as_bytes(), cells);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_numbers_need_whole_groups() {
        assert_eq!(written("−1.234,5", ','), Some(-1234.5));
        assert_eq!(written("1,234,567.25", '.'), Some(1_234_567.25));
        assert_eq!(written("1 234", '.'), Some(1234.0));
        assert_eq!(written("1,5e3", ','), Some(1500.0));
        for cell in ["12,5", "0,123", "1,2345", "192.168.100.200", "--1", "", "1.2.3"] {
            assert_eq!(written(cell, '.'), None, "{cell}");
        }
    }

    #[test]
    fn short_cells_read_as_the_standard_library_reads_them() {
        let mut random = crate::numeric::Random::new(1);
        let alphabet = b"0123456789012345678901234567890123456789....---/:e? \xb9\xff";
        for _ in 0..200_000 {
            let (bytes, length) = ([(); 8].map(|()| alphabet[random.below(alphabet.len())]), random.below(9));
            let cell = String::from_utf8_lossy(&bytes[..length]);
            let expected = cell.parse().ok().filter(|_| !cell.contains('e')).map(f64::to_bits);
            let number = short(u64::from_le_bytes(bytes), length as u64);
            assert_eq!((!number.is_nan()).then_some(number.to_bits()), expected, "{cell}");
        }
    }

    #[test]
    fn long_whole_numbers_are_rounded_once() {
        for cell in ["999999999999999", "9007199254740993", "123456789012345678901234567890", "12e2", "7."] {
            assert_eq!(plain(cell.as_bytes()), cell.parse().ok(), "{cell}");
        }
    }
}
