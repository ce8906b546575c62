//! A box plot of each classifier's fold scores.

use super::axes::Axis;
use super::drawing::{Anchor, COLOURS, Drawing, LINE, label, label_width};
use crate::stats::quantile;

/// Each row is a name and at least one value.
pub fn boxes(mut rows: Vec<(&str, Vec<f64>)>, title: &str) -> Drawing {
    let (left, bottom) = (label_width(rows.iter().map(|row| row.0)), rows.len() as f64 * LINE + 8.0);
    let axis = Axis::new(rows.iter().flat_map(|row| &row.1).copied(), (left, left + 290.0));
    let mut drawing = Drawing::new(left + 312.0, bottom + 42.0);
    axis.draw_below(&mut drawing, (0.0, bottom), title);
    for (at, (name, values)) in rows.iter_mut().enumerate() {
        values.sort_by(f64::total_cmp);
        let y = (at as f64 + 0.5) * LINE + 4.0;
        let [least, lower, median, upper, most] = [0.0, 0.25, 0.5, 0.75, 1.0].map(|q| axis.place(quantile(values, q)));
        drawing.text((left - 8.0, y), Anchor::End, &label(name));
        drawing.line((least, y), (most, y), 0.8);
        drawing.rectangle((lower, y - 5.0), (upper - lower, 10.0), COLOURS[0], 0.65);
        drawing.line((median, y - 6.0), (median, y + 6.0), 2.0);
    }
    drawing
}
