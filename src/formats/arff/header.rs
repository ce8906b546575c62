//! The declarations before `@data`.

use super::Scanned;
use super::attribute::Attribute;
use super::scanner::Scanner;
use crate::formats::dates::{DateFormat, ISO_PATTERN};
use crate::formats::error::shown;
use crate::formats::labels::Labels;
use crate::formats::lines::Lines;
use crate::formats::{Result, limits};

#[derive(Default)]
pub struct Header {
    pub names: Vec<String>,
    pub attributes: Vec<Attribute>,
}

pub fn read(lines: &mut Lines) -> Result<Header> {
    let mut header = Header::default();
    while lines.advance()? {
        if header.declare(&mut Scanner::new(lines.line())).map_err(|message| lines.error(message))? {
            return Ok(header);
        }
    }
    Err(lines.error("the file ends before its `@data` line"))
}

/// Declares a text attribute for each name on the first line.
pub fn read_names(lines: &mut Lines) -> Result<Header> {
    lines.advance()?;
    let (mut header, mut scanner) = (Header::default(), Scanner::new(lines.line()));
    while !matches!(scanner.peek(), None | Some(b'{' | b'}')) && header.names.len() < limits::MAX_COLUMNS {
        header.names.push(word(&mut scanner).map_err(|message| lines.error(message))?);
        header.attributes.push(Attribute::Text(Labels::default(), Vec::new()));
        scanner.eat(b',');
    }
    Ok(header)
}

impl Header {
    /// Returns true at `@data`.
    fn declare(&mut self, scanner: &mut Scanner) -> Scanned<bool> {
        if scanner.is_done() {
            return Ok(false);
        }
        let line = scanner.rest();
        match scanner.token()?.text.to_ascii_lowercase().as_slice() {
            // A data set is named by its file or by the manifest.
            b"@relation" => {}
            b"@attribute" if self.names.len() == limits::MAX_COLUMNS => return Err(limits::too_many_columns()),
            b"@attribute" => {
                let name = word(scanner)?;
                self.attributes.push(attribute(scanner).map_err(|problem| format!("`{name}` {problem}"))?);
                self.names.push(name);
            }
            b"@data" if self.names.is_empty() => return Err("no attribute is declared before `@data`".to_owned()),
            b"@data" if !scanner.is_done() => return Err("rows must begin on the line after `@data`".to_owned()),
            b"@data" => return Ok(true),
            _ => return Err(format!("expected `@relation`, `@attribute` or `@data`, but found {}", shown(line))),
        }
        Ok(false)
    }
}

fn word(scanner: &mut Scanner) -> Scanned<String> {
    Ok(String::from_utf8_lossy(&scanner.token()?.text).into_owned())
}

fn attribute(scanner: &mut Scanner) -> Scanned<Attribute> {
    let attribute = if scanner.eat(b'{') {
        Attribute::Nominal(labels(scanner)?, Vec::new())
    } else {
        let kind = word(scanner)?;
        match kind.to_lowercase().split(['[', '(']).next().unwrap_or_default() {
            // Weka ignores a range after the type.
            "numeric" | "real" | "integer" => return Ok(Attribute::Numeric(Vec::new())),
            "string" => Attribute::Text(Labels::default(), Vec::new()),
            "date" => {
                let has_pattern = !matches!(scanner.peek(), None | Some(b'{'));
                let pattern = if has_pattern { word(scanner)? } else { ISO_PATTERN.to_owned() };
                let format = DateFormat::new(&pattern).map_err(|problem| format!("cannot be read: {problem}"))?;
                Attribute::Date { format, pattern, values: Vec::new(), written: Vec::new() }
            }
            "relational" => return Err("is relational, which is not supported".to_owned()),
            _ => {
                let types = "numeric, string, date or labels in braces";
                return Err(format!(
                    "has the unknown type {}; write {types}, and quote a name with blanks",
                    shown(kind)
                ));
            }
        }
    };
    if scanner.is_done() { Ok(attribute) } else { Err(format!("has {} after its type", shown(scanner.rest()))) }
}

fn labels(scanner: &mut Scanner) -> Scanned<Labels> {
    let mut labels = Labels::default();
    loop {
        while scanner.eat(b',') {}
        if scanner.eat(b'}') {
            return Ok(labels);
        }
        if matches!(scanner.peek(), None | Some(b'{')) {
            return Err("lacks the `}` after its labels".to_owned());
        }
        let label = scanner.token()?.text;
        if labels.find(&label).is_some() {
            return Err(format!("declares the label {} twice", shown(&label)));
        }
        labels.code(&label);
    }
}
