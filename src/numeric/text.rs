//! Values as Weka writes them. Several schemes seed their generator from the hash of a row's text.

/// At most six decimals, with no exponent and no trailing zeros.
pub fn number(value: f64) -> String {
    let millionths = (value * 1e6).abs();
    // The product's rounding cannot carry these across a half. They are nearly all numbers, and need no search for digits.
    if millionths < 1e13 && (millionths - ((millionths + 0.5) as u64) as f64).abs() < 0.49 {
        return of_millionths((millionths + 0.5) as u64, value.is_sign_negative());
    }
    let shortest = value.to_string();
    if shortest.split_once('.').is_none_or(|(_, decimals)| decimals.len() <= 6) {
        return shortest;
    }
    // Rust rounds an exact half to even and Java away from zero; Java also takes 5e-7 for a half.
    let is_half = (value * 128.0).fract() == 0.0 || value.abs() == 5e-7;
    let nudged = if is_half { value + 1e-7_f64.copysign(value) } else { value };
    format!("{nudged:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn of_millionths(mut rest: u64, is_negative: bool) -> String {
    let (mut text, mut start) = ([b'-'; 16], 16);
    while rest > 0 || start > 8 {
        start -= 1;
        (text[start], rest) = if start == 9 { (b'.', rest) } else { (b'0' + (rest % 10) as u8, rest / 10) };
    }
    let text = str::from_utf8(&text[start - usize::from(is_negative)..]).expect("digits are ASCII");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A label with its special characters escaped, in single quotes where ARFF needs them.
pub fn quoted(label: &str) -> String {
    let escaped = escape(label);
    let is_plain = escaped == label && !label.is_empty() && label != "?" && !label.contains([' ', ',', '{', '}']);
    if is_plain { escaped } else { format!("'{escaped}'") }
}

const ESCAPES: [(char, &str); 8] = [
    ('\\', r"\\"),
    ('\'', r"\'"),
    ('"', r#"\""#),
    ('%', r"\%"),
    ('\t', r"\t"),
    ('\n', r"\n"),
    ('\r', r"\r"),
    ('\u{1e}', r"\u001E"),
];

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match ESCAPES.iter().find(|(special, _)| *special == character) {
            Some((_, sequence)) => escaped.push_str(sequence),
            None => escaped.push(character),
        }
    }
    escaped
}

/// Undoes [`escape`]. Any other backslash stays.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        plain.push_str(&rest[..at]);
        let known = ESCAPES.iter().find(|(_, sequence)| rest[at..].starts_with(sequence));
        let (character, sequence) = known.copied().unwrap_or(('\\', "\\"));
        plain.push(character);
        rest = &rest[at + sequence.len()..];
    }
    plain + rest
}

/// The hash that the Java platform specifies for strings, in a form that can be joined to that of a following text.
#[derive(Clone, Copy)]
pub struct Hash {
    pub value: i32,
    /// 31 to the power of the text's length.
    factor: i32,
}

impl Hash {
    pub const EMPTY: Self = Self { value: 0, factor: 1 };

    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let value = self.value.wrapping_mul(next.factor).wrapping_add(next.value);
        Self { value, factor: self.factor.wrapping_mul(next.factor) }
    }

    #[must_use]
    pub fn then_text(self, text: &str) -> Self {
        text.encode_utf16().fold(self, |hash, unit| hash.then(Self { value: unit.into(), factor: 31 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_in_weka() {
        let cases = [
            (3.0, "3"),
            (1.2e6, "1200000"),
            (0.0078125, "0.007813"),
            (0.1234565, "0.123456"),
            (5e-7, "0.000001"),
            (-1e-9, "-0"),
            (10.0000001, "10"),
        ];
        for (value, text) in cases {
            assert_eq!(number(value), text);
        }
    }

    #[test]
    fn numbers_are_rounded_as_the_standard_library_rounds_them() {
        let mut random = crate::numeric::Random::new(1);
        for _ in 0..100_000 {
            let (value, decimals) =
                ((random.double() - 0.5) * 10_f64.powi(random.below(17) as i32 - 7), random.below(12));
            let value: f64 = format!("{value:.decimals$}").parse().unwrap();
            if (value * 128.0).fract() != 0.0 && value.abs() != 5e-7 {
                assert_eq!(number(value), format!("{value:.6}").trim_end_matches('0').trim_end_matches('.'));
            }
        }
        assert_eq!([0.0, -0.0, 100.0, -9_999_999.999_999].map(number), ["0", "-0", "100", "-9999999.999999"]);
    }

    #[test]
    fn labels_are_quoted_as_in_weka() {
        assert_eq!(["a", "a b", "?", "", "5%"].map(quoted), ["a", "'a b'", "'?'", "''", r"'5\%'"]);
        assert_eq!(unescape(r"a\'\\n\q\u001E"), "a'\\n\\q\u{1e}");
    }

    #[test]
    fn hash_equals_javas() {
        let row = "7.7,3,6.1,2.3,Iris-virginica";
        for (front, back) in (0..=row.len()).map(|at| row.split_at(at)) {
            assert_eq!(Hash::EMPTY.then_text(front).then(Hash::EMPTY.then_text(back)).value, -2058350227);
        }
    }
}
