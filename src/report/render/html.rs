//! One page that needs no other file.

use crate::report::document::{Block, Cell, Depth, Document, Table};
use askama::Template;

#[derive(Template)]
#[template(path = "report.html", whitespace = "suppress")]
struct Page<'a> {
    title: &'a str,
    blocks: Vec<&'a Block>,
}

pub fn html(document: &Document) -> String {
    Page { title: &document.title, blocks: document.blocks(Depth::Page).collect() }.to_string()
}

impl Table {
    fn alignments(&self) -> Vec<bool> {
        (0..self.header.len()).map(|column| self.is_numeric(column)).collect()
    }
}

impl Cell {
    /// Attributes made of numbers and fixed words only.
    fn attributes(&self, is_numeric: &bool) -> String {
        let class = match *is_numeric {
            true => " class=\"n\"",
            false if self.text.len() > 48 => " class=\"long\"",
            false => "",
        };
        let shade = (self.shade > 0.0).then(|| format!(" style=\"--shade:{:.2}\"", self.shade));
        format!("{class}{}", shade.unwrap_or_default())
    }
}
