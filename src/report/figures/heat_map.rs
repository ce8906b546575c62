//! How often each classifier beats each other one.

use super::drawing::{Anchor, COLOURS, Drawing, label, label_width};

/// `count` takes a row and a column, and is at most `most`.
pub fn heat_map(names: &[&str], most: usize, count: impl Fn(usize, usize) -> usize) -> Drawing {
    let (margin, side) = (label_width(names.iter().copied()), if names.len() > 16 { 20.0 } else { 27.0 });
    let edge = |at: usize| margin + at as f64 * side;
    let mut drawing = Drawing::new(edge(names.len()) + 2.0, edge(names.len()) + 2.0);
    for (row, name) in names.iter().enumerate() {
        let middle = edge(row) + side / 2.0;
        drawing.text((margin - 6.0, middle), Anchor::End, &label(name));
        drawing.upright_text((middle, margin - 6.0), Anchor::Start, &label(name));
        drawing.line((edge(row), edge(row)), (edge(row + 1), edge(row + 1)), 0.4);
        for (column, wins) in (0..names.len()).map(|column| (column, count(row, column))).filter(|cell| cell.1 > 0) {
            let opacity = 0.1 + 0.7 * wins as f64 / most as f64;
            drawing.rectangle((edge(column), edge(row)), (side, side), COLOURS[0], opacity);
            drawing.text((edge(column) + side / 2.0, middle), Anchor::Middle, &wins.to_string());
        }
    }
    for at in (0..=names.len()).map(edge) {
        drawing.grid_line((margin, at), (edge(names.len()), at));
        drawing.grid_line((at, margin), (at, edge(names.len())));
    }
    drawing
}
