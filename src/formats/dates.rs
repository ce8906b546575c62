//! Dates in the notation of Java's `SimpleDateFormat`, which ARFF uses. A date with no zone is in UTC.

use chrono::format::{Parsed, StrftimeItems, parse};

/// ARFF's default.
pub const ISO_PATTERN: &str = "yyyy-MM-dd'T'HH:mm:ss";

/// A pattern, translated for chrono.
pub struct DateFormat {
    strftime: String,
}

impl DateFormat {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let (mut strftime, mut is_quoted) = (String::new(), false);
        for run in pattern.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            match run[0] {
                '\'' => {
                    strftime.push_str(&"'".repeat(run.len() / 2));
                    is_quoted ^= run.len() % 2 == 1;
                }
                '%' => strftime.push_str(&"%%".repeat(run.len())),
                letter if letter.is_ascii_alphabetic() && !is_quoted => strftime.push_str(
                    field(letter, run.len())
                        .ok_or_else(|| format!("date formats with `{letter}` are not supported"))?,
                ),
                _ => strftime.extend(run),
            }
        }
        Ok(Self { strftime })
    }

    /// Milliseconds since 1970.
    pub fn read(&self, text: &str) -> Option<f64> {
        let mut fields = Parsed::new();
        let text = ["GMT+", "GMT-"].iter().fold(text.to_owned(), |text, zone| text.replace(zone, &zone[3..]));
        parse(&mut fields, &text.replace("UTC", "Z").replace("GMT", "Z"), StrftimeItems::new(&self.strftime)).ok()?;
        // A field that the text has set refuses these defaults.
        if fields.year_mod_100().is_none() {
            fields.set_year(1970).ok();
        }
        if fields.ordinal().is_none() {
            fields.set_month(1).ok();
            fields.set_day(1).ok();
        }
        fields.set_ampm(false).ok();
        fields.set_hour12(12).ok();
        fields.set_minute(0).ok();
        fields.set_offset(0).ok();
        Some(fields.to_datetime().ok()?.timestamp_millis() as f64)
    }

    /// The formats in which a cell of an untyped table may be a date.
    pub fn candidates(cell: &str) -> Vec<Self> {
        const DAYS: [&str; 9] = [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%d.%m.%Y",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d-%m-%Y",
            "%d %B %Y",
            "%d-%b-%Y",
            "%B %d, %Y",
        ];
        const TIMES: [&str; 8] = ["", " %R", "T%R", " %T%.f", "T%T%.f", " %T%.f%#z", "T%T%.f%#z", " %I:%M:%S %p"];
        let has_year = cell.as_bytes().windows(4).any(|digits| digits.iter().all(u8::is_ascii_digit));
        let all = DAYS.iter().flat_map(|day| TIMES.map(|time| Self { strftime: format!("{day}{time}") }));
        if has_year { all.filter(|format| format.read(cell).is_some()).collect() } else { Vec::new() }
    }

    /// Whether both put day, month and year in the same places.
    pub fn has_same_day(&self, other: &Self) -> bool {
        self.strftime.get(..8) == other.strftime.get(..8)
    }
}

fn field(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1 | 2) => "%m",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', _) => "%3f",
        ('z' | 'Z' | 'X', _) => "%#z",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_milliseconds_in_utc() {
        let read = |pattern, text| DateFormat::new(pattern).unwrap().read(text);
        assert_eq!(read(ISO_PATTERN, "1970-01-02T00:00:01"), Some(86_401_000.0));
        assert_eq!(read("yyyy", "1971"), Some(365.0 * 86_400_000.0));
        assert_eq!(read("yy-MM-dd HH:mm z", "70-01-01 05:30 +0430"), Some(3_600_000.0));
        assert_eq!(read("d MMM yyyy h a Z", "1 Jan 1970 1 PM UTC"), Some(13.0 * 3_600_000.0));
        assert_eq!(read("yyyy-MM-dd", "2021-02-30"), None);
    }
}
