//! SVG shapes. Ink is the page's text colour, so that one drawing suits light and dark pages.

use crate::report::render::one_line;
use askama::filters::{Html, escape};
use unicode_width::UnicodeWidthStr;

pub type Point = (f64, f64);

pub const INK: &str = "currentColor";
/// After Okabe and Ito, whose colours stay apart under colour blindness.
pub const COLOURS: [&str; 6] = ["#2b8cd6", "#d55e00", "#009e73", "#cc79a7", "#c99000", "#808890"];
/// The distance between lines of text.
pub const LINE: f64 = 17.0;
const LONGEST_LABEL: usize = 32;

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Drawing {
    pub width: f64,
    height: f64,
    body: String,
}

impl Drawing {
    pub(super) fn new(width: f64, height: f64) -> Self {
        Self { width: width.ceil(), height: height.ceil(), body: String::new() }
    }

    pub(super) fn line(&mut self, from: Point, to: Point, width: f64) {
        self.path(&[from, to], INK, width, "");
    }

    pub(super) fn grid_line(&mut self, from: Point, to: Point) {
        // A hairline would print as solid black.
        self.body += r#"<g stroke-opacity=".2">"#;
        self.line(from, to, 0.7);
        self.body += "</g>";
    }

    pub(super) fn path(&mut self, points: &[Point], colour: &str, width: f64, dashes: &str) {
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        let dashes = if dashes.is_empty() { String::new() } else { format!(r#" stroke-dasharray="{dashes}""#) };
        let points = points.join(" ");
        self.body += &format!(r#"<path d="M{points}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>"#);
    }

    pub(super) fn rectangle(&mut self, (x, y): Point, (width, height): Point, colour: &str, opacity: f64) {
        self.body += &format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{colour}" opacity="{opacity:.2}"/>"#
        );
    }

    /// `title` shows under the pointer.
    pub(super) fn dot(&mut self, (x, y): Point, colour: &str, title: &str) {
        let title = escaped(title);
        self.body +=
            &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"><title>{title}</title></circle>"#);
    }

    /// `y` is the middle of the line of text.
    pub(super) fn text(&mut self, (x, y): Point, anchor: Anchor, text: &str) {
        let anchor = ["", r#" text-anchor="middle""#, r#" text-anchor="end""#][anchor as usize];
        self.body += &format!(r#"<text x="{x:.1}" y="{:.1}"{anchor}>{}</text>"#, y + 4.0, escaped(text));
    }

    /// Text that reads upwards.
    pub(super) fn upright_text(&mut self, (x, y): Point, anchor: Anchor, text: &str) {
        self.body += &format!(r#"<g transform="translate({x:.1} {y:.1}) rotate(-90)">"#);
        self.text((0.0, 0.0), anchor, text);
        self.body += "</g>";
    }

    pub fn inline(&self, description: &str) -> String {
        self.svg(&format!(r#"role="img" aria-label="{}""#, escaped(description)), "")
    }

    /// A file of its own, black on white.
    pub fn standalone(&self) -> String {
        let Self { width, height, .. } = self;
        let attributes =
            format!(r##"xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" color="#000""##);
        self.svg(&attributes, r##"<rect width="100%" height="100%" fill="#fff"/>"##) + "\n"
    }

    fn svg(&self, attributes: &str, background: &str) -> String {
        let Self { width, height, body } = self;
        let font = r#"font-family="Helvetica, Arial, sans-serif" font-size="12" fill="currentColor""#;
        format!(r#"<svg {attributes} viewBox="0 0 {width} {height}" {font}>{background}{body}</svg>"#)
    }
}

fn escaped(text: &str) -> String {
    let Ok(escaped) = escape(one_line(text), Html);
    escaped.to_string()
}

/// A name short enough for a margin. The middle goes, since names from a grid differ at their ends.
pub fn label(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= LONGEST_LABEL {
        return name.to_owned();
    }
    let half = LONGEST_LABEL / 2;
    characters[..half - 1].iter().chain(&['…']).chain(&characters[characters.len() - half..]).collect()
}

/// Room for the widest of these names.
pub fn label_width<'a>(names: impl IntoIterator<Item = &'a str>) -> f64 {
    names.into_iter().map(|name| label(name).width()).max().unwrap_or(0) as f64 * 7.4 + 12.0
}
