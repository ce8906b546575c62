//! Columns of words that are dates.

use super::Worded;
use crate::formats::dates::DateFormat;
use crate::formats::{Notices, ReadError, Result};

impl Worded<'_> {
    /// Each label's date, if all are dates and day and month cannot be mistaken.
    pub(super) fn dates(&self, notices: &mut Notices) -> Result<Option<Vec<f64>>> {
        if let Some(pattern) = &self.settings.date_format {
            let format = DateFormat::new(pattern).map_err(|problem| ReadError::new(self.paths[0], problem))?;
            if self.texts.first().is_some_and(|text| format.read(text).is_some()) {
                let stray = |label| self.error(label, &format!("is no date like `{pattern}`"));
                let read = |label: usize| format.read(&self.texts[label]).ok_or_else(|| stray(label));
                return (0..self.texts.len()).map(read).collect::<Result<_>>().map(Some);
            }
        }
        let Some(first) = self.texts.first() else { return Ok(None) };
        let reading = |mut format: DateFormat| -> std::result::Result<Vec<f64>, usize> {
            let read = |(label, text): (usize, &String)| {
                // The time of day may be written with or without seconds, or left out at midnight.
                if let Some(date) = format.read(text) {
                    return Ok(date);
                }
                format =
                    DateFormat::candidates(text).into_iter().find(|other| other.has_same_day(&format)).ok_or(label)?;
                format.read(text).ok_or(label)
            };
            self.texts.iter().enumerate().map(read).collect()
        };
        let readings: Vec<_> = DateFormat::candidates(first).into_iter().map(reading).collect();
        let mut complete: Vec<&Vec<f64>> = readings.iter().flatten().collect();
        complete.dedup();
        let doubt = match (&complete[..], readings.iter().filter_map(|reading| reading.as_ref().err()).max()) {
            ([dates], _) => return Ok(Some((*dates).clone())),
            ([], None) => return Ok(None),
            ([], Some(&label)) => self.error(label, "is no date like the first"),
            _ => self.error(0, "could have the day or the month first"),
        };
        notices.say(self.notice(doubt) + ", so the column is read as labels; see `date_format`");
        Ok(None)
    }
}
