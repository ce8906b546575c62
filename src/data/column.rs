//! One attribute's values.

use super::Groups;
use super::span::Outermost;
use crate::numeric::bits::Bits;
use crate::numeric::lanes::vectorized;
use crate::numeric::{self, text};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Numeric,
    /// A number of milliseconds since 1970.
    Date,
    Nominal,
    /// Free text: Weka's string attribute.
    Text,
}

/// A column as small whole numbers: a label's position, or a number's rank among the column's distinct values.
#[derive(Debug, Default)]
pub struct Codes {
    /// One code a row. A missing value has the code `levels`, and so sorts last.
    pub of_row: Vec<u32>,
    /// The number of labels or distinct numbers.
    pub levels: u32,
    /// The distinct numbers in ascending order; empty for labels. They come from all rows, test rows too, so a
    /// learner may look up only the codes that it met in its own.
    pub numbers: Vec<f64>,
}

/// A named column. Numbers are finite, or NaN where missing.
#[derive(Debug)]
pub struct Column {
    name: String,
    kind: Kind,
    numbers: Vec<f64>,
    /// Declared labels, distinct texts, or each row's date as it was written.
    labels: Arc<[String]>,
    codes: OnceLock<Codes>,
    ascending: OnceLock<Groups>,
    has_missing: bool,
    missing_rows: OnceLock<Vec<u32>>,
    is_indicator: OnceLock<bool>,
    nonzero_rows: OnceLock<Bits>,
    nonzero: OnceLock<Vec<(u32, f64)>>,
    outermost: OnceLock<Outermost>,
    /// A column of whose values the numbers are a function.
    source: Option<Arc<Column>>,
}

impl Column {
    pub(crate) fn numeric(name: impl Into<String>, numbers: Vec<f64>) -> Self {
        let has_missing = numbers.iter().fold(false, |any, number| any | number.is_nan());
        Self::of_numbers(name, numbers, has_missing)
    }

    fn of_numbers(name: impl Into<String>, numbers: Vec<f64>, has_missing: bool) -> Self {
        let labels = Arc::default();
        Self {
            name: name.into(),
            kind: Kind::Numeric,
            numbers,
            labels,
            codes: OnceLock::new(),
            ascending: OnceLock::new(),
            has_missing,
            missing_rows: OnceLock::new(),
            is_indicator: OnceLock::new(),
            nonzero_rows: OnceLock::new(),
            nonzero: OnceLock::new(),
            outermost: OnceLock::new(),
            source: None,
        }
    }

    /// A number for each of `values`, in one pass through memory.
    pub(crate) fn computed<T: Copy>(name: impl Into<String>, values: &[T], map: impl Fn(T) -> f64) -> Self {
        let (mut numbers, (chunks, rest)) = (Vec::with_capacity(values.len()), values.as_chunks::<64>());
        let mut has_missing = false;
        vectorized(
            #[inline(always)]
            || {
                for values in chunks {
                    let mut chunk = [0.0; 64];
                    chunk.iter_mut().zip(values).for_each(|(number, &value)| *number = map(value));
                    has_missing |= chunk.iter().fold(false, |any, number| any | number.is_nan());
                    numbers.extend_from_slice(&chunk);
                }
            },
        );
        numbers.extend(rest.iter().map(|&value| map(value)).inspect(|number| has_missing |= number.is_nan()));
        Self::of_numbers(name, numbers, has_missing)
    }

    /// Numbers of which none is missing.
    pub(crate) fn complete(name: impl Into<String>, numbers: Vec<f64>) -> Self {
        debug_assert!(!numbers.iter().any(|number| number.is_nan()));
        Self::of_numbers(name, numbers, false)
    }

    /// The same column, known to be a function of another's values. Ranking it then sorts only the distinct ones.
    #[must_use]
    pub(crate) fn derived_from(self, source: &Arc<Self>) -> Self {
        Self { source: Some(source.source.as_ref().unwrap_or(source).clone()), ..self }
    }

    /// `written` has each row's date as text.
    pub(crate) fn date(name: impl Into<String>, milliseconds: Vec<f64>, written: Vec<String>) -> Self {
        Self { kind: Kind::Date, labels: written.into(), ..Self::numeric(name, milliseconds) }
    }

    /// `codes` are positions in `labels`; any greater code means a missing value.
    pub(crate) fn nominal(name: impl Into<String>, labels: impl Into<Arc<[String]>>, mut codes: Vec<u32>) -> Self {
        let labels = labels.into();
        let levels = labels.len() as u32;
        let has_missing = vectorized(
            #[inline(always)]
            || {
                codes.iter_mut().fold(false, |any, code| {
                    *code = (*code).min(levels);
                    any | (*code == levels)
                })
            },
        );
        let codes = OnceLock::from(Codes { of_row: codes, levels, numbers: Vec::new() });
        Self { kind: Kind::Nominal, labels, codes, ..Self::of_numbers(name, Vec::new(), has_missing) }
    }

