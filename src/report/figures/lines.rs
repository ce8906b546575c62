//! Curves with a legend.

use super::axes::Plot;
use super::drawing::{Anchor, COLOURS, Drawing, LINE, Point, label, label_width};

const DASHES: [&str; 5] = ["", "7 3", "2 2", "9 3 2 3", "4 5"];
/// A line of up to this many points shows them as dots, if asked to.
const MOST_DOTS: usize = 30;

pub struct Line<'a> {
    pub name: &'a str,
    pub points: Vec<Point>,
}

/// The axes cover the lines and the `corners`. Lines with no corners are measurements, and get dots.
pub fn lines(lines: &[Line], corners: &[Point], titles: [&str; 2]) -> Drawing {
    let entry_width = label_width(lines.iter().map(|line| line.name)) + 36.0;
    let columns = (((Plot::WIDTH - 20.0) / entry_width) as usize).max(1);
    let all: Vec<Point> = lines.iter().flat_map(|line| &line.points).chain(corners).copied().collect();
    let mut plot = Plot::new(&all, titles, lines.len().div_ceil(columns) as f64 * LINE + 4.0);
    for (at, line) in lines.iter().enumerate() {
        let (colour, dashes) = (COLOURS[at % COLOURS.len()], DASHES[at % DASHES.len()]);
        let points: Vec<Point> = line.points.iter().map(|&point| plot.place(point)).collect();
        plot.drawing.path(&points, colour, 1.8, dashes);
        if corners.is_empty() && points.len() <= MOST_DOTS {
            points.iter().for_each(|&point| plot.drawing.dot(point, colour, line.name));
        }
        let (x, y) = (20.0 + (at % columns) as f64 * entry_width, Plot::HEIGHT + ((at / columns) as f64 + 0.5) * LINE);
        plot.drawing.path(&[(x, y), (x + 28.0, y)], colour, 1.8, dashes);
        plot.drawing.text((x + 34.0, y), Anchor::Start, &label(line.name));
    }
    plot.drawing
}
