//! Plain text for a terminal of 100 columns.

use super::{Fitted, one_line};
use crate::report::document::{Block, Depth, Document, Table};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const WIDTH: usize = 100;

pub fn terminal(document: &Document) -> String {
    let underlined = |text: &str, rule: &str| [wrap(text, WIDTH), vec![rule.repeat(text.width().min(WIDTH))]].concat();
    let bullet = |item: &String| format!("- {}", wrap(item, WIDTH - 2).join("\n  "));
    let blocks = document.blocks(Depth::Terminal).map(|block| match block {
        Block::Section(text) => underlined(text, "="),
        Block::Subsection(text) => underlined(text, "-"),
        Block::Lead(text) | Block::Paragraph(text) => wrap(text, WIDTH),
        Block::List(items) => items.iter().map(bullet).collect(),
        Block::Table(table) => table_lines(table),
        Block::Figures(_) | Block::Fold(_) | Block::Unfold => Vec::new(),
    });
    let blocks = [wrap(&document.title, WIDTH)].into_iter().chain(blocks).filter(|lines| !lines.is_empty());
    blocks.map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

fn table_lines(table: &Table) -> Vec<String> {
    let Fitted { widths, parts } = Fitted::new(table, WIDTH);
    let is_numeric: Vec<bool> = (0..widths.len()).map(|column| table.is_numeric(column)).collect();
    let mut lines = wrap(&table.caption, WIDTH);
    for (number, part) in parts.iter().enumerate() {
        let row_lines = |text_of: &dyn Fn(usize) -> String| {
            let cells: Vec<Vec<String>> = part.iter().map(|&column| wrap(&text_of(column), widths[column])).collect();
            let line = |at: usize| {
                let padded = part.iter().zip(&cells).map(|(&column, cell)| {
                    let text = cell.get(at).map_or("", String::as_str);
                    let padding = " ".repeat(widths[column].saturating_sub(text.width()));
                    if is_numeric[column] { padding + text } else { format!("{text}{padding}") }
                });
                padded.collect::<Vec<_>>().join(&" ".repeat(Fitted::GAP)).trim_end().to_owned()
            };
            (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect::<Vec<_>>()
        };
        lines.extend((number > 0).then(String::new));
        lines.extend(row_lines(&|column| table.header[column].clone()));
        lines.extend(row_lines(&|column| "-".repeat(widths[column])));
        let rows = table.rows.iter().filter(|row| number == 0 || part[1..].iter().any(|&at| !row[at].text.is_empty()));
        lines.extend(rows.flat_map(|row| row_lines(&|column| row[column].marked_text())));
    }
    lines.extend(wrap(&table.note, WIDTH));
    lines
}

/// Breaks at blanks, and inside a word only if it is wider than a line.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let text = one_line(text).replace('−', "-");
    let (mut lines, mut rest) = (Vec::new(), text.as_str());
    while !rest.is_empty() {
        let mut used = 0;
        let overflow = rest.char_indices().find(|&(at, character)| {
            used += character.width().unwrap_or(0);
            used > width && at > 0
        });
        let end = match overflow {
            None => rest.len(),
            Some((at, ' ')) => at,
            Some((at, _)) => rest[..at].rfind(' ').filter(|&blank| blank > 0).unwrap_or(at),
        };
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start_matches(' ');
    }
    lines
}