    /// As [`Column::nominal`], with the distinct texts in place of labels.
    pub(crate) fn text(name: impl Into<String>, texts: impl Into<Arc<[String]>>, codes: Vec<u32>) -> Self {
        Self { kind: Kind::Text, ..Self::nominal(name, texts, codes) }
    }

    /// The name in the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    /// True for numbers and dates.
    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Numeric | Kind::Date)
    }

    pub(crate) fn is_nominal(&self) -> bool {
        self.kind == Kind::Nominal
    }

    pub(crate) fn row_count(&self) -> usize {
        if self.is_numeric() { self.numbers.len() } else { self.codes().of_row.len() }
    }

    /// Whether any row, in any view, has no value.
    pub(crate) fn has_missing(&self) -> bool {
        self.has_missing
    }

    /// The rows that have no value, in ascending order.
    pub(crate) fn missing_rows(&self) -> &[u32] {
        self.missing_rows.get_or_init(|| {
            let rows = match self.is_numeric() {
                true => rows_where(&self.numbers, f64::is_nan),
                false => {
                    let Codes { of_row, levels, .. } = self.codes();
                    rows_where(of_row, |code| code == *levels)
                }
            };
            rows.iter().map(|row| row as u32).collect()
        })
    }

    /// The rows that a sparse file would list, in ascending order and with their [`Column::value`].
    pub(crate) fn nonzero(&self) -> &[(u32, f64)] {
        self.nonzero
            .get_or_init(|| self.nonzero_rows().iter().map(|row| (row as u32, self.value(row as u32))).collect())
    }

    /// Their number, for a bit of memory a row.
    pub(crate) fn nonzero_count(&self) -> usize {
        self.nonzero_rows().len()
    }

    /// The rows that have the number 1, if all others have 0. As bits, a nominal attribute's many indicators fit in
    /// the cache.
    pub(crate) fn ones(&self) -> Option<&Bits> {
        let is_indicator = || self.is_numeric() && numeric::are_zeros_and_ones(&self.numbers);
        self.is_indicator.get_or_init(is_indicator).then(|| self.nonzero_rows())
    }

    fn nonzero_rows(&self) -> &Bits {
        self.nonzero_rows.get_or_init(|| match self.is_numeric() {
            true => rows_where(&self.numbers, |number| number != 0.0),
            false if self.labels.is_empty() => Bits::full(self.row_count()),
            false => rows_where(&self.codes().of_row, |code| code != 0),
        })
    }

    pub(super) fn outermost(&self) -> &Outermost {
        self.outermost.get_or_init(|| Outermost::of(&self.numbers))
    }

    /// The declared labels or distinct texts; none for numbers and dates.
    pub fn labels(&self) -> &[String] {
        if self.is_numeric() { &[] } else { &self.labels }
    }

    /// Every row's number; empty unless the column is numeric.
    pub(crate) fn numbers(&self) -> &[f64] {
        &self.numbers
    }

    /// Every row's code. A numeric column is ranked on first use.
    #[inline]
    pub(crate) fn codes(&self) -> &Codes {
        self.codes.get_or_init(|| match &self.source {
            Some(source) => rank_through(source.codes(), &self.numbers),
            None => rank(&self.numbers),
        })
    }

    /// All rows by ascending code, with ties in row order and missing values last.
    pub(crate) fn ascending(&self) -> &[u32] {
        self.groups().items()
    }

    /// The rows of each code; those with a missing value are the last group.
    pub(crate) fn groups(&self) -> &Groups {
        self.ascending.get_or_init(|| {
            let Codes { of_row, levels, .. } = self.codes();
            Groups::of_positions(of_row, *levels as usize + 1)
        })
    }

    /// The number, or the label's position as a number; NaN if missing.
    #[inline]
    pub fn value(&self, row: u32) -> f64 {
        if self.is_numeric() { self.numbers[row as usize] } else { self.code(row).map_or(f64::NAN, |code| code as f64) }
    }

    /// The [`Column::value`] of each of these rows.
    pub(crate) fn values(&self, rows: &[u32]) -> Vec<f64> {
        if self.is_numeric() {
            return rows.iter().map(|&row| self.numbers[row as usize]).collect();
        }
        let Codes { of_row, levels, .. } = self.codes();
        let mut values: Vec<f64> = rows.iter().map(|&row| f64::from(of_row[row as usize])).collect();
        if self.has_missing {
            values.iter_mut().for_each(|value| *value = if *value < f64::from(*levels) { *value } else { f64::NAN });
        }
        values
    }

    /// The row's code, unless its value is missing.
    #[inline]
    pub(crate) fn code(&self, row: u32) -> Option<usize> {
        let codes = self.codes();
        Some(codes.of_row[row as usize]).filter(|&code| code < codes.levels).map(|code| code as usize)
    }

    #[inline]
    pub(crate) fn is_missing(&self, row: u32) -> bool {
        self.has_missing && self.value(row).is_nan()
    }

    /// The value as Weka would write it in an ARFF row.
    pub(crate) fn weka_text(&self, row: u32) -> String {
        let value = self.value(row);
        match self.kind {
            _ if value.is_nan() => "?".to_owned(),
            Kind::Numeric => text::number(value),
            Kind::Date => text::quoted(&self.labels[row as usize]),
            Kind::Nominal | Kind::Text => text::quoted(&self.labels[value as usize]),
        }
    }

    /// A new column of just these rows, with the same name and labels.
    pub(crate) fn gather(&self, rows: &[u32]) -> Self {
        fn pick<T: Clone>(all: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| all[row as usize].clone()).collect()
        }
        match self.kind {
            Kind::Numeric => Self::numeric(&self.name, pick(&self.numbers, rows)),
            Kind::Date => Self::date(&self.name, pick(&self.numbers, rows), pick(&self.labels, rows)),
            kind => Self { kind, ..Self::nominal(&self.name, self.labels.clone(), pick(&self.codes().of_row, rows)) },
        }
    }

    /// As [`Column::gather`] for a column that is ranked, whose ranks then need no sort. Dates become numbers.
    pub(crate) fn excerpt(&self, rows: &[u32]) -> Self {
        if !self.is_numeric() {
            return self.gather(rows);
        }
        let all = self.codes();
        let mut of_row: Vec<u32> = rows.iter().map(|&row| all.of_row[row as usize]).collect();
        let occurring = Bits::of(all.numbers.len() + 1, of_row.iter().map(|&code| code as usize));
        let numbers: Vec<f64> = occurring.iter().filter_map(|code| all.numbers.get(code).copied()).collect();
        vectorized(
            #[inline(always)]
            || {
                let rank = occurring.ranks();
                of_row.iter_mut().for_each(|code| *code = rank(*code as usize));
            },
        );
        let values = of_row.iter().map(|&code| numbers.get(code as usize).copied().unwrap_or(f64::NAN)).collect();
        let column = Self::of_numbers(&self.name, values, occurring.contains(all.numbers.len()));
        Self { codes: Codes { of_row, levels: numbers.len() as u32, numbers }.into(), ..column }
    }
}

