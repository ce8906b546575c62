//! The words of one ARFF line.

use super::Scanned;
use crate::formats::labels::Labels;
use crate::formats::numbers;
use std::borrow::Cow;

pub struct Token<'a> {
    pub text: Cow<'a, [u8]>,
    pub is_quoted: bool,
}

#[derive(Clone)]
pub struct Scanner<'a> {
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self { rest: line }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The next byte after any blanks; none at the line's end or a comment.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let [0..=b' ', rest @ ..] | [0xc2, 0xa0, rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied().filter(|&byte| byte != b'%')
    }

    #[inline]
    pub fn is_done(&mut self) -> bool {
        self.peek().is_none()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    #[inline]
    pub fn skip(&mut self, length: usize) {
        self.rest = &self.rest[length..];
    }

    /// The commonest cell by far, in one step.
    #[inline(always)]
    pub fn number_and_comma(&mut self) -> Option<f64> {
        if let Some((word, length)) = self.short_cell()
            && let number = numbers::short(word, length.into())
            && !number.is_nan()
        {
            self.rest = &self.rest[length as usize + 1..];
            return Some(number);
        }
        let (number, length) = numbers::leading(self.rest)?;
        self.rest = self.rest[length..].strip_prefix(b",")?;
        Some(number)
    }

    /// The next eight bytes, and how many of them come before a comma, if one follows that soon.
    #[inline(always)]
    fn short_cell(&self) -> Option<(u64, u32)> {
        const ONES: u64 = u64::MAX / 0xFF;
        let [bytes @ .., _] = self.rest.first_chunk::<9>()?;
        let [_, later @ ..] = self.rest.first_chunk::<9>()?;
        // The lowest byte that is zero is the lowest to borrow.
        let zeros = u64::from_le_bytes(*later) ^ (ONES * u64::from(b','));
        let commas = zeros.wrapping_sub(ONES) & !zeros & (ONES << 7);
        (commas != 0).then(|| (u64::from_le_bytes(*bytes), commas.trailing_zeros() / 8 + 1))
    }

    /// A declared label with no quotes, likewise.
    #[inline(always)]
    pub fn label_and_comma(&mut self, labels: &Labels) -> Option<u32> {
        let (label, rest) = self.rest.split_at(self.word_length());
        let rest = rest.strip_prefix(b",").filter(|_| label.first().is_some_and(u8::is_ascii_alphanumeric))?;
        labels.find(label).inspect(|_| self.rest = rest)
    }

    #[inline]
    fn word_length(&self) -> usize {
        let is_end = |byte: &u8| matches!(byte, 0..=b' ' | b',' | b'%' | b'{' | b'}');
        self.rest.iter().position(is_end).unwrap_or(self.rest.len())
    }

    /// The next word, which is empty before a comma or a brace.
    #[inline]
    pub fn token(&mut self) -> Scanned<Token<'a>> {
        if let Some(quote @ (b'\'' | b'"')) = self.peek() {
            return self.quoted(quote);
        }
        let (text, rest) = self.rest.split_at(self.word_length());
        self.rest = rest;
        Ok(Token { text: text.into(), is_quoted: false })
    }

    fn quoted(&mut self, quote: u8) -> Scanned<Token<'a>> {
        let (mut text, mut rest) = (Vec::new(), &self.rest[1..]);
        while let Some(at) = memchr::memchr2(quote, b'\\', rest) {
            if rest[at] == quote {
                self.rest = &rest[at + 1..];
                let text = if text.is_empty() { rest[..at].into() } else { [&text, &rest[..at]].concat().into() };
                return Ok(Token { text, is_quoted: true });
            }
            text.extend_from_slice(&rest[..at]);
            let (byte, length) = match rest[at + 1..] {
                [] => break,
                [b'n', ..] => (b'\n', 1),
                [b'r', ..] => (b'\r', 1),
                [b't', ..] => (b'\t', 1),
                [b'u', b'0', b'0', b'1', b'E', ..] => (0x1e, 5),
                [other, ..] => (other, 1),
            };
            text.push(byte);
            rest = &rest[at + 1 + length..];
        }
        Err(format!("the quote {} is never closed", char::from(quote)))
    }

    /// The cells of a dense row.
    pub fn count_cells(&mut self) -> Scanned<usize> {
        let mut count = 0;
        while !matches!(self.peek(), None | Some(b'{' | b'}')) {
            self.token()?;
            self.eat(b',');
            count += 1;
        }
        Ok(count)
    }
}
