//! One document in four formats.

mod html;
mod latex;
mod markdown;
mod terminal;

pub use html::html;
pub use latex::latex;
pub use markdown::markdown;
pub use terminal::terminal;

use super::Table;
use unicode_width::UnicodeWidthStr;

/// Text on one line, with nothing that could steer a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A table fitted to a page's width, in characters.
struct Fitted {
    widths: Vec<usize>,
    /// The columns of each part. A table that is too wide is cut into parts, which all begin with its first column.
    parts: Vec<Vec<usize>>,
}

impl Fitted {
    const GAP: usize = 2;
    /// Text is wrapped down to this width before a table is cut.
    const NARROWEST_TEXT: usize = 32;

    fn new(table: &Table, page: usize) -> Self {
        let natural = |column: usize| {
            let cells = table.rows.iter().map(|row| row[column].marked_text().width());
            cells.chain([table.header[column].width()]).max().unwrap_or(0)
        };
        let mut widths: Vec<usize> = (0..table.header.len()).map(natural).collect();
        let total =
            |widths: &[usize], cap: usize| widths.iter().map(|&width| width.min(cap) + Self::GAP).sum::<usize>();
        let fits = |&cap: &usize| total(&widths, cap) <= page + Self::GAP;
        let cap = (Self::NARROWEST_TEXT..=page).rev().find(fits).unwrap_or(Self::NARROWEST_TEXT);
        widths.iter_mut().for_each(|width| *width = cap.min(*width));
        let (mut parts, mut part, mut used) = (Vec::new(), vec![0], widths[0]);
        for (column, width) in widths.iter().enumerate().skip(1) {
            if used + Self::GAP + width > page {
                parts.push(std::mem::replace(&mut part, vec![0]));
                used = widths[0];
            }
            part.push(column);
            used += Self::GAP + width;
        }
        parts.push(part);
        Self { widths, parts }
    }
}