fn rows_where<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> Bits {
    vectorized(
        #[inline(always)]
        || Bits::matching(values, |&value| test(value)),
    )
}

fn rank_through(source: &Codes, numbers: &[f64]) -> Codes {
    let mut of_code = vec![f64::NAN; source.levels as usize + 1];
    source.of_row.iter().zip(numbers).for_each(|(&code, &number)| of_code[code as usize] = number);
    let ranked = rank(&of_code);
    Codes { of_row: source.of_row.iter().map(|&code| ranked.of_row[code as usize]).collect(), ..ranked }
}

fn rank(numbers: &[f64]) -> Codes {
    let (of_row, numbers) = numeric::ranks(numbers);
    Codes { of_row, levels: numbers.len() as u32, numbers }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_merge_equal_numbers_and_put_missing_last() {
        let column = Column::numeric("x", vec![2.5, f64::NAN, -0.0, -7.0, 0.0, 2.5, -1.0]);
        assert_eq!(column.codes().of_row, [3, 4, 2, 0, 2, 3, 1]);
        assert_eq!(column.codes().numbers, [-7.0, -1.0, 0.0, 2.5]);
        assert_eq!(column.code(1), None);
    }

    #[test]
    fn a_derived_column_has_the_ranks_of_its_own_numbers() {
        let source = Arc::new(Column::numeric("x", vec![-2.0, f64::NAN, 1.0, 2.0, 1.0]));
        let squares = Column::numeric("x", vec![4.0, 2.5, 1.0, 4.0, 1.0]).derived_from(&source);
        assert_eq!(squares.codes().of_row, [2, 1, 0, 2, 0]);
        assert_eq!(squares.codes().numbers, [1.0, 2.5, 4.0]);
    }
}
