//! Columns of words that are more likely a slip than labels.

use super::{FEW_LABELS, Worded};
use crate::formats::error::shown;
use crate::formats::settings::Role;
use crate::formats::{Notices, Result, numbers};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

/// A column's second spellings are listed up to this many.
const MAX_TWINS: usize = 3;

impl Worded<'_> {
    /// Labels such as 2, 4 and `more` are fine. A word among measurements is a mistake.
    pub(super) fn reject_stray_word(&self, values: &[Option<f64>], notices: &mut Notices) -> Result<()> {
        let counts = self.counts();
        let numbers: Vec<f64> = values.iter().flatten().copied().filter(|value| !value.is_nan()).collect();
        let words: Vec<usize> = (0..values.len()).filter(|&label| values[label].is_none()).collect();
        let (word_cells, cells) = (words.iter().map(|&word| counts[word]).sum::<usize>(), counts.iter().sum::<usize>());
        let is_measured = numbers.len() > FEW_LABELS || numbers.iter().any(|number| number.fract() != 0.0);
        let is_stray = if is_measured {
            word_cells * 2 < cells || words.len() <= 2
        } else {
            !numbers.is_empty() && (word_cells * 100 <= cells || (word_cells == 1 && cells > 2))
        };
        match words.first() {
            Some(&word) if is_stray => {
                Err(self.error(word, "is no number, unlike the other cells").with_hint(format!(
                    "mend the cell; or set `missing = [{:?}]` if it means no value, or `nominal = [{:?}]` for labels",
                    self.texts[word].chars().take(60).collect::<String>(),
                    self.name
                )))
            }
            Some(&word) if self.role == Role::Attribute && word_cells * 2 < cells => {
                notices.say(self.notice(self.error(word, "is no number, so the column is read as labels")));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// `$4.50` and `12 kg` would each become a label of its own.
    pub(super) fn reject_units(&self) -> Result<()> {
        let amount = |text: &String| {
            let is_unit = |c: char| c.is_alphabetic() || "%°$€£¥/)- ".contains(c);
            let digits = text.trim_start_matches(['$', '€', '£', '¥', '(', '-', ' ']).trim_end_matches(is_unit);
            let amount = numbers::written(digits, '.').or_else(|| numbers::written(digits, ','));
            amount.filter(|_| text.len() <= digits.len() + 8)
        };
        let Some(amounts) = self.texts.iter().map(amount).collect::<Option<Vec<f64>>>() else { return Ok(()) };
        let is_measured = amounts.len() > FEW_LABELS || amounts.iter().any(|amount| amount.fract() != 0.0);
        match self.texts.iter().position(|text| numbers::plain(text.as_bytes()).is_none()) {
            Some(label) if is_measured && amounts.len() > 3 => Err(self
                .error(label, "is a number with a unit or another mark")
                .with_hint(format!("leave plain numbers, or set `nominal = [{:?}]` if they are labels", self.name))),
            _ => Ok(()),
        }
    }

    pub(super) fn reject_total_row(&self) -> Result<()> {
        let Some((&last, others)) = self.words.codes.split_last() else { return Ok(()) };
        let is_total =
            |text: &String| ["total", "totals", "sum", "grand total"].contains(&text.to_lowercase().as_str());
        if self.role == Role::Attribute
            && self.texts.get(last as usize).is_some_and(is_total)
            && !others.contains(&last)
        {
            let hint = format!("remove the row, or set `nominal = [{:?}]` if it is data", self.name);
            return Err(self.error(last as usize, "begins a row of totals").with_hint(hint));
        }
        Ok(())
    }

    /// `yes` beside `Yes` is nearly always a slip. In the class it would spoil every figure.
    pub(super) fn check_spellings(&self, notices: &mut Notices) -> Result<()> {
        let mut known = FxHashMap::default();
        let folded = |text: &str| {
            let plain = text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
            plain.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let twin = |label: usize| Some((known.insert(folded(&self.texts[label]), label)?, label));
        let twins: Vec<(usize, usize)> = (0..self.texts.len()).filter_map(twin).collect();
        for &(first, second) in twins.iter().take(MAX_TWINS) {
            let problem = "only in case, spacing, a full stop or the form of a letter";
            let error = self.error(second, &format!("differs from {} {problem}", shown(&self.texts[first])));
            if matches!(self.role, Role::Class(_)) && !self.settings.relabelled {
                let hint = format!("merge them with `relabel`, or set `nominal = [{:?}]` to keep both", self.name);
                return Err(error.with_hint(hint));
            }
            notices.say(self.notice(error) + "; they are read as two labels");
        }
        if twins.len() > MAX_TWINS {
            notices.say(format!("in all, the column `{}` has {} such spellings", self.name, twins.len()));
        }
        Ok(())
    }
}
