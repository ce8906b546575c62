//! Lists of attributes as Weka writes them: `1,3-5,last`.

use crate::data::Table;
use crate::learner::{LearnError, Result};
use crate::options::{Options, Value};

/// Attribute numbers from 1, in which the class counts too. The default lists none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AttributeRange {
    spans: Vec<[End; 2]>,
    is_inverted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum End {
    Number(usize),
    Last,
}

impl AttributeRange {
    pub fn all() -> Self {
        Self { spans: vec![[End::Number(1), End::Last]], is_inverted: false }
    }

    /// Declares the usual `-R`, which lists all attributes unless given, and `-V`, which inverts it.
    pub fn from_options(options: &mut Options, help: &'static str) -> Self {
        let range = options.parsed("-R", Self::all(), help);
        Self { is_inverted: options.switch("-V", "takes the attributes that -R does not list"), ..range }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The attributes in the order listed, without repeats. `None` is the class.
    pub fn listed(&self, table: &Table) -> Result<Vec<Option<usize>>> {
        let (count, class) = (table.columns().len() + 1, table.class_position());
        let mut is_new = vec![true; count];
        let mut listed = Vec::new();
        for span in &self.spans {
            let [from, to] = span.map(|end| if let End::Number(number) = end { number } else { count });
            if from.max(to) > count {
                return Err(LearnError::Failed(format!("the range `{}` goes beyond {count} attributes", self.spell())));
            }
            listed.extend((from - 1..to).filter(|&at| std::mem::take(&mut is_new[at])));
        }
        Ok(listed.into_iter().map(|at| (at != class).then(|| at - usize::from(at > class))).collect())
    }

    /// Whether each attribute is in the range.
    pub fn mask(&self, table: &Table) -> Result<Vec<bool>> {
        let mut mask = vec![self.is_inverted; table.columns().len()];
        self.listed(table)?.into_iter().flatten().for_each(|attribute| mask[attribute] = !self.is_inverted);
        Ok(mask)
    }
}

impl Value for AttributeRange {
    const KIND: &'static str = "a list of attribute numbers such as 1,3-5,last";

    fn read(word: &str) -> Option<Self> {
        let end = |text: &str| match text.trim().to_ascii_lowercase().as_str() {
            "first" => Some(End::Number(1)),
            "last" => Some(End::Last),
            digits => usize::read(digits).filter(|&number| number > 0).map(End::Number),
        };
        let span = |text: &str| {
            let (from, to) = text.split_once('-').unwrap_or((text, text));
            Some([end(from)?, end(to)?])
        };
        Some(Self { spans: word.split(',').map(span).collect::<Option<_>>()?, is_inverted: false })
    }

    fn spell(&self) -> String {
        let end = |end: End| match end {
            End::Number(1) => "first".to_owned(),
            End::Number(number) => number.to_string(),
            End::Last => "last".to_owned(),
        };
        let span = |&[from, to]: &[End; 2]| if from == to { end(to) } else { format!("{}-{}", end(from), end(to)) };
        self.spans.iter().map(span).collect::<Vec<_>>().join(",")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Column;
    use std::sync::Arc;

    fn four_attributes_and_a_class_in_second_place() -> Table {
        Table::new(["a", "b", "c", "d"].map(|name| Arc::new(Column::numeric(name, Vec::new()))).to_vec(), 0)
            .with_class_position(1)
    }

    #[test]
    fn numbers_count_the_class_and_keep_their_order() {
        let listed = AttributeRange::read("last,1-3,3").unwrap().listed(&four_attributes_and_a_class_in_second_place());
        assert_eq!(listed.unwrap(), [Some(3), Some(0), None, Some(1)]);
    }

    #[test]
    fn impossible_ranges_are_errors() {
        assert!(["0", "1,,2", "a", "1-2-3", "-1"].iter().all(|text| AttributeRange::read(text).is_none()));
        assert!(AttributeRange::read("6").unwrap().mask(&four_attributes_and_a_class_in_second_place()).is_err());
    }
}
