//! The data that a learner, filter or evaluator takes.

use crate::data::{Kind, View};

/// Start from a constant and change what differs: `Capabilities { weights: false, ..Capabilities::CLASSIFIER }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// It can classify.
    pub nominal_class: bool,
    /// It can predict a number.
    pub numeric_class: bool,
    /// A nominal class may have only two labels.
    pub two_classes_only: bool,
    /// It takes dates, as numbers.
    pub date_attributes: bool,
    /// It takes free text.
    pub text_attributes: bool,
    /// Without this, every row must weigh 1. Meta schemes resample for such a member.
    pub weights: bool,
    /// The fewest rows with a class.
    pub fewest_rows: usize,
}

impl Capabilities {
    /// A nominal class; nominal, numeric and date attributes; weights; at least one row.
    pub const CLASSIFIER: Self = Self {
        nominal_class: true,
        numeric_class: false,
        two_classes_only: false,
        date_attributes: true,
        text_attributes: false,
        weights: true,
        fewest_rows: 1,
    };
    /// The same for a numeric class.
    pub const REGRESSOR: Self = Self { nominal_class: false, numeric_class: true, ..Self::CLASSIFIER };
    /// The same for both kinds of class.
    pub const EITHER_CLASS: Self = Self { numeric_class: true, ..Self::CLASSIFIER };
    /// Any data at all.
    pub const ANYTHING: Self = Self { text_attributes: true, fewest_rows: 0, ..Self::EITHER_CLASS };

    /// What both take.
    #[must_use]
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            nominal_class: self.nominal_class && other.nominal_class,
            numeric_class: self.numeric_class && other.numeric_class,
            two_classes_only: self.two_classes_only || other.two_classes_only,
            date_attributes: self.date_attributes && other.date_attributes,
            text_attributes: self.text_attributes && other.text_attributes,
            weights: self.weights && other.weights,
            fewest_rows: self.fewest_rows.max(other.fewest_rows),
        }
    }

    /// Why the data do not suit, worded to follow the scheme's name: "needs a nominal class".
    pub(crate) fn check(&self, data: &View) -> Result<(), String> {
        match data.class_count() {
            _ if data.class().is_numeric() && !self.numeric_class => return Err("needs a nominal class".to_owned()),
            _ if data.class().is_numeric() => {}
            _ if !self.nominal_class => return Err("needs a numeric class".to_owned()),
            0 | 1 => return Err("needs a class with at least two labels".to_owned()),
            count @ 3.. if self.two_classes_only => return Err(format!("needs two classes, not {count}")),
            _ => {}
        }
        for column in data.rows().table().dates_and_texts() {
            match column.kind() {
                Kind::Date if !self.date_attributes => return Err(format!("cannot use the date `{}`", column.name())),
                Kind::Text if !self.text_attributes => return Err(format!("cannot use the text `{}`", column.name())),
                _ => {}
            }
        }
        if !self.weights && !data.has_unit_weights() {
            return Err("cannot use row weights".to_owned());
        }
        if data.targets().filter(|class| !class.is_nan()).take(self.fewest_rows).count() < self.fewest_rows {
            return Err(format!("needs {} or more training rows with a class", self.fewest_rows));
        }
        Ok(())
    }
}
