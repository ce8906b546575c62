//! GitHub's Markdown.

use super::one_line;
use crate::report::document::{Block, Cell, Depth, Document, Figure, Table};

pub fn markdown(document: &Document) -> String {
    let image = |figure: &Figure| format!("![{0}]({1})\n\n{0}", escape(&figure.caption), figure.file_name);
    let blocks = document.blocks(Depth::Text).filter_map(|block| {
        Some(match block {
            Block::Section(text) => format!("## {}", escape(text)),
            Block::Subsection(text) => format!("### {}", escape(text)),
            Block::Lead(text) | Block::Paragraph(text) => paragraph(text),
            Block::List(items) => {
                items.iter().map(|item| format!("- {}", paragraph(item))).collect::<Vec<_>>().join("\n")
            }
            Block::Table(content) => table(content),
            Block::Figures(figures) => figures.iter().map(image).collect::<Vec<_>>().join("\n\n"),
            Block::Fold(_) | Block::Unfold => return None,
        })
    });
    [format!("# {}", escape(&document.title))].into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let cell = |cell: &Cell| {
        let text = escape(cell.marked_text().trim());
        if cell.is_strong { format!("**{text}**") } else { text }
    };
    let rule = (0..table.header.len()).map(|column| if table.is_numeric(column) { "--:" } else { "---" }.to_owned());
    let mut lines = vec![line(table.header.iter().map(|title| escape(title)).collect()), line(rule.collect())];
    lines.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    let parts = [paragraph(&table.caption), lines.join("\n"), paragraph(&table.note)];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// At a line's start, a dash or a number with a point would begin a list.
fn paragraph(text: &str) -> String {
    let mut text = escape(text.trim());
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if [". ", ") "].iter().any(|end| text[digits..].starts_with(end)) || text.starts_with(['-', '+', '=']) {
        text.insert(digits, '\\');
    }
    text
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in one_line(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
