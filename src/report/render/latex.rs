//! A LaTeX document with booktabs tables.

use super::{Fitted, one_line};
use crate::report::document::{Block, Cell, Depth, Document, Table};
use unicode_width::UnicodeWidthStr;

const PREAMBLE: &str = include_str!("../../../templates/preamble.tex");
/// About this many characters of a table fit on a line.
const WIDTH: usize = 104;

pub fn latex(document: &Document) -> String {
    let item = |text: &String| format!("\\item{{}} {}\n", escape(text));
    let blocks = document.blocks(Depth::Text).filter_map(|block| {
        Some(match block {
            Block::Section(text) => format!("\\section*{{{}}}", escape(text)),
            Block::Subsection(text) => format!("\\subsection*{{{}}}", escape(text)),
            Block::Lead(text) | Block::Paragraph(text) => escape(text),
            Block::List(items) => {
                format!("\\begin{{itemize}}\n{}\\end{{itemize}}", items.iter().map(item).collect::<String>())
            }
            Block::Table(content) => table(content),
            Block::Figures(_) | Block::Fold(_) | Block::Unfold => return None,
        })
    });
    let (title, body) = (escape(&document.title), blocks.collect::<Vec<_>>().join("\n\n"));
    format!("{PREAMBLE}\n\\begin{{document}}\n{{\\LARGE {title}\\par}}\n\n{body}\n\n\\end{{document}}\n")
}

fn table(table: &Table) -> String {
    let Fitted { widths, parts } = Fitted::new(table, WIDTH);
    let alignment = |&column: &usize| match table.rows.iter().any(|row| row[column].text.width() > widths[column]) {
        true => {
            format!(">{{\\raggedright\\arraybackslash}}p{{{:.2}\\linewidth}}", widths[column] as f64 / WIDTH as f64)
        }
        false => if table.is_numeric(column) { "r" } else { "l" }.to_owned(),
    };
    let cell = |cell: &Cell| {
        let text = if cell.is_strong { format!("\\textbf{{{}}}", escape(&cell.text)) } else { escape(&cell.text) };
        text + &cell.mark.map(|mark| format!("\\makebox[1em][r]{{{mark}}}")).unwrap_or_default()
    };
    let mut text = String::from("{\\footnotesize\n");
    for (number, part) in parts.iter().enumerate() {
        let line =
            |of: &dyn Fn(usize) -> String| part.iter().map(|&at| of(at)).collect::<Vec<_>>().join(" & ") + " \\\\\n";
        let head = format!("\\toprule\n{}\\midrule\n", line(&|column| escape(&table.header[column])));
        text += &format!("\\begin{{longtable}}{{@{{}}{}@{{}}}}\n", part.iter().map(alignment).collect::<String>());
        if number == 0 && !table.caption.is_empty() {
            text += &format!("\\caption{{{}}} \\\\\n{head}\\endfirsthead\n", escape(&table.caption));
        }
        text += &format!("{head}\\endhead\n");
        text.extend(table.rows.iter().map(|row| line(&|column| cell(&row[column]))));
        text += "\\bottomrule\n\\end{longtable}\n";
    }
    text + &escape(&table.note) + "\\par}"
}

fn escape(text: &str) -> String {
    let (mut escaped, mut unbroken) = (String::with_capacity(text.len()), 0);
    for character in one_line(text).chars() {
        // Class names and hashes are too long for a column unless they may break.
        unbroken = if character == ' ' { 0 } else { unbroken + 1 };
        if unbroken > 32 || (unbroken > 16 && escaped.ends_with('.')) {
            escaped.push_str("\\allowbreak{}");
            unbroken = 1;
        }
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            // After `\\`, these would be read as its arguments.
            '[' | ']' | '*' => escaped.extend(['{', character, '}']),
            // Two of these would merge into a dash or a quotation mark.
            '-' | ',' | '\'' if escaped.ends_with(character) => escaped.extend(['{', '}', character]),
            _ => match command(character) {
                Some(command) => escaped.push_str(command),
                None if character.is_ascii() || is_latin_letter(character) => escaped.push(character),
                None => escaped.push_str(&format!("\\codepoint{{{:04X}}}", u32::from(character))),
            },
        }
    }
    escaped
}

/// The letters that the T1 font encoding has.
fn is_latin_letter(character: char) -> bool {
    ('À'..='ž').contains(&character) && !"ĦħĸĿŀŉŦŧ".contains(character)
}

fn command(character: char) -> Option<&'static str> {
    Some(match character {
        '\\' => "\\textbackslash{}",
        '~' => "\\textasciitilde{}",
        '^' => "\\textasciicircum{}",
        '<' => "\\textless{}",
        '>' => "\\textgreater{}",
        '|' => "\\textbar{}",
        '"' => "\\textquotedbl{}",
        '`' => "\\textasciigrave{}",
        '−' => "$-$",
        '×' => "$\\times$",
        '±' => "$\\pm$",
        'α' => "$\\alpha$",
        'χ' => "$\\chi$",
        '²' => "$^2$",
        '–' => "\\textendash{}",
        '—' => "\\textemdash{}",
        '…' => "\\dots{}",
        '’' => "\\textquoteright{}",

        _ => return None,
    })
}
